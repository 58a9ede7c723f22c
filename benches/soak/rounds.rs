//! The ways in which the soak plays a round. Each has the same four calls, and checks their results.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use sig::{Call, Context, Effect, EventKind, GateAnswer, Outcome, Round, RoundOptions, Status, Step, ToolResult, View};

const HOUR: Duration = Duration::from_secs(3600);
const CUT_AT: usize = 100;

/// Saving a context and starting a thread take as long as many rounds, so they come once in this many.
const ROUNDS_BETWEEN_SLOW_WAYS: usize = 200;

pub fn play(context: &Context, view: &View, number: usize) {
    let [read, write] = ["a", "b"].map(|key| format!(r#"{{"{key}":{number}}}"#));
    let calls =
        [Call::new("read", &read), Call::new("read", &read), Call::new("missing", ""), Call::new("write", &write)];
    let plain = RoundOptions::default;
    let (outcome, expected_of_write) = match (number % ROUNDS_BETWEEN_SLOW_WAYS, number % 4) {
        (0, _) => (approve_after_restoring(context, view, &calls), write.as_str()),
        (1, _) => (dispatch(context, view, &calls, &plain().with_timeout(HOUR)), write.as_str()),
        (2, _) => {
            change_guard_options(context, number);
            (dispatch(context, view, &calls, &plain()), write.as_str())
        }
        (_, 0) => (dispatch(context, view, &calls, &plain()), write.as_str()),
        (_, 1) => (stream_and_approve(context, view, &calls), "approved"),
        (_, 2) => (rewrite_and_cut(context, view, &calls), "bytes are left out"),
        _ => (time_out(context, view, &calls), "timed out"),
    };
    let [ran, shared, refused, wrote] = outcome.results() else { panic!("a call has no result, or two") };
    assert!(ran.text() == read && shared.text() == read && refused.status == Status::Refused);
    assert!(wrote.text().contains(expected_of_write));
}

fn dispatch(context: &Context, view: &View, calls: &[Call<'_>], options: &RoundOptions) -> Outcome {
    context.dispatch(view, calls, options).expect("no round is open")
}

fn holding_writes() -> RoundOptions {
    RoundOptions::default()
        .with_gate(|call| if call.effect == Effect::Read { GateAnswer::allow() } else { GateAnswer::hold() })
}

fn decide_and_finish(round: Round, answer: &GateAnswer) -> Outcome {
    let held = round.run().expect("nobody else runs it");
    round.decide(held[0], answer).expect("the write is held");
    assert_eq!(round.run(), Ok(Vec::new()));
    round.into_outcome()
}

fn stream_and_approve(context: &Context, view: &View, calls: &[Call<'_>]) -> Outcome {
    let ends = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&ends);
    let options = holding_writes().with_observer(move |event| {
        counter.fetch_add(usize::from(event.kind == EventKind::Ended), Relaxed);
    });
    let round = context.open(Some(view), &options).expect("no round is open");
    for call in calls {
        round.add(call).expect("it is not sealed");
    }
    round.seal();
    let outcome = decide_and_finish(round, &GateAnswer::allow().with_args(r#""approved""#));
    assert_eq!(ends.load(Relaxed), calls.len());
    outcome
}

/// The soak goes on with the old context, because replacing it would free whatever it has leaked.
fn approve_after_restoring(context: &Context, view: &View, calls: &[Call<'_>]) -> Outcome {
    let round = context.plan(Some(view), calls, &holding_writes()).expect("no round is open");
    round.run().expect("nobody else runs it");
    let saved = round.suspend().expect("an open round saves");
    let (_, round) = Round::restore(saved, Some(view), &RoundOptions::default()).expect("and restores");
    decide_and_finish(round, &GateAnswer::allow())
}

fn rewrite_and_cut(context: &Context, view: &View, calls: &[Call<'_>]) -> Outcome {
    let mut options = RoundOptions::default().with_rewriter(|call, result| {
        if call.effect == Effect::Read { result } else { ToolResult::ok(result.text().repeat(CUT_AT)) }
    });
    options.max_result_bytes = Some(CUT_AT);
    dispatch(context, view, calls, &options)
}

/// The write is never answered.
fn time_out(context: &Context, view: &View, calls: &[Call<'_>]) -> Outcome {
    let round = context.plan(Some(view), calls, &RoundOptions::default().with_timeout(HOUR)).expect("no round is open");
    loop {
        match round.step() {
            Step::Run { batch, .. } if !batch.ordered => round.run_batch(&batch).expect("it has not run yet"),
            Step::Wait { limit, .. } => round.advance(limit.expect("the write has a deadline")),
            Step::Done => return round.into_outcome(),
            _ => {}
        }
    }
}

/// Each mask is new, so that one which was kept after its time would add up.
fn change_guard_options(context: &Context, number: usize) {
    let mut options = context.guard_options();
    options.masks = vec![format!("request-{number:07}")];
    context.set_guard_options(options).expect("the mask is valid");
}
