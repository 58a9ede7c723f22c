use std::time::Duration;

use sig::Status::{Cancelled, OutcomeUnknown, Refused};
use sig::{Call, Cancel, Context, ErrorKind, Part, RoundOptions, Status, ToolResult, Verdict};

use super::support::*;

fn kind<T: std::fmt::Debug>(result: sig::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[test]
fn calls_complete_in_any_order_and_results_come_in_call_order() {
    let context = Context::default();
    let calls: Vec<_> =
        calls(&["read 1", "missing", "read 2", "read 1"]).into_iter().map(|call| call.with_id("same")).collect();
    let round = context.plan(Some(&host_view()), &calls, &RoundOptions::default()).unwrap();
    let picture = ToolResult::error("second").with_part(Part::new([0xff, 0], "image/png")).with_state("page");
    round.complete(2, picture.clone()).unwrap();
    round.complete(0, ToolResult::ok("first")).unwrap();
    assert!(round.outcome().is_none() && context.history().is_empty());

    let outcome = round.finish();
    assert_eq!(statuses(outcome), [Status::Ok, Refused, Status::Error, Status::Ok]);
    assert_eq!((&outcome.results()[2].parts, &outcome.results()[2].state), (&picture.parts, &picture.state));
    assert_eq!((outcome.results()[3].text().as_ref(), outcome.results()[3].from_cache), ("first", true));

    let recorded: Vec<_> = context.history().iter().map(|it| (it.invocation.id, it.status, it.from_cache)).collect();
    let answered = outcome.calls().iter().zip(outcome.results());
    assert_eq!(recorded, answered.map(|(call, it)| (call.invocation.id, it.status, it.from_cache)).collect::<Vec<_>>());
    assert_eq!((context.effectiveness("read").uses, context.effectiveness("missing").uses), (2, 0));
}

#[test]
fn a_late_or_misplaced_result_changes_nothing() {
    let round = plan(&Context::default(), &["read", "read", "missing", "write"]);
    round.complete(0, ToolResult::ok("first")).unwrap();
    for index in 0..3 {
        assert_eq!(kind(round.complete(index, ToolResult::ok("late"))), ErrorKind::Answered);
        assert_eq!(kind(round.start(index)), ErrorKind::Answered);
        assert_eq!(kind(round.abandon(index, "late")), ErrorKind::Answered);
        assert_eq!(kind(round.retry(index, ToolResult::error("late"))), ErrorKind::Answered);
        assert_eq!(kind(round.plan_children(index, &[])), ErrorKind::Answered);
    }
    assert_eq!(kind(round.complete(4, ToolResult::ok(""))), ErrorKind::InvalidArgument);

    let before = texts(round.finish());
    assert_eq!(kind(round.complete(3, ToolResult::ok("late"))), ErrorKind::Answered);
    assert_eq!((texts(round.finish()), before[1].as_str()), (before.clone(), "first"));
}

#[test]
fn a_bad_score_is_an_error_and_the_call_keeps_its_result() {
    let round = plan(&Context::default(), &["send"]);
    let paid = ToolResult::ok("paid").with_metadata(metadata(|it| it.confidence = Some(85.0)));
    assert_eq!(kind(round.complete(0, paid)), ErrorKind::InvalidArgument);
    let result = &round.finish().results()[0];
    assert_eq!((result.status, &*result.text(), &result.metadata), (Status::Ok, "paid", &None));
}

#[test]
fn a_failure_with_a_bad_score_is_kept_until_another_attempt_starts() {
    let round = plan(&Context::default(), &["send 1", "send 2"]);
    let declined = ToolResult::error("declined").with_metadata(metadata(|it| it.confidence = Some(85.0)));
    for index in 0..2 {
        assert_eq!(kind(round.retry(index, declined.clone())), ErrorKind::InvalidArgument);
    }
    round.retry(1, ToolResult::error("declined")).unwrap();
    let outcome = round.finish();
    assert_eq!(statuses(outcome), [Status::Error, OutcomeUnknown]);
    assert_eq!((&*texts(outcome)[0], &outcome.results()[0].metadata), ("declined", &None));
}

#[test]
fn an_unanswered_call_is_cancelled_only_if_it_cannot_have_changed_anything() {
    let round = plan(&Context::default(), &["read", "poll", "write", "send 1", "shell", "send 2"]);
    (0..5).for_each(|index| round.start(index).unwrap());
    round.abandon(3, "timed out after 5 s.").unwrap();
    let outcome = round.finish();
    assert_eq!(statuses(outcome), [Cancelled, Cancelled, OutcomeUnknown, OutcomeUnknown, OutcomeUnknown, Cancelled]);
    assert!(
        texts(outcome)[3]
            .starts_with("The outcome of the call is unknown: timed out after 5 s. It may have taken effect")
    );
}

#[test]
fn a_result_without_parts_gets_one() {
    let round = plan(&Context::default(), &["read"]);
    round.complete(0, ToolResult::default()).unwrap();
    assert_eq!(round.finish().results()[0].parts, [Part::text("")]);
}

#[test]
fn a_context_has_one_open_round_and_dropping_it_finishes_it() {
    let context = Context::default();
    let round = plan(&context, &["send"]);
    round.start(0).unwrap();
    assert_eq!(kind(context.plan(None, &[], &RoundOptions::default())), ErrorKind::Busy);
    assert_eq!(kind(context.snapshot()), ErrorKind::Busy);
    drop(round);
    assert_eq!(context.history()[0].status, OutcomeUnknown);

    let finished = plan(&context, &["read"]);
    finished.finish();
    let open = plan(&context, &["read"]);
    drop(finished);
    assert_eq!((kind(context.snapshot()), context.history().len()), (ErrorKind::Busy, 2));
    drop(open);
}

#[test]
fn a_retry_keeps_its_lineage_and_is_no_round_for_the_guard() {
    let context = Context::default();
    let round = plan(&context, &["send"]);
    let mut ids = vec![round.calls()[0].invocation.id];
    ids.extend((0..9).map(|_| round.retry(0, ToolResult::error("busy")).unwrap().id));
    round.complete(0, ToolResult::ok("sent")).unwrap();

    let outcome = round.finish();
    assert_eq!((texts(outcome), outcome.verdict()), (vec!["sent".to_owned()], Verdict::Proceed));
    assert_eq!((outcome.invocation(0).unwrap().id, outcome.invocation(1)), (ids[9], None));
    for (index, record) in context.history().iter().enumerate() {
        let invocation = &record.invocation;
        assert_eq!((invocation.id, invocation.attempt as usize), (ids[index], index + 1));
        assert_eq!(invocation.retry_of, index.checked_sub(1).map(|before| ids[before]));
    }
    assert_eq!((context.effectiveness("send").uses, context.effectiveness("send").successes), (10, 1));
}

#[test]
fn once_cancelled_no_retry_starts_and_the_failure_is_the_result() {
    let (context, cancel) = (Context::default(), Cancel::new());
    let round = context.plan(None, &calls(&["send"]), &RoundOptions::default().with_cancel(&cancel)).unwrap();
    round.retry(0, ToolResult::error("busy")).unwrap();
    cancel.trip();
    assert_eq!(kind(round.retry(0, ToolResult::error("still busy"))), ErrorKind::Answered);

    let outcome = round.finish();
    assert_eq!((statuses(outcome), texts(outcome)), (vec![Status::Error], vec!["still busy".to_owned()]));
    assert_eq!((outcome.invocation(0).unwrap().attempt, context.history().len()), (2, 2));
}

#[test]
fn child_calls_keep_their_lineage_and_are_no_rounds_for_the_guard() {
    let context = context_with(|_| {});
    let round = plan(&context, &["shell"]);
    for _ in 0..9 {
        let children = round.plan_children(0, &calls(&["read", "missing"])).unwrap();
        children.complete(0, ToolResult::ok("same")).unwrap();
        assert_eq!((statuses(children.finish()), children.verdict()), (vec![Status::Ok, Refused], Verdict::Proceed));
    }
    let child = context.history().remove(0).invocation;
    assert_eq!((child.parent, &*child.session_id, child.attempt), (Some(round.calls()[0].invocation.id), "session", 1));

    let straggler = round.plan_children(0, &calls(&["read"])).unwrap();
    assert_eq!(statuses(round.finish()), [OutcomeUnknown]);
    assert_eq!(kind(context.snapshot()), ErrorKind::Busy);
    drop(straggler);
    assert!(context.snapshot().is_ok());
}

#[test]
fn the_host_may_supply_every_time() {
    let context = Context::default();
    let round = context.plan(None, &calls(&["a", "b"]), &RoundOptions::default().at(0)).unwrap();
    round.start(0).unwrap();
    round.retry(0, ToolResult::error("").with_duration(Duration::from_millis(30))).unwrap();
    round.complete(0, ToolResult::ok("").with_duration(Duration::from_millis(5))).unwrap();
    round.start(1).unwrap();
    std::thread::sleep(Duration::from_millis(2));
    round.complete(1, ToolResult::ok("")).unwrap();
    round.finish();
    let times: Vec<_> =
        context.history().iter().map(|it| (it.invocation.created_ms, it.time_ms, it.duration.as_micros())).collect();
    assert_eq!(times, [(0, 30, 30_000), (30, 35, 5_000), (0, 0, 0)]);
}

#[test]
fn a_duration_is_measured_from_the_start_of_the_call() {
    let round = plan(&Context::default(), &["read"]);
    round.start(0).unwrap();
    std::thread::sleep(Duration::from_millis(2));
    round.complete(0, ToolResult::ok("")).unwrap();
    assert!(round.finish().results()[0].duration >= Some(Duration::from_millis(2)));
}

#[test]
fn a_loop_climbs_the_ladder_and_its_notice_stays_out_of_the_results() {
    let context = Context::default();
    let play = |calls: &[Call]| {
        let round = context.plan(None, calls, &RoundOptions::default()).unwrap();
        let planned = round.verdict();
        round.batches().iter().for_each(|batch| round.complete(batch.calls[0], ToolResult::ok("same")).unwrap());
        (planned, round.into_outcome())
    };
    let rounds: Vec<_> = (0..6).map(|_| play(&calls(&["ls"]))).collect();
    let (proceed, warn, block, stop) = (Verdict::Proceed, Verdict::Warn, Verdict::Block, Verdict::Stop);
    let verdicts: Vec<_> = rounds.iter().map(|(planned, outcome)| (*planned, outcome.verdict())).collect();
    assert_eq!(
        verdicts,
        [(proceed, proceed), (proceed, proceed), (proceed, warn), (block, block), (block, block), (stop, stop)]
    );
    assert!(rounds[1].1.notice().is_none() && rounds[2].1.notice().is_some() && texts(&rounds[2].1) == ["same"]);

    assert_eq!(statuses(&play(&calls(&["new", "newer"])).1), [Refused, Refused]);
    context.note_user_message();
    assert_eq!(statuses(&play(&calls(&["ls"])).1), [Status::Ok]);
}
