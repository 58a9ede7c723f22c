//! Warn, block and stop, and what the model is told.

use sig::{Call, Decision, Effect, Refusal, RoundOptions, Rule, Status, ToolResult, Verdict};

use super::agent::*;

#[test]
fn verdicts_climb_from_warn_to_block_to_stop() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&list(), 7), "..wBBSS");
    let found: Vec<_> = agent.rulings.iter().map(|ruling| (ruling.rule, ruling.count)).collect();
    assert_eq!(found[..4], [(Rule::Repeat, 3), (Rule::Repeat, 3), (Rule::Repeat, 3), (Rule::IgnoredBlocks, 2)]);
}

#[test]
fn a_block_is_decided_in_the_plan_and_refuses_only_its_call() {
    let mut agent = Agent::new();
    agent.repeat(&list(), 3);
    let round = agent.context.plan(None, &[list().call, read(1).call], &RoundOptions::default()).unwrap();
    assert_eq!(round.verdict(), Verdict::Block);
    assert!(matches!(round.calls()[0].decision, Decision::Refuse { reason: Refusal::Loop, .. }));
    assert!(matches!(round.calls()[1].decision, Decision::Run { .. }));
    assert_eq!(round.finish().results()[0].text(), round.finish().rulings()[0].message);
}

#[test]
fn a_stop_refuses_every_call_of_every_round_until_a_user_message() {
    let mut agent = Agent::new();
    agent.repeat(&list(), 6);
    agent.context.note_compaction();
    let outcome = agent.round(&[read(1), read(2)]);
    assert_eq!((outcome.verdict(), outcome.rulings().len()), (Verdict::Stop, 1));
    assert_eq!(statuses(&outcome), [Status::Refused; 2]);
    agent.context.note_user_message();
    assert_eq!(agent.repeat(&list(), 4), "..wB");
}

#[test]
fn real_progress_steps_back_down_even_from_the_last_block() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&list(), 5), "..wBB");
    assert_eq!(agent.play([read(1)]), ".");
    assert_eq!(agent.repeat(&list(), 6), "..wBBS");
}

#[test]
fn an_old_call_between_blocks_is_no_progress() {
    let mut agent = Agent::new();
    agent.play([read(1), list(), list(), list()]);
    assert_eq!(agent.play([list(), read(1), list(), list()]), "B.BS");
}

#[test]
fn copies_within_one_round_count_once() {
    let mut agent = Agent::new();
    let marks: String = (0..4).map(|_| mark(agent.round(&vec![list(); 10]).verdict())).collect();
    assert_eq!(marks, "..wB");
}

#[test]
fn a_call_with_no_recorded_result_is_no_evidence() {
    for status in [Status::Cancelled, Status::OutcomeUnknown] {
        let lost = shell("make", ToolResult::new(status, ""));
        assert_quiet(&Agent::new().repeat(&lost, 20));
        assert_eq!(Agent::new().play([list(), lost.clone(), list(), lost, list(), list()]), "....wB");
    }
}

#[test]
fn after_compaction_reading_again_is_new_once() {
    let mut agent = Agent::new();
    assert_eq!(agent.repeat(&read(1), 4), "..wB");
    agent.context.note_compaction();
    assert_eq!(agent.repeat(&read(1), 4), "..wB");
}

#[test]
fn what_was_sent_stays_sent_after_compaction() {
    let mut agent = Agent::new();
    agent.repeat(&send(), 2);
    agent.context.note_compaction();
    assert_eq!(agent.repeat(&send(), 1), "B");
}

#[test]
fn a_round_wider_than_the_guards_memory_is_still_stopped() {
    let wide: Vec<_> = (0..3000).map(|n| step("get", n.to_string(), ToolResult::ok(n.to_string()))).collect();
    let mut agent = Agent::new();
    let outcomes: Vec<_> = (0..6).map(|_| agent.round(&wide)).collect();
    assert_eq!(outcomes.iter().map(|outcome| mark(outcome.verdict())).collect::<String>(), "..wBBS");
    assert!(outcomes[2].notice().unwrap().len() < 1000);
}

#[test]
fn a_notice_says_what_was_repeated_and_what_to_try_apart_from_the_result() {
    let mut agent = Agent::new();
    assert_eq!(agent.round(&[list()]).notice(), None);
    agent.round(&[list()]);
    let outcome = agent.round(&[list()]);
    assert_eq!(outcome.results()[0].text(), LISTING);
    assert_eq!(
        outcome.notice().unwrap(),
        "Warning: `shell {\"command\":\"ls\"}` has given the same result 3 times, with nothing new in between. \
         Use what you already have, try a different approach, or tell the user what is in the way."
    );
}

#[test]
fn a_notice_quotes_only_a_bounded_escaped_excerpt() {
    let args = [b"\x1b[2J\n`</notice>\xff", "\u{202e}é".repeat(10_000).as_bytes()].concat();
    let tool = "t\r".repeat(400);
    let mut agent = Agent::new();
    agent.repeat(&Step { call: Call::new(&tool, &args).into_owned(), result: ToolResult::ok("secret") }, 3);
    let message = &agent.rulings[0].message;
    assert!(message.len() < 400 && message.contains(r"\u{1b}[2J\n\u{60}\u{3c}/notice>"), "{message}");
    assert!(!message.contains(|c: char| c.is_control() || c == '\u{202e}') && !message.contains("secret"), "{message}");
}

#[test]
fn the_evidence_stays_small_however_long_the_run() {
    let mut agent = Agent::new();
    agent.play((0..5000).map(|n| if n % 2 == 0 { read(n) } else { read(n).with(Effect::External) }));
    let snapshot: serde_json::Value = serde_json::from_str(&agent.context.snapshot().unwrap()).unwrap();
    assert!((10_000..500_000).contains(&snapshot["evidence"].to_string().len()));
    assert_eq!(agent.repeat(&list(), 4), "..wB");
}

#[test]
fn a_block_names_ways_to_repeat_on_purpose_and_they_work() {
    let in_one_call = shell("for i in 1 2 3; do pytest; done", ToolResult::error(FAILURE));
    for way_out in [vec![in_one_call], vec![shell("sleep 1", ToolResult::ok("")), failing_test()]] {
        let mut agent = Agent::new();
        assert_eq!(agent.repeat(&failing_test(), 4), "..wB");
        assert!(agent.rulings[1].message.ends_with("do all the repeats in one call or sleep first."));
        assert!(!agent.play(way_out).contains(['B', 'S']));
    }
}
