//! Copies the part of a string that is already canonical.

#[cfg(test)]
mod tests;

use super::text::Text;
use crate::simd::{self, BLOCK, Vector};

/// What [`copy_run`] copied.
pub(super) struct Run {
    pub length: usize,
    /// The closing quote is next, and has been copied too.
    pub closed: bool,
    /// Certainly set if the run has a byte beyond ASCII.
    pub maybe_non_ascii: bool,
}

/// Copies string content from `start` up to its closing quote, a control character, the end of the text, or an
/// escape other than `\"`, `\\`, `\n`, `\r` and `\t`. It may write up to a block more than it says.
#[inline(always)]
pub(super) fn copy_run<V: Vector>(vector: V, text: Text<'_>, start: usize, to: &mut [u8]) -> Run {
    if V::EMULATED { by_words(text, start, to) } else { by_blocks(vector, text, start, to) }
}

/// Takes eight bytes at a step, in an ordinary register.
fn by_words(text: Text<'_>, start: usize, to: &mut [u8]) -> Run {
    const ONES: u64 = u64::MAX / 0xFF;
    const HIGH_BITS: u64 = ONES << 7;
    // The lowest high bit is that of the first byte below `limit`. Its borrow may set later ones.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);

    let (mut length, mut seen) = (0, 0);
    loop {
        let at = start + length;
        let bytes = match text.bytes[at..].first_chunk::<8>() {
            Some(bytes) => bytes,
            None => &text.block(at).as_chunks().0[0],
        };
        let word = u64::from_le_bytes(*bytes);
        *to[length..].first_chunk_mut().expect("there is room for a block") = *bytes;
        seen |= word;
        let stops = (below(word, b' ') | equal(word, b'"') | equal(word, b'\\')) & HIGH_BITS;
        if stops == 0 {
            length += 8;
            continue;
        }
        length += stops.trailing_zeros() as usize / 8;
        match (text.byte(start + length), text.byte(start + length + 1)) {
            (b'\\', escaped @ (b'"' | b'\\' | b'n' | b'r' | b't')) => {
                to[length + 1] = escaped;
                length += 2;
            }
            (stop, _) => return Run { length, closed: stop == b'"', maybe_non_ascii: seen & HIGH_BITS != 0 },
        }
    }
}

#[inline(always)]
fn by_blocks(vector: impl Vector, text: Text<'_>, start: usize, to: &mut [u8]) -> Run {
    // Keys and most values end in their first block, with only plain ASCII before the quote.
    let mut block = *text.block(start);
    to[..BLOCK].copy_from_slice(&block);
    let quotes = vector.mask(vector.equal(block, b'"'));
    let high_or_control = vector.within(block, 0x80, 0x80 + b' ');
    let others = vector.mask(vector.either(vector.equal(block, b'\\'), high_or_control));
    if quotes & others.wrapping_sub(1) & !others != 0 {
        return Run { length: quotes.trailing_zeros() as usize, closed: true, maybe_non_ascii: false };
    }

    let mut length = 0;
    let mut first_is_escaped = false;
    let mut non_ascii = vector.within(block, 0x80, 0x80);
    loop {
        let (quotes, backslashes) = (vector.equal(block, b'"'), vector.equal(block, b'\\'));
        let letters = vector
            .either(vector.equal(block, b'n'), vector.either(vector.equal(block, b'r'), vector.equal(block, b't')));
        let canonical_if_escaped = vector.mask(vector.either(vector.either(quotes, backslashes), letters));
        let ends_unless_escaped = vector.mask(vector.either(quotes, vector.within(block, 0, b' ')));

        let escaped;
        (escaped, first_is_escaped) = escaped_bytes(vector.mask(backslashes), first_is_escaped);
        let stops = ends_unless_escaped & !escaped | escaped & !canonical_if_escaped;
        if stops != 0 {
            let stop = stops.trailing_zeros();
            // An escape starts a byte earlier, at its backslash.
            length = length + stop as usize - (escaped >> stop & 1) as usize;
            return Run {
                length,
                closed: text.byte(start + length) == b'"',
                maybe_non_ascii: vector.mask(non_ascii) != 0,
            };
        }
        length += BLOCK;
        simd::prefetch_ahead(text.bytes, start + length);
        block = *text.block(start + length);
        to[length..][..BLOCK].copy_from_slice(&block);
        non_ascii = vector.either(non_ascii, vector.within(block, 0x80, 0x80));
    }
}

/// The bytes that a backslash escapes, and whether the first byte of the next block is one.
///
/// In a row of backslashes every other one escapes. Adding a row's first bit to the row clears it, which picks out
/// the rows that start on an even bit; those escape odd bits, and the others escape even bits.
#[inline(always)]
pub(crate) fn escaped_bytes(backslashes: u64, first_is_escaped: bool) -> (u64, bool) {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let rows = backslashes & !u64::from(first_is_escaped);
    let even_starts = rows & !(rows << 1) & EVEN;
    let even_rows = rows & !rows.wrapping_add(even_starts);
    let escaping = rows & (even_rows ^ !EVEN);
    (escaping << 1 | u64::from(first_is_escaped), escaping >> 63 == 1)
}
