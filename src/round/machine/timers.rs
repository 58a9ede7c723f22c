//! Timeouts and interruptions. A batch is told to stop, has a grace period to answer, and is then given up.

use std::collections::BTreeSet;
use std::time::Duration;

use super::batches::Running;
use super::{Chore, Machine, Step};
use crate::round::{Batch, wording};
use crate::{Status, ToolResult};

/// Why a batch has been told to stop.
pub(super) struct Stop {
    pub(super) reason: String,
    timed_out: bool,
    /// In an ordered batch, the call that its source was running.
    in_flight: Option<usize>,
}

impl Stop {
    /// Whether a source says, and may be believed, that it never began this call.
    pub(super) fn has_skipped(&self, index: usize, result: &ToolResult) -> bool {
        result.status == Status::Cancelled && self.in_flight.is_some_and(|in_flight| index > in_flight)
    }
}

impl Machine {
    /// Takes the time since the round was opened, and acts on the deadlines that have passed.
    pub(in crate::round) fn set_time(&mut self, elapsed: Duration) {
        self.note_time(elapsed);
        if self.next_deadline().is_some_and(|deadline| deadline <= self.now) {
            self.pass_deadlines();
        }
    }

    pub(in crate::round) fn note_time(&mut self, elapsed: Duration) {
        // Threads read the clock before they get the lock, so their times can come out of order.
        self.now = self.now.max(elapsed.saturating_add(self.skipped));
    }

    pub(in crate::round) fn advance(&mut self, time: Duration) {
        let elapsed = self.now.saturating_sub(self.skipped);
        self.skipped = self.skipped.saturating_add(time);
        self.set_time(elapsed);
    }

    pub(super) fn next_deadline(&self) -> Option<Duration> {
        self.deadlines.first().map(|&(deadline, _)| deadline).into_iter().chain(self.round_deadline()).min()
    }

    /// Gives a running batch `time` from now, in place of its earlier deadline.
    pub(super) fn set_timer(&mut self, first_call: usize, time: Option<Duration>) {
        let Some(running) = self.running.get_mut(&first_call) else { return };
        if let Some(earlier) = running.deadline {
            self.deadlines.remove(&(earlier, first_call));
        }
        running.deadline = time.and_then(|time| self.now.checked_add(time));
        self.deadlines.extend(running.deadline.map(|deadline| (deadline, first_call)));
    }

    fn round_deadline(&self) -> Option<Duration> {
        self.settings.total_timeout.filter(|_| self.interruption.is_none() && !self.is_finished())
    }

    /// When the round stops waiting for results that are with the rewriter, which may never return.
    pub(in crate::round) fn rewriters_deadline(&self) -> Option<Duration> {
        let total_timeout = self.settings.total_timeout.filter(|_| self.settings.has_rewriter && self.tasks > 0)?;
        total_timeout.checked_add(self.settings.grace)
    }

    pub(super) fn waits_for_tasks(&self) -> bool {
        self.tasks > 0 && self.rewriters_deadline().is_none_or(|deadline| self.now < deadline)
    }

    /// Whether `reason` is libsig's own text for the end of the round's time, and so holds no secret.
    pub(super) fn is_round_timeout(&self, reason: &str) -> bool {
        self.is_out_of_time && self.interruption.as_deref() == Some(reason)
    }

    #[cold]
    fn pass_deadlines(&mut self) {
        let passed = self.deadlines.range(..=(self.now, usize::MAX));
        for first_call in passed.map(|&(_, first_call)| first_call).collect::<BTreeSet<_>>() {
            let Running { batch, stop, .. } = &self.running[&first_call];
            if stop.is_some() {
                self.end_grace(first_call);
            } else if let Some(timeout) = batch.timeout {
                self.stop_batch(first_call, &wording::timed_out(timeout), true);
            }
        }
        if let Some(timeout) = self.round_deadline().filter(|&timeout| timeout <= self.now) {
            self.is_out_of_time = true;
            self.interrupt(&wording::round_timed_out(timeout));
        }
    }

