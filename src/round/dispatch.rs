//! The driver that runs a round through its tools and sources, and waits with threads.

use super::handler::{NoView, catch_panic};
use super::workers::Workers;
use super::{Batch, Job, Outcome, Round, RoundOptions, Source, Step, runner};
use crate::{Call, Context, Error, ErrorKind, Result, View};

impl Context {
    /// Plans `calls`, runs them through the view's tools and sources, and finishes the round.
    ///
    /// Whatever the calls and the tools do, each call gets one result. It fails only if the context is `Busy` or the
    /// round is past a `Limit`, and then nothing has run. Nobody can decide on a held call here, so it is cancelled.
    pub fn dispatch(&self, view: &View, calls: &[Call<'_>], options: &RoundOptions) -> Result<Outcome> {
        Ok(self.plan(Some(view), calls, options)?.run_and_finish()?.into_outcome())
    }
}

impl Round {
    /// Runs calls through the view's tools and sources, also those that other threads add. It returns when nothing
    /// more can run and the round is sealed, interrupted or finished, and gives the positions of the held calls. If there
    /// are none, finish the round.
    ///
    /// A batch with a timeout runs on a thread of its own, which is left behind if its tool does not return.
    /// Fails with `Busy` if the round is being run already.
    pub fn run(&self) -> Result<Vec<usize>> {
        if std::mem::replace(&mut self.lock().is_driven, true) {
            return Err(Error::new(ErrorKind::Busy, "the round is being run already"));
        }
        let mut workers = Workers::default();
        let held = loop {
            match self.step_and_changes() {
                (Step::Run { batch }, _) => {
                    let first_call = batch.calls[0];
                    if !(self.needs_thread(&batch) && workers.run(self, first_call)) {
                        // This fails only if the batch has been given up.
                        let _ = self.run_batch_at(first_call);
                    }
                }
                // A tool learns of it from `Job::is_cancelled`.
                (Step::Stop { .. }, _) => {}
                (Step::Wait { limit }, changes) => self.wait_for_change(changes, limit),
                (Step::Held { calls }, _) => break calls,
                (Step::Done, _) => break Vec::new(),
            }
        };
        // A thread whose tool has failed counts as idle, though the error may be with a rewriter that was left behind.
        if self.lock().machine.rewriters_deadline().is_none() {
            workers.join_idle();
        }
        self.lock().is_driven = false;
        Ok(held)
    }

    pub(crate) fn run_and_finish(self) -> Result<Self> {
        self.run()?;
        self.finish();
        Ok(self)
    }

    /// Whether the driver must stay free while `batch` runs, to keep time or to start others.
    pub(super) fn needs_thread(&self, batch: &Batch) -> bool {
        let options = &self.shared.options;
        let runs_beside_others = || options.max_parallel > 1 && self.lock().machine.may_have_company(batch);
        batch.timeout.is_some() || options.total_timeout.is_some() || runs_beside_others()
    }

    /// Runs a batch from [`Step::Run`] through its registered code, on this thread, and ends it.
    ///
    /// Fails with `Answered` if the batch has been run or ended already.
    pub fn run_batch(&self, batch: &Batch) -> Result<()> {
        self.run_batch_at(batch.first_call()?)
    }

    pub(crate) fn run_batch_at(&self, first_call: usize) -> Result<()> {
        let failure = self.invoke(first_call)?;
        self.end_batch_at(first_call, failure.as_deref())
    }

    /// Runs a batch's code, and returns why it failed, if it did.
    pub(super) fn invoke(&self, first_call: usize) -> Result<Option<String>> {
        let (batch, invocations) = self.lock().machine.claim_batch(first_call)?;
        let job = |(&index, invocation)| Job { round: self, index, invocation, is_ordered: batch.ordered };
        let jobs: Vec<_> = batch.calls.iter().zip(&invocations).map(job).collect();
        let source: &dyn Source = batch.handler.as_deref().map_or(&NoView, runner);
        Ok(catch_panic(|| source.invoke_batch(&jobs).map_err(|error| error.to_string())).flatten().err())
    }
}
