use serde_json::{Value, json};

use super::{EPOCH_MS, Log, iso};
use crate::cli::support::{audit, calls_with, lines};

fn line(second: u64, kind: &str, part: Value) -> Value {
    let message = json!({"role": if kind == "assistant" { "model" } else { "user" }, "parts": [part]});
    json!({"uuid": format!("u{second}"), "sessionId": "s", "timestamp": iso(second), "type": kind, "message": message})
}

fn with(mut line: Value, more: Value) -> Value {
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

fn call(second: u64, id: &str) -> Value {
    line(second, "assistant", json!({"functionCall": {"id": id, "name": "glob", "args": {"pattern": id}}}))
}

fn result(second: u64, id: &str, outcome: Value) -> Value {
    let part = json!({"functionResponse": {"id": id, "name": "glob", "response": {"output": id}}});
    with(line(second, "tool_result", part), json!({"toolCallResult": outcome}))
}

fn user(second: u64, more: Value) -> Value {
    with(line(second, "user", json!({"text": "Go on."})), more)
}

fn system(subtype: &str) -> Value {
    json!({"uuid": subtype, "sessionId": "s", "type": "system", "subtype": subtype, "systemPayload": {}})
}

#[test]
fn a_session_has_statuses_times_and_compactions() {
    let log = lines(&[
        user(0, json!({"provenance": "real_user"})),
        system("ui_telemetry"),
        call(1, "a"),
        result(3, "a", json!({"status": "error"})),
        user(4, json!({"subtype": "notification"})),
        call(5, "b"),
        result(6, "b", json!({"status": "cancelled"})),
        system("chat_compression"),
        call(7, "c"),
        result(8, "c", json!({"status": "error", "errorType": "execution_denied"})),
        system("rewind"),
        user(9, json!({"subtype": "cron", "provenance": "system"})),
    ]);
    let log = Log::read("qwen-code", log);
    assert_eq!(
        log.told(),
        ["user | glob=Error:a | glob=Cancelled:b | compaction | glob=Refused:c | compaction | user"]
    );
    assert_eq!(log.times()[0], (Some(EPOCH_MS + 1000), Some(2000)));
}

#[test]
fn a_branch_leaves_out_its_parents_lines() {
    let copy = |line| with(line, json!({"forkedFrom": {"sessionId": "parent"}}));
    let log = lines(&[copy(call(1, "a")), copy(result(2, "a", json!({}))), call(3, "b"), result(4, "b", json!({}))]);
    assert_eq!(Log::read("qwen-code", log).told(), ["glob=b"]);
}

#[test]
fn a_sub_agents_calls_have_a_line_each_and_are_one_round() {
    let log = [call(1, "a"), call(2, "b"), result(3, "a", json!({})), result(4, "b", json!({})), call(5, "c")];
    let log = log.map(|line| with(line, json!({"isSidechain": true, "agentId": "explore-1"})));
    assert_eq!(Log::read("qwen-code", lines(&log)).told(), ["explore-1: glob=a glob=b | glob=?"]);
}

#[test]
fn a_reworded_description_hides_no_loop_in_the_stream() {
    let said = |role, block| json!({"type": role, "session_id": "s", "message": {"role": role, "content": [block]}});
    let mut log = vec![json!({"type": "system", "subtype": "init", "session_id": "s", "qwen_code_version": "0.24.4"})];
    for id in ["first", "second", "third"] {
        let input = json!({"command": "make", "description": format!("The {id} try")});
        log.push(said("assistant", json!({"type": "tool_use", "id": id, "name": "run_shell_command", "input": input})));
        log.push(said("user", json!({"type": "tool_result", "tool_use_id": id, "content": "Nothing to be done."})));
    }
    let run = audit(lines(&log), &[]).run();
    assert_eq!((&run["format"], calls_with(&run, "warn")), (&json!("qwen-code"), vec![2]));
}
