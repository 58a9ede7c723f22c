//! Running a plan through its tools and sources.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{Batch, HostRun, Job, Outcome, Round, RoundOptions, Source, runner};
use crate::error::panic_message;
use crate::{Call, Context, Result, View};

impl Context {
    /// Plans `calls`, runs them through the view's tools and sources, and finishes the round.
    ///
    /// Whatever the calls and the tools do, each call gets one result. It fails only if the context is `Busy` or the
    /// round is past a `Limit`, and then nothing has run.
    pub fn dispatch(&self, view: &View, calls: &[Call<'_>], options: &RoundOptions) -> Result<Outcome> {
        Ok(self.plan(Some(view), calls, options)?.run().into_outcome())
    }
}

impl Round {
    /// Runs every batch, wave by wave, and finishes.
    pub(crate) fn run(self) -> Self {
        for wave in self.batches.chunk_by(|a, b| a.wave == b.wave) {
            self.run_wave(wave);
        }
        self.finish();
        self
    }

    fn run_wave(&self, wave: &[Batch]) {
        let workers = self.options.max_parallel.min(wave.len());
        if workers <= 1 {
            return wave.iter().for_each(|batch| self.run_batch(batch));
        }
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(batch) = wave.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.run_batch(batch);
            }
        };
        thread::scope(|scope| {
            // This thread works too, so the wave is run even if the system has no thread to give.
            let spawn = |_| thread::Builder::new().name("libsig".into()).spawn_scoped(scope, work).ok();
            let threads: Vec<_> = (1..workers).map_while(spawn).collect();
            work();
            // A scope alone does not wait for its threads to exit, and none may outlive the dispatch.
            threads.into_iter().for_each(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        });
    }

    fn run_batch(&self, batch: &Batch) {
        let started = batch.calls.iter().filter(|&&index| self.start(index).is_ok());
        let jobs: Vec<_> = started.map(|&index| Job { round: self, index }).collect();
        if jobs.is_empty() {
            return;
        }
        let source: &dyn Source = batch.handler.as_deref().map_or(&HostRun, runner);
        let failure = catch_panic(|| source.invoke_batch(&jobs).map_err(|error| error.to_string())).flatten().err();
        let silence = if self.is_cancelled() { super::progress::CANCELLED } else { "its tool gave no result" };
        for job in jobs.iter().filter(|job| !self.is_answered(job.index)) {
            // This fails only if the call was answered meanwhile, which is as good.
            let _ = self.abandon(job.index, failure.as_deref().unwrap_or(silence));
        }
    }
}

/// Runs the host's code, and turns its panic into an error text.
pub(super) fn catch_panic<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|panic| format!("the tool panicked: {}", panic_message(&*panic)))
}
