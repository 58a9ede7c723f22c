//! What the Python package's drivers need of a round. It may change in any release.

use super::{Batch, PlannedCall, Round};
use crate::{Invocation, Result};

/// A batch is known here by its first call, as in C.
#[doc(hidden)]
pub struct Driving<'a>(pub &'a Round);

#[doc(hidden)]
impl Driving<'_> {
    /// Takes a batch from a step, for the one caller that may run it. Also says whether it needs a thread of its own.
    pub fn claim_batch(&self, first_call: usize) -> Result<(Vec<(usize, Invocation)>, bool)> {
        let (batch, invocations) = self.0.lock().machine.claim_batch(first_call)?;
        let needs_thread = self.0.needs_thread(&batch);
        Ok((batch.calls.into_iter().zip(invocations).collect(), needs_thread))
    }

    pub fn run_batch(&self, first_call: usize) -> Result<()> {
        self.0.run_batch_at(first_call)
    }

    pub fn end_batch(&self, first_call: usize, failure: Option<&str>) -> Result<()> {
        self.0.end_batch_at(first_call, failure)
    }

    /// It changes nothing, so the driver need not be woken. The driver's steps keep the time.
    pub fn is_cancelled(&self, index: usize) -> bool {
        self.0.lock().machine.is_cancelled(index)
    }

    /// A copy of the plan, which the round need not keep.
    pub fn plan(&self) -> (Vec<PlannedCall>, Vec<Batch>) {
        self.0.with_plan(|calls, batches| (calls.to_vec(), batches.to_vec()))
    }
}
