//! Strings, a block at a time: where one ends, and what it holds.

use super::scan::Flaw;
use crate::signature::{decode_escape, escaped_bytes};
use crate::simd::{BLOCK, Block, Kernel, Routine, Vector};

/// The offset after the closing quote of the string whose content starts at `at`.
#[inline(always)]
pub(super) fn end<V: Vector>(vector: V, text: &[u8], at: usize) -> Result<usize, Flaw> {
    let stop = if V::EMULATED { stop_by_bytes(text, at) } else { stop_by_blocks(vector, text, at) }?;
    if text.get(stop) == Some(&b'"') { Ok(stop + 1) } else { Err(Flaw::at(text, stop)) }
}

/// Finds the closing quote, a control character or the end of the text, and checks the escapes before it.
#[inline(always)]
fn stop_by_blocks(vector: impl Vector, text: &[u8], mut at: usize) -> Result<usize, Flaw> {
    let (mut first_is_escaped, padded) = (false, &mut [0; BLOCK]);
    loop {
        let block = *block_at(text, at, padded);
        let (quotes, backslashes) = (vector.equal(block, b'"'), vector.equal(block, b'\\'));
        let mut stops = vector.mask(vector.either(quotes, vector.within(block, 0, b' ')));
        let up_to_first = |bits: u64| bits ^ bits.wrapping_sub(1);
        if first_is_escaped || vector.mask(backslashes) & up_to_first(stops) != 0 {
            let escaped;
            (escaped, first_is_escaped) = escaped_bytes(vector.mask(backslashes), first_is_escaped);
            stops &= !escaped;
            let letters = vector.either(vector.equal(block, b'n'), vector.equal(block, b't'));
            let common = vector.mask(vector.either(vector.either(quotes, backslashes), letters));
            let mut rare = escaped & !common & up_to_first(stops);
            while rare != 0 {
                escape_end(text, at + rare.trailing_zeros() as usize - 1)?;
                rare &= rare - 1;
            }
        }
        if stops != 0 {
            return Ok(at + stops.trailing_zeros() as usize);
        }
        at += BLOCK;
    }
}

fn stop_by_bytes(text: &[u8], mut at: usize) -> Result<usize, Flaw> {
    loop {
        at = match text.get(at) {
            Some(b'\\') => escape_end(text, at)?,
            Some(b'"' | ..b' ') | None => return Ok(at),
            Some(_) => at + 1,
        };
    }
}

fn escape_end(text: &[u8], backslash: usize) -> Result<usize, Flaw> {
    match (decode_escape(&text[backslash..]), &text[backslash + 1..]) {
        (Some((_, length)), _) => Ok(backslash + length),
        (None, [] | [b'u', ..]) if text.len() < backslash + r"\u0000".len() => Err(Flaw::Cut),
        (None, _) => Err(Flaw::Invalid),
    }
}

/// The block that starts at `at`. If the text ends in it, it is put in `padded`, with NULs, which end a string.
#[inline(always)]
fn block_at<'a>(text: &'a [u8], at: usize, padded: &'a mut Block) -> &'a Block {
    let rest = &text[at..];
    rest.first_chunk().unwrap_or_else(|| {
        *padded = [0; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// What stands between the quotes of a valid string, without its escapes.
///
/// A lone surrogate is written as UTF-8 would write its number, so that different strings stay different.
pub(super) fn unescape(content: &[u8]) -> Vec<u8> {
    if memchr::memchr(b'\\', content).is_none() { content.to_vec() } else { Kernel::default().run(Unescape(content)) }
}

pub(super) struct Unescape<'a>(pub &'a [u8]);

impl Routine for Unescape<'_> {
    type Output = Vec<u8>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Vec<u8> {
        let (text, padded) = (self.0, &mut [0; BLOCK]);
        // To copy a whole block and keep only some of it is quicker than to copy just enough.
        let mut plain = vec![0; text.len() + BLOCK];
        let (mut read, mut written) = (0, 0);
        'blocks: while read < text.len() {
            let (start, end) = (read, text.len().min(read + BLOCK));
            let mut backslashes = vector.mask(vector.equal(*block_at(text, start, padded), b'\\'));
            while backslashes != 0 {
                let backslash = start + backslashes.trailing_zeros() as usize;
                backslashes &= !(0b11 << backslashes.trailing_zeros());
                plain[written..][..BLOCK].copy_from_slice(block_at(text, read, padded));
                written += backslash - read;
                match ONE_LETTER_ESCAPES[usize::from(text[backslash + 1])] {
                    0 => {
                        let (taken, given) = write_code_point(&text[backslash..], &mut plain[written..]);
                        (read, written) = (backslash + taken, written + given);
                        continue 'blocks;
                    }
                    byte => plain[written] = byte,
                }
                (read, written) = (backslash + 2, written + 1);
            }
            plain[written..][..BLOCK].copy_from_slice(block_at(text, read, padded));
            (read, written) = (read.max(end), written + end.saturating_sub(read));
        }
        plain.truncate(written);
        plain
    }
}

/// What each byte stands for after a backslash. A table spares the processor a branch that it could not predict.
const ONE_LETTER_ESCAPES: [u8; 256] = {
    let (letters, bytes) = (br#""\/bfnrt"#, b"\"\\/\x08\x0c\n\r\t");
    let (mut table, mut index) = ([0; 256], 0);
    while index < letters.len() {
        table[letters[index] as usize] = bytes[index];
        index += 1;
    }
    table
};

/// Decodes the `\u` escape, or the pair of them, that `text` starts with. Returns the bytes read and written.
fn write_code_point(text: &[u8], out: &mut [u8]) -> (usize, usize) {
    let (unit, length) = decode_escape(text).expect("the string is valid");
    let next = decode_escape(&text[length..]).map(|(next, _)| next);
    match char::decode_utf16([unit].into_iter().chain(next)).next() {
        Some(Ok(character)) => (length * character.len_utf16(), character.encode_utf8(out).len()),
        _ => {
            out[..3].copy_from_slice(&[0xed, 0x80 | (unit >> 6 & 0x3f) as u8, 0x80 | (unit & 0x3f) as u8]);
            (length, 3)
        }
    }
}