    pub(in crate::round) fn interrupt(&mut self, reason: &str) {
        let reason = if reason.is_empty() { wording::CANCELLED } else { reason };
        if self.interruption.is_none() && !self.is_finished() {
            self.interruption = Some(reason.into());
            for first_call in self.running.keys().copied().collect::<Vec<_>>() {
                self.stop_batch(first_call, reason, false);
            }
            for index in 0..self.slots.len() {
                // The host started this one by itself, so it is in no batch.
                if self.slots[index].handed_out_with.is_none() {
                    self.interrupt_children(index, reason);
                }
            }
            self.cancel_waiting_calls(reason);
        }
    }

    fn stop_batch(&mut self, first_call: usize, reason: &str, timed_out: bool) {
        let Some(Running { batch, stop: stop @ None, .. }) = self.running.get_mut(&first_call) else { return };
        let in_flight = batch.calls.iter().copied().find(|&index| self.slots[index].lacks_result());
        *stop = Some(Stop { reason: reason.to_owned(), timed_out, in_flight: in_flight.filter(|_| batch.ordered) });
        for index in batch.calls.clone() {
            let slot = &mut self.slots[index];
            slot.was_stopped = true;
            slot.timed_out = slot.lacks_result() && (timed_out || self.is_out_of_time);
            self.interrupt_children(index, reason);
        }
        self.set_timer(first_call, Some(self.settings.grace));
        self.untold_stops.insert(first_call);
    }

    fn interrupt_children(&mut self, parent: usize, reason: &str) {
        if self.slots[parent].has_children {
            self.chores.push(Chore::InterruptChildren { parent, reason: reason.to_owned() });
        }
    }

    fn end_grace(&mut self, first_call: usize) {
        // A driver that did not step during the whole grace period must still learn that the batch is to stop.
        if self.untold_stops.contains(&first_call) {
            self.late_stops.extend(self.stop_step(first_call));
        }
        if let Some(Running { batch, stop: Some(stop), .. }) = self.take_running(first_call) {
            self.end_stopped(&batch, &stop);
        }
    }

    pub(super) fn untold_stop(&mut self) -> Option<Step> {
        self.late_stops
            .pop()
            .or_else(|| self.untold_stops.pop_first().and_then(|first_call| self.stop_step(first_call)))
    }

    fn stop_step(&self, first_call: usize) -> Option<Step> {
        let Running { batch, stop, .. } = self.running.get(&first_call)?;
        Some(Step::Stop { batch: batch.clone(), timed_out: stop.as_ref()?.timed_out })
    }

    pub(super) fn stop_of(&self, index: usize) -> Option<&Stop> {
        self.running.get(&self.slots.get(index)?.handed_out_with?)?.stop.as_ref()
    }

    pub(in crate::round) fn reason_to_stop(&self, index: usize) -> Option<&str> {
        self.stop_of(index).map(|stop| &*stop.reason)
    }

    pub(super) fn has_been_stopped(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|slot| slot.was_stopped)
    }

    /// Each call of an ordered batch gets the whole timeout.
    pub(super) fn restart_timer_after(&mut self, index: usize) {
        let running = self.slots[index].handed_out_with.and_then(|first_call| self.running.get(&first_call));
        if let Some(Running { batch: batch @ Batch { ordered: true, timeout: Some(_), .. }, stop: None, .. }) = running
        {
            self.set_timer(batch.calls[0], batch.timeout);
        }
    }

    /// A source that returns without an answer, as the client of a server does, has not seen its call end.
    pub(super) fn end_stopped(&mut self, batch: &Batch, stop: &Stop) {
        self.note_if_still_running(batch);
        for &index in &batch.calls {
            if self.slots[index].has_children {
                self.begin_task();
                self.chores.push(Chore::FinishChildren { parent: index });
            }
            self.give_up(index, &stop.reason);
        }
    }

    /// Lets go of the batches that still run when the round is finished.
    pub(super) fn let_go_of_batches(&mut self) {
        while let Some(running) =
            self.running.keys().next().copied().and_then(|first_call| self.take_running(first_call))
        {
            self.note_if_still_running(&running.batch);
            running.batch.calls.iter().for_each(|&index| self.interrupt_children(index, wording::CANCELLED));
        }
    }

    fn note_if_still_running(&mut self, batch: &Batch) {
        if batch.ordered {
            self.may_still_run.extend(batch.calls.iter().filter(|&&index| !self.slots[index].tool_has_ended));
        }
    }
}
