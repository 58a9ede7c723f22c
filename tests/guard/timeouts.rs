//! Calls that ran and gave no answer.

use std::time::Duration;

use sig::{Context, Effect, Guard, RoundOptions, Rule, Status, ToolResult, Verdict};

use super::agent::*;

fn timed_out(text: &str) -> ToolResult {
    ToolResult::new(Status::OutcomeUnknown, text)
}

#[test]
fn a_command_that_hangs_is_warned_blocked_and_stopped() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&shell("npm run serve", timed_out("It timed out.")), 6), "..wBBS");
    assert_eq!(agent.first(Verdict::Warn), Some(Rule::NoAnswer));
}

#[test]
fn partial_output_that_changes_delays_the_block() {
    let download = |n: usize| shell("fetch big.iso", timed_out(&format!("{}% so far", 7 * n)));
    assert_eq!(Agent::new().play((0..11).map(download)), "..wwwwwwBBS");
}

#[test]
fn a_dead_server_is_noticed_across_its_tools() {
    let mut agent = Agent::new();
    let marks = agent.play((0..4).map(|n| step(&format!("wiki_{n}"), "{}", timed_out("The connection is closed."))));
    assert_eq!((marks.as_str(), agent.first(Verdict::Warn)), ("..ww", Some(Rule::NoAnswer)));
}

#[test]
fn a_send_whose_outcome_is_unknown_counts_as_sent() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&Step { result: timed_out(""), ..send() }, 5), ".wBBS");
    assert_eq!(agent.first(Verdict::Block), Some(Rule::Resend));
}

#[test]
fn by_itself_the_guard_needs_only_the_status() {
    let (guard, hang) = (Guard::default(), shell("npm run serve", timed_out("")));
    for _ in 0..3 {
        assert_eq!(guard.check(&hang.guard_call()).unwrap(), None);
        guard.observe(&hang.guard_call(), &hang.result).unwrap();
    }
    assert_eq!(guard.check(&hang.guard_call()).unwrap().unwrap().verdict, Verdict::Block);
}

/// Six rounds of one call, each of which `run` takes to its end if it may start.
fn marks_of_rounds(effect: Effect, run: impl Fn(&sig::Round)) -> String {
    let (context, options) = (Context::default(), RoundOptions::default().with_timeout(Duration::from_secs(3600)));
    let play = |_| {
        let round = context.plan(None, &[list().with(effect).call], &options).unwrap();
        if !round.batches().is_empty() {
            run(&round);
        }
        mark(round.finish().verdict())
    };
    (0..6).map(play).collect()
}

#[test]
fn a_round_counts_its_own_timeouts_also_those_of_reads() {
    for effect in [Effect::Unknown, Effect::Read] {
        let time_out = |round: &sig::Round| {
            assert!(matches!(round.step(), sig::Step::Run { .. }));
            round.advance(Duration::from_secs(3601));
            round.advance(Duration::from_secs(1));
        };
        assert_eq!(marks_of_rounds(effect, time_out), "..wBBS", "{effect:?}");
        let lose_server = |round: &sig::Round| round.start(0).and(round.abandon(0, "the server is gone")).unwrap();
        assert_eq!(marks_of_rounds(effect, lose_server), "..wBBS", "{effect:?}");
        assert_eq!(marks_of_rounds(effect, |round| round.complete(0, timed_out("")).unwrap()), "..wBBS");
    }
}

#[test]
fn a_call_that_never_started_is_no_evidence() {
    for effect in [Effect::Read, Effect::External] {
        assert_quiet(&marks_of_rounds(effect, |round| round.abandon(0, "the user pressed Escape").unwrap()));
    }
}
