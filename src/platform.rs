//! The clock and randomness. No other part of the library asks the system for anything, so a port starts here.

use std::hash::BuildHasher;
use std::time::{Duration, Instant, SystemTime};

use crate::time::after;

/// Milliseconds since the Unix epoch.
pub(crate) fn now_ms() -> u64 {
    after(0, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// Measures a duration, which setting the system's clock does not change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}

pub(crate) fn random_uuid() -> uuid::Uuid {
    uuid::Uuid::new_v4()
}

/// A hasher with a random key, for a map whose keys someone could choose so that they collide.
pub(crate) fn keyed_hasher() -> impl BuildHasher {
    std::hash::RandomState::new()
}
