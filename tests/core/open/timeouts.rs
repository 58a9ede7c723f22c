use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use sig::{
    Batch, Call, Context, Effect, ErrorKind, GateAnswer, HostRun, Job, Registry, Round, RoundOptions, Status, Step,
    ToolResult,
};

use super::support::*;

const GRACE: Duration = Duration::from_secs(600);

fn with_grace(grace: Duration, mut options: RoundOptions) -> RoundOptions {
    options.grace = Some(grace);
    options
}

fn timed() -> RoundOptions {
    with_grace(GRACE, RoundOptions::default().with_timeout(HOUR))
}

/// A round whose first batch has just been told to stop.
fn timed_out(lines: &[&str]) -> (Round, Batch) {
    let round = plan_with(&Context::default(), lines, &timed());
    let batch = next_batch(&round);
    assert!(matches!(round.step(), Step::Wait { limit: Some(limit), .. } if limit > GRACE && limit <= HOUR));
    round.advance(HOUR);
    assert!(matches!(round.step(), Step::Stop { timed_out: true, .. }));
    (round, batch)
}

#[test]
fn a_tool_that_ends_promptly_keeps_its_output_and_lets_the_next_write_run() {
    let (round, batch) = timed_out(&["write 1", "write 2"]);
    round.complete(0, ToolResult::ok("3 of 9 rows")).unwrap();
    round.end_batch(&batch, None).unwrap();
    assert_eq!(echo_all(&round), [1]);
    assert_eq!(statuses(round.finish()), [Status::OutcomeUnknown, Status::Ok]);
    let text = &texts(round.finish())[0];
    assert!(
        text.contains("it timed out after 3600s") && text.ends_with("Its output until then:\n3 of 9 rows"),
        "{text}"
    );
}

#[test]
fn no_barrier_starts_behind_a_write_that_may_still_run() {
    let ways: [fn(&Round, &Batch); 3] = [
        |round, _| round.advance(GRACE),
        |round, batch| round.end_batch(batch, Some("the client gave up")).unwrap(),
        |round, batch| {
            round.complete(0, ToolResult::new(Status::OutcomeUnknown, "")).unwrap();
            round.end_batch(batch, None).unwrap();
        },
    ];
    for leave_running in ways {
        let (round, batch) = timed_out(&["write 1", "send", "read", "write 2"]);
        leave_running(&round, &batch);
        assert_eq!(echo_all(&round), [2]);
        assert_eq!(
            statuses(round.finish()),
            [Status::OutcomeUnknown, Status::Cancelled, Status::Ok, Status::Cancelled]
        );
        assert!(texts(round.finish())[1].contains("may still be running"));
    }
}

#[test]
fn a_late_answer_changes_no_result_but_shows_that_the_write_has_ended() {
    let (round, _) = timed_out(&["write 1", "read", "write 2"]);
    round.advance(GRACE);
    let read = next_batch(&round);
    assert_eq!(round.complete(0, ToolResult::ok("at last")).unwrap_err().kind(), ErrorKind::Answered);
    round.end_batch(&read, None).unwrap();
    assert_eq!(echo_all(&round), [2]);
    assert!(!texts(round.finish())[0].contains("at last"));
}

#[test]
fn a_read_that_hangs_holds_nothing_back() {
    let (round, _) = timed_out(&["read", "write"]);
    round.advance(GRACE);
    assert_eq!(echo_all(&round), [1]);
    assert_eq!(statuses(round.finish()), [Status::Cancelled, Status::Ok]);
}

#[test]
fn skipped_payments_are_cancelled_and_the_one_in_flight_is_not() {
    let (round, batch) = timed_out(&["a_write 1", "a_write 2", "a_write 3"]);
    for &index in &batch.calls {
        round.complete(index, ToolResult::new(Status::Cancelled, "stopped")).unwrap();
    }
    assert_eq!(statuses(round.finish()), [Status::OutcomeUnknown, Status::Cancelled, Status::Cancelled]);
}

#[test]
fn each_call_of_an_ordered_batch_gets_the_whole_time() {
    let round = plan_with(&Context::default(), &["a_write 1", "a_write 2"], &timed());
    for index in next_batch(&round).calls {
        round.advance(HOUR - GRACE);
        round.complete(index, ToolResult::ok("")).unwrap();
    }
    assert_eq!(statuses(round.finish()), [Status::Ok; 2]);
}

