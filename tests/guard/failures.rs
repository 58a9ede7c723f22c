//! Telling a failure from a success by its text alone.

use sig::{Rule, ToolResult, Verdict};

use super::agent::*;

/// Thirty different commands that all get `text`, with no error flag.
fn thirty_commands(text: &str) -> String {
    let command = |n: usize| format!("relocate --from the-old-cabinet-{n} --to the-new-cabinet {}", "-v ".repeat(60));
    Agent::new().play((0..30).map(|n| shell(&command(n), ToolResult::ok(text))))
}

#[test]
fn a_success_that_mentions_errors_is_no_failure() {
    for text in [
        "Output: (empty)\nError: (none)\nExit Code: 0",
        "Stdout: moved\nError: (none)",
        "Error: none",
        "moved\nerror: 0, warning: 2",
        "Errors: 0",
        "Error count: 0",
        "Checked. 0 errors, 0 failed.",
        "No error occurred.",
        "last_error: N/A\nstate: moved",
        "Error: \nOutput: moved",
        "mean squared error: 0.031",
        "bash: warning: setlocale: No such file or directory",
        "ERROR: ld.so: an object cannot be preloaded; ignored\nProcess exited with code 0",
        r#"{"ok":true,"error":"a retry was needed"}"#,
        r#"{"error": "none"}"#,
        r#"{"moved": 1, "on_error": "continue"}"#,
        r#"{"error": "no error", "rows": 1}"#,
        r#"{"error": {"code": 0, "message": "ok"}}"#,
        r#"{"errors": [], "moved": 1}"#,
        r#"{'error': None, 'moved': True}"#,
        r#"{"output": "Error: (none)\nmoved"}"#,
        "The user was not found.",
    ] {
        assert_eq!(thirty_commands(text), ".".repeat(30), "{text}");
    }
}

#[test]
fn a_failure_without_a_flag_is_known_by_its_words_or_its_exit_code() {
    for text in [
        "Error while planning the trip: no ferry serves that route.",
        "Error executing query: the table does not exist",
        "Error 503 from the gateway",
        "[ERROR] the daemon is not running",
        "❌ Unable to reach the daemon",
        "<error>Could not reach the daemon</error>",
        "The request failed: the daemon is not running",
        "Tool execution failed with an unknown cause",
        "Access denied for this account",
        "fatal: not a git repository",
        "java.io.IOException: the disk is full",
        "bash: relocate: command not found",
        "Output: no such cabinet\nExit Code: 1\nProcess Group PGID: 4100",
        "<returncode>2</returncode>\n<output>\n</output>",
        "the cabinet is locked\nexit status 3",
        r#"{"stdout":"","stderr":"locked","exitCode":1}"#,
        r#"{"success": false}"#,
        r#"{"content": [{"type": "text", "text": "Unable to reach the daemon"}]}"#,
        r#"{"status": "error"}"#,
        r#"{"errors": [{"message": "locked"}]}"#,
        r#"{'error': 'the cabinet is locked'}"#,
    ] {
        let marks = thirty_commands(text);
        assert!(marks[..6].contains('w') && marks[..14].contains('B'), "{text}: {marks}");
    }
}

#[test]
fn a_silent_exit_code_of_one_is_an_answer() {
    let silent = |n: usize| format!("Chunk ID: a{n}\nWall time: 0.{n} seconds\nProcess exited with code 1\nOutput:\n");
    let check = |n: usize| shell(&format!("test -d cabinet{n}"), ToolResult::ok(silent(n)));
    assert_quiet(&Agent::new().play((0..30).map(check)));
}

fn edit_answered_with(opening: &str, n: usize) -> Step {
    let code = lines(10 * n..10 * n + 4);
    let text = format!("{opening}\n\n{code}\nThe file around it:\n{}", lines(1000 + n..1060 + n));
    step("edit", serde_json::json!({ "path": "src/error.rs", "text": code }).to_string(), ToolResult::ok(text))
}

#[test]
fn a_long_rejection_that_quotes_the_call_is_known_by_its_opening() {
    for opening in [
        "Your edit was not applied, because it does not parse.",
        "No replacement was performed. This text is missing:",
        "[edit] Result:\nThe tool execution failed with the following error:",
    ] {
        let mut agent = Agent::new();
        let marks = agent.play((0..9).map(|n| edit_answered_with(opening, n)));
        assert_eq!(agent.first(Verdict::Warn), Some(Rule::SimilarFailure), "{opening}: {marks}");
    }
    for opening in ["The file src/error.rs has been edited. Do not edit it twice:", "Checked with no errors:"] {
        assert_quiet(&Agent::new().play((0..30).map(|n| edit_answered_with(opening, n))));
    }
}

/// A query that fails in a way of its own.
fn guess(n: usize) -> Step {
    let cause = ["has no such column", "is ambiguous here", "names no known table", "is a reserved word"][n % 4];
    step("sql", format!(r#"{{"query": "SELECT c{n}"}}"#), ToolResult::error(format!("c{n} {cause}")))
}

#[test]
fn when_every_call_fails_only_going_back_is_refused() {
    let mut agent = Agent::new();
    assert_eq!(agent.play([0, 1, 2, 3, 4, 5, 6, 1, 7, 8].map(guess)), ".....wwBww");
    assert_eq!(agent.first(Verdict::Block), Some(Rule::OnlyFailures));
    assert_eq!(agent.play([read(0), guess(1)]), "..");
}

#[test]
fn a_failed_command_may_have_mended_what_an_earlier_one_needs() {
    let mend = shell("patch < fix.diff && lint", ToolResult::error("lint found trailing spaces"));
    let marks = Agent::new().play((0..7).map(guess).chain([mend, guess(1)]));
    assert_eq!(marks, ".....wwww");
}

#[test]
fn so_may_one_that_only_begins_with_a_read() {
    let after = |command: serde_json::Value| {
        let call = step("shell", serde_json::json!({ "command": command }).to_string(), ToolResult::error("1 of 2"));
        Agent::new().play((0..7).map(guess).chain([call, guess(1)]))
    };
    for mend in ["cat schema.sql | psql".into(), "ls\n./migrate".into(), serde_json::json!(["ls db", "./migrate"])] {
        assert_eq!(after(mend.clone()), ".....wwww", "{mend}");
    }
    for look in ["cat schema.sql | sort | head", "grep 'a\\|b' schema.sql", "ls\n", "SELECT a\nFROM b"] {
        assert_eq!(after(look.into()), ".....wwwB", "{look}");
    }
}

#[test]
fn a_call_that_the_host_refused_was_not_sent() {
    let refused = |n| Step { result: ToolResult::new(sig::Status::Refused, format!("Not before {n} pm.")), ..send() };
    let mut agent = Agent::new();
    assert_eq!(agent.play([refused(1), refused(2), send(), read(0), send(), send()]), "....wB");
    assert_eq!(agent.rulings[0].count, 2);
}
