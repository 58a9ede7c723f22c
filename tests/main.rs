//! The Rust tests of the public API and of the command. They are one program, because each program takes time to link.
//!
//! To run one topic, name its module: `cargo test --test integration guard::`.

#[cfg(feature = "cli")]
mod cli;
mod core;
mod guard;
mod heap;
mod provider;
mod schema;
mod signature;
