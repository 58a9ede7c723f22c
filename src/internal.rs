//! What the `sig` program, the bindings and the fuzzer in this repository need beyond the API.
//!
//! Nothing here is part of the API: any release may change or remove it. Nothing else in the crate is hidden.

#[cfg(feature = "cli")]
pub use crate::command::run as run_command;
pub use crate::round::Driving;
pub use crate::signature::CanonicalWriter;

/// Takes logged runs through the guard.
#[cfg(feature = "cli")]
pub mod replay {
    pub use crate::replay::{Counts, Recorder, Replayed, Replayer, ReportedVerdict, Step, Tools};
}

/// Reads the logs of agents as events.
#[cfg(feature = "transcript")]
pub mod transcript {
    pub use crate::transcript::{Event, Fault, Listener, LogFormat, Origin, Pointer, ReadOptions, Response, read};
}
