//! Validation of arguments against a tool's JSON Schema.

#[cfg(not(feature = "schema"))]
mod off;
#[cfg(feature = "schema")]
mod on;

#[cfg(not(feature = "schema"))]
pub(super) use off::{Validator, check_available};
#[cfg(feature = "schema")]
pub(super) use on::{Validator, check_available};
