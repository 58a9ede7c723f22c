//! One conversation, written in every format, gets the verdicts of its trace.

use serde_json::{Value, json};

use super::support::{audit, calls_with, counts, lines};

enum Step {
    User,
    /// Each call's tool, arguments and result.
    Round(Vec<(&'static str, Value, &'static str)>),
}

fn conversation() -> Vec<Step> {
    let make = || Step::Round(vec![("shell", json!({"command": "make"}), "Nothing to be done.")]);
    let reads = vec![("read", json!({"path": "a"}), "alpha"), ("read", json!({"path": "b"}), "beta")];
    let start = [Step::User, Step::Round(reads), make(), make(), Step::User];
    start.into_iter().chain((0..8).map(|_| make())).collect()
}

/// A call as the writers see it. Ids repeat from round to round, as some harnesses' do.
struct Logged {
    id: String,
    tool: &'static str,
    args: Value,
    result: &'static str,
}

fn write(user: Value, round: impl Fn(usize, &[Logged]) -> Vec<Value>) -> Vec<Value> {
    let log = |(index, (tool, args, result))| Logged { id: format!("call_{index}"), tool, args, result };
    let records = |(turn, step)| match step {
        Step::User => vec![user.clone()],
        Step::Round(calls) => round(turn, &calls.into_iter().enumerate().map(log).collect::<Vec<_>>()),
    };
    conversation().into_iter().enumerate().flat_map(records).collect()
}

fn each(calls: &[Logged], write: impl Fn(&Logged) -> Value) -> Vec<Value> {
    calls.iter().map(write).collect()
}

fn trace() -> Vec<Value> {
    write(json!({"event": "user"}), |turn, calls| {
        each(calls, |it| json!({"turn": turn, "tool": it.tool, "args": it.args, "result": it.result}))
    })
}

fn chat() -> Vec<Value> {
    write(json!({"role": "user", "content": "Go on."}), |_, calls| {
        let call = |it: &Logged| json!({"id": it.id, "function": {"name": it.tool, "arguments": it.args.to_string()}});
        let results = each(calls, |it| json!({"role": "tool", "tool_call_id": it.id, "content": it.result}));
        [vec![json!({"role": "assistant", "content": null, "tool_calls": each(calls, call)})], results].concat()
    })
}

fn responses() -> Vec<Value> {
    write(json!({"role": "user", "content": [{"type": "input_text", "text": "Go on."}]}), |_, calls| {
        let call = |it: &Logged| json!({"type": "function_call", "call_id": it.id, "name": it.tool, "arguments": it.args.to_string()});
        let result = |it: &Logged| json!({"type": "function_call_output", "call_id": it.id, "output": it.result});
        [vec![json!({"type": "reasoning", "summary": []})], each(calls, call), each(calls, result)].concat()
    })
}

fn codex() -> Vec<Value> {
    let noise = || json!({"type": "event_msg", "payload": {"type": "token_count"}});
    responses().into_iter().flat_map(|item| [json!({"type": "response_item", "payload": item}), noise()]).collect()
}

fn tool_use(call: &Logged) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": call.args})
}

fn tool_result(call: &Logged) -> Value {
    json!({"type": "tool_result", "tool_use_id": call.id, "content": [{"type": "text", "text": call.result}]})
}

fn anthropic() -> Vec<Value> {
    write(json!({"role": "user", "content": "Go on."}), |_, calls| {
        let response = json!({"role": "assistant", "content": each(calls, tool_use)});
        vec![response, json!({"role": "user", "content": each(calls, tool_result)})]
    })
}

/// A line for each block, and each result as soon as it is there.
fn claude_code() -> Vec<Value> {
    write(json!({"type": "user", "message": {"role": "user", "content": "Go on."}}), |turn, calls| {
        let line = |role, block| json!({"type": role, "message": {"id": format!("msg_{turn}"), "role": role, "content": [block]}});
        calls.iter().flat_map(|it| [line("assistant", tool_use(it)), line("user", tool_result(it))]).collect()
    })
}

fn function_response(call: &Logged) -> Value {
    json!({"functionResponse": {"name": call.tool, "response": {"output": call.result}}})
}

