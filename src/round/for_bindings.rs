//! What the Python package's drivers need of a round.

use super::{Batch, PlannedCall, Round};
use crate::{Invocation, Result};

/// A round, as a driver in another language uses it. A batch is known here by its first call, as in C.
pub struct Driving<'a>(pub &'a Round);

impl Driving<'_> {
    /// Takes a batch from a step, for the one caller that may run it. Also says whether it needs a thread of its own.
    pub fn claim_batch(&self, first_call: usize) -> Result<(Vec<(usize, Invocation)>, bool)> {
        let (batch, invocations) = self.0.lock().machine.claim_batch(first_call)?;
        let needs_thread = self.0.needs_thread(&batch);
        Ok((batch.calls.into_iter().zip(invocations).collect(), needs_thread))
    }

    /// See [`Round::run_batch`].
    pub fn run_batch(&self, first_call: usize) -> Result<()> {
        self.0.run_batch_at(first_call)
    }

    /// See [`Round::end_batch`].
    pub fn end_batch(&self, first_call: usize, failure: Option<&str>) -> Result<()> {
        self.0.end_batch_at(first_call, failure)
    }

    /// Whether the call should stop. It changes nothing, so the driver need not be woken. The driver's steps keep the time.
    pub fn is_cancelled(&self, index: usize) -> bool {
        self.0.lock().machine.is_cancelled(index)
    }

    /// A copy of the plan, which the round need not keep.
    pub fn plan(&self) -> (Vec<PlannedCall>, Vec<Batch>) {
        self.0.with_plan(|calls, batches| (calls.to_vec(), batches.to_vec()))
    }
}
