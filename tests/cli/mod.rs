//! The `sig` command, run as a user runs it.

mod agents;
mod events;
mod files;
mod formats;
mod options;
mod reports;
mod shared;
mod support;
mod traces;
mod transcripts;