fn gemini() -> Vec<Value> {
    write(json!({"role": "user", "parts": [{"text": "Go on."}]}), |_, calls| {
        let parts = each(calls, |it| json!({"functionCall": {"name": it.tool, "args": it.args}}));
        vec![json!({"role": "model", "parts": parts}), json!({"role": "user", "parts": each(calls, function_response)})]
    })
}

fn gemini_cli() -> Vec<Value> {
    write(json!({"id": "", "timestamp": "2026-01-01T00:00:00Z", "type": "user", "content": "Go on."}), |turn, calls| {
        let call =
            |it: &Logged| json!({"id": it.id, "name": it.tool, "args": it.args, "result": [function_response(it)]});
        vec![json!({"id": turn, "type": "gemini", "content": "", "toolCalls": each(calls, call)})]
    })
}

fn atif() -> Vec<Value> {
    let steps = write(json!({"source": "user", "message": "Go on."}), |_, calls| {
        let call = |it: &Logged| json!({"tool_call_id": it.id, "function_name": it.tool, "arguments": it.args});
        let results = each(calls, |it| json!({"source_call_id": it.id, "content": it.result}));
        vec![json!({"source": "agent", "tool_calls": each(calls, call), "observation": {"results": results}})]
    });
    vec![json!({"schema_version": "ATIF-v1.7", "steps": steps})]
}

fn bedrock() -> Vec<Value> {
    write(json!({"role": "user", "content": [{"text": "Go on."}]}), |_, calls| {
        let uses = each(calls, |it| json!({"toolUse": {"toolUseId": it.id, "name": it.tool, "input": it.args}}));
        let results = each(calls, |it| json!({"toolResult": {"toolUseId": it.id, "content": [{"text": it.result}]}}));
        vec![json!({"role": "assistant", "content": uses}), json!({"role": "user", "content": results})]
    })
}

fn qwen_code() -> Vec<Value> {
    let line = |(number, content): (usize, Value)| {
        let has_results = content["parts"][0].get("functionResponse").is_some();
        let kind = if has_results {
            "tool_result"
        } else if content["role"] == "user" {
            "user"
        } else {
            "assistant"
        };
        json!({"uuid": number.to_string(), "sessionId": "s", "type": kind, "message": content})
    };
    gemini().into_iter().enumerate().map(line).collect()
}

fn pi() -> Vec<Value> {
    let messages = write(json!({"role": "user", "content": "Go on."}), |_, calls| {
        let blocks = each(calls, |it| json!({"type": "toolCall", "id": it.id, "name": it.tool, "arguments": it.args}));
        let results = each(calls, |it| json!({"role": "toolResult", "toolCallId": it.id, "content": it.result}));
        [vec![json!({"role": "assistant", "content": blocks})], results].concat()
    });
    messages.into_iter().map(|message| json!({"type": "message", "message": message})).collect()
}

fn opencode() -> Vec<Value> {
    write(json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": "Go on."}]}), |_, calls| {
        let state = |it: &Logged| json!({"status": "completed", "input": it.args, "output": it.result});
        let parts = each(calls, |it| json!({"type": "tool", "callID": it.id, "tool": it.tool, "state": state(it)}));
        vec![json!({"info": {"role": "assistant"}, "parts": parts})]
    })
}

/// Each format's name, its records, and the key under which they are usually found.
fn logs() -> [(&'static str, Vec<Value>, &'static str); 12] {
    [
        ("openai-chat", chat(), "messages"),
        ("openai-responses", responses(), "input"),
        ("codex-rollout", codex(), "items"),
        ("anthropic", anthropic(), "messages"),
        ("claude-code", claude_code(), "messages"),
        ("gemini", gemini(), "contents"),
        ("gemini-cli", gemini_cli(), "messages"),
        ("atif", atif(), "items"),
        ("bedrock-converse", bedrock(), "messages"),
        ("qwen-code", qwen_code(), "messages"),
        ("pi", pi(), "messages"),
        ("opencode", opencode(), "messages"),
    ]
}

#[test]
fn every_format_in_every_container_gets_the_verdicts_of_its_trace() {
    let mut expected = audit(lines(&trace()), &[]).run();
    assert_eq!((counts(&expected), calls_with(&expected, "stop").len()), ([12, 12, 11], 1));
    for (format, records, key) in logs() {
        expected["format"] = json!(format);
        let containers = [
            (lines(&records), &[][..]),
            (lines(&records), &["--format", format]),
            (format!("{:#}", json!(records)), &[]),
            (format!("{:#}", json!({"model": "m", key: records})), &[]),
            (json!({"a/b": [0, records]}).to_string(), &["--at", "/a~1b/1"]),
        ];
        for (log, flags) in containers {
            assert_eq!(audit(&log, flags).run(), expected, "{log}");
        }
    }
}

