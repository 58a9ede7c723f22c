//! What a round knows of one call while it runs.

use std::time::Duration;

use crate::guard::{Digest, UncutReading};
use crate::round::PlannedCall;
use crate::{Invocation, Status, ToolResult};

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
    pub(super) is_arriving: bool,
    /// That result and its time, in case the round is finished first. One that a rewriter has yet to see is not kept.
    pub(super) unprepared: Option<Box<(ToolResult, u64)>>,
    pub(super) has_heard_from_tool: bool,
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

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_being_cancelled() || self.accepted.as_ref().is_some_and(|it| it.result.status == Status::Cancelled)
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
