//! What is particular to each format: ids, errors, times, compaction, and messages that only look like the user's.

use serde_json::{Value, json};

use super::support::{audit, counts, lines, story};

fn chat_calls(ids: &[&str]) -> Value {
    let call = |(n, id)| json!({"id": id, "function": {"name": format!("tool{n}"), "arguments": "{}"}});
    json!({"role": "assistant", "tool_calls": ids.iter().enumerate().map(call).collect::<Vec<_>>()})
}

fn chat_result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": content})
}

#[test]
fn results_find_their_calls_in_any_order_and_late() {
    let log = [
        chat_calls(&["a", "b", "c"]),
        chat_result("b", "B"),
        chat_result("b", "B again"),
        chat_result("nobody", "orphan"),
        json!({"role": "user", "content": "Still there?"}),
        chat_calls(&["d"]),
        chat_result("a", "A"),
        chat_result("d", "D"),
    ];
    assert_eq!(story(lines(&log)), ["A", "B", "?", "(user)", "D"]);
}

#[test]
fn repeated_and_missing_ids_go_by_position() {
    let log = [
        chat_calls(&["x"]),
        chat_calls(&["x", "x"]),
        chat_result("x", "1"),
        chat_result("x", "2"),
        chat_calls(&["", "", ""]),
        json!({"role": "tool", "name": "tool2", "content": "5", "is_error": true}),
        chat_result("", "3"),
        chat_result("made up later", "4"),
        json!({"role": "assistant", "function_call": {"name": "old", "arguments": "{}"}}),
        json!({"role": "function", "name": "old", "content": "6"}),
    ];
    assert_eq!(story(lines(&log)), ["?", "1", "2", "3", "4", "!5", "6"]);
}

#[test]
fn an_unanswered_call_holds_up_nothing() {
    let mut log = vec![chat_calls(&["lost"])];
    log.extend((0..200).flat_map(|n| [chat_calls(&["x"]), chat_result("x", &n.to_string())]));
    assert_eq!(counts(&audit(lines(&log), &[]).run()), [201, 200, 201]);
}

#[test]
fn times_in_any_spelling_reach_the_guard() {
    let spellings: [fn(u64) -> Value; 4] = [
        |minute| json!(format!("2026-03-01T10:{minute:02}:00.000Z")),
        |minute| json!(format!("2026-03-01 10:{minute:02}:00")),
        |minute| json!(1_772_359_200.5 + 60.0 * minute as f64),
        |minute| json!(1_772_359_200_000 + 60_000 * minute),
    ];
    for spell in spellings {
        let wait = |minute| {
            let call = json!({"id": "x", "function": {"name": "shell", "arguments": r#"{"command":"sleep 1"}"#}});
            [json!({"role": "assistant", "timestamp": spell(minute), "tool_calls": [call]}), chat_result("x", "")]
        };
        let run = audit(lines(&(0..8).flat_map(wait).collect::<Vec<_>>()), &["--warn", "long_wait=200"]).run();
        let first = &run["verdicts"][0];
        assert_eq!((&first["rule"], &first["call"]), (&json!("long_wait"), &json!(4)), "{}", spell(0));
    }
}

#[test]
fn screenshots_that_differ_are_progress() {
    let shots = |data: fn(usize) -> usize| {
        let round = |n| {
            let image = json!({"type": "image", "source": {"type": "base64", "data": format!("AAA{}", data(n))}});
            let call = json!({"type": "tool_use", "id": "t", "name": "screenshot", "input": {}});
            let result = json!({"type": "tool_result", "tool_use_id": "t", "content": [image]});
            [json!({"role": "assistant", "content": [call]}), json!({"role": "user", "content": [result]})]
        };
        audit(lines(&(0..10).flat_map(round).collect::<Vec<_>>()), &[]).status
    };
    assert_eq!((shots(|n| n), shots(|_| 0)), (0, 1));
}

fn claude_round(result: &str) -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": result, "name": "Read", "input": {"path": result}});
    let answer = json!({"type": "tool_result", "tool_use_id": result, "content": result, "is_error": result == "bad"});
    [
        json!({"type": "assistant", "uuid": format!("{result}1"), "message": {"id": result, "content": [call]}}),
        json!({"type": "user", "uuid": format!("{result}2"), "message": {"content": [answer]}}),
    ]
}

#[test]
fn claude_code_tells_the_user_from_the_harness() {
    let says = |text: &str| json!({"type": "user", "message": {"content": text}});
    let flagged = |flag: &str| json!({"type": "user", flag: true, "message": {"content": "Text."}});
    let queued = |text| json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}});
    let between = [
        (says("Try again."), Some("(user)")),
        (says("<system-reminder>Be brief.</system-reminder>\nTry again."), Some("(user)")),
        (says("<div>Why is this red?</div>"), Some("(user)")),
        (queued("Also the docs."), Some("(user)")),
        (says("<system-reminder>Be brief.</system-reminder>"), None),
        (queued("<task-notification>Done.</task-notification>"), None),
        (flagged("isMeta"), None),
        (json!({"type": "progress", "data": {"message": claude_round("copy")[0]}}), None),
        (json!({"type": "kind-of-tomorrow"}), None),
        (flagged("isCompactSummary"), Some("(compaction)")),
        (json!({"type": "system", "subtype": "compact_boundary"}), Some("(compaction)")),
    ];
    for (line, event) in between {
        let log = [&claude_round("good")[..], std::slice::from_ref(&line), &claude_round("bad")].concat();
        let expected: Vec<_> = [Some("good"), event, Some("!bad")].into_iter().flatten().collect();
        assert_eq!(story(lines(&log)), expected, "{line}");
    }
}

