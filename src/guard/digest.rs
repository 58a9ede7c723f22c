//! What the guard keeps of a result.

use std::hash::Hasher;

use regex_automata::meta::Regex;

use crate::ToolResult;

/// Bytes from which a result is more than an acknowledgement.
const SUBSTANTIAL: usize = 64;

/// A result with its volatile parts masked.
#[derive(Clone, Debug)]
pub(crate) struct Digest {
    pub(crate) hash: u64,
    /// It says more than "ok", so getting it twice is no coincidence.
    pub(crate) substantial: bool,
}

impl Digest {
    pub(super) fn new(result: &ToolResult, masks: Option<&Regex>) -> Self {
        let mut hasher = seahash::SeaHasher::new();
        let mut length = 0;
        for part in &result.parts {
            let mut start = 0;
            for found in masks.iter().flat_map(|masks| masks.find_iter(&*part.data)) {
                hasher.write(&part.data[start..found.start()]);
                start = found.end();
            }
            hasher.write(&part.data[start..]);
            length += part.data.len();
        }
        Self { hash: hasher.finish(), substantial: length >= SUBSTANTIAL }
    }
}
