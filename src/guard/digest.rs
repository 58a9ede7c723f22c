//! What the guard keeps of a result.

use regex_automata::meta::Regex;
pub(super) use xxhash_rust::xxh3::xxh3_64 as hash;

use super::mask;
use crate::ToolResult;

/// Bytes from which two equal results are no coincidence.
const SUBSTANTIAL: usize = 64;
/// The bytes that come with a masked value in a tool's header, such as `Wall time: `. They are no content.
const LABEL: usize = 16;

/// A result with its volatile parts masked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Digest {
    pub(crate) hash: u64,
    /// It says more than "ok".
    pub(crate) substantial: bool,
    /// The bytes that the masks left.
    pub(super) kept: usize,
    /// How many volatile parts were masked.
    pub(super) masked: usize,
    /// The position of the first text part.
    pub(super) first_text: Option<usize>,
}

impl Digest {
    pub(super) fn new(result: &ToolResult, host_masks: Option<&Regex>) -> Self {
        let mut digest = Self::default();
        for (index, part) in result.parts.iter().enumerate() {
            if part.media_type != "text/plain" && !part.is_text() {
                digest.add(&part.data);
                continue;
            }
            digest.first_text.get_or_insert(index);
            match host_masks {
                Some(masks) => digest.add_text(&without_matches(&part.data, masks)),
                None => digest.add_text(&part.data),
            }
        }
        digest.substantial = digest.kept >= SUBSTANTIAL + LABEL * digest.masked.min(2);
        digest
    }

    fn add_text(&mut self, text: &[u8]) {
        let masked = mask::stable_pieces(text, |piece| self.add(piece));
        self.masked += masked;
    }

    fn add(&mut self, piece: &[u8]) {
        self.hash = combine(self.hash, hash(piece));
        self.kept += piece.len();
    }
}

fn without_matches(text: &[u8], masks: &Regex) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    masks.split(text).for_each(|between| kept.extend_from_slice(&text[between]));
    kept
}

/// One hash for two, in this order.
pub(super) fn combine(first: u64, second: u64) -> u64 {
    let mixed = (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 32)
}
