//! Failures that a harness shows only in a result's text, or in an event beside it.

use serde_json::{Value, json};

use super::logs::*;
use super::verdicts;
use crate::cli::support::{lines, story};

/// The result of a script that printed these texts.
fn script(state: &str, printed: &[String]) -> Value {
    let header = format!("Script {state}\nWall time 0.4 seconds\nOutput:\n");
    [&[header], printed].concat().iter().map(|text| json!({"type": "input_text", "text": text})).collect()
}

fn printed_command(code: i32, output: &str) -> String {
    json!({"chunk_id": "0a1b2c", "wall_time_seconds": 0.1, "exit_code": code, "output": output}).to_string()
}

fn completed(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

#[test]
fn a_failure_that_only_its_text_shows_is_a_failure() {
    let old_gemini = |code: &str, signal: &str| {
        format!(
            "Command: make\nall\nDirectory: (root)\nStdout: no\nStderr: (empty)\nError: (none)\nExit Code: {code}\nSignal: {signal}\nBackground PIDs: (none)\nProcess Group PGID: 71"
        )
    };
    let failures: [(Log, &str, Value); 14] = [
        (Codex, "exec_command", codex_command(1, 2, "no").into()),
        (Codex, "shell_command", "Exit code: -1\nWall time: 1 seconds\nTotal output lines: 1\nOutput:\nno".into()),
        (Codex, "shell", json!({"output": "no", "metadata": {"exit_code": 1}}).to_string().into()),
        (Codex, "apply_patch", "apply_patch verification failed: invalid hunk at line 2".into()),
        (Codex, "write_stdin", "write_stdin failed: Unknown process id 4".into()),
        (Codex, "exec", script("failed", &["Script error:\nReferenceError: x is not defined".into()])),
        (Codex, "exec", script("completed", &[printed_command(2, "no"), printed_command(1, "nor this")])),
        (
            GeminiCli,
            "run_shell_command",
            "<untrusted_context source=\"sh\">\nOutput: no\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>"
                .into(),
        ),
        (GeminiCli, "run_shell_command", old_gemini("2", "(none)").into()),
        (GeminiCli, "run_shell_command", old_gemini("(none)", "9").into()),
        (GeminiCli, "replace", "Failed to edit, 0 occurrences found for old_string in a.py.".into()),
        (Atif("claude-code"), "Edit", "<tool_use_error>String to replace not found in file.</tool_use_error>".into()),
        (
            Atif("qwen-code"),
            "run_shell_command",
            (old_gemini("3", "0") + "\n\nNote: this foreground command ran for 70s.").into(),
        ),
        (Chat, "Bash", "Exit code 2\nno".into()),
    ];
    for (log, tool, result) in failures {
        let shown = log.shows(tool, result.clone());
        assert!(shown.starts_with('!'), "{log:?}: {result} is shown as {shown}");
    }

    let successes: [(Log, &str, Value); 8] = [
        (Codex, "exec_command", codex_command(1, 0, "apply_patch verification failed: in a log\nExit code: 2").into()),
        (Codex, "exec_command", codex_command(1, 1, "").into()),
        (Codex, "exec", script("completed", &[printed_command(2, "no"), printed_command(0, "yes")])),
        (Codex, "lookup", json!({"output": "no", "exit_code": 2}).to_string().into()),
        (GeminiCli, "run_shell_command", old_gemini("0", "(none)").into()),
        (GeminiCli, "run_shell_command", "Output: (empty)\nExit Code: 1\nProcess Group PGID: 7".into()),
        (GeminiCli, "read_file", "Output: no\nExit Code: 1".into()),
        (ClaudeCode, "Read", "Exit code 2\nno".into()),
    ];
    for (log, tool, result) in successes {
        let shown = log.shows(tool, result.clone());
        assert!(!shown.starts_with('!'), "{log:?}: {result} is shown as {shown}");
    }
}

#[test]
fn the_commands_of_a_shell_call_fail_by_their_outcomes() {
    let shows = |outcomes: &[Value]| {
        let output: Vec<_> = outcomes.iter().map(|it| json!({"stdout": "", "stderr": "no", "outcome": it})).collect();
        story(lines(&[
            json!({"type": "shell_call", "call_id": "a", "action": {"commands": ["make"]}}),
            json!({"type": "shell_call_output", "call_id": "a", "output": output}),
        ]))
    };
    let exit = |code| json!({"type": "exit", "exit_code": code});
    assert!(shows(&[exit(1), json!({"type": "timeout"})])[0].starts_with('!'));
    assert!(!shows(&[exit(1), exit(0)])[0].starts_with('!'));
}

#[test]
fn one_terse_error_for_every_command_is_blocked_in_every_harness() {
    const ERROR: &str = "sh: 1: mk: not found";
    let command = |key: &str, turn| json!({key: format!("mk --with the --same flags {turn}")});
    let prints_only_the_output = |turn| {
        let source = format!("text((await tools.exec_command({})).output)", command("cmd", turn));
        let mut round = Codex.round(turn, ran("exec", source.into(), script("completed", &[ERROR.into()])));
        let item = json!({"type": "CommandExecution", "id": "exec-1", "exit_code": 127, "aggregated_output": ERROR});
        round.insert(1, completed(item));
        round
    };
    let logs = [
        lines(&(0..10).flat_map(prints_only_the_output).collect::<Vec<_>>()),
        Codex.of(10, |turn| ran("exec_command", command("cmd", turn), codex_command(turn, 127, ERROR))),
        ClaudeCode
            .of(10, |turn| Exchange("Bash", command("command", turn), format!("Exit code 127\n{ERROR}").into(), true)),
        GeminiCli.of(10, |turn| {
            let result =
                format!("Command: mk {turn}\nDirectory: (root)\nOutput: {ERROR}\nError: (none)\nExit Code: 127");
            ran("run_shell_command", command("command", turn), result)
        }),
    ];
    for log in logs {
        assert_eq!(verdicts(&log)[1].first(), Some(&5), "{log}");
    }
}

#[test]
fn codex_tells_of_failures_in_events() {
    let command = |id, code| {
        completed(json!({"type": "CommandExecution", "id": id, "exit_code": code, "aggregated_output": "no"}))
    };
    let cases = [
        ("exec", vec![command("exec-1", 2)], true),
        ("exec", vec![command("exec-1", 2), command("exec-2", 0)], false),
        ("exec", vec![completed(json!({"type": "FileChange", "id": "exec-1", "status": "failed"}))], true),
        ("find", vec![completed(json!({"type": "McpToolCall", "id": "call_0", "status": "failed"}))], true),
        (
            "find",
            vec![event(json!({"type": "mcp_tool_call_end", "call_id": "call_0", "result": {"Ok": {"isError": true}}}))],
            true,
        ),
        ("find", vec![event(json!({"type": "mcp_tool_call_end", "call_id": "call_0", "result": {"Ok": {}}}))], false),
        ("apply_patch", vec![event(json!({"type": "patch_apply_end", "call_id": "call_0", "success": false}))], true),
        ("find", vec![command("exec-1", 2)], false),
    ];
    for (tool, events, has_failed) in cases {
        let mut log = [0, 1].map(|turn| Codex.round(turn, ran(tool, json!({}), "no"))).concat();
        log.splice(1..1, events);
        let shown = story(lines(&log));
        assert_eq!((shown[0].starts_with('!'), &*shown[1]), (has_failed, "no"), "{}", lines(&log));
    }
}

#[test]
fn scripts_that_edit_and_then_fail_their_tests_are_work() {
    let log = |edit: Value| {
        let round = |turn| {
            let source =
                format!("await tools.apply_patch(patch{turn}); text(await tools.exec_command({{cmd: 'make test'}}))");
            let printed = printed_command(2, "FAILED tests/test_cart.py::test_total - assert 3 == 4");
            let mut round = Codex.round(turn, ran("exec", source.into(), script("completed", &[printed])));
            round.insert(1, completed(edit.clone()));
            round
        };
        lines(&(0..12).flat_map(round).collect::<Vec<_>>())
    };
    let edit = |status| json!({"type": "FileChange", "id": "exec-1", "status": status});
    assert!(verdicts(log(edit("completed"))).iter().all(Vec::is_empty));
    assert!(!verdicts(log(edit("failed")))[1].is_empty());
}
