//! Repetition that is work, and must be left alone.

use sig::{Declaration, Effect, ToolResult, Verdict};

use super::agent::*;

#[track_caller]
fn assert_left_alone(steps: impl IntoIterator<Item = Step>) {
    assert_quiet(&Agent::new().play(steps));
}

#[test]
fn a_check_that_passes_after_every_edit() {
    let build = || shell("cargo check", ToolResult::ok("Finished in 0.4s"));
    assert_left_alone((0..50).flat_map(|n| [edit(n), build()]));
    let with_snippet = |n: usize| step("edit", lines(n..n + 6), ToolResult::ok(lines(20 * n..20 * n + 20)));
    assert_left_alone((0..50).flat_map(|n| [with_snippet(n), build()]));
}

#[test]
fn a_status_check_now_and_then_in_a_long_run() {
    assert_left_alone((0..20).flat_map(|lap| (0..20).map(move |n| read(20 * lap + n)).chain([list()])));
}

#[test]
fn many_edits_with_one_long_acknowledgement() {
    let path = "/home/user/project/packages/storefront/src/components/cart/summary.tsx";
    let done =
        format!("Exit code: 0\nWall time: 0.1 seconds\nOutput:\nSuccess. Updated the following files:\nM {path}\n");
    let patch = |n: usize| {
        format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{}+{}", lines(n..n + 1), lines(n + 1..n + 2))
    };
    assert_left_alone((0..30).map(|n| step("patch", patch(n), ToolResult::ok(&done))));
    assert_left_alone((0..30).map(|n| step("write", n.to_string(), ToolResult::ok(LISTING)).with(Effect::Write)));
}

#[test]
fn silent_commands_inside_a_header() {
    let header =
        |n| format!("Chunk ID: a{n}\nWall time: 0.{n} seconds\nProcess exited with code 0\nTokens: 0\nOutput:\n");
    assert_left_alone((0..30).map(|n| shell(&format!("mkdir {n}"), ToolResult::ok(header(n)))));
}

#[test]
fn a_batch_of_lookups_with_one_short_answer() {
    let lookup = |n: usize, text: &str| step("lookup", n.to_string(), ToolResult::ok(text)).with(Effect::Read);
    assert_left_alone((0..30).map(|n| lookup(n, "No matches found")));
    assert_left_alone((0..30).map(|n| lookup(n, r#"{"ok": true, "error": null}"#)));
}

#[test]
fn failures_that_count_down() {
    assert_left_alone(
        (0..30).map(|n| shell("make", ToolResult::error(format!("compilation failed: {} errors", 30 - n)))),
    );
}

#[test]
fn overlapping_pages_and_a_growing_log() {
    let window = |n: usize| ToolResult::ok(lines(n..n + 40));
    assert_left_alone((0..100).map(|n| step("view", n.to_string(), window(n))));
    assert_left_alone((0..100).map(|n| shell("tail log", window(n))));
}

#[test]
fn a_deploy_after_each_declared_write() {
    assert_left_alone((0..10).flat_map(|n| [edit(n).with(Effect::Write), send()]));
}

#[test]
fn an_idempotent_external_call_follows_the_ordinary_rules() {
    let tool = Declaration::new("send", "", "{}").with_effect(Effect::External).idempotent();
    assert_quiet(&Agent::new().knowing(tool).play((0..6).map(|n| Step { result: ToolResult::ok([n]), ..send() })));
}

#[test]
fn running_every_check_again_after_an_edit_is_never_refused() {
    let marks = Agent::new().play((0..12).map(read).chain([edit(0)]).chain((0..12).map(read)));
    assert!(!marks.contains(['B', 'S']), "{marks}");
}

#[test]
fn a_blocked_test_runs_again_behind_a_new_edit_in_the_same_round() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&failing_test(), 4), "..wB");
    assert!(agent.round(&[edit(0), failing_test()]).verdict() < Verdict::Block);
}

#[test]
fn one_wide_round_of_equal_errors() {
    let fetches: Vec<_> = (0..30).map(|n| step("fetch", n.to_string(), ToolResult::error(FAILURE))).collect();
    assert_eq!(Agent::new().round(&fetches).verdict(), Verdict::Proceed);
}

#[test]
fn a_click_between_new_pages() {
    for clicked in ["The element was clicked.", LISTING] {
        let click = || step("click", r#"{"uid": "1_7"}"#, ToolResult::ok(clicked));
        assert_left_alone((0..40).flat_map(|n| [step("snapshot", "{}", read(n).result), click()]));
    }
    assert_left_alone((0..40).flat_map(|n| [read(n), step("next", "{}", ToolResult::ok("ok"))]));
}

#[test]
fn one_banner_for_each_new_input() {
    let banner =
        |last_line: &str| ToolResult::ok(format!("trim 2.4\n{}{last_line}", "[note] eight threads\n".repeat(6)));
    assert_left_alone((0..30).map(|n| shell(&format!("trim raw/S{n}.fq"), banner("bye"))));
    assert_left_alone((0..30).map(|n| shell(&format!("trim --sample {n}"), banner("finished without errors"))));
}

#[test]
fn inputs_that_leave_the_same_screen_are_refused_only_late() {
    let late = "..wwwwwwwwwwBBS";
    for (tool, args) in [
        ("terminal", r#"{"keys": "\u001b[B"}"#),
        ("computer", r#"{"action": "key", "text": "ArrowDown"}"#),
        ("browser_press_key", r#"{"key": "j"}"#),
        ("scrollPage", "{}"),
        ("play", r#"{"command": "go north"}"#),
    ] {
        assert_eq!(Agent::new().repeat(&step(tool, args, ToolResult::ok(LISTING)), late.len()), late, "{tool}");
        assert_eq!(Agent::new().repeat(&step(tool, args, ToolResult::error(FAILURE)), 4), "..wB", "{tool}");
    }
    assert_eq!(Agent::new().repeat(&shell("docker compose up", ToolResult::ok(LISTING)), 4), "..wB");
}

#[test]
fn a_tool_that_has_taken_a_move_is_a_game() {
    let act = |command: &str, text: &str| step("act", format!(r#"{{"command": "{command}"}}"#), ToolResult::ok(text));
    let mut agent = Agent::new();
    agent.play([act("go to shelf 1", "You are at the shelf.")]);
    assert_eq!(agent.repeat(&act("open door", "It does not budge."), 13), "..wwwwwwwwwwB");
}