#[test]
fn claude_code_lines_that_are_written_again_count_once() {
    let log = [claude_round("a"), claude_round("b"), claude_round("a"), claude_round("b"), claude_round("c")].concat();
    assert_eq!(story(lines(&log)), ["a", "b", "c"]);
}

#[test]
fn a_codex_rollout() {
    let line = |kind, payload| json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload});
    let item = |payload| line("response_item", payload);
    let call = |id| json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": id});
    let output = |id, text| item(json!({"type": "function_call_output", "call_id": id, "output": text}));
    let says =
        |text| item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}));
    let log = [
        line("session_meta", json!({"id": "s"})),
        item(call("a")),
        output("a", "Exit code: 2\nOutput:\nno"),
        says("<environment_context><cwd>/</cwd></environment_context>"),
        item(json!({"type": "web_search_call", "action": {"query": "q"}})),
        item(json!({"type": "local_shell_call", "call_id": "b", "action": {"command": ["ls"]}})),
        output("b", "Output:\nExit code: 1"),
        line("compacted", json!({"replacement_history": [{"role": "user", "content": "Old."}, call("old")]})),
        line("event_msg", json!({"type": "context_compacted"})),
        item(call("c")),
        says("Stop that."),
        line("event_msg", json!({"type": "user_message", "message": "Stop that."})),
        item(call("d")),
    ];
    let expected = ["!Exit code: 2\nOutput:\nno", "Output:\nExit code: 1", "(compaction)", "?", "(user)", "?"];
    assert_eq!(story(lines(&log)), expected);
}

#[test]
fn gemini_results_go_by_name_in_either_spelling() {
    let call = |name| json!({"function_call": {"name": name}});
    let result = |name, response| json!({"function_response": {"name": name, "response": response}});
    let log = json!([
        {"role": "model", "parts": [call("a"), call("b")]},
        {"role": "user", "parts": [result("b", json!({"error": "B"})), result("a", json!({"output": "A"}))]},
        {"role": "user", "parts": [{"text": "<state_snapshot>So far.</state_snapshot>"}]},
        {"role": "model", "parts": [call("c")]},
    ]);
    assert_eq!(story(log.to_string()), ["A", "!B", "(compaction)", "?"]);
}

fn gemini_call(id: &str, second: u32, is_done: bool) -> Value {
    let result = is_done.then(|| json!([{"functionResponse": {"id": id, "name": "t", "response": {"output": id}}}]));
    let timestamp = format!("2026-03-01T10:00:{second:02}Z");
    json!({"id": id, "name": "t", "args": {"id": id}, "timestamp": timestamp, "result": result})
}

#[test]
fn a_gemini_cli_journal_counts_each_call_once() {
    let message = |id, calls: &[Value]| json!({"id": id, "type": "gemini", "toolCalls": calls});
    let user = json!({"id": "u", "type": "user", "content": [{"text": "Go on."}]});
    let first = message("1", &[gemini_call("a", 1, true), gemini_call("b", 1, true)]);
    let log = [
        json!({"sessionId": "s", "projectHash": "p"}),
        message("1", &[]),
        message("1", &[gemini_call("a", 1, false)]),
        first.clone(),
        json!({"id": "r", "type": "user", "content": gemini_call("b", 1, true)["result"]}),
        message("2", &[gemini_call("c", 2, false)]),
        json!({"$patch": {"id": "2", "toolCalls": [gemini_call("c", 2, true)]}}),
        json!({"$rewindTo": "2"}),
        user.clone(),
        message("3", &[gemini_call("d", 3, true)]),
        json!({"$set": {"messages": [first, user, message("4", &[gemini_call("e", 4, true)])]}}),
    ];
    assert_eq!(story(lines(&log)), ["a", "b", "c", "(user)", "d", "e"]);
    assert_eq!(counts(&audit(lines(&log), &[]).run()), [5, 5, 4]);
}

#[test]
fn gemini_cli_rounds_within_one_message_are_told_apart_by_time() {
    let calls = [gemini_call("a", 1, true), gemini_call("b", 1, true), gemini_call("c", 4, true)];
    let session = json!({"sessionId": "s", "projectHash": "p", "messages": [{"type": "gemini", "toolCalls": calls}]});
    assert_eq!(counts(&audit(session.to_string(), &[]).run()), [3, 3, 2]);
}

#[test]
fn an_atif_trajectory() {
    let call = |id| json!({"tool_call_id": id, "function_name": "keys", "arguments": {"text": id}});
    let seen = |text| json!({"results": [{"content": text}]});
    let steps = json!([
        {"source": "agent", "is_copied_context": true, "tool_calls": [call("old")]},
        {"source": "agent", "tool_calls": [call("a"), call("b")], "observation": seen("screen")},
        {"source": "agent", "observation": seen("That was no JSON.")},
        {"source": "system", "extra": {"context_management": {"type": "compaction"}}},
        {"source": "user", "message": "Here is the summary."},
        {"source": "agent", "tool_calls": [call("c")], "observation": seen("C")},
        {"source": "user", "message": "Thanks."},
        {"source": "agent", "tool_calls": [call("d")]},
    ]);
    let log = json!({"schema_version": "ATIF-v1.7", "steps": steps}).to_string();
    assert_eq!(story(log), ["?", "screen", "(compaction)", "C", "(user)", "?"]);
}
