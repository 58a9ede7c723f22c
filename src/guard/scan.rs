//! Finds the few bytes of a text that matter, 64 at a time.

const BLOCK: usize = 64;

/// Calls `visit` with the position of each newline.
#[inline]
pub(super) fn newlines(text: &[u8], mut visit: impl FnMut(usize)) {
    blocks(text, |start, block| positions(block.equal(b'\n')).for_each(|at| visit(start + at)));
}

/// Calls `visit` with the start of each number, and with the `d` of each `id`, in order.
/// `visit` returns the position before which it wants no more.
///
/// Most digits in a coding agent's results are line numbers. Those are left out where that is plain within one block.
#[inline]
pub(super) fn numbers_and_ids(text: &[u8], mut visit: impl FnMut(usize) -> usize) {
    let follows = |now: u64, before: u64| now << 1 | before >> 63;
    let (mut digit_before, mut i_before, mut resume) = (0, 0, 0);
    blocks(text, |start, block| {
        let (digit, lower) = (block.within(b'0', 10), block.lower_case());
        let i = lower.equal(b'i');
        let mut numbers = digit & !follows(digit, digit_before);
        let ids = lower.equal(b'd') & follows(i, i_before);
        (digit_before, i_before) = (digit, i);
        if numbers != 0 {
            numbers &= !line_numbers(block, digit);
        }
        for at in positions(numbers | ids).map(|at| start + at) {
            if at >= resume {
                resume = visit(at);
            }
        }
    });
}

/// The digits that follow a newline or an indent, and that a control character, an arrow or a last colon ends within four bytes.
#[inline]
fn line_numbers(block: Block, digit: u64) -> u64 {
    const ARROW: u8 = "→".as_bytes()[0];
    let (control, space) = (block.within(0, b' '), block.equal(b' '));
    let opens_line = (control | space & (control | space) << 1) << 1;
    let ends = control | block.equal(ARROW) | block.equal(b':') & !digit >> 1;
    (0..4).fold(ends, |reached, _| reached | reached >> 1 & digit) & opens_line
}

#[inline]
fn blocks(text: &[u8], mut visit: impl FnMut(usize, Block)) {
    let (whole, rest) = text.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    for index in 0..=whole.len() {
        visit(index * BLOCK, Block::load(whole.get(index).unwrap_or(&last)));
    }
}

#[inline]
fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use portable::Block;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use sse2::Block;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod sse2 {
    use std::arch::x86_64::*;

    /// Each question about a block is answered with one bit per byte.
    #[derive(Clone, Copy)]
    pub(super) struct Block([__m128i; 4]);

    impl Block {
        #[inline]
        pub(super) fn load(bytes: &[u8; super::BLOCK]) -> Self {
            // SAFETY: both are 64 bytes, and any bits are a valid vector.
            Self(unsafe { std::mem::transmute::<[u8; 64], [__m128i; 4]>(*bytes) })
        }

        /// Right for letters, and turns nothing else into one.
        #[inline]
        pub(super) fn lower_case(self) -> Self {
            // SAFETY: this module is built only where SSE2 is.
            Self(self.0.map(|lane| unsafe { _mm_or_si128(lane, _mm_set1_epi8(0x20)) }))
        }

        #[inline]
        pub(super) fn equal(self, byte: u8) -> u64 {
            // SAFETY: this module is built only where SSE2 is.
            self.bits(|lane| unsafe { _mm_cmpeq_epi8(lane, _mm_set1_epi8(byte as i8)) })
        }

        /// Shifting the range down to -128 lets one signed comparison test both of its ends.
        #[inline]
        pub(super) fn within(self, first: u8, count: u8) -> u64 {
            let (shift, bound) = (128u8.wrapping_sub(first) as i8, (128 + count) as i8);
            // SAFETY: this module is built only where SSE2 is.
            self.bits(|lane| unsafe { _mm_cmplt_epi8(_mm_add_epi8(lane, _mm_set1_epi8(shift)), _mm_set1_epi8(bound)) })
        }

        #[inline]
        fn bits(self, test: impl Fn(__m128i) -> __m128i) -> u64 {
            // SAFETY: this module is built only where SSE2 is.
            self.0.iter().rev().fold(0, |bits, &lane| bits << 16 | unsafe { _mm_movemask_epi8(test(lane)) } as u64)
        }
    }
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable {
    /// Each question about a block is answered with one bit per byte.
    #[derive(Clone, Copy)]
    pub(super) struct Block([u8; super::BLOCK]);

    impl Block {
        pub(super) fn load(bytes: &[u8; super::BLOCK]) -> Self {
            Self(*bytes)
        }

        /// Right for letters, and turns nothing else into one.
        pub(super) fn lower_case(self) -> Self {
            Self(self.0.map(|byte| byte | 0x20))
        }

        pub(super) fn equal(self, byte: u8) -> u64 {
            self.within(byte, 1)
        }

        /// The compiler vectorises the comparisons, and the product gathers the low bits of eight bytes into one.
        pub(super) fn within(self, first: u8, count: u8) -> u64 {
            let flags = self.0.map(|byte| u8::from(byte.wrapping_sub(first) < count));
            let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            flags.as_chunks::<8>().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Block, portable};

    #[test]
    fn the_vector_kernel_agrees_with_the_portable_one_on_every_byte_in_every_place() {
        for shift in 0..=255u8 {
            let bytes = std::array::from_fn(|index| shift.wrapping_add(index as u8));
            let (fast, plain) = (Block::load(&bytes), portable::Block::load(&bytes));
            assert_eq!(fast.equal(0xe2), plain.equal(0xe2));
            assert_eq!(fast.within(b'0', 10), plain.within(b'0', 10));
            assert_eq!(fast.lower_case().within(b'a', 26), plain.lower_case().within(b'a', 26));
        }
    }
}
