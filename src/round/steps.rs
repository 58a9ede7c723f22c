//! Driving a round step by step, for a host with its own way to run and to wait.

use std::time::Duration;

use super::{Batch, Round, Step};
use crate::Result;

impl Round {
    /// Says what to do next. It never waits. Call it again after each step, and after each change to the round.
    pub fn step(&self) -> Step {
        self.step_and_changes().0
    }

    /// Also gives the count of changes that the step has taken into account.
    pub(super) fn step_and_changes(&self) -> (Step, u64) {
        loop {
            let elapsed = self.shared.stopwatch.elapsed();
            let mut locked = self.lock();
            locked.machine.set_time(elapsed);
            let step = locked.machine.step();
            // What is left to do may be the very thing that the machine waits for.
            let is_outdated = matches!(step, Step::Wait { .. }) && locked.machine.has_follow_up();
            let changes = locked.changes + 1;
            self.follow_up(locked);
            match step {
                Step::Run { batch } if self.shared.options.hooks.observer.is_some() => {
                    if let Some(batch) = self.change_now(|machine| machine.confirm(batch)) {
                        return (Step::Run { batch }, changes);
                    }
                }
                _ if is_outdated => {}
                step => return (step, changes),
            }
        }
    }

    /// Says that the code of a batch from [`Step::Run`] has returned, with the reason if it failed.
    ///
    /// Its calls that have no result are abandoned. Ending a batch again, or one that was given up, does nothing.
    pub fn end_batch(&self, batch: &Batch, failure: Option<&str>) -> Result<()> {
        self.end_batch_at(batch.first_call()?, failure)
    }

    pub(crate) fn end_batch_at(&self, first_call: usize, failure: Option<&str>) -> Result<()> {
        self.change_now(|machine| machine.end_batch(first_call, failure))
    }

    /// Starts no further call, and tells those that run to stop, as a timeout does. Their results carry `reason`.
    ///
    /// A [`Cancel`](super::Cancel) handle is gentler: it waits for the calls that run, and keeps their results.
    pub fn interrupt(&self, reason: &str) {
        // A driver can learn that the parent call is to stop while another thread is still bringing the reason here.
        let inherited = self.reason_to_stop_parent();
        self.change_now(|machine| machine.interrupt(inherited.as_deref().unwrap_or(reason)));
    }

    fn reason_to_stop_parent(&self) -> Option<String> {
        let parent = self.shared.parent.as_ref()?;
        Self::visiting(parent.round.upgrade()?).lock().machine.reason_to_stop(parent.index).map(str::to_owned)
    }

    /// Moves the round's clock forward, so that a test need not wait for a timeout.
    pub fn advance(&self, time: Duration) {
        self.change_now(|machine| machine.advance(time));
    }
}
