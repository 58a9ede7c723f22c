//! The providers' wire formats.

mod calls;
mod mcp;
mod results;
mod support;
mod tools;