#[test]
fn calls_are_found_whatever_a_log_calls_the_model() {
    for (format, records, _) in logs() {
        let rename = |log: String, role| log.replace(&format!(r#""{role}""#), r#""ai""#);
        let log = lines(&records[..1]) + &["assistant", "model", "gemini"].iter().fold(lines(&records[1..]), rename);
        assert_eq!(counts(&audit(log, &[]).run()), [12, 12, 11], "{format}");
    }
}

#[test]
fn a_wrong_format_is_an_error_and_no_report() {
    for (format, records, _) in logs() {
        let others = logs().map(|(other, ..)| other).into_iter().chain(["trace"]).filter(|&other| other != format);
        for other in others {
            let output = audit(lines(&records), &["--format", other]);
            output.assert_error(&format!("not in the format {other}"));
            assert_eq!(output.stdout, "", "{format} as {other}");
        }
    }
}

#[test]
fn an_unknown_format_lists_the_known_ones() {
    let said = |block| json!([{"role": "user", "content": "Hi."}, {"role": "assistant", "content": [block]}]);
    let unknown = [
        json!({"traj": chat()}),
        json!([1, 2]),
        said(json!({"type": "tool-call", "toolName": "t"})),
        said(json!({"toolUse": {"name": "t"}})),
        json!([{"role": "assistant", "content": "", "toolCalls": [{"name": "t"}]}]),
    ];
    for log in unknown {
        let output = audit(log.to_string(), &[]);
        logs().iter().for_each(|(format, ..)| output.assert_error(format));
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn talk_alone_is_a_run_without_calls_and_says_so() {
    let output =
        audit(json!([{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hi."}]).to_string(), &[]);
    assert_eq!((counts(&output.run()), &*output.stderr), ([0; 3], "warning: -: these messages hold no tool call\n"));
}

#[test]
fn each_top_level_value_with_a_list_is_a_run() {
    let (long, short) = (chat(), &chat()[..4]);
    let under = |key: &str| [json!({key: long}), json!({key: short})];
    let logs = [
        (lines(&under("traj")), &["--at", "/traj"][..]),
        (json!(under("traj")).to_string(), &["--at", "/traj"]),
        (lines(&under("messages")), &[]),
        (lines(&[json!(long), json!(short)]), &[]),
        (json!([long, short]).to_string(), &[]),
    ];
    for (log, flags) in logs {
        let output = audit(log, flags);
        assert_eq!((output.each("run"), output.each("calls")), (json!([0, 1]), json!([12, 2])));
    }
}

#[test]
fn a_request_and_its_response_are_one_run() {
    let items = responses();
    let (input, output) = items.split_at(6);
    assert_eq!(
        audit(json!({"input": input, "output": output}).to_string(), &[]).run(),
        audit(lines(&items), &[]).run()
    );
}

#[test]
fn a_fault_inside_a_document_has_its_own_line() {
    let mut messages = chat();
    messages[4] = json!({"oops": true});
    let log = format!("{:#}", json!({"a": [1, 2], "messages": messages}));
    let line = log.lines().position(|line| line.contains("oops")).unwrap();
    audit(&log, &[]).assert_error(&format!(r#"-:{line}: a message needs a "role""#));
}

#[test]
fn runs_before_a_fault_are_still_reported() {
    let output = audit(lines(&[json!({"traj": chat()}), json!({"other": 1})]), &["--at", "/traj"]);
    output.assert_error("-:2: this value has nothing at /traj");
    assert_eq!(output.each("calls"), json!([12]));
}

#[test]
fn endless_nesting_is_refused() {
    audit(format!("{}{}", "[".repeat(50_000), "]".repeat(50_000)), &[]).assert_error("nested more than");
    let trajectory = r#"{"schema_version":"ATIF-v1.7","steps":[],"subagent_trajectories":["#;
    audit(trajectory.repeat(100) + &"]}".repeat(100), &[]).assert_error("nested more than");
}
