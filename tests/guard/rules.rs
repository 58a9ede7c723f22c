//! Each rule, on the loop that it is there for.

use sig::{Declaration, Effect, Rule, ToolResult, Verdict};

use super::agent::*;

const DENIED: &str = "fatal: could not read from the remote repository: permission denied (publickey)";

#[track_caller]
fn assert_catches(mut agent: Agent, steps: impl IntoIterator<Item = Step>, rule: Rule, marks: &str) {
    assert_eq!(agent.play(steps.into_iter().take(marks.len())), marks);
    assert_eq!(agent.first(Verdict::Warn), Some(rule));
}

#[test]
fn repeat_needs_no_order_or_period() {
    assert_catches(Agent::new(), [1, 2, 1, 2, 2, 1, 2].map(read), Rule::Repeat, "....wwB");
}

#[test]
fn repeat_sees_through_a_call_that_flips_between_two_results() {
    let toggle = (0..).map(|n| step("toggle", "{}", ToolResult::ok(["on", "off"][n % 2])));
    assert_catches(Agent::new(), toggle, Rule::Repeat, ".....wBBS");
}

#[test]
fn repeat_gives_a_stock_acknowledgement_two_more_tries() {
    let press = |key: &str| step("press", key, ToolResult::ok("ok"));
    let mut agent = Agent::new();
    agent.play([press("Tab")]);
    assert_eq!(agent.repeat(&press("Down"), 6), "..wwwB");
}

#[test]
fn no_progress_catches_a_long_cycle_in_its_second_lap() {
    assert_catches(Agent::new(), (0..7).map(read).cycle(), Rule::NoProgress, "..........wwwBBS");
}

#[test]
fn recurring_catches_a_call_that_new_reading_does_not_change() {
    let steps = (0..).flat_map(|n| [list(), read(n)]);
    assert_catches(Agent::new(), steps, Rule::Recurring, "..............w.w.w.w.B.w.B");
}

#[test]
fn recurring_catches_a_failure_that_edits_do_not_change_but_lets_the_model_look_again() {
    let steps = (0..).flat_map(|n| [failing_test(), edit(n)]);
    assert_catches(Agent::new(), steps, Rule::Recurring, "..............w.w.w.w.B.w.B");
}

#[test]
fn unchanged_failure_needs_the_reads_to_be_declared() {
    let steps = |effect| (0..).flat_map(move |n| [failing_test(), read(n).with(effect)]);
    assert_catches(Agent::new(), steps(Effect::Read), Rule::UnchangedFailure, "......w.w.");
    assert_quiet(&Agent::new().play(steps(Effect::Unknown).take(10)));
}

#[test]
fn resend_holds_whatever_the_call_returns_and_whatever_is_read_between() {
    let receipt = |n: usize| Step { result: ToolResult::ok(format!("receipt {n}")), ..send() };
    assert_catches(Agent::new(), (0..).map(receipt), Rule::Resend, ".wBBS");
    assert_catches(Agent::new(), (0..).flat_map(|n| [receipt(n), read(n)]), Rule::Resend, "..w.B");
}

#[test]
fn same_answer_blocks_a_tried_call_first_and_an_untried_one_late() {
    let find = |n: usize| shell(&format!("find -not -name {n}"), ToolResult::ok(LISTING));
    assert_catches(Agent::new(), [0, 1, 2, 3, 0].map(find), Rule::SameAnswer, "...wB");
    assert_catches(Agent::new(), (0..).map(find), Rule::SameAnswer, "...wwwwwwwBwBwS");
}

#[test]
fn same_answer_blocks_the_rewording_of_a_failing_call_but_not_another_approach() {
    let push = |n: usize| shell(&format!("git push origin HEAD:try-{n}"), ToolResult::error(DENIED));
    assert_catches(Agent::new(), (0..).map(push), Rule::SameAnswer, "...wwBwBwS");
    let way_out = shell("ssh-add ~/.ssh/deploy", ToolResult::ok("Identity added"));
    assert_catches(Agent::new(), (0..5).map(push).chain([way_out, push(0)]), Rule::SameAnswer, "...ww..");
}

#[test]
fn an_error_is_known_by_its_text_where_the_host_flags_none() {
    for text in ["Error: no such table", r#"{"error": "no such table"}"#] {
        let query = |n: usize| step("sql", format!("select column_{n} from the_missing_table"), ToolResult::ok(text));
        assert_catches(Agent::new(), (0..).map(query), Rule::SameAnswer, "...w");
    }
}

#[test]
fn similar_failure_sees_through_an_error_that_quotes_the_call() {
    let guess = |n: usize| {
        let error = format!("No matching distribution found for cart-lib{n} (in 0.{n}s)");
        shell(&format!("pip install cart-lib{n}"), ToolResult::error(error))
    };
    assert_catches(Agent::new(), (0..).map(guess), Rule::SimilarFailure, ".....wwwwwwwwwwwwwwwBwBwS");
}

#[test]
fn similar_failure_catches_invented_tools_that_the_host_turns_away_itself() {
    let invent =
        |n: usize| step(&format!("fix{n}"), "{}", ToolResult::error(format!("the tool fix{n} does not exist")));
    assert_catches(Agent::new(), (0..).map(invent), Rule::SimilarFailure, ".....w");
}

#[test]
fn reread_catches_windows_on_lines_already_seen() {
    let view = |from: usize, to: usize| step("view", format!("[{from},{to}]"), ToolResult::ok(lines(from..to)));
    let steps = [view(0, 300)].into_iter().chain((1..).map(|n| view(9 * n, 9 * n + 40)));
    assert_catches(Agent::new(), steps, Rule::Reread, ".....wwwwwwBwBwS");
}

#[test]
fn invalid_calls_catches_different_unknown_tools_and_different_broken_arguments() {
    let agent = || Agent::new().knowing(Declaration::new("shell", "", "{}"));
    let unknown = |n: usize| step(&format!("tool_{n}"), "{}", ToolResult::ok(""));
    let broken = |n: usize| step("shell", format!("{{\"command\": \"{}", "x".repeat(n)), ToolResult::ok(""));
    assert_catches(agent(), (0..).map(unknown), Rule::InvalidCalls, "..wwwBBS");
    assert_catches(agent(), (0..).map(broken), Rule::InvalidCalls, "..wwwBBS");
    assert_catches(agent(), (0..6).map(unknown).chain([list(), unknown(9)]), Rule::InvalidCalls, "..wwwB..");
}

#[test]
fn every_rule_has_its_file_and_its_row_in_the_manual() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(root.join("src/guard/rules")).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    files.retain(|name| name != "mod.rs" && name != "detector.rs");
    files.sort();
    // A file that the list of rules leaves out would not be compiled at all, so nothing else would notice.
    let mut listed: Vec<_> = Rule::ALL.iter().map(|rule| format!("{rule}.rs")).collect();
    listed.sort();
    assert_eq!(files, listed);

    let manual = std::fs::read_to_string(root.join("docs/guard.md")).unwrap();
    for rule in Rule::ALL {
        assert!(manual.contains(&format!("\n| `{rule}` |")), "docs/guard.md has no row for {rule}");
    }
}