#[test]
fn no_attempt_and_no_child_starts_after_the_timeout() {
    let (round, _) = timed_out(&["send"]);
    assert_eq!(round.plan_children(0, &calls(&["read"])).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(round.retry(0, ToolResult::error("reset")).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(statuses(round.finish()), [Status::OutcomeUnknown]);
}

#[test]
fn a_held_call_has_no_timer() {
    let round = plan_with(&Context::default(), &["send"], &holding("send").with_timeout(HOUR));
    round.advance(HOUR * 24);
    round.decide(0, &GateAnswer::allow()).unwrap();
    echo_all(&round);
    assert_eq!(statuses(round.finish()), [Status::Ok]);
}

#[test]
fn a_tools_own_timeout_wins_and_splits_its_sources_batch() {
    let registry = Registry::new();
    let (quick, mut slow) = (tool("quick").with_effect(Effect::Read), tool("slow").with_effect(Effect::Read));
    slow.timeout = Some(HOUR * 2);
    registry.register_source("s", vec![quick, slow], HostRun).unwrap();
    let round =
        Context::default().plan(Some(&registry.all()), &calls(&["quick 1", "slow", "quick 2"]), &timed()).unwrap();
    let batches: Vec<_> = round.batches().iter().map(|batch| (&batch.calls[..], batch.timeout)).collect();
    assert_eq!(batches, [(&[0, 2][..], Some(HOUR)), (&[1], Some(HOUR * 2))]);
}

#[test]
fn a_round_that_is_out_of_time_stops_what_runs_and_cancels_the_rest() {
    let mut options = with_grace(GRACE, holding("write"));
    options.total_timeout = Some(HOUR);
    let round = plan_with(&Context::default(), &["send", "write", "read"], &options);
    next_batch(&round);
    round.advance(HOUR);
    assert!(matches!(round.step(), Step::Stop { timed_out: false, .. }));
    round.advance(GRACE);
    assert!(matches!(round.step(), Step::Done));
    assert_eq!(statuses(round.finish()), [Status::OutcomeUnknown, Status::Cancelled, Status::Cancelled]);
    assert!(texts(round.finish()).iter().all(|text| text.contains("the round timed out after 3600s")));
}

#[test]
fn a_childs_write_that_may_still_run_holds_back_its_parents_round() {
    let round = plan_with(&Context::default(), &["shell", "write 2"], &timed());
    let script = next_batch(&round);
    let children = round.plan_children(0, &calls(&["write 1"])).unwrap();
    next_batch(&children);
    children.advance(HOUR);
    children.advance(GRACE);
    children.finish();
    round.complete(0, ToolResult::ok("")).unwrap();
    round.end_batch(&script, None).unwrap();
    assert!(echo_all(&round).is_empty());
}

#[test]
fn children_stop_with_their_parent_and_are_recorded_first() {
    let context = Context::default();
    let round = plan_with(&context, &["shell"], &timed());
    next_batch(&round);
    let children = round.plan_children(0, &calls(&["write"])).unwrap();
    next_batch(&children);
    round.advance(HOUR);
    assert!(matches!(children.step(), Step::Stop { .. }));
    round.advance(GRACE);
    round.finish();
    assert_eq!(context.recent_tools(9), ["shell", "write"]);
    context.snapshot().unwrap();
}

#[test]
fn children_start_nothing_once_their_running_parents_round_is_finished() {
    let round = plan(&Context::default(), &["shell"]);
    next_batch(&round);
    let children = round.plan_children(0, &calls(&["write"])).unwrap();
    round.finish();
    assert_eq!(echo_all(&children), [0; 0]);
}

#[test]
fn an_interruption_reaches_the_children_of_a_call_that_the_host_started() {
    let round = plan(&Context::default(), &["shell"]);
    let children = round.plan_children(0, &calls(&["write"])).unwrap();
    round.interrupt("");
    assert_eq!(children.start(0).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(round.plan_children(0, &calls(&["write"])).unwrap_err().kind(), ErrorKind::Answered);
}

#[test]
fn a_call_that_is_left_unanswered_has_run_until_the_finish() {
    let (round, pause) = (plan(&Context::default(), &["send"]), Duration::from_millis(5));
    round.start(0).unwrap();
    thread::sleep(pause);
    assert!(round.finish().results()[0].duration >= Some(pause));
}

/// This takes minutes if each step looks at every batch that runs.
#[test]
fn very_many_batches_run_and_time_out_at_once() {
    const COUNT: usize = 20_000;
    let round = Context::default().open(Some(&host_view()), &timed().with_max_parallel(COUNT)).unwrap();
    for number in 0..COUNT {
        round.add(&Call::new("read", &number.to_string())).unwrap();
        next_batch(&round);
    }
    round.seal();
    round.advance(HOUR);
    for index in 0..COUNT {
        assert!(matches!(round.step(), Step::Stop { batch, timed_out: true, .. } if batch.calls == [index]));
    }
    round.advance(GRACE);
    assert!(matches!(round.step(), Step::Done));
}

#[test]
fn dispatch_leaves_a_hanging_tool_behind() {
    let (registry, (release, released), (report, reported)) = (Registry::new(), mpsc::channel::<()>(), mpsc::channel());
    let channels = Mutex::new((released, report));
    let hang = move |job: &Job| {
        let (released, report) = &*channels.lock().unwrap();
        released.recv().unwrap();
        report.send((job.is_cancelled(), job.args().to_vec())).unwrap();
        ToolResult::ok("late")
    };
    let mut declaration = tool("hang");
    declaration.timeout = Some(Duration::from_millis(1));
    registry.register(declaration, hang).unwrap();
    registry.register(tool("read").with_effect(Effect::Read), echo).unwrap();

    let (context, options) = (Context::default(), with_grace(Duration::ZERO, RoundOptions::default()));
    let outcome = context.dispatch(&registry.all(), &calls(&["hang 1", "read 2"]), &options).unwrap();
    assert_eq!(statuses(&outcome), [Status::OutcomeUnknown, Status::Ok]);
    context.snapshot().unwrap();
    // The tool may have been given up before its thread began it.
    if release.send(()).is_ok() {
        drop(registry);
        assert!(reported.iter().all(|seen| seen == (true, b"1".to_vec())));
    }
}

#[test]
fn a_tool_that_watches_for_its_timeout_gives_partial_output() {
    let registry = Registry::new();
    let tail = |job: &Job| {
        while !job.is_cancelled() {
            thread::yield_now();
        }
        ToolResult::ok("line 1")
    };
    registry.register(tool("tail").with_effect(Effect::Read), tail).unwrap();
    let options = with_grace(HOUR, RoundOptions::default().with_timeout(Duration::from_millis(1)));
    let outcome = Context::default().dispatch(&registry.all(), &calls(&["tail"]), &options).unwrap();
    let expected = "The call was cancelled and changed nothing: it timed out after 1ms. Its output until then:\nline 1";
    assert_eq!(texts(&outcome), [expected]);
}
