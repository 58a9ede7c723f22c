//! The loop guard. It counts rounds that showed the model nothing new, and it warns, then blocks, then stops.
//!
//! A result passes through four steps:
//!
//! 1. [`reading`] turns a call and its result into facts that hold no text.
//! 2. [`memory`] compares those facts with what the model has already been shown.
//! 3. Each of the [`rules`] counts one way of going in circles.
//! 4. The [`ladder`] compares the counts with their thresholds, and gives the verdicts.
//!
//! [`GuardState`] holds the four together, and takes in a round at a time. A context's rounds use it directly.
//! [`Guard`] is for a host that sees one call at a time: it collects the calls into rounds, and then uses it too.
//!
//! `docs/guard.md` defines the terms, and `docs/guard-accuracy.md` has the figures behind the rules.

mod call;
mod ladder;
mod memory;
mod options;
mod packed;
mod policy;
mod quote;
mod reading;
mod responses;
mod rules;
mod ruling;
pub(crate) mod snapshot;
mod standalone;
mod state;
mod threshold;

pub use self::call::GuardCall;
pub(crate) use self::ladder::ChecksSoFar;
pub(crate) use self::memory::RoundEnd;
pub use self::options::GuardOptions;
pub(crate) use self::policy::Policy;
pub(crate) use self::reading::{Attempt, CallKey, Digest, Observation, Returned, UncutReading};
pub use self::rules::Rule;
pub use self::ruling::Ruling;
#[cfg(feature = "transcript")]
pub(crate) use self::ruling::is_notice;
pub(crate) use self::ruling::notice;
pub use self::standalone::Guard;
pub(crate) use self::standalone::TextResult;
pub(crate) use self::state::GuardState;
pub use self::threshold::{Threshold, Thresholds, Verdict};
#[cfg(feature = "cli")]
pub(crate) use self::{quote::Quote, ruling::Judgement, standalone::for_hook::SavedGuard};
