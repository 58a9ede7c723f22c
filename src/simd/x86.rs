//! The x86-64 kernel.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{BLOCK, Block, Routine, Vector};

#[inline]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: every x86-64 processor has this instruction, and it reads nothing that the program can see.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Proof that the processor has AVX2 and the bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }

    #[inline]
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn compiled<R: Routine>(routine: R, avx2: Avx2) -> R::Output {
            routine.run(avx2)
        }
        // SAFETY: `self` exists only if these features were detected.
        unsafe { compiled(routine, self) }
    }
}

impl Vector for Avx2 {
    type Lanes = [__m256i; 2];

    #[inline(always)]
    fn equal(self, block: Block, byte: u8) -> Self::Lanes {
        // SAFETY: `self` proves AVX2, and any 64 bytes are two valid vectors.
        unsafe {
            let ([low, high], byte) = (transmute::<Block, [__m256i; 2]>(block), _mm256_set1_epi8(byte as i8));
            [_mm256_cmpeq_epi8(low, byte), _mm256_cmpeq_epi8(high, byte)]
        }
    }

    /// Shifting the range down to -128 lets one signed comparison test both of its ends.
    #[inline(always)]
    fn within(self, block: Block, first: u8, count: u8) -> Self::Lanes {
        // SAFETY: `self` proves AVX2, and any 64 bytes are two valid vectors.
        unsafe {
            let [low, high] = transmute::<Block, [__m256i; 2]>(block);
            let (shift, bound) = (_mm256_set1_epi8((first ^ 0x80) as i8), _mm256_set1_epi8((count ^ 0x80) as i8));
            let (low, high) = (_mm256_sub_epi8(low, shift), _mm256_sub_epi8(high, shift));
            [_mm256_cmpgt_epi8(bound, low), _mm256_cmpgt_epi8(bound, high)]
        }
    }

    #[inline(always)]
    fn either(self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_or_si256(a[0], b[0]), _mm256_or_si256(a[1], b[1])] }
    }

    #[inline(always)]
    fn mask(self, [low, high]: Self::Lanes) -> u64 {
        // SAFETY: `self` proves AVX2.
        let (low, high) = unsafe { (_mm256_movemask_epi8(low), _mm256_movemask_epi8(high)) };
        u64::from(low as u32) | u64::from(high as u32) << 32
    }

    /// One shuffle for each eight bytes takes the place of a loop over the bits, whose end would be mispredicted.
    #[inline(always)]
    fn insert_before(self, block: Block, bits: u64, extra: u8, to: &mut [u8]) {
        let (to, mut written) = (&mut to[..2 * BLOCK], 0);
        for (&word, bits) in block.as_chunks().0.iter().zip(bits.to_le_bytes()) {
            // SAFETY: `self` proves AVX2, and any 16 bytes are a valid vector.
            let spread = unsafe {
                let bytes = _mm_set_epi64x(extra.into(), i64::from_le_bytes(word));
                let shuffle = transmute::<[u8; 16], __m128i>(INSERTIONS[usize::from(bits)]);
                transmute::<__m128i, [u8; 16]>(_mm_shuffle_epi8(bytes, shuffle))
            };
            to[written..][..16].copy_from_slice(&spread);
            written += 8 + bits.count_ones() as usize;
        }
    }
}

/// For each eight bits, the places 0 to 7 in order, with place 8 before those whose bit is set.
static INSERTIONS: [[u8; 16]; 256] = {
    let mut shuffles = [[8; 16]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (bits, place) = (index / 8, index % 8);
        let inserted = (bits & ((2 << place) - 1_usize)).count_ones() as usize;
        shuffles[bits][place + inserted] = place as u8;
        index += 1;
    }
    shuffles
};
