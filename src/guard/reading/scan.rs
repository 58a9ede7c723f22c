//! Finds the few bytes of a text that matter, a block at a time.

use crate::simd::{BLOCK, Block, Kernel, Routine, Vector};

/// Calls `visit` with the position of each newline.
pub(super) fn newlines(text: &[u8], visit: impl FnMut(usize)) {
    Kernel::default().run(Newlines { text, visit });
}

/// Calls `visit` with the start of each number, and with the `d` of each `id`, in order.
/// `visit` returns the position before which it wants no more.
///
/// Most digits in a coding agent's results are line numbers. Those are left out where that is plain within one block.
pub(super) fn numbers_and_ids(text: &[u8], visit: impl FnMut(usize) -> usize) {
    Kernel::default().run(NumbersAndIds { text, visit });
}

struct Newlines<'a, F> {
    text: &'a [u8],
    visit: F,
}

impl<F: FnMut(usize)> Routine for Newlines<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, vector: impl Vector) {
        for (start, &block) in blocks(self.text, &mut [0; BLOCK]) {
            for at in positions(vector.mask(vector.equal(block, b'\n'))) {
                (self.visit)(start + at);
            }
        }
    }
}

struct NumbersAndIds<'a, F> {
    text: &'a [u8],
    visit: F,
}

impl<F: FnMut(usize) -> usize> Routine for NumbersAndIds<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, vector: impl Vector) {
        let follows = |now: u64, before: u64| now << 1 | before >> 63;
        let (mut digit_before, mut i_before, mut resume) = (0, 0, 0);
        for (start, &block) in blocks(self.text, &mut [0; BLOCK]) {
            let (digit, i) = (vector.mask(vector.within(block, b'0', 10)), letter(vector, block, b'i'));
            let numbers = digit & !follows(digit, digit_before) & !line_numbers(vector, block, digit);
            let ids = letter(vector, block, b'd') & follows(i, i_before);
            (digit_before, i_before) = (digit, i);
            for at in positions(numbers | ids) {
                if start + at >= resume {
                    resume = (self.visit)(start + at);
                }
            }
        }
    }
}

/// A letter, in either case.
#[inline(always)]
fn letter(vector: impl Vector, block: Block, lower: u8) -> u64 {
    vector.mask(vector.either(vector.equal(block, lower), vector.equal(block, lower.to_ascii_uppercase())))
}

/// The digits that follow a newline or an indent, and that a control character, an arrow or a last colon ends within four bytes.
#[inline(always)]
fn line_numbers(vector: impl Vector, block: Block, digit: u64) -> u64 {
    const ARROW: u8 = "→".as_bytes()[0];
    let (control, space) = (vector.mask(vector.within(block, 0, b' ')), vector.mask(vector.equal(block, b' ')));
    let (arrow, colon) = (vector.mask(vector.equal(block, ARROW)), vector.mask(vector.equal(block, b':')));
    let opens_line = (control | space & (control | space) << 1) << 1;
    let ends = control | arrow | colon & !digit >> 1;
    (0..4).fold(ends, |reached, _| reached | reached >> 1 & digit) & opens_line
}

/// Each block with its position. The last is `zeros`, with the end of the text copied in.
#[inline(always)]
fn blocks<'a>(text: &'a [u8], zeros: &'a mut Block) -> impl Iterator<Item = (usize, &'a Block)> {
    let (whole, rest) = text.as_chunks();
    zeros[..rest.len()].copy_from_slice(rest);
    let last = &*zeros;
    (0..whole.len() + 1).map(move |index| (index * BLOCK, whole.get(index).unwrap_or(last)))
}

#[inline(always)]
fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
