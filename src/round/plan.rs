//! A round's plan: one decision for each call, and the batches to run.

use std::sync::Arc;

use super::examine::Facts;
use crate::registry::Handler;
use crate::{Effect, Invocation};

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
    /// The arguments are not JSON, are past a limit, or break the tool's schema.
    InvalidArguments,
    /// The guard blocked the call or stopped the round.
    Loop,
}

/// A call with its place in the plan.
#[derive(Clone, Debug)]
pub struct PlannedCall {
    /// The provider's id, as it came.
    pub id: String,
    /// Whether it came as a free-text ("custom") call.
    pub custom: bool,
    /// The first attempt, with the arguments that the tool gets.
    pub invocation: Invocation,
    /// The call's own effect if it has one, or else its tool's.
    pub effect: Effect,
    /// What is to happen to it.
    pub decision: Decision,
    /// For the host: set when this repeats an external call of the same round, and will run all the same.
    pub warning: Option<String>,
    pub(super) facts: Facts,
}

impl PlannedCall {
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
    /// `None` in a round without a view.
    pub(crate) handler: Option<Arc<Handler>>,
}

impl Batch {
    /// The source that serves it, or `None` for the one call of a single tool.
    pub fn source(&self) -> Option<&str> {
        self.handler.as_ref()?.source.as_deref()
    }
}
