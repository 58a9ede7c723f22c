//! Handing out batches in the order of the plan, and taking them back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::timers::Stop;
use super::{Machine, Phase, answered};
use crate::round::{Batch, Decision, wording};
use crate::{Error, Invocation, Result};

/// What the driver of a round must do next. The driver is the loop that calls [`step`](crate::Round::step).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// Run this batch, [`complete`](crate::Round::complete) its calls, and [end it](crate::Round::end_batch).
    #[non_exhaustive]
    Run {
        /// Its calls have started, and so has its timer.
        batch: Batch,
    },
    /// Tell the code of this batch to stop. Results that it gives within the grace period count as partial output.
    #[non_exhaustive]
    Stop {
        /// The batch, as it was handed out.
        batch: Batch,
        /// Whether its own time is up. If not, the whole round was interrupted, or is out of time.
        timed_out: bool,
    },
    /// Nothing can be done until the round is changed, as by a result or a new call.
    #[non_exhaustive]
    Wait {
        /// The time until the next deadline, after which to step again in any case.
        limit: Option<Duration>,
    },
    /// Nothing runs, and the rest waits for [decisions](crate::Round::decide). This is the time to save the round.
    #[non_exhaustive]
    Held {
        /// The positions of the held calls.
        calls: Vec<usize>,
    },
    /// Nothing is left to run. Finish the round.
    Done,
}

/// The calls that wait for their turn. It is filled only once the round is stepped.
#[derive(Default)]
pub(super) struct Queue {
    /// How many of the round's calls have been looked at.
    seen: usize,
    /// The calls, by the position of their batch in the plan.
    by_batch: BTreeMap<usize, Vec<usize>>,
}

pub(super) struct Running {
    pub(super) batch: Batch,
    /// When its time is up or, once it has been told to stop, its grace period.
    pub(super) deadline: Option<Duration>,
    pub(super) stop: Option<Stop>,
    is_claimed: bool,
}

impl Machine {
    pub(in crate::round) fn step(&mut self) -> Step {
        if let Some(step) = self.untold_stop() {
            return step;
        }
        // The observer hears of a start before the tool runs, so the thread that gets a batch must be the one to tell it.
        if self.events.are_being_delivered {
            return self.wait();
        }
        if self.is_finished() {
            return if self.waits_for_tasks() { self.wait() } else { Step::Done };
        }
        self.fill_queue();
        let reason_to_start_nothing = self.reason_to_start_nothing().map(str::to_owned);
        if let Some(reason) = &reason_to_start_nothing {
            self.cancel_waiting_calls(reason);
        }
        if let Some(batch) = self.hand_out() {
            return Step::Run { batch };
        }

        let expects_calls = self.phase < Phase::Sealed && reason_to_start_nothing.is_none();
        if expects_calls || !self.running.is_empty() || self.waits_for_tasks() {
            self.wait()
        } else if self.held.is_empty() {
            Step::Done
        } else {
            Step::Held { calls: self.held.iter().copied().collect() }
        }
    }

    fn wait(&self) -> Step {
        let for_rewriter = self.rewriters_deadline().filter(|&deadline| self.now < deadline);
        let next = self.next_deadline().into_iter().chain(for_rewriter).min();
        Step::Wait { limit: next.map(|deadline| deadline.saturating_sub(self.now)) }
    }

    fn fill_queue(&mut self) {
        while self.queue.seen < self.calls.len() {
            self.queue.seen += 1;
            self.enqueue(self.queue.seen - 1);
        }
    }

    pub(super) fn enqueue(&mut self, index: usize) {
        if let Some(batch) = self.slots[index].batch.filter(|_| index < self.queue.seen && self.is_ready(index)) {
            self.queue.by_batch.entry(batch).or_default().push(index);
        }
    }

    /// The host may have started or answered a call by itself, also while it was in the queue.
    fn is_ready(&self, index: usize) -> bool {
        let (call, slot) = (&self.calls[index], &self.slots[index]);
        let is_untouched = slot.is_open() && !slot.may_have_run();
        matches!(call.decision, Decision::Run { .. }) && !call.held && is_untouched
    }

    pub(super) fn cancel_waiting_calls(&mut self, reason: &str) {
        self.fill_queue();
        let queued = std::mem::take(&mut self.queue.by_batch).into_values().flatten();
        let waiting: BTreeSet<_> = queued.filter(|&index| self.is_ready(index)).chain(self.held.clone()).collect();
        waiting.into_iter().for_each(|index| self.give_up(index, reason));
    }

