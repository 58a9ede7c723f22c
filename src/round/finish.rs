//! Finishing a round: one result for every call, whatever happened.

use std::sync::Arc;

use super::machine::{Accepted, Machine, Slot, judge};
use super::{PlannedCall, Round};
use crate::context::Ended;
use crate::guard;
use crate::{Invocation, Ruling, ToolResult, Verdict};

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
    /// Seals the round, answers every call that is still open, records the round, and frees the context for the next.
    ///
    /// Finishing again gives the same outcome.
    pub fn finish(&self) -> &Outcome {
        self.close();
        self.outcome().expect("an earlier attempt to finish this round panicked")
    }

    /// Finishes the round, and keeps only its outcome.
    pub fn into_outcome(mut self) -> Outcome {
        self.close();
        self.finishes_on_drop = false;
        let unshared = Arc::get_mut(&mut self.shared).and_then(|shared| shared.outcome.take()).flatten();
        unshared.unwrap_or_else(|| self.finish().clone())
    }

    /// Ends the round, unless it has ended.
    pub(super) fn close(&self) {
        if self.shared.outcome.get().is_some() {
            return;
        }
        self.seal();
        if self.shared.options.hooks.rewriter.is_some() {
            self.change_now(Machine::give_up_if_interrupted);
        }
        self.shared.outcome.get_or_init(|| self.make_outcome());
        // The observer hears of the end only now, when it can no longer wait for an outcome that is being made.
        let locked = self.lock();
        if locked.is_driven || locked.machine.has_follow_up() {
            self.follow_up(locked);
        }
    }

    fn make_outcome(&self) -> Option<Outcome> {
        let mut locked = self.lock();
        let lease = locked.lease.take()?;
        let machine = &mut locked.machine;
        if !machine.deferred.is_empty() {
            // Another thread is still showing them to the gate.
            let deferred = std::mem::take(&mut machine.deferred);
            machine.seal_with(deferred, self.shared.view.as_ref(), self.context().options());
        }
        if machine.slots.iter().any(|slot| slot.accepted.is_none()) {
            machine.note_time(self.shared.stopwatch.elapsed());
        }
        let (mut slots, mut results) = machine.finish(|result, time_ms| self.accept_within_limit(result, time_ms));
        let warnings = self.record(&machine.calls, &slots, &results);
        drop(lease);

        let mut rulings = machine.refusals();
        for warning in warnings {
            machine.tell_ruling(warning.clone());
            rulings.push(warning);
        }
        let (calls, has_stray_write) = (machine.calls.clone(), machine.has_stray_write());
        drop(locked);
        if has_stray_write && let Some(parent) = self.shared.parent.as_ref().and_then(|parent| parent.round.upgrade()) {
            Self::visiting(parent).lock().machine.child_may_still_run = true;
        }

        rulings.sort_by_key(|ruling| ruling.call);
        let last_retry = |(index, slot): (usize, &mut Slot)| Some((index, slot.retries.pop()?.1));
        // Collecting from `into_iter` would reuse these vectors, and pay to shrink them.
        Some(Outcome {
            calls,
            results: results.iter_mut().map(|accepted| std::mem::take(&mut accepted.result)).collect(),
            retried: slots.iter_mut().enumerate().filter_map(last_retry).collect(),
            notice: guard::notice(&rulings),
            rulings,
        })
    }

    /// Writes every attempt to the history, shows the round to the guard, and returns its warnings.
    fn record(&self, calls: &[PlannedCall], slots: &[Slot], last_results: &[Accepted]) -> Vec<Ruling> {
        let tuning = &self.context().options().tuning;
        let mut state = self.context().state();
        for ((call, slot), last) in calls.iter().zip(slots).zip(last_results) {
            let invocations = [&call.invocation].into_iter().chain(slot.retries.iter().map(|(_, retry)| retry));
            let results = slot.retries.iter().map(|(failure, _)| failure).chain([last]);
            for (invocation, Accepted { result, digest, time_ms, .. }) in invocations.zip(results) {
                let (comparable, effect) = (&call.facts.comparable, call.effect);
                state.remember(&Ended { invocation, comparable, effect, result, digest, time_ms: *time_ms }, tuning);
            }
        }
        if self.shared.parent.is_some() {
            return Vec::new();
        }
        judge::observe(
            &mut state.guard,
            &self.shared.policy,
            calls,
            last_results,
            self.shared.options.time_ms.is_some(),
        )
    }
}

pub(super) fn strongest(rulings: &[Ruling]) -> Verdict {
    rulings.iter().map(|ruling| ruling.verdict).max().unwrap_or_default()
}
