//! The scan that all vector kernels share. It works on masks, in which bit `i` stands for byte `i` of a block.

use super::{BLOCK, Run, Scan};
use crate::signature::text::Text;

pub(super) type Block = [u8; BLOCK];

/// What an instruction set supplies.
pub(super) trait Vector: Copy {
    /// A yes or no for each byte of a block.
    type Lanes: Copy;

    fn equal(self, block: Block, byte: u8) -> Self::Lanes;
    /// Compares bytes as signed, so those beyond ASCII are less than 0.
    fn less(self, block: Block, bound: i8) -> Self::Lanes;
    fn either(self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;
    fn mask(self, lanes: Self::Lanes) -> u64;
}

impl<V: Vector> Scan for V {
    #[inline(always)]
    fn copy_run(self, text: Text<'_>, start: usize, to: &mut [u8]) -> Run {
        // Keys and most values end in their first block, with only plain ASCII before the quote.
        let mut block = *text.block(start);
        to[..BLOCK].copy_from_slice(&block);
        let marks = self.either(self.equal(block, b'"'), self.equal(block, b'\\'));
        let length = self.mask(self.either(marks, self.less(block, 0x20))).trailing_zeros() as usize;
        if text.byte(start + length) == b'"' {
            return Run { length, maybe_non_ascii: false };
        }

        let mut length = 0;
        let mut first_is_escaped = false;
        let mut maybe_non_ascii = false;
        loop {
            let (quotes, backslashes) = (self.equal(block, b'"'), self.equal(block, b'\\'));
            let letters =
                self.either(self.equal(block, b'n'), self.either(self.equal(block, b'r'), self.equal(block, b't')));
            let canonical_if_escaped = self.mask(self.either(self.either(quotes, backslashes), letters));
            let non_ascii = self.mask(self.less(block, 0));
            let ends_unless_escaped = self.mask(self.either(quotes, self.less(block, 0x20))) & !non_ascii;
            maybe_non_ascii |= non_ascii != 0;

            let escaped;
            (escaped, first_is_escaped) = escaped_bytes(self.mask(backslashes), first_is_escaped);
            let stops = ends_unless_escaped & !escaped | escaped & !canonical_if_escaped;
            if stops != 0 {
                let stop = stops.trailing_zeros();
                // An escape starts a byte earlier, at its backslash.
                return Run { length: length + stop as usize - (escaped >> stop & 1) as usize, maybe_non_ascii };
            }
            length += BLOCK;
            block = *text.block(start + length);
            to[length..][..BLOCK].copy_from_slice(&block);
        }
    }
}

/// The bytes that a backslash escapes, and whether the first byte of the next block is one.
///
/// In a row of backslashes every other one escapes. Adding a row's first bit to the row clears it, which picks out
/// the rows that start on an even bit; those escape odd bits, and the others escape even bits.
#[inline(always)]
fn escaped_bytes(backslashes: u64, first_is_escaped: bool) -> (u64, bool) {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let rows = backslashes & !u64::from(first_is_escaped);
    let even_starts = rows & !(rows << 1) & EVEN;
    let even_rows = rows & !rows.wrapping_add(even_starts);
    let escaping = rows & (even_rows ^ !EVEN);
    (escaping << 1 | u64::from(first_is_escaped), escaping >> 63 == 1)
}
