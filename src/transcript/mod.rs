//! Reads the logs of agents as events, whichever harness or API wrote them. It needs the cargo feature `transcript`.
//!
//! A log holds one or more *runs*, each the conversation of one agent or sub-agent. [`read`] recognises the log's
//! format, pairs each call with its result, and tells a [`Listener`] what happened in each run.

mod agents;
mod content;
mod conversation;
mod event;
mod fault;
mod field;
mod find;
#[cfg(feature = "cli")]
pub(crate) mod for_command;
mod format;
mod formats;
mod pointer;
mod recent;
mod text;
mod values;

pub use event::{Event, Listener, Origin, Response};
pub use fault::Fault;
pub use find::{ReadOptions, read};
pub use format::LogFormat;
pub use pointer::Pointer;
