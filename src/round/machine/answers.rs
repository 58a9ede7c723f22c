//! One call's way from its start to its one result.

use std::time::Duration;

use super::events::{as_refusal, as_shared};
use super::{Chore, Machine, Phase, answered};
use crate::guard::{Digest, UncutReading};
use crate::round::{Decision, EventKind, PlannedCall, wording};
use crate::time::after;
use crate::{Error, ErrorKind, Invocation, InvocationId, Result, Status, ToolResult};

#[derive(Default)]
pub(in crate::round) struct Slot {
    /// When the current attempt started, counted from the opening of the round.
    pub(in crate::round) started: Option<Duration>,
    /// Each attempt that failed and was retried, with the invocation that followed it.
    pub(in crate::round) retries: Vec<(Accepted, Invocation)>,
    pub(in crate::round) accepted: Option<Accepted>,
    /// What is left of a result that was rejected for a bad detail. The call keeps it unless it gets another.
    pub(in crate::round) fallback: Option<Box<Accepted>>,
    /// Its result has been received, and is being prepared.
    is_arriving: bool,
    /// That result and its time, in case the round is finished first. One that a rewriter has yet to see is not kept.
    unprepared: Option<Box<(ToolResult, u64)>>,
    has_heard_from_tool: bool,
    /// Its tool has said how it ended, even if too late.
    pub(super) tool_has_ended: bool,
    pub(super) was_stopped: bool,
    pub(super) timed_out: bool,
    pub(super) has_children: bool,
    /// The calls that share its result.
    pub(super) sharers: Vec<usize>,
    /// The position of its batch in the plan.
    pub(super) batch: Option<usize>,
    /// The first call of the batch in which it was handed out.
    pub(super) handed_out_with: Option<usize>,
}

impl Slot {
    pub(in crate::round) fn invocation<'a>(&'a self, call: &'a PlannedCall) -> &'a Invocation {
        self.retries.last().map_or(&call.invocation, |(_, retry)| retry)
    }

    /// A host need not mark the start of a call, so one that was given a result counts too.
    pub(in crate::round) fn may_have_run(&self) -> bool {
        self.started.is_some() || self.has_heard_from_tool
    }

    /// It was given up before it started, and its result is still being prepared.
    pub(in crate::round) fn is_being_cancelled(&self) -> bool {
        self.is_arriving && self.accepted.is_none() && !self.may_have_run()
    }

    pub(super) fn lacks_result(&self) -> bool {
        self.is_open() && self.fallback.is_none()
    }

    pub(super) fn is_open(&self) -> bool {
        self.accepted.is_none() && !self.is_arriving
    }
}

/// A result that the round has accepted.
#[derive(Clone)]
pub(in crate::round) struct Accepted {
    pub result: ToolResult,
    pub digest: Digest,
    pub time_ms: u64,
    /// If the result was cut, what the guard made of the whole.
    pub uncut: Option<Box<UncutReading>>,
}

/// A result that has been received. It must be prepared, and then given back to the machine.
pub(in crate::round) struct Arrival {
    pub index: usize,
    pub result: ToolResult,
    pub purpose: Purpose,
    pub time_ms: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::round) enum Purpose {
    Answer,
    /// See [`Slot::fallback`].
    Fallback,
    FailedAttempt,
}

impl Machine {
    fn check_open(&self, index: usize) -> Result<()> {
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

    fn arrival(&mut self, index: usize, mut result: ToolResult, purpose: Purpose) -> Arrival {
        if purpose == Purpose::Answer {
            self.release(index);
            self.slots[index].is_arriving = true;
        }
        self.begin_task();
        let time_ms = self.stamp(index, &mut result);
        if purpose == Purpose::Answer && !self.settings.has_rewriter {
            self.slots[index].unprepared = Some(Box::new((result.clone(), time_ms)));
        }
        Arrival { index, result, purpose, time_ms }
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

    pub(in crate::round) fn abandon(&mut self, index: usize, reason: &str) -> Result<()> {
        self.check_open(index).map(|()| self.give_up(index, reason))
    }

    /// Answers a call that runs or is held, unless it has its result.
    pub(super) fn give_up(&mut self, index: usize, reason: &str) {
        if self.calls[index].is_refused() {
            self.release(index);
            self.tell_if_ended(index);
        } else if self.slots[index].is_open() {
            match self.slots[index].fallback.take() {
                Some(fallback) => self.answer(index, *fallback),
                None => {
                    // The reason may be a tool's error text, so it goes past the rewriter too.
                    let arrival = self.arrival(index, self.without_answer(index, reason), Purpose::Answer);
                    self.chores.push(Chore::Keep(arrival));
                }
            }
        }
    }

    /// The reason is the host's text, which [`Self::finish`] could not pass through the rewriter.
    pub(in crate::round) fn give_up_if_interrupted(&mut self) {
        let Some(reason) = self.interruption.clone() else { return };
        for index in 0..self.slots.len() {
            if matches!(self.calls[index].decision, Decision::Run { .. }) {
                self.give_up(index, &reason);
            }
        }
    }

    fn without_answer(&self, index: usize, reason: &str) -> ToolResult {
        if self.slots[index].may_have_run() {
            wording::given_up(self.calls[index].effect, reason)
        } else {
            wording::never_started(reason)
        }
    }

    /// Ends the round. Returns the slots, and one result for each call. `accept` digests a result with its time.
    pub(in crate::round) fn finish(
        &mut self,
        accept: impl Fn(ToolResult, u64) -> Accepted,
    ) -> (Vec<Slot>, Vec<Accepted>) {
        for index in 0..self.calls.len() {
            let PlannedCall { ref decision, held, .. } = self.calls[index];
            if matches!(decision, Decision::Run { .. }) && self.slots[index].accepted.is_none() {
                let slot = &mut self.slots[index];
                let received = slot.unprepared.take().map(|received| accept(received.0, received.1));
                let accepted =
                    received.or_else(|| slot.fallback.take().map(|fallback| *fallback)).unwrap_or_else(|| {
                        let usual = if held { wording::NOT_APPROVED } else { wording::ENDED_FIRST };
                        let reason = match self.reason_to_start_nothing() {
                            // Nothing passes the rewriter any more, and the host's reason may hold a secret.
                            Some(_) if self.settings.has_rewriter => wording::CANCELLED,
                            reason => reason.unwrap_or(usual),
                        };
                        let mut result = self.without_answer(index, reason);
                        let time_ms = self.stamp(index, &mut result);
                        accept(result, time_ms)
                    });
                self.answer(index, accepted);
            } else if held {
                self.give_up(index, wording::NOT_APPROVED);
            }
        }
        self.let_go_of_batches();
        self.phase = Phase::Finished;

        let mut slots = std::mem::take(&mut self.slots);
        let mut results: Vec<Accepted> = Vec::with_capacity(slots.len());
        for (call, slot) in self.calls.iter().zip(&mut slots) {
            results.push(match &call.decision {
                Decision::Run { .. } => slot.accepted.take().expect("every call that runs was just answered"),
                Decision::Refuse { message, .. } => accept(as_refusal(message), self.settings.opened_ms),
                Decision::Share { with } => {
                    let shared = results[*with].clone();
                    Accepted { result: as_shared(shared.result), ..shared }
                }
            });
        }
        (slots, results)
    }
}
