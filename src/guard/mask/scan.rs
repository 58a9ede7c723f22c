//! Finds the few places in a text where something volatile could be, 64 bytes at a time.

const BLOCK: usize = 64;

/// One bit per byte of a block, for each kind of byte that matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Classes {
    digit: u64,
    letter: u64,
    /// `i` and `d`, in either case.
    i: u64,
    d: u64,
}

/// Calls `visit` with the start of each run of digits, and with the `d` of each word that may end in `id`, in order.
/// `visit` returns the position before which it wants no more.
#[inline]
pub(super) fn candidates(text: &[u8], mut visit: impl FnMut(usize) -> usize) {
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);

    let follows = |now: u64, before: u64| now << 1 | before >> 63;
    let mut before = Classes::default();
    let mut resume = 0;
    for index in 0..=blocks.len() {
        let now = classify(blocks.get(index).unwrap_or(&last));
        let numbers = now.digit & !follows(now.digit, before.digit);
        let ids = now.d & follows(now.i, before.i) & !(now.letter >> 1);
        let mut found = numbers | ids;
        while found != 0 {
            let at = index * BLOCK + found.trailing_zeros() as usize;
            if at >= resume {
                resume = visit(at);
            }
            found &= found - 1;
        }
        before = now;
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
#[inline]
fn classify(block: &[u8; BLOCK]) -> Classes {
    use std::arch::x86_64::*;

    let mut classes = Classes::default();
    for (index, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: the build has SSE2, and the one load reads exactly the 16 bytes of `lane`, aligned or not.
        unsafe {
            let all = |byte: u8| _mm_set1_epi8(byte as i8);
            let bits = |lanes| u64::from(_mm_movemask_epi8(lanes) as u16) << (16 * index);
            // Shifting a range down to -128 lets one signed comparison test both of its ends.
            let within = |bytes, first: u8, count: u8| {
                bits(_mm_cmplt_epi8(_mm_add_epi8(bytes, all(128 - first)), all(128 + count)))
            };
            let bytes = _mm_loadu_si128(lane.as_ptr().cast());
            let lower = _mm_or_si128(bytes, all(0x20));
            classes.digit |= within(bytes, b'0', 10);
            classes.letter |= within(lower, b'a', 26);
            classes.i |= bits(_mm_cmpeq_epi8(lower, all(b'i')));
            classes.d |= bits(_mm_cmpeq_epi8(lower, all(b'd')));
        }
    }
    classes
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use classify_portably as classify;

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
fn classify_portably(block: &[u8; BLOCK]) -> Classes {
    // The compiler vectorises the comparisons; the product then gathers the low bits of eight bytes into one.
    fn bits(block: &[u8; BLOCK], test: impl Fn(u8) -> bool) -> u64 {
        let flags = block.map(|byte| u8::from(test(byte)));
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks::<8>().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
    }
    Classes {
        digit: bits(block, |byte| byte.is_ascii_digit()),
        letter: bits(block, |byte| byte.is_ascii_alphabetic()),
        i: bits(block, |byte| byte | 0x20 == b'i'),
        d: bits(block, |byte| byte | 0x20 == b'd'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_kernel_agrees_with_the_portable_one_on_every_byte_in_every_place() {
        for shift in 0..=255u8 {
            let block = std::array::from_fn(|index| shift.wrapping_add(index as u8));
            assert_eq!(classify(&block), classify_portably(&block));
        }
    }
}
