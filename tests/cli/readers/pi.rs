use serde_json::{Value, json};

use super::{EPOCH_MS, Log, iso};
use crate::cli::support::lines;

fn header(second: u64) -> Value {
    json!({"type": "session", "version": 3, "id": "s", "timestamp": iso(second), "cwd": "/project"})
}

/// A session whose entries are a second apart, each the child of the one before. The nth has the id `en`.
fn session(messages: &[Value]) -> Vec<Value> {
    let entry = |(second, message): (u64, &Value)| {
        let (id, parent) = (format!("e{second}"), format!("e{}", second - 1));
        let kind = message.get("type").unwrap_or(&json!("message")).clone();
        json!({"type": kind, "id": id, "parentId": parent, "timestamp": iso(second), "message": message})
    };
    [header(0)].into_iter().chain((1..).zip(messages).map(entry)).collect()
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": [{"type": "text", "text": text}]})
}

fn calls(tool: &str, ids: &[&str]) -> Value {
    let call = |id| json!({"type": "toolCall", "id": id, "name": tool, "arguments": {"of": id}});
    json!({"role": "assistant", "content": ids.iter().map(call).collect::<Vec<_>>(), "timestamp": EPOCH_MS})
}

fn result(id: &str, text: &str, failed: bool) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"role": "toolResult", "toolCallId": id, "content": content, "isError": failed, "timestamp": EPOCH_MS})
}

#[test]
fn a_session_has_rounds_failures_times_and_compactions() {
    let namespaced = json!({"type": "toolCall", "id": "c", "namespace": "wiki", "name": "search", "arguments": {}});
    let log = session(&[
        user("Go."),
        calls("read", &["a", "b"]),
        result("b", "gone", true),
        result("a", "text", false),
        json!({"type": "compaction"}),
        json!({"role": "custom", "content": "An extension's reminder."}),
        json!({"role": "assistant", "content": [namespaced], "stopReason": "aborted"}),
        json!({"role": "bashExecution", "command": "ls", "output": ""}),
    ]);
    let log = Log::read("pi", lines(&log));
    assert_eq!(log.told(), ["user | read=text read=Error:gone | compaction | wiki.search=? | user"]);
    assert_eq!(log.times()[0], (Some(EPOCH_MS + 2000), Some(2000)));
}

#[test]
fn a_branch_keeps_the_calls_that_ran_and_forgets_their_results() {
    let round = |id| [calls("read", &[id]), result(id, id, false)];
    let mut log = session(&[&[user("Go.")][..], &round("a"), &round("b"), &round("c")].concat());
    log[6]["parentId"] = json!("e3");
    assert_eq!(Log::read("pi", lines(&log)).told(), ["user | read=a | read=b | compaction | read=c"]);
}

#[test]
fn messages_that_are_written_again_on_a_new_branch_count_once() {
    let (first, second) = (calls("read", &["a"]), calls("read", &["b"]));
    let (long, short, other) = (result("a", "long", false), result("a", "cut", false), result("b", "b", false));
    let mut log = session(&[first, long, second.clone(), other.clone(), short, second, other, calls("read", &["c"])]);
    log[5]["parentId"] = json!("e1");
    assert_eq!(Log::read("pi", lines(&log)).told(), ["read=long | read=b | read=?"]);
}

#[test]
fn a_fork_leaves_out_its_parents_entries_and_each_header_starts_a_run() {
    let parent = session(&[calls("read", &["a"]), result("a", "a", false)]);
    let mut fork = session(&[calls("read", &["a"]), result("a", "a", false), user("Now this."), calls("ls", &["b"])]);
    fork[0] = header(3);
    fork[0]["parentSession"] = json!("parent.jsonl");
    assert_eq!(Log::read("pi", lines(&[parent, fork].concat())).told(), ["read=a", "user | ls=?"]);
}

#[test]
fn the_json_output_and_a_bare_list_give_each_message_once() {
    let messages = [calls("read", &["a"]), result("a", "text", false)];
    let events = |message: &Value| {
        ["message_start", "message_update", "message_end", "turn_end"].map(|it| json!({"type": it, "message": message}))
    };
    let mut stream: Vec<_> = [header(0)].into_iter().chain(messages.iter().flat_map(events)).collect();
    stream.push(json!({"type": "agent_end", "messages": messages}));
    assert_eq!(Log::read("pi", json!({"messages": messages})).told(), ["read=text"]);
    stream.push(json!({"type": "compaction_end", "aborted": true}));
    assert_eq!(Log::read("pi", lines(&stream)).told(), ["read=text"]);
    stream.push(json!({"type": "compaction_end", "result": {"summary": "So far."}}));
    assert_eq!(Log::read("pi", lines(&stream)).told(), ["read=text | compaction"]);
}

#[test]
fn openclaws_own_texts_are_not_the_users_but_a_heartbeat_sets_a_task() {
    let from =
        |kind, tool| json!({"role": "user", "content": "Look.", "provenance": {"kind": kind, "sourceTool": tool}});
    let told = |message| Log::read("pi", lines(&session(&[message]))).told().concat();
    assert_eq!(told(from("inter_session", "subagent_announce")), "");
    assert_eq!(told(user("Pre-compaction memory flush. Store what lasts.")), "");
    assert_eq!(told(from("internal_system", "heartbeat")), "user");
    assert_eq!(told(from("external_user", "")), "user");
}

#[test]
fn a_results_text_or_details_may_show_what_its_flag_does_not() {
    let told = |result| Log::read("pi", lines(&session(&[calls("exec", &["a"]), result]))).told().concat();
    let mut in_details = result("a", "denied", false);
    in_details["details"] = json!({"status": "error"});
    assert_eq!(told(in_details), "exec=Error:denied");
    assert!(told(result("a", "no rule\n\n(Command exited with code 2)", false)).starts_with("exec=Error:no rule"));
    assert!(told(result("a", "(no output)\n\n(Command exited with code 1)", false)).starts_with("exec=(no output)"));
    assert!(told(result("a", "[openclaw] missing tool result in history", true)).starts_with("exec=Cancelled:"));
    let cut = |file| result("a", &format!("tail\n\n[Showing lines 9-10 of 10. Full output: /tmp/{file}.log]"), false);
    assert_eq!(told(cut("x")), told(cut("y")));
}
