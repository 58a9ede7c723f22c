//! The providers' wire formats.

mod blocks;
mod built_in;
mod calls;
mod envelopes;
mod fields;
mod mcp;
mod notices;
mod results;
mod samples;
mod support;
mod tools;
