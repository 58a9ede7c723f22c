//! Timeouts and interruptions. A batch is told to stop, has a grace period to answer, and is then given up.

use std::time::Duration;

use super::batches::Running;
use super::{Chore, Machine, Step};
use crate::round::{Batch, wording};
use crate::{Status, ToolResult};

/// Why, and until when, a batch has been told to stop.
pub(super) struct Stop {
    pub(super) reason: String,
    timed_out: bool,
    grace_ends: Duration,
    /// In an ordered batch, the call that its source was running.
    in_flight: Option<usize>,
    /// The driver has had its [`Step::Stop`].
    is_told: bool,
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
        let of_batch = |running: &Running| running.stop.as_ref().map(|stop| stop.grace_ends).or(running.deadline);
        self.running.values().filter_map(of_batch).chain(self.round_deadline()).min()
    }

    fn round_deadline(&self) -> Option<Duration> {
        self.settings.total_timeout.filter(|_| self.interruption.is_none() && !self.is_finished())
    }

    #[cold]
    fn pass_deadlines(&mut self) {
        for first_call in self.running.keys().copied().collect::<Vec<_>>() {
            let Running { batch, deadline, stop, .. } = &self.running[&first_call];
            if stop.as_ref().is_some_and(|stop| stop.grace_ends <= self.now) {
                if let Some(Running { batch, stop: Some(stop), .. }) = self.running.remove(&first_call) {
                    self.end_stopped(&batch, &stop);
                    self.tell_stop_later(batch, &stop);
                }
            } else if let Some(timeout) = batch.timeout.filter(|_| deadline.is_some_and(|at| at <= self.now)) {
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
            self.interruption = Some(reason.to_owned());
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
        *stop = Some(Stop {
            reason: reason.to_owned(),
            timed_out,
            grace_ends: self.now.saturating_add(self.settings.grace),
            in_flight: in_flight.filter(|_| batch.ordered),
            is_told: false,
        });
        for index in batch.calls.clone() {
            let slot = &mut self.slots[index];
            slot.was_stopped = true;
            slot.timed_out = slot.lacks_result() && (timed_out || self.is_out_of_time);
            self.interrupt_children(index, reason);
        }
    }

    fn interrupt_children(&mut self, parent: usize, reason: &str) {
        if self.slots[parent].has_children {
            self.chores.push(Chore::InterruptChildren { parent, reason: reason.to_owned() });
        }
    }

    /// A driver that did not step during the whole grace period must still learn that the batch is to stop.
    fn tell_stop_later(&mut self, batch: Batch, stop: &Stop) {
        if !stop.is_told {
            self.late_stops.push(Step::Stop { batch, timed_out: stop.timed_out });
        }
    }

    pub(super) fn untold_stop(&mut self) -> Option<Step> {
        let tell = |running: &mut Running| {
            let stop = running.stop.as_mut().filter(|stop| !stop.is_told)?;
            stop.is_told = true;
            Some(Step::Stop { batch: running.batch.clone(), timed_out: stop.timed_out })
        };
        self.late_stops.pop().or_else(|| self.running.values_mut().find_map(tell))
    }

    pub(super) fn stop_of(&self, index: usize) -> Option<&Stop> {
        self.running.get(&self.slots.get(index)?.handed_out_with?)?.stop.as_ref()
    }

    pub(super) fn has_been_stopped(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(|slot| slot.was_stopped)
    }

    /// Each call of an ordered batch gets the whole timeout.
    pub(super) fn restart_timer_after(&mut self, index: usize) {
        let running = self.slots[index].handed_out_with.and_then(|first_call| self.running.get_mut(&first_call));
        if let Some(running) = running.filter(|running| running.batch.ordered) {
            running.deadline = running.batch.timeout.and_then(|timeout| self.now.checked_add(timeout));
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
        while let Some((_, running)) = self.running.pop_first() {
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
