//! The clock, the process id and randomness. No other part of the library asks the system for anything,
//! so a port starts here.
//!
//! Bare WebAssembly has no system. Its host supplies the clock, which is all that signatures and `Guard` need.

use std::hash::BuildHasher;
use std::time::{Duration, Instant, SystemTime};

use crate::time::after;

/// Milliseconds since the Unix epoch.
#[cfg(not(target_os = "unknown"))]
pub(crate) fn now_ms() -> u64 {
    after(0, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

#[cfg(target_os = "unknown")]
#[allow(unsafe_code)]
pub(crate) fn now_ms() -> u64 {
    #[link(wasm_import_module = "libsig")]
    unsafe extern "C" {
        safe fn now_ms() -> f64;
    }
    now_ms() as u64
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
    #[cfg(target_os = "unknown")]
    panic!("bare WebAssembly has no randomness, so only signatures and Guard work there; rounds need WASI");
    #[cfg(not(target_os = "unknown"))]
    uuid::Uuid::new_v4()
}

/// Differs between the processes that `fork` made of one, which share all that they drew at random before.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct ProcessMark {
    process_id: u32,
    /// The system gives a process id out again, but only later.
    time: Duration,
}

impl ProcessMark {
    /// It costs a system call, though a cheaper one than asking for randomness.
    pub(crate) fn now() -> Self {
        if !cfg!(unix) {
            // Only Unix forks, and WebAssembly has no process id to ask for.
            return Self::default();
        }
        Self { process_id: std::process::id(), time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() }
    }
}

/// A hasher with a random key, for a map whose keys someone could choose so that they collide.
pub(crate) fn keyed_hasher() -> impl BuildHasher {
    std::hash::RandomState::new()
}
