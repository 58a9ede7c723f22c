//! Turns a call and its result into facts that hold no text, so that they can be kept and saved.

mod attempt;
pub(super) mod bloom;
mod digest;
mod empty;
mod failure;
mod host_masks;
mod id;
mod intent;
mod key;
mod kind;
mod likeness;
mod lines;
mod mask;
mod observation;
mod outline;
mod rejection;
mod scan;
mod sleep;
mod unfinished;
mod vocabulary;
mod words;

pub(crate) use self::attempt::Attempt;
pub(crate) use self::digest::{Digest, Returned};
pub(crate) use self::host_masks::HostMasks;
pub(super) use self::id::Id;
pub(crate) use self::key::CallKey;
pub(super) use self::kind::Kind;
pub(super) use self::likeness::{Glance, LastResult, Lookalike, Variation};
pub(super) use self::lines::Lines;
pub(super) use self::observation::Familiar;
pub(crate) use self::observation::{Observation, UncutReading};
pub(super) use self::outline::{Outline, question};
pub(super) use self::words::WordSet;
