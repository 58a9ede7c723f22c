//! The loop guard, as a host uses it: through contexts and rounds, and by itself.

mod agent;
pub mod cases;
mod comparing;
mod failures;
mod ladder;
mod legitimate;
mod lookalikes;
mod masks;
mod memory;
mod odd_texts;
mod options;
mod properties;
mod rules;
mod runs;
mod snapshots;
mod standalone;
mod standalone_properties;
mod stored;
mod timeouts;
mod waiting;
