//! Rewriting and cutting results.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use sig::{BatchError, Context, Job, Outcome, Part, Registry, Round, RoundOptions, Status, Step, ToolResult, Verdict};

use super::support::*;

fn redacting() -> RoundOptions {
    RoundOptions::default().with_rewriter(|_, mut result| {
        result.parts = vec![Part::text(result.text().replace("hunter2", "***"))];
        result
    })
}

#[test]
fn a_secret_is_kept_nowhere_however_it_arrives() {
    let (context, heard) = (Context::default(), Heard::default());
    let mut options = heard.observing(redacting().with_timeout(HOUR));
    options.grace = Some(HOUR);
    let round = plan_with(&context, &["read", "read", "write 1", "write 2", "write 3", "write 4", "write 5"], &options);
    type Way<'a> = &'a dyn Fn(usize, &sig::Batch);
    let ways: [Way<'_>; 6] = [
        &|index, _| {
            round.retry(index, ToolResult::error("bad key hunter2")).unwrap();
            round.complete(index, ToolResult::ok("key=hunter2")).unwrap();
        },
        &|index, _| round.abandon(index, "lost hunter2").unwrap(),
        &|_, batch| round.end_batch(batch, Some("cannot reach ?key=hunter2")).unwrap(),
        &|index, _| drop(round.retry(index, rated(9.0).with_part(Part::text("hunter2"))).unwrap_err()),
        &|index, _| {
            round.advance(HOUR);
            round.step();
            round.complete(index, ToolResult::ok("so far: hunter2")).unwrap();
        },
        &|index, _| round.complete(index, ToolResult::ok("the last result, hunter2")).unwrap(),
    ];
    for answer in ways {
        let batch = next_batch(&round);
        answer(batch.calls[0], &batch);
        round.end_batch(&batch, None).unwrap();
    }
    let saved_round = round.snapshot().unwrap();
    assert!(texts(round.finish()).iter().all(|text| text.contains("***")));
    let told: String = heard.events().iter().filter_map(|event| event.result.as_ref()).map(ToolResult::text).collect();
    for kept in [saved_round, context.snapshot().unwrap(), format!("{:?}", context.history()), told] {
        assert!(kept.contains("***") && !kept.contains("hunter2"), "{kept}");
    }
}

#[test]
fn the_reason_of_an_interruption_is_rewritten_too() {
    let round = plan_with(&Context::default(), &["read"], &redacting());
    round.interrupt("hunter2 has expired");
    assert_eq!(texts(round.finish()), ["The call was cancelled before it started: *** has expired."]);
}

#[test]
fn a_reason_that_has_not_passed_the_rewriter_is_not_kept() {
    let round = plan_observed(&["read 1", "read 2"], redacting(), |round, _| _ = round.finish());
    round.interrupt("hunter2 has expired");
    assert_eq!(statuses(round.finish()), [Status::Cancelled; 2]);
    assert!(!texts(round.finish()).concat().contains("hunter2"));
}

