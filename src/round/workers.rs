//! The threads that [`Round::run`] starts, so that batches run side by side and can time out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use super::Round;

#[derive(Default)]
pub(super) struct Workers(Vec<Worker>);

struct Worker {
    /// Takes the first call of each batch to run.
    batches: mpsc::Sender<usize>,
    is_in_tool: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Workers {
    /// Gives a batch to an idle thread, or to a new one. Returns false if the system has no thread to give.
    pub(super) fn run(&mut self, round: &Round, first_call: usize) -> bool {
        if self.idle().is_none() {
            self.0.extend(Worker::start(round));
        }
        self.idle().is_some_and(|worker| {
            worker.is_in_tool.store(true, Ordering::Relaxed);
            worker.batches.send(first_call).is_ok()
        })
    }

    fn idle(&self) -> Option<&Worker> {
        self.0.iter().rev().find(|worker| worker.is_idle())
    }

    /// Ends the threads. One whose tool was given up ends by itself, when that tool returns.
    pub(super) fn join_idle(self) {
        for Worker { batches, thread, .. } in self.0.into_iter().filter(Worker::is_idle) {
            drop(batches);
            // A tool's panic has been caught, and has become its result.
            let _ = thread.join();
        }
    }
}

impl Worker {
    fn start(round: &Round) -> Option<Self> {
        let (batches, to_run) = mpsc::channel();
        let is_in_tool = Arc::new(AtomicBool::new(false));
        let (round, in_tool) = (Round::visiting(round.shared.clone()), is_in_tool.clone());
        let work = move || {
            for first_call in to_run {
                let failure = round.invoke(first_call).unwrap_or_default();
                // This comes first, so that the driver, which the end of the batch wakes, finds this thread idle.
                in_tool.store(false, Ordering::Release);
                let _ = round.end_batch_at(first_call, failure.as_deref());
            }
        };
        let thread = thread::Builder::new().name("libsig".into()).spawn(work).ok()?;
        Some(Self { batches, is_in_tool, thread })
    }

    fn is_idle(&self) -> bool {
        !self.is_in_tool.load(Ordering::Acquire)
    }
}
