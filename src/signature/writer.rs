//! Writes canonical JSON from values, for a binding whose language has parsed the arguments already.

use super::scratch::Padded;
use super::{escape, hash, number, with_canonical};
use crate::Result;
use crate::simd::{BLOCK, Block, Kernel, Routine, Vector};

/// The text that a signature is the hash of: a tool's name, a colon, and its arguments.
///
/// It spells strings and numbers canonically. The caller writes the punctuation, and puts each object's keys in order.
#[derive(Default)]
pub struct CanonicalWriter {
    kernel: Kernel,
    text: Vec<u8>,
}

impl CanonicalWriter {
    /// All that has been written.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.text
    }

    /// Keeps only the first `length` bytes.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
    }

    /// Writes punctuation, a name, or a literal that is canonical as it is.
    #[inline]
    pub fn raw(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    /// Writes the canonical form of a JSON text.
    ///
    /// # Errors
    /// As for [`canonical`](crate::canonical).
    pub fn json(&mut self, json: &[u8]) -> Result<()> {
        with_canonical(json, |canonical| self.text.extend_from_slice(canonical))
    }

    /// Writes a string, with its quotes.
    #[inline]
    pub fn string(&mut self, string: &str) {
        let (string, out) = (string.as_bytes(), &mut self.text);
        out.push(b'"');
        if string.len() < BLOCK && is_plain(string) {
            out.extend_from_slice(string);
        } else {
            self.kernel.run(Escape { string, out });
        }
        out.push(b'"');
    }

    /// Writes a string that may have lone surrogates.
    pub fn utf16_string(&mut self, units: impl Iterator<Item = u16>) {
        self.raw("\"");
        for point in char::decode_utf16(units) {
            write_point(point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from), &mut self.text);
        }
        self.raw("\"");
    }

    /// Writes a number, which must be finite.
    pub fn float(&mut self, value: f64) {
        let mut digits = [0; 32];
        let length = number::write_float(value, &mut digits);
        self.text.extend_from_slice(&digits[..length]);
    }

    /// The signature of all that has been written.
    #[inline]
    pub fn signature(&mut self) -> u64 {
        let length = self.text.len();
        self.text.extend_from_slice(&[0; BLOCK]);
        let signature = hash::seahash(Padded { buffer: &self.text, length });
        self.text.truncate(length);
        signature
    }

    /// Whether keys like this one have their canonical order when they are sorted as bytes.
    #[inline]
    pub fn sorts_as_bytes(key: &str) -> bool {
        // In UTF-16, the characters from U+E000 to U+FFFF come after those beyond them.
        key.is_ascii() || key.chars().all(|character| character < '\u{e000}')
    }
}

fn write_point(point: u32, out: &mut Vec<u8>) {
    let mut spelling = [0; escape::LONGEST];
    let length = escape::encode(point, &mut spelling);
    out.extend_from_slice(&spelling[..length]);
}

/// Whether no byte needs an escape. For a string shorter than a block, this is quicker than padding it to one.
#[inline]
fn is_plain(string: &[u8]) -> bool {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // A byte gets its high bit from the subtraction only if it was below the limit.
    let any_below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word & each(0x80);
    let marks = |word: [u8; 8]| {
        let word = u64::from_le_bytes(word);
        any_below(word, b' ') | any_below(word ^ each(b'"'), 1) | any_below(word ^ each(b'\\'), 1)
    };
    match (string.last_chunk(), string.first_chunk::<4>().zip(string.last_chunk::<4>())) {
        (Some(&last), _) => string.as_chunks().0.iter().fold(marks(last), |found, &word| found | marks(word)) == 0,
        (None, Some((&[a, b, c, d], &[e, f, g, h]))) => marks([a, b, c, d, e, f, g, h]) == 0,
        (None, None) => !string.iter().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')),
    }
}

/// Copies a string's content, with the escapes that it needs.
struct Escape<'a> {
    string: &'a [u8],
    out: &'a mut Vec<u8>,
}

impl Routine for Escape<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vector: impl Vector) {
        let Self { string, out } = self;
        // The last block overlaps the one before it, or is padded at its start.
        let last = string.last_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; BLOCK];
            padded[BLOCK - string.len()..].copy_from_slice(string);
            padded
        });
        let mut copied = 0;
        for start in (0..string.len()).step_by(BLOCK) {
            let (block, seen): (Block, _) = match string[start..].first_chunk() {
                Some(&block) => (block, 0),
                None => (last, start + BLOCK - string.len()),
            };
            let marks = vector.either(vector.equal(block, b'"'), vector.equal(block, b'\\'));
            let mut found = vector.mask(vector.either(marks, vector.within(block, 0, b' '))) >> seen;
            while found != 0 {
                let at = start + found.trailing_zeros() as usize;
                copy_start(&string[copied..], at - copied, out);
                match string[at] {
                    common @ (b'\n' | b'"' | b'\\') => {
                        out.extend_from_slice(&[b'\\', if common == b'\n' { b'n' } else { common }])
                    }
                    rare => write_point(rare.into(), out),
                }
                (copied, found) = (at + 1, found & (found - 1));
            }
        }
        out.extend_from_slice(&string[copied..]);
    }
}

/// Copies the first `length` bytes. Copying a whole block and dropping its end is faster, where that can be done.
#[inline(always)]
fn copy_start(text: &[u8], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    match text.first_chunk::<BLOCK>() {
        Some(block) if length <= BLOCK => out.extend_from_slice(block),
        _ => out.extend_from_slice(&text[..length]),
    }
    out.truncate(end);
}
