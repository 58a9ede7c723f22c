//! The calls of an open round, as they start, are retried and are answered.

use std::time::Duration;

use super::{Decision, Lease, PlannedCall, Round};
use crate::guard::Digest;
use crate::platform::ProcessMark;
use crate::sync::lock;
use crate::time::after;
use crate::{Cancel, Error, ErrorKind, Invocation, InvocationId, Part, Result, Status, ToolResult};

pub(super) const CANCELLED: &str = "the round was cancelled";

pub(super) struct Progress {
    /// One for each call; only those that run use theirs.
    pub(super) slots: Vec<Slot>,
    pub(super) lease: Lease,
}

impl Progress {
    pub(super) fn new(calls: usize, lease: Lease) -> Self {
        Self { slots: (0..calls).map(|_| Slot::default()).collect(), lease }
    }
}

#[derive(Default)]
pub(super) struct Slot {
    /// When the current attempt started, counted from the plan.
    pub(super) started: Option<Duration>,
    /// Each attempt that failed and was retried, with the invocation that followed it.
    pub(super) retries: Vec<(Accepted, Invocation)>,
    pub(super) accepted: Option<Accepted>,
    /// What is left of a result that was rejected for a bad detail. The call keeps it unless it gets another.
    fallback: Option<Accepted>,
}

impl Slot {
    pub(super) fn invocation<'a>(&'a self, call: &'a PlannedCall) -> &'a Invocation {
        self.retries.last().map_or(&call.invocation, |(_, retry)| retry)
    }
}

/// A result that the round has accepted.
#[derive(Clone)]
pub(super) struct Accepted {
    pub(super) result: ToolResult,
    pub(super) digest: Digest,
    pub(super) time_ms: u64,
}

impl Round {
    /// Marks a call as started. From now on, if it is left unanswered, it may have taken effect.
    ///
    /// Fails with `Answered` if the call must not run: it has its result, or the round is finished or cancelled.
    /// The order of the waves is the host's to keep, and starting twice is harmless.
    pub fn start(&self, index: usize) -> Result<()> {
        self.with_open_slot(index, |slot| {
            if self.is_cancelled() && slot.started.is_none() {
                slot.accepted = Some(self.unanswered(index, slot, CANCELLED));
                return Err(answered(index, "was cancelled"));
            }
            slot.started.get_or_insert(self.clock.elapsed());
            Ok(())
        })
    }

    /// Gives a call its result. Calls complete in any order and once: a second result fails with `Answered`.
    ///
    /// A score outside 0 to 1 is an error, but the tool has run: the call keeps its result, without the metadata.
    pub fn complete(&self, index: usize, mut result: ToolResult) -> Result<()> {
        let scores = result.check().inspect_err(|_| result.metadata = None);
        let accepted = self.accept(result);
        self.with_open_slot(index, |slot| {
            slot.accepted = Some(self.timed(accepted, slot));
            scores
        })
    }

    /// Leaves a call open for a corrected result. If none comes, it gets `result` instead of being given up.
    pub(crate) fn keep_as_fallback(&self, index: usize, mut result: ToolResult) -> Result<()> {
        result.metadata.take_if(|metadata| metadata.check().is_err());
        let accepted = self.accept(result);
        self.with_open_slot(index, |slot| {
            slot.fallback = Some(self.timed(accepted, slot));
            Ok(())
        })
    }

    /// Gives up on a call, as after a timeout or a failed batch. Its result carries `reason`.
    ///
    /// The call is cancelled if it never started or only looks. Otherwise its outcome is unknown.
    pub fn abandon(&self, index: usize, reason: &str) -> Result<()> {
        self.with_open_slot(index, |slot| {
            slot.accepted = Some(self.unanswered(index, slot, reason));
            Ok(())
        })
    }

