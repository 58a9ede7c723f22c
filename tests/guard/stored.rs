//! Contexts that release 0.1.0 saved in the middle of a loop. The files are never rewritten, and these tests stay.
//!
//! Each file is the snapshot after the first steps of its story. Restored, it must go on as that release did.

use sig::{Context, Declaration, Effect, Rule, Threshold, ToolResult, Verdict};

use super::agent::*;

/// Restores `tests/data/contexts-0.1.0/NAME.json`, which was saved after `saved_after` steps, and plays the rest.
#[track_caller]
fn resume(name: &str, mut agent: Agent, story: Vec<Step>, saved_after: usize, rest: &str, rule: Rule) {
    let path = format!("{}/tests/data/contexts-0.1.0/{name}.json", env!("CARGO_MANIFEST_DIR"));
    agent.now_ms += agent.pace_ms * saved_after as u64;
    agent.context = Context::restore(std::fs::read(path).unwrap()).unwrap();
    // Once more, since a host saves what it has restored.
    agent.context = Context::restore(agent.context.snapshot().unwrap()).unwrap();
    assert_eq!(agent.play(story.into_iter().skip(saved_after)), rest);
    assert_eq!(agent.rulings.iter().find(|ruling| ruling.verdict > Verdict::Proceed).unwrap().rule, rule);
}

fn steps(count: usize, step: impl Fn(usize) -> Step) -> Vec<Step> {
    (0..count).map(step).collect()
}

#[test]
fn a_stop_stands() {
    resume("stopped", Agent::new(), steps(7, |n| if n < 6 { list() } else { edit(n) }), 6, "S", Rule::IgnoredBlocks);
}

#[test]
fn the_ladder_keeps_its_step() {
    resume("blocked-once", Agent::new(), steps(6, |_| list()), 4, "BS", Rule::Repeat);
}

#[test]
fn a_payment_that_was_sent_twice_is_not_sent_again() {
    resume("sent-twice", Agent::new(), vec![send(), read(1), send(), read(2), send()], 4, "B", Rule::Resend);
}

#[test]
fn repeats_go_on_counting() {
    resume("repeated-twice", Agent::new(), steps(4, |_| list()), 2, "wB", Rule::Repeat);
}

#[test]
fn a_generic_acknowledgement_keeps_its_grace() {
    let press = |n| step("key", if n == 0 { "up" } else { "down" }, ToolResult::ok("ok"));
    resume("pressing-a-key", Agent::new(), steps(7, press), 3, "wwwB", Rule::Repeat);
}

#[test]
fn rounds_without_progress_go_on_counting() {
    resume("second-lap", Agent::new(), steps(16, |n| read(n % 8)), 11, "wwwwB", Rule::NoProgress);
}

#[test]
fn recurrences_go_on_counting() {
    let story = steps(23, |n| if n % 2 == 0 { failing_test() } else { read(n) });
    resume("recurring", Agent::new(), story, 14, "w.w.w.w.B", Rule::Recurring);
}

#[test]
fn unchanged_failures_go_on_counting() {
    let story = steps(7, |n| if n % 2 == 0 { failing_test() } else { read(n).with(Effect::Read) });
    resume("unchanged-failure", Agent::new(), story, 6, "w", Rule::UnchangedFailure);
}

#[test]
fn a_rewording_is_still_known_for_one() {
    let reworded = |n| shell(&format!("run the tests once more {n}"), ToolResult::error(FAILURE));
    resume("rewording", Agent::new(), steps(6, reworded), 5, "B", Rule::SameAnswer);
}

#[test]
fn similar_failures_go_on_counting() {
    let guess = |n| shell(&format!("import m{n}"), ToolResult::error(format!("There is no module with the name m{n}")));
    resume("guessing", Agent::new(), steps(6, guess), 4, ".w", Rule::SimilarFailure);
}

#[test]
fn lines_that_were_seen_stay_seen() {
    let part = |n| step("read", format!("[{n}]"), ToolResult::ok(lines(n..40 - n)));
    resume("rereading", Agent::new(), steps(6, part), 4, ".w", Rule::Reread);
}

#[test]
fn invalid_calls_go_on_counting() {
    let agent = Agent::new().knowing(Declaration::new("read", "", ""));
    let invented = |n| step(&format!("tool{n}"), "{}", ToolResult::ok(""));
    resume("inventing-tools", agent, steps(6, invented), 4, "wB", Rule::InvalidCalls);
}

#[test]
fn a_wait_keeps_the_time_that_it_has_used() {
    let poll = |_| step("status", "{}", ToolResult::ok("queued")).with(Effect::Poll);
    resume("waiting", Agent::new().every(3600), steps(6, poll), 4, "wB", Rule::LongWait);
}

#[test]
fn rounds_that_were_used_stay_used() {
    let mut options = sig::GuardOptions::default();
    options.max_rounds = Threshold::At(5);
    resume("limited-rounds", Agent::with(options), steps(6, edit), 3, "wwS", Rule::MaxRounds);
}