#[test]
fn a_rewriter_that_panics_lets_nothing_through_but_the_status() {
    let options = RoundOptions::default().with_rewriter(|_, _| panic!("bad pattern"));
    let outcome = play(&Context::default(), &[r#"write "hunter2""#], &options);
    assert_eq!(statuses(&outcome), [Status::Ok]);
    assert!(texts(&outcome)[0].contains("left out"));
}

#[test]
fn a_rewriter_that_hangs_is_left_behind_when_the_rounds_time_is_up() {
    let meeting = Arc::new(Barrier::new(2));
    let in_rewriter = meeting.clone();
    let mut options = RoundOptions::default().with_rewriter(move |call, result| {
        assert_eq!(&*call.invocation.tool, "write", "the driver would have hung here");
        in_rewriter.wait();
        in_rewriter.wait();
        result
    });
    (options.total_timeout, options.grace) = (Some(HOUR), Some(HOUR));
    let round = plan_with(&Context::default(), &["write", "read"], &options);
    next_batch(&round);
    let (within_grace, after_grace) = thread::scope(|scope| {
        scope.spawn(|| round.complete(0, ToolResult::ok("hunter2")).unwrap_err());
        meeting.wait();
        round.advance(HOUR);
        round.step();
        let within_grace = round.step();
        round.advance(HOUR);
        let after_grace = round.step();
        round.finish();
        meeting.wait();
        (within_grace, after_grace)
    });
    assert!(matches!((within_grace, after_grace), (Step::Wait { limit: Some(_), .. }, Step::Done)));
    assert_eq!(statuses(round.finish()), [Status::OutcomeUnknown, Status::Cancelled]);
    assert!(texts(round.finish()).iter().all(|text| text.contains("the round timed out") && !text.contains("hunter2")));
}

#[test]
fn a_run_ends_though_the_rewriter_hangs_on_a_sources_error() {
    let registry = Registry::default();
    let failing = |_: &[Job<'_>]| -> Result<(), BatchError> { Err("hunter2".into()) };
    registry.register_source("remote", tools(&["pay"]), failing).unwrap();
    let meeting = Arc::new(Barrier::new(2));
    let in_rewriter = meeting.clone();
    let mut options = RoundOptions::default().with_rewriter(move |_, result| {
        in_rewriter.wait();
        in_rewriter.wait();
        result
    });
    (options.total_timeout, options.grace) = (Some(HOUR), Some(HOUR));
    let round = Context::default().plan(Some(&registry.all()), &calls(&["pay"]), &options).unwrap();
    let (ran, has_run) = mpsc::channel();
    let run = thread::scope(|scope| {
        scope.spawn(|| ran.send(round.run()));
        meeting.wait();
        round.advance(HOUR * 2);
        let run = has_run.recv_timeout(Duration::from_secs(20));
        round.finish();
        meeting.wait();
        run
    });
    assert!(run.expect("the run waited for the rewriter").unwrap().is_empty());
    assert!(texts(round.finish())[0].contains("the round timed out"));
}

fn answered(context: &Context, result: ToolResult, options: &RoundOptions) -> Round {
    let round = plan_with(context, &["read"], options);
    let _ = round.complete(0, result);
    round
}

fn cutting_at(limit: usize, mut options: RoundOptions) -> RoundOptions {
    options.max_result_bytes = Some(limit);
    options
}

fn cut(result: ToolResult, limit: usize) -> Outcome {
    answered(&Context::default(), result, &cutting_at(limit, RoundOptions::default())).into_outcome()
}

#[test]
fn a_long_result_keeps_its_head_its_tail_and_its_media() {
    let image = Part::new([7; 500], "image/png");
    let long = ToolResult::ok("a".repeat(600)).with_part(image.clone()).with_part(Part::text("z".repeat(399)));
    assert_eq!(cut(long.clone(), 1000).results()[0].parts, long.parts);
    let text = format!("{}\n[940 of 1000 bytes are left out here]\n{}", "a".repeat(30), "z".repeat(30));
    assert_eq!(cut(long, 100).results()[0].parts, [Part::text(text), image]);
}

#[test]
fn a_secret_is_removed_before_the_cut_can_split_it() {
    let options = cutting_at(48, redacting());
    let round = answered(&Context::default(), ToolResult::ok("hunter2".repeat(100)), &options);
    assert!(!texts(round.finish())[0].contains("hun"));
}

#[test]
fn the_guard_judges_a_result_uncut_also_after_a_restart() {
    let options = cutting_at(100, RoundOptions::default());
    let verdicts = |middle: fn(u8) -> char| -> Vec<Verdict> {
        let mut context = Context::default();
        let turn = |turn| {
            let page = format!("{0}\nthe word is {1}{1}\n{0}", "same ".repeat(200), middle(turn));
            let saved = answered(&context, ToolResult::ok(page), &options).snapshot().unwrap();
            assert!(!saved.contains("the word is"));
            let round;
            (context, round) = Round::restore(saved, Some(&host_view()), &options).unwrap();
            round.finish().verdict()
        };
        (0..8).map(turn).collect()
    };
    assert_eq!(verdicts(|turn| char::from(b'k' + turn)), [Verdict::Proceed; 8]);
    assert!(verdicts(|_| 'k').contains(&Verdict::Block));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_cut_fits_splits_no_character_and_says_how_much_is_missing(text in "[aé€😀]{100,200}", limit in 0..100_usize) {
        let outcome = cut(ToolResult::ok(&text), limit);
        let kept = std::str::from_utf8(&outcome.results()[0].parts[0].data)?;
        let [head, note, tail] = kept.split('\n').collect::<Vec<_>>()[..] else { panic!("{kept}") };
        prop_assert!(text.starts_with(head) && text.ends_with(tail));
        prop_assert!(kept.len() <= limit || (head, tail) == ("", ""));
        let missing = text.len() - head.len() - tail.len();
        prop_assert_eq!(note, format!("[{missing} of {} bytes are left out here]", text.len()));
    }
}

/// A long result takes a while to prepare, so the thread that loses the call finishes the round in the meantime.
#[test]
fn a_result_that_was_received_is_not_lost_to_another_threads_finish() {
    let long = "line 1\n".repeat(100_000);
    for _ in 0..5 {
        let round = plan_with(&Context::default(), &["write 1"], &cutting_at(200, RoundOptions::default()));
        let complete_and_finish = || {
            let has_won = round.complete(0, ToolResult::ok(&long)).is_ok();
            let result = &round.finish().results()[0];
            assert!(result.status == sig::Status::Ok && result.text().len() <= 200, "{result:?}");
            has_won
        };
        let wins = std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(complete_and_finish)).map(|it| it.join()));
        assert_eq!(wins.into_iter().filter(|win| *win.as_ref().unwrap()).count(), 1);
    }
}

#[test]
fn a_round_with_no_code_to_run_says_why() {
    for (view, cause) in [
        (None, "its round has no view of any tools"),
        (Some(host_view()), "its tool was registered without code to invoke"),
    ] {
        let round = Context::default().plan(view.as_ref(), &calls(&["read"]), &RoundOptions::default()).unwrap();
        round.run().unwrap();
        assert_eq!(statuses(round.finish()), [Status::Refused]);
        assert_eq!(texts(round.finish()), [format!("The call was not run: {cause}.")]);
    }
}
