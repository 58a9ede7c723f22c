//! The scan that all vector kernels share. It works on masks, in which bit `i` stands for byte `i` of a block.

use super::{BLOCK, Scan};

/// The comparisons that an instruction set supplies.
pub(super) trait Vector: Copy {
    /// The bytes of `block` that equal `byte`.
    fn equal(self, block: &[u8; BLOCK], byte: u8) -> u64;
    /// The bytes of `block` that are `byte` or less.
    fn at_most(self, block: &[u8; BLOCK], byte: u8) -> u64;
}

impl<V: Vector> Scan for V {
    #[inline(always)]
    fn copy_run(self, from: &[u8], to: &mut [u8]) -> usize {
        let mut start = 0;
        let mut first_is_escaped = false;
        loop {
            let block: [u8; BLOCK] = *from[start..].first_chunk().expect("the text is padded");
            to[start..][..BLOCK].copy_from_slice(&block);
            let quotes = self.equal(&block, b'"');
            let backslashes = self.equal(&block, b'\\');
            let controls = self.at_most(&block, 0x1F);

            let escaped;
            (escaped, first_is_escaped) = escaped_bytes(backslashes, first_is_escaped);
            let kept = quotes | backslashes | self.equal(&block, b'n') | self.equal(&block, b't');
            let stops = (quotes | controls) & !escaped | escaped & !kept;
            if stops != 0 {
                let stop = stops.trailing_zeros();
                // An escape starts a byte earlier, at its backslash.
                return start + stop as usize - (escaped >> stop & 1) as usize;
            }
            start += BLOCK;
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