    fn hand_out(&mut self) -> Option<Batch> {
        loop {
            let (&position, calls) = self.queue.by_batch.first_key_value()?;
            let (planned, wave) = (&self.schedule.batches[position], self.calls[calls[0]].facts.wave);
            if !self.may_start(wave) {
                return None;
            }
            let (ordered, timeout, handler) = (planned.ordered, planned.timeout, planned.handler.clone());
            let mut calls = self.queue.by_batch.remove(&position)?;
            calls.retain(|&index| self.is_ready(index));
            if ordered && self.has_stray_write() {
                calls.into_iter().for_each(|index| self.give_up(index, wording::BEHIND_RUNNING_WRITE));
            } else if let Some(&first_call) = calls.first() {
                calls.iter().for_each(|&index| self.mark_started(index));
                let wave = self.calls[first_call].facts.wave;
                let batch = Batch { wave, calls, ordered, timeout, handler };
                // With an observer, the timer waits for `confirm`.
                return Some(self.set_running(batch, timeout.filter(|_| !self.events.has_observer)));
            }
        }
    }

    fn set_running(&mut self, batch: Batch, time: Option<Duration>) -> Batch {
        let first_call = batch.calls[0];
        batch.calls.iter().for_each(|&index| self.slots[index].handed_out_with = Some(first_call));
        self.running
            .insert(first_call, Running { batch: batch.clone(), deadline: None, stop: None, is_claimed: false });
        if time.is_some() {
            self.set_timer(first_call, time);
        }
        batch
    }

    pub(super) fn take_running(&mut self, first_call: usize) -> Option<Running> {
        let running = self.running.remove(&first_call)?;
        if let Some(deadline) = running.deadline {
            self.deadlines.remove(&(deadline, first_call));
        }
        self.untold_stops.remove(&first_call);
        Some(running)
    }

    /// What is left of a batch once the observer has heard of its start. Its timer starts now.
    ///
    /// The observer may have called it off, as when it could not save the round. Then its calls never began.
    pub(in crate::round) fn confirm(&mut self, mut batch: Batch) -> Option<Batch> {
        let was_stopped = self.take_running(batch.calls[0])?.stop.map(|stop| stop.reason);
        batch.calls.retain(|&index| self.slots[index].is_open());
        if let Some(reason) = was_stopped.or_else(|| self.reason_to_start_nothing().map(str::to_owned)) {
            for index in batch.calls {
                self.slots[index].started = None;
                self.give_up(index, &reason);
            }
            return None;
        }
        let time = batch.timeout;
        (!batch.calls.is_empty()).then(|| self.set_running(batch, time))
    }

    fn may_start(&self, wave: usize) -> bool {
        let is_behind_held = self.held.first().is_some_and(|&held| self.calls[held].facts.wave < wave);
        let has_its_turn = match self.running.first_key_value() {
            // The results of the wave before are in first, so that events and snapshots show the true order.
            None => self.tasks == 0,
            Some((_, other)) => other.batch.wave == wave && self.running.len() < self.settings.max_parallel,
        };
        has_its_turn && !is_behind_held
    }

    /// Whether another batch runs beside this one, or could come to.
    pub(in crate::round) fn may_have_company(&self, batch: &Batch) -> bool {
        let in_wave = |&index: &usize| self.calls[index].facts.wave == batch.wave;
        let next = self.queue.by_batch.first_key_value().map(|(_, calls)| &calls[0]);
        let more_may_come = self.phase < Phase::Sealed || self.queue.seen < self.calls.len();
        !batch.ordered
            && (more_may_come
                || self.running.len() > 1
                || next.is_some_and(in_wave)
                || self.held.first().is_some_and(in_wave))
    }

    fn check_handed_out(&self, first_call: usize) -> Result<()> {
        let is_first = |slot: &super::Slot| slot.handed_out_with == Some(first_call);
        if self.slots.get(first_call).is_some_and(is_first) || (self.is_finished() && first_call < self.calls.len()) {
            return Ok(());
        }
        Err(Error::invalid(format!("no step has given a batch that begins with call {first_call}")))
    }

    /// A batch and the invocations of its calls, for the one thread that may run it.
    pub(in crate::round) fn claim_batch(&mut self, first_call: usize) -> Result<(Batch, Vec<Invocation>)> {
        self.check_handed_out(first_call)?;
        let unclaimed = self.running.get_mut(&first_call).filter(|running| !running.is_claimed);
        let running = unclaimed.ok_or_else(|| answered(first_call, "is in a batch that has been run or ended"))?;
        running.is_claimed = true;
        let invocations = running.batch.calls.iter().map(|&index| self.calls[index].invocation.clone()).collect();
        Ok((running.batch.clone(), invocations))
    }

    pub(in crate::round) fn end_batch(&mut self, first_call: usize, failure: Option<&str>) -> Result<()> {
        self.check_handed_out(first_call)?;
        match self.take_running(first_call) {
            Some(Running { batch, stop: Some(stop), .. }) => self.end_stopped(&batch, &stop),
            Some(Running { batch, .. }) => {
                let reason = failure.or(self.reason_to_start_nothing()).unwrap_or(wording::NO_RESULT).to_owned();
                batch.calls.into_iter().for_each(|index| self.give_up(index, &reason));
            }
            None => {}
        }
        Ok(())
    }
}
