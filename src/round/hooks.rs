//! The host's gate, rewriter and observer. None is called with a lock held, and a panic in one costs no call its result.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::{GateAnswer, PlannedCall, wording};
use crate::{Ruling, ToolResult};

/// What has happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// It has its place in the plan. It may be [held](PlannedCall::held). This comes first, and once.
    Planned,
    /// It will run once the observer has returned. If the observer interrupts the round, it is cancelled instead.
    /// A retry does not give this event again.
    Started,
    /// It has its result. This comes once for every call, also for one that did not run.
    Ended,
    /// The guard ruled on it. Blocks and stops come with the plan, and warnings when the round is finished.
    Ruling,
}

/// What the [observer](super::RoundOptions::with_observer) hears.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// What has happened.
    pub kind: EventKind,
    /// The call's position in its round. For a [child call](crate::Invocation::is_nested), that is the round of children.
    pub index: usize,
    /// The call, with the provider's id.
    pub call: PlannedCall,
    /// For [`EventKind::Ended`], the result as the model gets it.
    pub result: Option<ToolResult>,
    /// For [`EventKind::Ended`], whether its own time or the round's ran out while it ran.
    pub timed_out: bool,
    /// For [`EventKind::Ruling`], the ruling.
    pub ruling: Option<Ruling>,
}

type Gate = dyn Fn(&PlannedCall) -> GateAnswer + Send + Sync;
type Rewriter = dyn Fn(&PlannedCall, ToolResult) -> ToolResult + Send + Sync;
type Observer = dyn Fn(&Event) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(super) gate: Option<Arc<Gate>>,
    pub(super) rewriter: Option<Arc<Rewriter>>,
    pub(super) observer: Option<Arc<Observer>>,
}

impl Hooks {
    pub(super) fn has_gate(&self) -> bool {
        self.gate.is_some()
    }

    /// A gate that panics has allowed nothing.
    pub(super) fn gate(&self, call: &PlannedCall) -> GateAnswer {
        let ask = || self.gate.as_ref().map_or_else(GateAnswer::allow, |gate| gate(call));
        unless_panic(ask).unwrap_or_else(|| GateAnswer::refuse(wording::GATE_FAILED))
    }

    /// A rewriter that panics may have been about to remove a secret, so only the status is kept.
    pub(super) fn rewrite(&self, call: impl FnOnce() -> PlannedCall, result: ToolResult) -> ToolResult {
        let Some(rewriter) = &self.rewriter else { return result };
        let (call, status, duration) = (call(), result.status, result.duration);
        let mut result = unless_panic(|| rewriter(&call, result)).unwrap_or_else(|| wording::left_out(status));
        result.metadata.take_if(|metadata| metadata.check().is_err());
        result.duration = result.duration.or(duration);
        result
    }

    pub(super) fn observe(&self, event: &Event) {
        if let Some(observer) = &self.observer {
            unless_panic(|| observer(event));
        }
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Hooks").finish_non_exhaustive()
    }
}

fn unless_panic<T>(run: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(run)).ok()
}
