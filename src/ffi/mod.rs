//! The C ABI: one file for each handle, and no logic.
//!
//! The doc comments here become `include/sig.h`, so they speak C. The header follows the order of the public modules
//! below, and of the items in each; a module's first doc line is its heading.
//!
//! Every function trusts the contract in the header's opening comment: a pointer is NULL or valid for the call, and a
//! handle has not been freed. Handles and plain outputs arrive as `Option<&T>`, which is that same contract as a type.

#![allow(unsafe_code, non_camel_case_types)]

#[macro_use]
mod convert;
#[cfg(test)]
#[cfg(feature = "abi-check")]
mod abi_check;
mod boundary;
mod foreign;
#[cfg(test)]
mod panics;
mod read_result;

pub mod base;

pub mod error;

pub mod call;

pub mod result;

pub mod invocation;

pub mod owned;

pub mod signature;

pub mod cancel;

pub mod tool;

pub mod view;

pub mod registry;

pub mod guard;

pub mod standalone_guard;

pub mod context;

pub mod history;

pub mod effectiveness;

pub mod planned;

pub mod hooks;

pub mod round_options;

pub mod round;

pub mod plan;

pub mod open_round;

pub mod steps;

pub mod job;

pub mod provider;

pub mod mcp;
