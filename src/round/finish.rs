//! Finishing a round: one result for every call, whatever happened.

use std::sync::Arc;
use std::time::Duration;

use super::progress::{Accepted, CANCELLED, Progress, Slot};
use super::{Decision, PlannedCall, Round, judge, strongest};
use crate::context::Ended;
use crate::guard;
use crate::sync::lock;
use crate::{Invocation, Ruling, Status, ToolResult, Verdict};

/// A finished round.
#[derive(Clone, Debug)]
pub struct Outcome {
    calls: Arc<Vec<PlannedCall>>,
    results: Vec<ToolResult>,
    /// The last attempts of the calls that were retried, by position.
    retried: Vec<(usize, Invocation)>,
    rulings: Vec<Ruling>,
    notice: Option<String>,
}

impl Outcome {
    /// The calls, each with its decision.
    pub fn calls(&self) -> &[PlannedCall] {
        &self.calls
    }

    /// Exactly one result for each call, in call order.
    pub fn results(&self) -> &[ToolResult] {
        &self.results
    }

    /// The attempt that gave the result at `index`: the planned one, unless the call was retried.
    pub fn invocation(&self, index: usize) -> Option<&Invocation> {
        match self.retried.binary_search_by_key(&index, |(call, _)| *call) {
            Ok(found) => Some(&self.retried[found].1),
            Err(_) => self.calls.get(index).map(|call| &call.invocation),
        }
    }

    /// The strongest of the guard's verdicts.
    pub fn verdict(&self) -> Verdict {
        strongest(&self.rulings)
    }

    /// The guard's verdicts, each with its rule and evidence, in call order.
    pub fn rulings(&self) -> &[Ruling] {
        &self.rulings
    }

    /// What to tell the model after the results. It is kept apart, so that it is never taken for a file's content.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}

impl Round {
    /// Answers every call that is still open, records the round, and frees the context for the next.
    ///
    /// Finishing again gives the same outcome.
    pub fn finish(&self) -> &Outcome {
        self.outcome.get_or_init(|| self.close().expect("an earlier attempt to finish this round panicked"))
    }

    /// Finishes the round, and keeps only its outcome.
    pub fn into_outcome(mut self) -> Outcome {
        self.finish();
        self.outcome.take().expect("the round was just finished")
    }

    /// Ends the round, unless it has ended.
    pub(super) fn close(&self) -> Option<Outcome> {
        let Progress { mut slots, lease } = lock(&self.progress).take()?;
        let mut final_results = Vec::with_capacity(slots.len());
        for (index, slot) in slots.iter_mut().enumerate() {
            final_results.push(self.final_result(index, slot, &final_results));
        }
        let warnings = self.record(&slots, &final_results);
        drop(lease);

        let mut rulings = [self.refusals.clone(), warnings].concat();
        rulings.sort_by_key(|ruling| ruling.call);
        let last_retry = |(index, slot): (usize, &mut Slot)| Some((index, slot.retries.pop()?.1));
        // Collecting from `into_iter` would reuse these vectors, and pay to shrink them.
        Some(Outcome {
            calls: self.calls.clone(),
            results: final_results.iter_mut().map(|accepted| std::mem::take(&mut accepted.result)).collect(),
            retried: slots.iter_mut().enumerate().filter_map(last_retry).collect(),
            notice: guard::notice(&rulings),
            rulings,
        })
    }

    fn final_result(&self, index: usize, slot: &mut Slot, earlier: &[Accepted]) -> Accepted {
        match &self.calls[index].decision {
            Decision::Run { .. } => slot.accepted.take().unwrap_or_else(|| {
                self.unanswered(index, slot, if self.is_cancelled() { CANCELLED } else { "the round ended first" })
            }),
            Decision::Share { with } => {
                let mut shared = earlier[*with].clone();
                shared.result.from_cache = true;
                shared.result.duration = Some(Duration::ZERO);
                shared
            }
            Decision::Refuse { message, .. } => {
                self.accept(ToolResult::new(Status::Refused, message).with_duration(Duration::ZERO))
            }
        }
    }

    /// Writes every attempt to the history, shows the round to the guard, and returns its warnings.
    fn record(&self, slots: &[Slot], final_results: &[Accepted]) -> Vec<Ruling> {
        let tuning = &self.context.options().tuning;
        let mut state = self.context.state();
        for ((call, slot), last) in self.calls.iter().zip(slots).zip(final_results) {
            let invocations = [&call.invocation].into_iter().chain(slot.retries.iter().map(|(_, retry)| retry));
            let results = slot.retries.iter().map(|(failure, _)| failure).chain([last]);
            for (invocation, Accepted { result, digest, time_ms }) in invocations.zip(results) {
                let (comparable, effect) = (&call.facts.comparable, call.effect);
                state.remember(&Ended { invocation, comparable, effect, result, digest, time_ms: *time_ms }, tuning);
            }
        }
        if self.depth > 0 {
            return Vec::new();
        }
        judge::observe(&mut state.guard, &self.context.0.policy, &self.calls, final_results)
    }
}
