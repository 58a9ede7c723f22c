//! Signatures and canonical JSON.

mod format;
mod lists;
mod memory;
mod properties;
mod reference;