    /// Notes that an attempt ended in `failure`, and starts the next. Returns the new attempt.
    ///
    /// The history gets both, and the model and the guard see only the last. Once the round is cancelled, no attempt
    /// starts: `failure` becomes the call's result, and this fails with `Answered`.
    ///
    /// A score outside 0 to 1 is an error, and no attempt starts. Unless the call gets another result, it keeps
    /// `failure`, without the metadata.
    pub fn retry(&self, index: usize, failure: ToolResult) -> Result<Invocation> {
        if let Err(error) = failure.check() {
            return self.keep_as_fallback(index, failure).and(Err(error));
        }
        let failure = self.accept(failure);
        self.with_open_slot(index, |slot| {
            let failure = self.timed(failure, slot);
            if self.is_cancelled() {
                slot.accepted = Some(failure);
                return Err(answered(
                    index,
                    "is not retried, because the round was cancelled; its failure is its result",
                ));
            }
            let id = self.context.0.ids.next(ProcessMark::now());
            let retry = slot.invocation(&self.calls[index]).retry_as(id, failure.time_ms);
            slot.fallback = None;
            slot.retries.push((failure, retry.clone()));
            slot.started = Some(self.clock.elapsed());
            Ok(retry)
        })
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.options.cancel.as_ref().is_some_and(Cancel::is_tripped)
    }

    pub(super) fn is_answered(&self, index: usize) -> bool {
        lock(&self.progress).as_ref().is_none_or(|progress| progress.slots[index].accepted.is_some())
    }

    pub(crate) fn has_result(&self, index: usize) -> bool {
        self.with_open_slot(index, |slot| Ok(slot.fallback.is_some())).unwrap_or(true)
    }

    /// The id of a call that is about to make child calls, and so has started.
    pub(super) fn become_parent(&self, index: usize) -> Result<InvocationId> {
        self.start(index)?;
        self.with_open_slot(index, |slot| Ok(slot.invocation(&self.calls[index]).id))
    }

    fn with_open_slot<T>(&self, index: usize, change: impl FnOnce(&mut Slot) -> Result<T>) -> Result<T> {
        match self.calls.get(index).map(|call| &call.decision) {
            None => return Err(Error::out_of_range(index, self.calls.len(), "calls")),
            Some(Decision::Share { .. }) => return Err(answered(index, "shares the result of an earlier call")),
            Some(Decision::Refuse { .. }) => return Err(answered(index, "was refused")),
            Some(Decision::Run { .. }) => {}
        }
        match lock(&self.progress).as_mut().map(|progress| &mut progress.slots[index]) {
            None => Err(answered(index, "belongs to a round that is finished")),
            Some(Slot { accepted: Some(_), .. }) => Err(answered(index, "already has its result")),
            Some(slot) => change(slot),
        }
    }

    /// Digests a result. This is the costly part of completing a call, so it is done outside the lock.
    pub(super) fn accept(&self, mut result: ToolResult) -> Accepted {
        if result.parts.is_empty() {
            result.parts.push(Part::text(""));
        }
        Accepted { digest: self.context.0.policy.digest(&result), result, time_ms: self.clock.planned_ms }
    }

    fn timed(&self, mut accepted: Accepted, slot: &Slot) -> Accepted {
        let elapsed = self.clock.elapsed();
        let measured = slot.started.map_or(Duration::ZERO, |started| elapsed.saturating_sub(started));
        let duration = *accepted.result.duration.get_or_insert(measured);
        accepted.time_ms = if self.clock.is_running() {
            after(self.clock.planned_ms, elapsed)
        } else {
            after(slot.retries.last().map_or(self.clock.planned_ms, |(_, retry)| retry.created_ms), duration)
        };
        accepted
    }

    /// The result of a call that its tool did not answer. A payment in flight must not look undone.
    pub(super) fn unanswered(&self, index: usize, slot: &Slot, reason: &str) -> Accepted {
        if let Some(fallback) = &slot.fallback {
            return fallback.clone();
        }
        let reason = match reason.trim().trim_end_matches('.') {
            "" => String::new(),
            reason => format!(": {reason}"),
        };
        let result = if slot.started.is_none() {
            ToolResult::new(Status::Cancelled, format!("The call was cancelled before it started{reason}."))
        } else if self.calls[index].effect.only_looks() {
            ToolResult::new(Status::Cancelled, format!("The call was cancelled and changed nothing{reason}."))
        } else {
            let advice = "It may have taken effect, so check before you call it again.";
            ToolResult::new(Status::OutcomeUnknown, format!("The outcome of the call is unknown{reason}. {advice}"))
        };
        self.timed(self.accept(result), slot)
    }
}

fn answered(index: usize, why: &str) -> Error {
    Error::new(ErrorKind::Answered, format!("call {index} {why}"))
}
