use serde_json::{Value, json};
use sig::Effect;

use super::Log;
use crate::cli::support::{audit, counts};

fn step(action: &str, observation: &str) -> Value {
    let state = json!({"working_dir": "/repo"});
    json!({"action": action, "observation": observation, "response": "", "thought": "", "state": state, "execution_time": 1.5})
}

/// The history repeats the steps, after those of a demonstration.
fn run(steps: &[Value]) -> Value {
    let call = json!({"id": "a", "function": {"name": "shown", "arguments": "{}"}});
    let history = json!([{"role": "assistant", "tool_calls": [call], "is_demo": true}]);
    json!({"environment": "main", "trajectory": steps, "history": history, "info": {}})
}

#[test]
fn each_action_is_a_call_of_its_tool_or_of_the_shell() {
    let blocked = json!({"action": "vim a.py", "observation": "", "thought": "", "state": {}, "execution_time": 0.0});
    let steps = [
        step("open a.py\n", "1: pass"),
        step("", "Exit due to a format error"),
        step("edit 1:1\nif\nend_of_edit", "Your proposed edit has introduced new syntax error(s)."),
        step("cat help.txt", "Usage: a.py FILE"),
        step("open b.py", "File b.py not found"),
        step("sleep 99", "The command 'sleep 99' was cancelled because it took more than 30 seconds."),
        blocked,
        step("exit_cost", "Exit due to cost limit"),
    ];
    let log = Log::read("swe-agent", run(&steps));
    let told = log.told().concat();
    let starts = ["open=1: pass", "edit=Error:", "bash=Usage", "open=Error:", "bash=Error:", "bash=Refused:"];
    let rounds: Vec<_> = told.split(" | ").collect();
    assert!(
        rounds.len() == starts.len() && rounds.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
        "{told}"
    );
    assert_eq!((&*log.arguments()[0], log.times()[0]), (r#"{"command":"open a.py"}"#, (None, Some(1500))));
}

#[test]
fn the_editor_reads_or_writes_by_its_command() {
    let steps = ["view /a", "create /a --file_text x"].map(|it| step(&format!("str_replace_editor {it}"), "Done."));
    let effects: Vec<_> = Log::read("swe-agent", run(&steps)).responses().map(|it| it.calls[0].effect).collect();
    assert_eq!(effects, [Some(Effect::Read), Some(Effect::Write)]);
}

#[test]
fn each_attempt_is_a_run_and_the_best_counts_once() {
    let (first, second) = (run(&[step("ls", "a")]), run(&[step("ls", "b")]));
    let mut whole = second.clone();
    whole["attempts"] = json!([first, second]);
    assert_eq!(Log::read("swe-agent", whole).told(), ["bash=a", "bash=b"]);
}

#[test]
fn the_history_can_still_be_read_as_chat_messages() {
    let output = audit(run(&[step("ls", "a"), step("ls", "b")]).to_string(), &["--format", "openai-chat"]);
    assert_eq!(counts(&output.run()), [1, 0, 1]);
}
