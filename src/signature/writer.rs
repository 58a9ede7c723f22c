//! Writes canonical JSON from values, for a binding whose language has parsed the arguments already.

use std::cmp::Ordering;

use super::scratch::Padded;
use super::text::{Tail, Text};
use super::{escape, hash, number, with_canonical};
use crate::Result;
use crate::simd::{self, BLOCK, Block, Kernel, Routine, Vector};

/// The text that a signature is the hash of: a tool's name, a colon, and its arguments.
///
/// It spells strings and numbers canonically. The caller writes the punctuation, and puts each object's keys in order.
#[derive(Default)]
pub struct CanonicalWriter {
    kernel: Kernel,
    /// The text, then bytes to write over. That lets a copy have a fixed size, and so no jumps on its length.
    buffer: Vec<u8>,
    length: usize,
}

impl CanonicalWriter {
    /// All that has been written.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Keeps only the first `length` bytes.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Writes punctuation, a name, or a literal that is canonical as it is.
    #[inline]
    pub fn raw(&mut self, text: &str) {
        self.append(text.as_bytes());
    }

    /// Writes the canonical form of a JSON text.
    ///
    /// # Errors
    /// As for [`canonical`](crate::canonical).
    pub fn json(&mut self, json: &[u8]) -> Result<()> {
        with_canonical(json, |canonical| self.append(canonical))
    }

    /// Writes a string, with its quotes.
    #[inline(always)]
    pub fn string(&mut self, string: &str) {
        let (string, start) = (string.as_bytes(), self.length);
        let room = self.room(LONGEST_SHORT + 2);
        room[0] = b'"';
        if copy_short(string, &mut room[1..]) {
            room[1 + string.len()] = b'"';
            self.length = start + string.len() + 2;
        } else {
            self.kernel.run(Quote { string, out: self });
        }
    }

    /// Writes a string that may have lone surrogates.
    pub fn utf16_string(&mut self, units: impl Iterator<Item = u16>) {
        self.raw("\"");
        for point in char::decode_utf16(units) {
            let point = point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from);
            self.length += escape::encode(point, self.room(escape::LONGEST));
        }
        self.raw("\"");
    }

    /// Writes a number, which must be finite.
    pub fn float(&mut self, value: f64) {
        self.length += number::write_float(value, self.room(BLOCK));
    }

    /// The signature of all that has been written.
    #[inline]
    pub fn signature(&mut self) -> u64 {
        self.room(BLOCK);
        hash::seahash(Padded { buffer: &self.buffer, length: self.length })
    }

    /// The order of two keys in an object, which is that of their UTF-16 units.
    #[inline]
    pub fn key_order(a: &str, b: &str) -> Ordering {
        // Bytes sort as units do, except that U+E000 to U+FFFF (led by 0xEE or 0xEF) follow all other characters.
        let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte + 0x10 } else { byte };
        let difference = a.bytes().zip(b.bytes()).find(|(a, b)| a != b);
        difference.map_or(a.len().cmp(&b.len()), |(a, b)| rank(a).cmp(&rank(b)))
    }

    #[inline]
    fn append(&mut self, bytes: &[u8]) {
        let end = self.length + bytes.len();
        self.room(bytes.len()).copy_from_slice(bytes);
        self.length = end;
    }

    /// The `size` bytes after the text.
    #[inline(always)]
    fn room(&mut self, size: usize) -> &mut [u8] {
        if self.buffer[self.length..].len() < size {
            return &mut self.grow(size)[..size];
        }
        &mut self.buffer[self.length..][..size]
    }

    #[cold]
    fn grow(&mut self, size: usize) -> &mut [u8] {
        self.buffer.resize(self.length + size + 2 * BLOCK_ROOM, 0);
        &mut self.buffer[self.length..]
    }
}

/// Keys and most values are no longer than this.
const LONGEST_SHORT: usize = 128;

