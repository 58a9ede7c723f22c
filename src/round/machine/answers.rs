//! One call's way from its start to its one result.

use std::time::Duration;

use super::{Accepted, Machine, answered};
use crate::round::{Decision, EventKind, wording};
use crate::time::after;
use crate::{Error, ErrorKind, Invocation, InvocationId, Result, Status, ToolResult};

/// A result that has been received. It must be prepared, and then given back to the machine.
pub(in crate::round) struct Arrival {
    pub index: usize,
    pub result: ToolResult,
    pub purpose: Purpose,
    pub time_ms: u64,
    pub skips_rewriter: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::round) enum Purpose {
    Answer,
    /// See [`Slot::fallback`](super::Slot::fallback).
    Fallback,
    FailedAttempt,
}

impl Machine {
    pub(super) fn check_open(&self, index: usize) -> Result<()> {
        match self.calls.get(index).map(|call| &call.decision) {
            None => Err(Error::out_of_range(index, self.calls.len(), "calls")),
            Some(Decision::Share { .. }) => Err(answered(index, "shares the result of an earlier call")),
            Some(Decision::Refuse { .. }) => Err(answered(index, "was refused")),
            Some(_) if self.is_finished() => Err(answered(index, "belongs to a round that is finished")),
            Some(_) if self.slots[index].is_open() => Ok(()),
            Some(_) => Err(answered(index, "already has its result")),
        }
    }

    fn check_not_held(&self, index: usize) -> Result<()> {
        if self.held.contains(&index) {
            return Err(Error::new(ErrorKind::Busy, format!("call {index} is held, and waits for a decision")));
        }
        Ok(())
    }

    pub(in crate::round) fn check_may_go_on(&self, index: usize) -> Result<()> {
        self.check_open(index)?;
        if self.is_interrupted() || self.stop_of(index).is_some() {
            return Err(answered(index, "has been told to stop"));
        }
        Ok(())
    }

    pub(in crate::round) fn has_result(&self, index: usize) -> bool {
        self.check_open(index).is_err() || !self.slots[index].lacks_result()
    }

    pub(in crate::round) fn is_cancelled(&self, index: usize) -> bool {
        self.is_finished() || self.reason_to_start_nothing().is_some() || self.has_been_stopped(index)
    }

    /// Returns false if the call had started already.
    pub(in crate::round) fn start(&mut self, index: usize) -> Result<bool> {
        self.check_not_held(index)?;
        self.check_open(index)?;
        if self.slots[index].started.is_some() {
            return Ok(false);
        }
        self.confirm_start(index)?;
        self.mark_started(index);
        Ok(true)
    }

    /// Cancels a call whose tool has not begun, if it may no longer begin.
    pub(in crate::round) fn confirm_start(&mut self, index: usize) -> Result<()> {
        self.check_open(index)?;
        let Some(reason) = self.reason_to_start_nothing().map(str::to_owned) else { return Ok(()) };
        self.slots[index].started = None;
        self.give_up(index, &reason);
        Err(answered(index, "was cancelled"))
    }

    pub(super) fn mark_started(&mut self, index: usize) {
        self.slots[index].started = Some(self.measured_now());
        self.tell(EventKind::Started, index, None, None);
    }

    /// The id of a call that is about to make child calls, and so has started.
    pub(in crate::round) fn become_parent(&mut self, index: usize) -> Result<InvocationId> {
        self.start(index)?;
        self.slots[index].has_children = true;
        Ok(self.slots[index].invocation(&self.calls[index]).id)
    }

    /// Takes what the call's tool has said.
    pub(in crate::round) fn receive(&mut self, index: usize, result: ToolResult, purpose: Purpose) -> Result<Arrival> {
        let has_ended = purpose != Purpose::FailedAttempt && result.status != Status::OutcomeUnknown;
        if has_ended {
            self.may_still_run.remove(&index);
        }
        if let Some(slot) = self.slots.get_mut(index).filter(|slot| slot.started.is_some()) {
            slot.tool_has_ended |= has_ended;
        }
        self.check_open(index)?;
        self.release(index);
        self.slots[index].has_heard_from_tool = true;
        if purpose != Purpose::FailedAttempt {
            self.restart_timer_after(index);
        }
        let result = match self.stop_of(index) {
            Some(stop) if !stop.has_skipped(index, &result) => {
                wording::stopped(self.calls[index].effect, &stop.reason, result)
            }
            _ => result,
        };
        Ok(self.arrival(index, result, purpose))
    }

    /// Takes a failed attempt. If no other may start, it is the call's result.
    pub(in crate::round) fn receive_failure(&mut self, index: usize, failure: ToolResult) -> Result<Arrival> {
        self.check_not_held(index)?;
        let is_last = self.check_open(index).is_err() || self.is_cancelled(index);
        self.receive(index, failure, if is_last { Purpose::Answer } else { Purpose::FailedAttempt })
    }

    pub(super) fn arrival(&mut self, index: usize, mut result: ToolResult, purpose: Purpose) -> Arrival {
        if purpose == Purpose::Answer {
            self.release(index);
            self.slots[index].is_arriving = true;
        }
        self.begin_task();
        let time_ms = self.stamp(index, &mut result);
        if purpose == Purpose::Answer && !self.settings.has_rewriter {
            self.slots[index].unprepared = Some(Box::new((result.clone(), time_ms)));
        }
        Arrival { index, result, purpose, time_ms, skips_rewriter: false }
    }

    /// Gives the result a duration if it has none, and returns the time at which it ended.
    pub(in crate::round) fn stamp(&self, index: usize, result: &mut ToolResult) -> u64 {
        let slot = &self.slots[index];
        let measured = slot.started.map_or(Duration::ZERO, |started| self.measured_now().saturating_sub(started));
        let duration = *result.duration.get_or_insert(measured);
        if self.settings.measures_time {
            return self.time_ms();
        }
        after(slot.retries.last().map_or(self.settings.opened_ms, |(_, retry)| retry.created_ms), duration)
    }

    pub(in crate::round) fn keep(&mut self, index: usize, accepted: Accepted, purpose: Purpose) -> Result<()> {
        self.end_task();
        if purpose == Purpose::Answer && !self.is_finished() {
            self.slots[index].unprepared = None;
            self.answer(index, accepted);
        } else if purpose == Purpose::Answer && !self.settings.has_rewriter {
            // Finishing has taken the result as it was received.
        } else {
            self.check_open(index)?;
            self.slots[index].fallback = Some(Box::new(accepted));
        }
        Ok(())
    }

    /// Keeps what [`Self::receive_failure`] gave, and starts the next attempt under `id`.
    pub(in crate::round) fn retry(
        &mut self,
        index: usize,
        failure: Accepted,
        purpose: Purpose,
        id: InvocationId,
    ) -> Result<Invocation> {
        if purpose == Purpose::Answer {
            self.keep(index, failure, purpose)?;
            return Err(answered(index, "is not retried, because it was cancelled; its failure is its result"));
        }
        self.end_task();
        self.check_open(index)?;
        if self.slots[index].started.is_none() {
            self.mark_started(index);
        }
        let (now, slot) = (self.measured_now(), &mut self.slots[index]);
        let retry = slot.invocation(&self.calls[index]).retry_as(id, failure.time_ms);
        slot.fallback = None;
        slot.retries.push((failure, retry.clone()));
        slot.started = Some(now);
        Ok(retry)
    }

    pub(in crate::round) fn answer(&mut self, index: usize, accepted: Accepted) {
        self.release(index);
        self.slots[index].accepted = Some(accepted);
        self.tell_if_ended(index);
    }
}
