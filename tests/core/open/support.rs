use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use sig::{
    Batch, Context, Event, GateAnswer, GuardOptions, Outcome, Round, RoundOptions, Rule, Step, Threshold, Thresholds,
    ToolResult, Verdict,
};

pub use crate::core::support::*;

/// So long that only `advance` gets there.
pub const HOUR: Duration = Duration::from_secs(3600);

pub fn plan_with(context: &Context, lines: &[&str], options: &RoundOptions) -> Round {
    context.plan(Some(&host_view()), &calls(lines), options).unwrap()
}

pub fn holding(tool: &'static str) -> RoundOptions {
    RoundOptions::default()
        .with_gate(move |call| if &*call.invocation.tool == tool { GateAnswer::hold() } else { GateAnswer::allow() })
}

#[track_caller]
pub fn next_batch(round: &Round) -> Batch {
    match round.step() {
        Step::Run { batch, .. } => batch,
        other => panic!("expected a batch, and got {other:?}"),
    }
}

/// Runs all that can run, answering each call with its arguments. Returns the calls that ran.
pub fn echo_all(round: &Round) -> Vec<usize> {
    let mut ran = Vec::new();
    while let Step::Run { batch, .. } = round.step() {
        for &index in &batch.calls {
            round.complete(index, ToolResult::ok(&round.call(index).unwrap().invocation.args)).unwrap();
            ran.push(index);
        }
        round.end_batch(&batch, None).unwrap();
    }
    ran
}

pub fn play(context: &Context, lines: &[&str], options: &RoundOptions) -> Outcome {
    let round = plan_with(context, lines, options);
    echo_all(&round);
    round.into_outcome()
}

/// Repeats a call until the guard gives `verdict`.
pub fn repeat_until(context: &Context, line: &str, verdict: Verdict) {
    let reached = (0..20).any(|_| play(context, &[line], &RoundOptions::default()).verdict() == verdict);
    assert!(reached, "the guard never gave {verdict:?}");
}

/// Options under which a short run meets blocks and a stop.
pub fn quick_to_block() -> GuardOptions {
    let mut options = GuardOptions::default();
    options.thresholds.insert(Rule::Repeat, Thresholds::new(Threshold::At(2), Threshold::At(2)));
    options.stop_after = Threshold::At(1);
    options
}

#[derive(Clone, Default)]
pub struct Heard(Arc<Mutex<Vec<Event>>>);

impl Heard {
    pub fn observing(&self, options: RoundOptions) -> RoundOptions {
        let heard = self.0.clone();
        options.with_observer(move |event| heard.lock().unwrap().push(event.clone()))
    }

    pub fn events(&self) -> Vec<Event> {
        self.0.lock().unwrap().clone()
    }

    /// The events since the last time, as in "Planned 0, Ended 0".
    pub fn take(&self) -> String {
        let events = std::mem::take(&mut *self.0.lock().unwrap());
        events.iter().map(|event| format!("{:?} {}", event.kind, event.index)).collect::<Vec<_>>().join(", ")
    }
}

/// Plans a round whose observer gets the round with each event after the plan.
pub fn plan_observed(
    lines: &[&str],
    options: RoundOptions,
    observer: impl Fn(&Round, &Event) + Send + Sync + 'static,
) -> Arc<Round> {
    let this_round = Arc::new(OnceLock::<Weak<Round>>::new());
    let handle = this_round.clone();
    let options = options.with_observer(move |event| {
        if let Some(round) = handle.get().and_then(Weak::upgrade) {
            observer(&round, event);
        }
    });
    let round = Arc::new(plan_with(&Context::default(), lines, &options));
    this_round.set(Arc::downgrade(&round)).unwrap();
    round
}
