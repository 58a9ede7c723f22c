//! What the host can say about one round.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::platform::{Stopwatch, now_ms};

/// The options of one round. Its child calls inherit them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RoundOptions {
    /// The round's time, in milliseconds since the Unix epoch. With it the round measures no time, and a call takes the
    /// duration that its result gives, so that replays are exact.
    pub time_ms: Option<u64>,
    /// How many batches of a wave dispatch runs at once. At 0 or 1, all run on the caller's thread.
    pub max_parallel: usize,
    /// Once this is tripped, no further call starts.
    pub cancel: Option<Cancel>,
    /// For the round's tools, which get it from [`Job::user`](super::Job::user): whose conversation this is, say.
    pub user: Option<Arc<dyn Any + Send + Sync>>,
}

impl RoundOptions {
    /// Sets the round's time, for a replay.
    #[must_use]
    pub fn at(self, time_ms: u64) -> Self {
        Self { time_ms: Some(time_ms), ..self }
    }

    /// Lets dispatch run up to `max_parallel` batches at once.
    #[must_use]
    pub fn with_max_parallel(self, max_parallel: usize) -> Self {
        Self { max_parallel, ..self }
    }

    /// Sets the handle that cancels the round.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Sets the value that the round's tools get.
    #[must_use]
    pub fn with_user(self, user: impl Any + Send + Sync) -> Self {
        Self { user: Some(Arc::new(user)), ..self }
    }
}

/// A switch that any thread can trip to cancel the rounds that were given it. It cannot be reset.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that is not tripped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops further calls from starting. Calls that are running go on, and may ask whether it was tripped.
    pub fn trip(&self) {
        self.0.store(true, Ordering::Release);
    }

    /// Whether it was tripped.
    pub fn is_tripped(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// A round's time: the system's, or the host's, which stands still.
#[derive(Debug)]
pub(super) struct Clock {
    pub(super) planned_ms: u64,
    planned: Option<Stopwatch>,
}

impl Clock {
    pub(super) fn start(host_time_ms: Option<u64>) -> Self {
        match host_time_ms {
            Some(planned_ms) => Self { planned_ms, planned: None },
            None => Self { planned_ms: now_ms(), planned: Some(Stopwatch::start()) },
        }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.planned.map_or(Duration::ZERO, Stopwatch::elapsed)
    }

    pub(super) fn is_running(&self) -> bool {
        self.planned.is_some()
    }
}