/// Copies a string, and says whether that was all it needed: it is short, and has nothing to escape.
#[inline(always)]
fn copy_short(string: &[u8], to: &mut [u8]) -> bool {
    match string.len() {
        4..=16 => copy_pieces::<4, 4>(string, to).as_flattened().as_chunks().0.iter().all(is_plain_word),
        17..=LONGEST_SHORT => is_plain(copy_pieces::<16, 8>(string, to).as_flattened()),
        1..4 => is_plain(copy_pieces::<1, 3>(string, to).as_flattened()),
        length => length == 0,
    }
}

/// Copies from `SIZE` to `SIZE * COUNT` bytes in the same steps, by letting the last pieces overlap. Gives the pieces.
#[inline(always)]
fn copy_pieces<const SIZE: usize, const COUNT: usize>(from: &[u8], to: &mut [u8]) -> [[u8; SIZE]; COUNT] {
    let mut pieces = [[0; SIZE]; COUNT];
    for (index, piece) in pieces.iter_mut().enumerate() {
        let start = (index * SIZE).min(from.len() - SIZE);
        piece.copy_from_slice(&from[start..start + SIZE]);
        to[start..start + SIZE].copy_from_slice(piece);
    }
    pieces
}

/// Whether no byte needs an escape. It has no early exit, so that the compiler turns it into vector instructions.
#[inline(always)]
fn is_plain(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |plain, &byte| plain & (byte >= b' ') & (byte != b'"') & (byte != b'\\'))
}

/// The same for bytes that are in an ordinary register, where the compiler would test them one by one.
#[inline(always)]
fn is_plain_word(word: &[u8; 8]) -> bool {
    let (word, each) = (u64::from_le_bytes(*word), |byte: u8| u64::from_le_bytes([byte; 8]));
    // An ASCII byte gets its high bit from the subtraction only if it, or one before it, was below the limit.
    let below = |word: u64, limit: u8| word.wrapping_sub(each(limit));
    (below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1)) & !word & each(0x80) == 0
}

/// A block in which every byte has the longest escape.
const BLOCK_ROOM: usize = escape::LONGEST * BLOCK;

/// Writes any string, with its quotes and the escapes that it needs.
struct Quote<'a> {
    string: &'a [u8],
    out: &'a mut CanonicalWriter,
}

impl Routine for Quote<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vector: impl Vector) {
        let Self { string, out } = self;
        simd::prefetch(string);
        let mut tail = Tail::EMPTY;
        let text = Text::new(string, &mut tail);
        out.raw("\"");
        for start in (0..string.len()).step_by(BLOCK) {
            simd::prefetch_ahead(string, start);
            let size = BLOCK.min(string.len() - start);
            out.length += escape_block(vector, *text.block(start), size, out.room(BLOCK_ROOM));
        }
        out.raw("\"");
    }
}

/// Writes the first `size` bytes of a block with their escapes, and gives the length of that.
#[inline(always)]
fn escape_block(vector: impl Vector, block: Block, size: usize, to: &mut [u8]) -> usize {
    let within_size = u64::MAX >> (BLOCK - size);
    let lettered = block.map(|byte| {
        let change = |control: u8, letter: u8| if byte == control { control ^ letter } else { 0 };
        byte ^ change(b'\n', b'n') ^ change(b'\r', b'r') ^ change(b'\t', b't')
    });
    if vector.mask(vector.within(lettered, 0, b' ')) & within_size != 0 {
        return escape_bytes(&block[..size], to);
    }
    let marks = vector.either(vector.equal(block, b'"'), vector.equal(block, b'\\'));
    let escaped = vector.mask(vector.either(marks, vector.within(block, 0, b' '))) & within_size;
    vector.insert_before(lettered, escaped, b'\\', to);
    size + escaped.count_ones() as usize
}

/// The same for bytes that have a rare control character.
#[cold]
fn escape_bytes(bytes: &[u8], to: &mut [u8]) -> usize {
    bytes.iter().fold(0, |length, &byte| {
        to[length] = byte;
        length + if byte.is_ascii() { escape::encode(byte.into(), &mut to[length..]) } else { 1 }
    })
}
