//! Contexts and guards that a release saved in the middle of a loop. The files are never rewritten, and these tests stay.
//!
//! Each file is the snapshot after the first steps of its story. Restored, it must go on as that release did.
//! Release 0.1.1 has a story for each of its rules. Its guards were saved while their last response was still open.

use sig::{Context, Declaration, Effect, Guard, Rule, Status, Threshold, ToolResult, Verdict};

use super::agent::*;

fn stored(folder: &str, name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{folder}/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Restores what each release saved after `saved_after` steps of the story, and plays the rest.
#[track_caller]
fn resume(name: &str, mut agent: Agent, story: Vec<Step>, saved_after: usize, rest: &str, rule: Rule) {
    let start_ms = agent.now_ms;
    resume_context(&stored("contexts-0.1.0", name), &mut agent, &story, saved_after, rest, rule);
    resume_since_0_1_1(name, Agent { now_ms: start_ms, ..agent }, story, saved_after, rest, rule);
}

/// The same, for a story that release 0.1.0 did not have.
#[track_caller]
fn resume_since_0_1_1(name: &str, mut agent: Agent, story: Vec<Step>, saved_after: usize, rest: &str, rule: Rule) {
    // A guard by itself knows no tools, and so no invalid calls.
    if agent.view.is_none() {
        resume_guard(&stored("guards-0.1.1", name), &agent, &story, saved_after, rest);
    }
    resume_context(&stored("contexts-0.1.1", name), &mut agent, &story, saved_after, rest, rule);
}

#[track_caller]
fn resume_context(saved: &[u8], agent: &mut Agent, story: &[Step], saved_after: usize, rest: &str, rule: Rule) {
    agent.now_ms += agent.pace_ms * saved_after as u64;
    // Once more, since a host saves what it has restored.
    agent.context = Context::restore(Context::restore(saved).unwrap().snapshot().unwrap()).unwrap();
    agent.rulings.clear();
    assert_eq!(agent.play(story[saved_after..].to_vec()), rest);
    assert_eq!(agent.rulings.iter().find(|ruling| ruling.verdict > Verdict::Proceed).unwrap().rule, rule);
}

#[track_caller]
fn resume_guard(saved: &[u8], agent: &Agent, story: &[Step], saved_after: usize, rest: &str) {
    let guard = Guard::restore(Guard::restore(saved).unwrap().snapshot().unwrap()).unwrap();
    // The last call before the snapshot comes again, as after a checkpoint, and must count once.
    let marks: String = (saved_after - 1..story.len()).map(|number| play_alone(&guard, agent, story, number)).collect();
    assert_eq!(&marks[1..], rest);
}

/// Gives a guard one step of a story, as a response of its own, and returns its mark.
fn play_alone(guard: &Guard, agent: &Agent, story: &[Step], number: usize) -> char {
    let (step, response) = (&story[number], format!("r{number}"));
    let call =
        step.guard_call().with_id("c1").with_response(&response).at(agent.now_ms + agent.pace_ms * number as u64);
    match guard.check(&call).unwrap() {
        Some(ruling) => mark(ruling.verdict),
        None => guard.observe(&call, &step.result).unwrap().map_or('.', |_| 'w'),
    }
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

#[test]
fn timeouts_go_on_counting() {
    let hang = |_| shell("npm run serve", ToolResult::new(Status::OutcomeUnknown, "It timed out."));
    resume_since_0_1_1("timing-out", Agent::new(), steps(6, hang), 2, "wBBS", Rule::NoAnswer);
}

#[test]
fn transient_errors_go_on_counting() {
    let limited = |_| shell("curl api", ToolResult::new(Status::TransientError, "rate limited"));
    resume_since_0_1_1("rate-limited", Agent::new().every(3), steps(15, limited), 13, ".w", Rule::TransientErrors);
}

#[test]
fn quick_polls_go_on_counting() {
    let poll = |_| step("status", "{}", ToolResult::ok("running"));
    resume_since_0_1_1("polling-quickly", Agent::new().every(2), steps(21, poll), 19, ".w", Rule::BusyWait);
}

#[test]
fn a_footer_that_counts_is_still_known_for_one() {
    let listing = |n| shell("ls", ToolResult::ok(format!("{LISTING}\n\n[step {n} of 50]")));
    resume_since_0_1_1("counting-footer", Agent::new(), steps(11, listing), 6, "wwBBS", Rule::SameContent);
}

#[test]
fn a_counter_in_the_arguments_is_still_known_for_one() {
    let sync = |n| step("sync", format!(r#"{{"attempt": {n}}}"#), ToolResult::ok("ok"));
    resume_since_0_1_1("counting-attempts", Agent::new(), steps(15, sync), 10, "wwBBS", Rule::Counting);
}

#[test]
fn echoes_go_on_counting() {
    let echo = |n| shell(&format!("echo k{n}"), ToolResult::ok(format!("k{n}")));
    resume_since_0_1_1("echoing", Agent::new(), steps(16, echo), 11, "wwBBS", Rule::Echo);
}

#[test]
fn empty_searches_go_on_counting() {
    let words = ["index", "table", "sheet", "layout", "schema", "export", "report", "ledger"];
    let search = |n| step("web_search", format!(r#"{{"query": "fund list format {}"}}"#, words[n]), ToolResult::ok(""));
    resume_since_0_1_1("finding-nothing", Agent::new(), steps(8, search), 6, ".w", Rule::EmptySearches);
}

/// The conversation was compacted after every third step.
#[test]
fn what_was_read_before_compactions_is_still_known() {
    resume_since_0_1_1("compacting", Agent::new(), steps(12, |n| read(n % 3)), 10, "ww", Rule::CompactionLoop);
}

#[test]
fn calls_that_have_failed_are_still_known() {
    let guess = |n: usize| {
        let cause = ["has no such column", "is ambiguous here", "names no known table", "is a reserved word"][n % 4];
        step("sql", format!(r#"{{"query": "SELECT c{n}"}}"#), ToolResult::error(format!("c{n} {cause}")))
    };
    let story = [0, 1, 2, 3, 4, 5, 6, 1].map(guess).to_vec();
    resume_since_0_1_1("only-failing", Agent::new(), story, 6, "wB", Rule::OnlyFailures);
}
