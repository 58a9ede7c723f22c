//! The x86-64 kernel.

use std::arch::x86_64::*;

use super::blocks::Vector;
use super::{BLOCK, Job};

/// Proof that the processor has AVX2 and the bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub(in crate::signature) struct Avx2(());

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2"))
            .then_some(Self(()))
    }

    #[inline]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2")]
        fn compiled<J: Job>(job: J, avx2: Avx2) -> J::Output {
            job.run(avx2)
        }
        // SAFETY: `self` exists only if these features were detected.
        unsafe { compiled(job, self) }
    }
}

impl Vector for Avx2 {
    #[inline(always)]
    fn equal(self, block: &[u8; BLOCK], byte: u8) -> u64 {
        // SAFETY: `self` proves AVX2, and any 64 bytes are two valid vectors.
        unsafe {
            let [low, high] = std::mem::transmute::<[u8; BLOCK], [__m256i; 2]>(*block);
            let byte = _mm256_set1_epi8(byte as i8);
            mask(_mm256_cmpeq_epi8(low, byte), _mm256_cmpeq_epi8(high, byte))
        }
    }

    #[inline(always)]
    fn at_most(self, block: &[u8; BLOCK], byte: u8) -> u64 {
        // SAFETY: `self` proves AVX2, and any 64 bytes are two valid vectors.
        unsafe {
            let [low, high] = std::mem::transmute::<[u8; BLOCK], [__m256i; 2]>(*block);
            let byte = _mm256_set1_epi8(byte as i8);
            mask(
                _mm256_cmpeq_epi8(_mm256_min_epu8(low, byte), low),
                _mm256_cmpeq_epi8(_mm256_min_epu8(high, byte), high),
            )
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn mask(low: __m256i, high: __m256i) -> u64 {
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}
