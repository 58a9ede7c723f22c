//! What is known of a harness's own tools: their effects, and what to ignore in their arguments and results.

use serde_json::json;

use super::logs::*;
use super::{of_a_plain_loop, verdicts};
use crate::cli::events::results_as_read;
use crate::cli::support::{Folder, calls_with, lines, story};

#[test]
fn a_reworded_explanation_hides_no_loop() {
    let cases = [
        (ClaudeCode, "Bash", "description"),
        (ClaudeCode, "Agent", "description"),
        (Codex, "exec_command", "justification"),
        (GeminiCli, "run_shell_command", "description"),
        (GeminiCli, "replace", "instruction"),
        (Atif("qwen-code"), "agent", "description"),
        (Chat, "Bash", "description"),
    ];
    let reasons = ["Look", "Check again", "See whether it works", "Verify", "Confirm the state", "One more time"];
    let log = |log: Log, tool, key: &str| {
        log.of(6, |turn| ran(tool, json!({"command": "make", key: reasons[turn]}), "Nothing to do."))
    };
    for (harness, tool, key) in cases {
        assert_eq!(verdicts(log(harness, tool, key)), of_a_plain_loop(), "{harness:?} {tool}");
    }
    // For other tools it may be the very work.
    assert!(verdicts(log(ClaudeCode, "mcp__jira__create_issue", "description")).iter().all(Vec::is_empty));
    assert!(verdicts(log(Chat, "Agent", "description")).iter().all(Vec::is_empty));
}

#[test]
fn a_harness_s_tools_have_their_effects_unless_the_user_declares_others() {
    let polls = |log: Log| log.of(6, |_| ran("TaskOutput", json!({"task_id": "b1"}), "No new lines."));
    assert!(verdicts(polls(ClaudeCode)).iter().all(Vec::is_empty));
    assert_eq!(verdicts(polls(Chat)), of_a_plain_loop());

    let tools = json!({"tools": [{"name": "TaskOutput", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]});
    let folder = Folder::new().with("tools.json", tools.to_string());
    assert_eq!(
        calls_with(&folder.pipe(polls(ClaudeCode), &["audit", "--json", "--tools", "tools.json"]).run(), "stop"),
        [5]
    );
}

#[test]
fn a_run_may_call_any_number_of_tools() {
    let round = |turn: usize| {
        let other = Exchange(format!("tool_{turn}").leak(), json!({}), format!("Answer {turn}").into(), false);
        let mut round = ClaudeCode.round(2 * turn, other);
        round.extend(ClaudeCode.round(2 * turn + 1, ran("Read", json!({"page": turn}), format!("Page {turn}"))));
        round
    };
    let log = lines(&(0..150).flat_map(round).collect::<Vec<_>>());
    let looping =
        ClaudeCode.of(6, |turn| ran("Bash", json!({"command": "make", "description": turn}), "Nothing to do."));
    assert_eq!(verdicts(log + &looping)[..2], [vec![302], vec![303, 304, 305]]);
}

#[test]
fn what_a_harness_numbers_afresh_makes_no_result_new() {
    type ResultWithId = fn(&str) -> String;
    let cases: [(Log, &str, ResultWithId); 7] = [
        (Codex, "exec_command", |id| {
            format!("Wall time: 1.0 seconds\nProcess running with session ID {id}\nOutput:\nListening")
        }),
        (ClaudeCode, "Bash", |id| {
            format!("Command running in background with ID: b{id}. Output is being written to: /tmp/b{id}")
        }),
        (ClaudeCode, "Grep", |id| {
            format!("<persisted-output>\nOutput too large (60KB). Full output saved to: /t/{id}.txt\n\nPreview")
        }),
        (ClaudeCode, "Agent", |id| {
            format!("Nothing found.\nagentId: a{id} (for resuming)\n<usage>total_tokens: {id}</usage>")
        }),
        (GeminiCli, "run_shell_command", |id| {
            format!("Output: up\nBackground PIDs: {id}, 1{id}\nProcess Group PGID: {id}")
        }),
        (GeminiCli, "glob", |id| {
            format!("Output too large. Showing first 8 and last 32 characters. For full output see: /t/{id}.txt\na")
        }),
        (Atif("qwen-code"), "glob", |id| {
            format!("Tool output was too large and has been truncated.\nThe full output has been saved to: /t/{id}\na")
        }),
    ];
    for (log, tool, result) in cases {
        let text = log.of(3, |turn| ran(tool, json!({}), result(["8215", "377", "96041"][turn])));
        let read = results_as_read(&text);
        assert!(read[0] == read[1] && read[1] == read[2], "{read:?}");
        assert!(story(text)[0].contains("8215"), "the page shows the log's own text");
    }
}
