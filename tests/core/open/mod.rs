//! Open rounds: streaming, the gate, approval, timeouts, rewriting, events, and changing the guard's options.

mod approval;
mod events;
mod gate;
mod guard_options;
mod results;
mod simulation;
mod stored;
mod streaming;
mod support;
mod timeouts;
