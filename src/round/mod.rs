//! Rounds: the calls of one model response, from the plan to exactly one result each.
//!
//! [`machine`] makes every decision, and has no lock, clock or thread. [`Round`] puts a lock around it, tells it the
//! time, and runs the host's hooks outside that lock. [`dispatch`] is one driver of a round; Go and Python have their own.

mod cut;
mod dispatch;
mod examine;
mod finish;
mod for_bindings;
mod gate;
mod handler;
mod hooks;
mod intake;
mod machine;
mod options;
mod plan;
mod register;
mod results;
mod shared;
mod snapshot;
mod steps;
mod wording;
mod workers;

use std::fmt;
use std::sync::Arc;

use elsa::sync::FrozenVec;

pub use finish::Outcome;
pub use for_bindings::Driving;
pub use gate::{GateAction, GateAnswer};
pub use handler::{BatchError, HostRun, Job, Source, Tool};
pub use hooks::{Event, EventKind};
pub use machine::Step;
pub use options::{Cancel, RoundOptions};
pub use plan::{Batch, Decision, PlannedCall, Refusal};
pub use register::Rejected;
pub(crate) use register::runner;
pub(crate) use wording::{GATE_FAILED, left_out};

use crate::{Context, Verdict};
use shared::Shared;

/// The calls of one model response, while they run.
///
/// [`Context::plan`] makes one of a whole response, and [`Context::open`] of one that is still arriving. Then either
/// [`run`](Self::run) it, drive it [`step`](Self::step) by step, or go through its [`batches`](Self::batches) yourself.
/// Any thread may use it. End with [`finish`](Self::finish); dropping an open round finishes it.
pub struct Round {
    shared: Arc<Shared>,
    /// False for the handles of threads that run its tools, which may outlive the host's.
    finishes_on_drop: bool,
}

impl Round {
    /// The calls so far, in the order given, each with its decision.
    ///
    /// The round keeps each version of this list that was asked for. While calls arrive or are decided on, prefer
    /// [`call`](Self::call).
    pub fn calls(&self) -> &[PlannedCall] {
        keep_version(&self.shared.shown_calls, &self.lock().machine.calls)
    }

    /// The call at `index`, as it is planned now.
    pub fn call(&self, index: usize) -> Option<PlannedCall> {
        self.lock().machine.calls.get(index).cloned()
    }

    /// The calls that run or are held, grouped by handler, in the order to run them.
    pub fn batches(&self) -> &[Batch] {
        keep_version(&self.shared.shown_batches, self.lock().machine.batches())
    }

    /// The guard's verdict so far: blocks and stops are known from the plan, and warnings once it is finished.
    pub fn verdict(&self) -> Verdict {
        self.outcome().map_or_else(|| finish::strongest(&self.lock().machine.refusals()), Outcome::verdict)
    }

    /// The outcome, if the round is finished.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.shared.outcome.get()?.as_ref()
    }

    /// Looks at the plan as it is, without keeping a version of it.
    pub(crate) fn with_plan<T>(&self, look: impl FnOnce(&[PlannedCall], &[Batch]) -> T) -> T {
        let machine = &self.lock().machine;
        look(&machine.calls, machine.batches())
    }

    fn context(&self) -> &Context {
        &self.shared.context
    }
}

/// Lends out a list that may still change. The machine copies a list that is shared before it changes it.
fn keep_version<'a, T>(versions: &'a FrozenVec<Arc<Vec<T>>>, current: &Arc<Vec<T>>) -> &'a [T] {
    let latest = versions.len().checked_sub(1).and_then(|last| versions.get(last));
    latest.filter(|&latest| std::ptr::eq(latest, &**current)).unwrap_or_else(|| versions.push_get(current.clone()))
}

impl Drop for Round {
    fn drop(&mut self) {
        if self.finishes_on_drop {
            self.close();
        }
    }
}

impl fmt::Debug for Round {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (calls, batches) = self.with_plan(|calls, batches| (calls.to_vec(), batches.to_vec()));
        formatter.debug_struct("Round").field("calls", &calls).field("batches", &batches).finish_non_exhaustive()
    }
}
