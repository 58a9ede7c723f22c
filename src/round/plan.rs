//! A round's plan: one decision for each call, and the batches to run.

use std::sync::Arc;
use std::time::Duration;

use crate::guard::{Attempt, CallKey};
use crate::registry::Handler;
use crate::{Effect, Envelope, Error, Invocation, Result, Ruling};

/// What is to happen to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// It runs.
    Run {
        /// Counts from 0. Calls of one wave may run at once; a wave starts when the one before has ended.
        wave: usize,
    },
    /// It gets the result of an equal earlier call.
    Share {
        /// The position of the call that runs.
        with: usize,
    },
    /// It does not run.
    Refuse {
        /// Why not.
        reason: Refusal,
        /// The call's result: an error text that the model can act on.
        message: String,
    },
}

/// Why a call is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The view has no such tool. A hidden tool looks the same as a missing one.
    UnknownTool,
    /// The arguments were cut off, are not JSON, are past a limit, or break the tool's schema.
    InvalidArguments,
    /// The guard blocked the call or stopped the round.
    Loop,
    /// The host refused it, at the gate or while it was held.
    Host,
}

/// A call with its place in the plan.
#[derive(Clone, Debug)]
pub struct PlannedCall {
    /// The provider's id, as it came.
    pub id: String,
    /// Whether it came as a free-text ("custom") call.
    pub custom: bool,
    /// What else the provider sent with it that is needed to answer it.
    pub envelope: Envelope,
    /// The first attempt, with the arguments that the tool gets.
    pub invocation: Invocation,
    /// The call's own effect if it has one, or else its tool's.
    pub effect: Effect,
    /// What is to happen to it.
    pub decision: Decision,
    /// For the host: set when this repeats an external call of the same round, and will run all the same.
    pub warning: Option<String>,
    /// It waits for [`Round::decide`](crate::Round::decide). `decision` is what happens if it is allowed.
    pub held: bool,
    pub(crate) facts: Facts,
}

/// What planning knows about a call and keeps to itself.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    /// The canonical arguments, or the raw ones if they are not JSON.
    pub(super) comparable: Arc<[u8]>,
    /// What the model sent, if the host has changed it.
    pub(super) model_args: Option<Arc<[u8]>>,
    pub(super) freeform: bool,
    pub(super) idempotent: bool,
    /// The tool's position in the view.
    pub(super) position: Option<usize>,
    pub(super) key: CallKey,
    /// The tool is unknown, or the model's arguments are not valid for it.
    pub(super) is_invalid: bool,
    /// The guard's block, even if the host has overridden it.
    pub(super) block: Option<Box<Ruling>>,
    pub(super) was_held: bool,
    /// The wave that it runs in, or would run in if it were allowed.
    pub(super) wave: usize,
    /// Counts the changes since it was planned.
    pub(crate) revision: u64,
}

impl PlannedCall {
    pub(super) fn attempt(&self) -> Attempt<'_> {
        let Facts { key, idempotent, is_invalid, .. } = self.facts;
        let args = self.facts.model_args.as_ref().unwrap_or(&self.invocation.args);
        Attempt { tool: &self.invocation.tool, args, key, effect: self.effect, idempotent, is_invalid }
    }

    pub(super) fn is_blocked(&self) -> bool {
        matches!(self.decision, Decision::Refuse { reason: Refusal::Loop, .. })
    }

    pub(super) fn refuse(&mut self, reason: Refusal, message: String) {
        self.decision = Decision::Refuse { reason, message };
    }

    pub(super) fn is_refused(&self) -> bool {
        matches!(self.decision, Decision::Refuse { .. })
    }
}

/// Calls that go to one handler together. Batches with the same `wave` may run at once.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The wave of its first call.
    pub wave: usize,
    /// The positions of its calls, in order.
    pub calls: Vec<usize>,
    /// Its calls may change things, so each must end before the next starts.
    pub ordered: bool,
    /// The time that its calls have: together, or each by itself if they are ordered.
    pub timeout: Option<Duration>,
    /// `None` in a round without a view.
    pub(crate) handler: Option<Arc<Handler>>,
}

impl Batch {
    /// What a round knows a running batch by.
    pub(super) fn first_call(&self) -> Result<usize> {
        self.calls.first().copied().ok_or_else(|| Error::invalid("the batch has no calls"))
    }

    /// The source that serves it, or `None` for the one call of a single tool.
    pub fn source(&self) -> Option<&str> {
        self.handler.as_ref()?.source.as_deref()
    }
}
