//! Finds the few bytes of a text that matter, 64 bytes at a time.
//!
//! The positions are handed on in batches. Looking at each one as it is found would put unpredictable branches into the
//! loop over the text, and those cost more than the search.

use crate::simd::{BLOCK, Block, Kernel, Routine, Vector};

/// The most positions in a batch.
const BATCH: usize = BLOCK;

/// Gives `visit` the positions of the newlines, in order.
pub(super) fn newlines(text: &[u8], visit: &mut dyn FnMut(&mut [usize])) {
    Kernel::default().run(Scan { text, visit, wanted: Newlines });
}

/// Gives `visit` the start of each number, and the `d` of each `id` in any case, in order.
pub(super) fn numbers_and_ids(text: &[u8], visit: &mut dyn FnMut(&mut [usize])) {
    Kernel::default().run(Scan { text, visit, wanted: NumbersAndIds::default() });
}

/// Gives `visit` the start and the end of each word, in order. The end of the text is not given.
///
/// A word is a run of letters and digits, and all that is not ASCII counts as a letter.
pub(super) fn word_edges(text: &[u8], visit: &mut dyn FnMut(&mut [usize])) {
    Kernel::default().run(Scan { text, visit, wanted: WordEdges::default() });
}

/// What to look for.
trait Wanted {
    /// A bit for each wanted byte of the next block. Its first `seen` bytes were in the block before, and are left out.
    fn find(&mut self, vector: impl Vector, block: Block, seen: usize) -> u64;
}

struct Newlines;

impl Wanted for Newlines {
    #[inline(always)]
    fn find(&mut self, vector: impl Vector, block: Block, seen: usize) -> u64 {
        vector.mask(vector.equal(block, b'\n')) >> seen
    }
}

/// The digits and the `i`s of the block before.
#[derive(Default)]
struct NumbersAndIds {
    digits: u64,
    i: u64,
}

impl Wanted for NumbersAndIds {
    #[inline(always)]
    fn find(&mut self, vector: impl Vector, block: Block, seen: usize) -> u64 {
        let digits = vector.mask(vector.within(block, b'0', 10)) >> seen;
        let i = vector.mask(vector.either(vector.equal(block, b'i'), vector.equal(block, b'I'))) >> seen;
        let d = vector.mask(vector.either(vector.equal(block, b'd'), vector.equal(block, b'D'))) >> seen;
        let found = digits & !after(digits, self.digits) | d & after(i, self.i);
        *self = Self { digits, i };
        found
    }
}

/// The letters and digits of the block before.
#[derive(Default)]
struct WordEdges(u64);

impl Wanted for WordEdges {
    #[inline(always)]
    fn find(&mut self, vector: impl Vector, block: Block, seen: usize) -> u64 {
        let letters = vector.either(vector.within(block, b'a', 26), vector.within(block, b'A', 26));
        let others = vector.either(vector.within(block, b'0', 10), vector.within(block, 0x80, 0x80));
        let in_word = vector.mask(vector.either(letters, others)) >> seen;
        let before = std::mem::replace(&mut self.0, in_word);
        (in_word ^ after(in_word, before)) & u64::MAX >> seen
    }
}

/// The bytes that come right after those in `now`, or after the last byte of the block `before`.
#[inline(always)]
fn after(now: u64, before: u64) -> u64 {
    now << 1 | before >> 63
}

struct Scan<'a, W> {
    text: &'a [u8],
    visit: &'a mut dyn FnMut(&mut [usize]),
    wanted: W,
}

impl<W: Wanted> Routine for Scan<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run(self, vector: impl Vector) {
        let Self { text, visit, mut wanted } = self;
        let (mut positions, mut count) = ([0; _], 0);
        let (blocks, rest) = text.as_chunks();
        for (index, &block) in blocks.iter().enumerate() {
            count = collect(wanted.find(vector, block, 0), index * BLOCK, &mut positions, count, visit);
        }
        if !rest.is_empty() {
            // The last block overlaps the one before it, which saves a copy.
            let last = text.last_chunk().copied().unwrap_or_else(|| {
                let mut padded = [0; BLOCK];
                padded[BLOCK - rest.len()..].copy_from_slice(rest);
                padded
            });
            let found = wanted.find(vector, last, BLOCK - rest.len());
            count = collect(found, text.len() - rest.len(), &mut positions, count, visit);
        }
        visit(&mut positions[..count]);
    }
}

/// This many positions are written at once, whether or not there are that many. Few blocks have more.
const AT_ONCE: usize = 3;

/// Adds the positions of the `found` bits to the `count` that are there, and gives the new count.
#[inline(always)]
fn collect(
    mut found: u64,
    start: usize,
    positions: &mut [usize; BATCH + AT_ONCE],
    mut count: usize,
    visit: &mut dyn FnMut(&mut [usize]),
) -> usize {
    let more = found.count_ones() as usize;
    if count + more > BATCH {
        visit(&mut positions[..count]);
        count = 0;
    }
    let mut written = count;
    loop {
        for position in &mut positions[written..written + AT_ONCE] {
            *position = start + found.trailing_zeros() as usize;
            found &= found.wrapping_sub(1);
        }
        if found == 0 {
            return count + more;
        }
        written += AT_ONCE;
    }
}
