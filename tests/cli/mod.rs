//! The `sig` command, run as a user runs it.

mod agents;
mod cline;
mod compressed;
mod events;
mod files;
mod folders;
mod formats;
mod harnesses;
mod hook;
mod options;
mod readers;
mod reports;
mod shared;
mod support;
mod traces;
mod transcripts;
