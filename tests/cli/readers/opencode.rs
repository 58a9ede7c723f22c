use serde_json::{Value, json};

use super::{EPOCH_MS, Log};
use crate::cli::support::{audit, calls_with, lines};

fn export(mut info: Value, messages: &[Value]) -> Value {
    info["id"] = json!("ses_1");
    info["time"] = json!({"created": EPOCH_MS + 5});
    json!({"info": info, "messages": messages})
}

fn message(role: &str, at: u64, parts: &[Value]) -> Value {
    json!({"info": {"role": role, "sessionID": "ses_1", "time": {"created": EPOCH_MS + at}}, "parts": parts})
}

fn text(text: &str, is_synthetic: bool) -> Value {
    json!({"type": "text", "text": text, "synthetic": is_synthetic})
}

fn tool(tool: &str, state: Value) -> Value {
    json!({"type": "tool", "callID": "call_0", "tool": tool, "state": state})
}

fn done(name: &str, output: &str) -> Value {
    tool(name, json!({"status": "completed", "input": {}, "output": output}))
}

fn told(messages: &[Value]) -> String {
    Log::read("opencode", export(json!({}), messages)).told().concat()
}

#[test]
fn a_step_is_a_round_and_only_the_users_own_text_counts() {
    let step = || json!({"type": "step-start"});
    let mut hosted = done("websearch", "found");
    hosted["metadata"] = json!({"providerExecuted": true});
    let messages = [
        message("user", 10, &[text("Go.", false)]),
        message("assistant", 11, &[step(), done("read", "a"), done("glob", "b"), hosted, step(), done("read", "c")]),
        message("user", 12, &[json!({"type": "compaction", "auto": true})]),
        message("user", 13, &[text("Continue if there is more to do.", true)]),
        message("assistant", 14, &[tool("read", json!({"status": "running", "input": {}}))]),
        message("user", 15, &[text("The following tool was executed by the user", true)]),
        message("assistant", 16, &[done("bash", "the user's own")]),
    ];
    let expected = "user | read=a glob=b | read=c | compaction | read=? | user";
    assert_eq!(told(&messages), expected);
    assert_eq!(Log::read("opencode", json!(messages)).told(), [expected]);
}

#[test]
fn failures_show_in_the_status_the_exit_code_or_the_tools_name() {
    let of = |part| told(&[message("assistant", 10, &[part])]);
    let failed = |error| tool("edit", json!({"status": "error", "input": {}, "error": error}));
    let exited = |code| tool("bash", json!({"status": "completed", "output": "1 error", "metadata": {"exit": code}}));
    assert_eq!(of(failed("No such text")), "edit=Error:No such text");
    assert!(of(failed("Tool execution aborted")).starts_with("edit=Cancelled:"));
    assert!(of(failed("The user rejected permission to use this tool.")).starts_with("edit=Refused:"));
    assert!(of(exited(2)).starts_with("bash=Error:"));
    assert_eq!(of(exited(0)), "bash=Exit code: 0\n1 error");
    assert_eq!(of(done("invalid", "No such tool")), "invalid=Error:No such tool");
}

#[test]
fn ids_and_descriptions_that_change_hide_no_loop() {
    let task = |try_: u64| {
        let input =
            json!({"prompt": "Find the bug.", "description": format!("Try {}", "once more ".repeat(try_ as usize))});
        let output =
            format!("<task id=\"ses_{}\" state=\"completed\">\nNothing found.\n</task>", "x".repeat(try_ as usize));
        message(
            "assistant",
            10 + try_,
            &[tool("task", json!({"status": "completed", "input": input, "output": output}))],
        )
    };
    let run = audit(export(json!({}), &[1, 2, 3].map(task)).to_string(), &[]).run();
    assert_eq!(calls_with(&run, "warn"), [2]);
}

#[test]
fn a_cleared_result_is_a_compaction_when_it_was_cleared() {
    let mut old = done("read", "a");
    old["state"]["time"] = json!({"start": EPOCH_MS + 11, "end": EPOCH_MS + 15, "compacted": EPOCH_MS + 25});
    let later = |at| message("assistant", at, &[done("read", "b")]);
    let log = Log::read("opencode", export(json!({}), &[message("assistant", 10, &[old]), later(20), later(30)]));
    assert_eq!(log.told(), ["read=a | read=b | compaction | read=b"]);
    assert_eq!(log.times()[0], (Some(EPOCH_MS + 11), Some(4)));
}

#[test]
fn a_child_session_is_a_sub_agent_and_a_fork_leaves_out_its_copies() {
    let messages = [message("assistant", 1, &[done("read", "old")]), message("assistant", 9, &[done("read", "new")])];
    let sessions = [json!({"parentID": "ses_0"}), json!({"title": "A fix (fork #1)"})].map(|it| export(it, &messages));
    assert_eq!(Log::read("opencode", lines(&sessions)).told(), ["ses_1: read=old | read=new", "read=new"]);
}

#[test]
fn the_json_output_has_a_run_for_each_session() {
    let event = |session, message, output| {
        let mut part = done("read", output);
        part["messageID"] = json!(message);
        json!({"type": "tool_use", "timestamp": EPOCH_MS, "sessionID": session, "part": part})
    };
    let log = lines(&[event("s", "m", "a"), event("s", "m", "b"), event("s", "n", "c"), event("t", "o", "d")]);
    assert_eq!(Log::read("opencode", log).told(), ["read=a read=b | read=c", "read=d"]);
}

#[test]
fn the_messages_of_release_2_are_read_too() {
    let part = |id, state| json!({"type": "tool", "id": id, "name": "read", "state": state});
    let content = [
        part("a", json!({"status": "completed", "input": {}, "content": [{"type": "text", "text": "a"}]})),
        part("b", json!({"status": "error", "input": {}, "error": {"type": "tool", "message": "gone"}})),
    ];
    let messages = [
        json!({"type": "user", "text": "Go."}),
        json!({"type": "assistant", "content": content}),
        json!({"type": "synthetic", "text": "A job has ended."}),
        json!({"type": "compaction", "status": "completed"}),
    ];
    assert_eq!(told(&messages), "user | read=a read=Error:gone | compaction");
}
