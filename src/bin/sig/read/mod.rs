//! Logs, from bytes to events.

#![allow(dead_code)]

mod text;
pub mod trace;
pub mod values;
