//! Argument text that can be read a whole block at a time, right up to its end.

use std::hint::select_unpredictable;

use crate::simd::BLOCK;

/// The last block of a text, then a block of NULs.
pub(super) struct Tail([u8; 2 * BLOCK]);

impl Tail {
    pub const EMPTY: Self = Self([0; 2 * BLOCK]);
}

/// Reads as if NULs followed it. A NUL ends every token, so nothing else needs to watch for the end.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    tail: &'a Tail,
}

impl<'a> Text<'a> {
    /// Fills in `tail`, which starts out empty.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], tail: &'a mut Tail) -> Self {
        match bytes.last_chunk::<BLOCK>() {
            Some(last) => tail.0[..BLOCK].copy_from_slice(last),
            None => tail.0[BLOCK - bytes.len()..BLOCK].copy_from_slice(bytes),
        }
        Self { bytes, tail }
    }

    #[inline(always)]
    pub fn byte(self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The block that starts at `at`, which is not past the end.
    #[inline(always)]
    pub fn block(self, at: usize) -> &'a [u8; BLOCK] {
        let rest = &self.bytes[at..];
        let padded = &self.tail.0[BLOCK.saturating_sub(rest.len())..];
        select_unpredictable(rest.len() >= BLOCK, rest, padded).first_chunk().expect("either holds a block")
    }
}
