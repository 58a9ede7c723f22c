//! The WebAssembly kernel.

use std::arch::wasm32::*;
use std::mem::transmute;

use super::{Block, Vector};

/// A module cannot ask what its host supports, so this is compiled only where the build has asked for `simd128`.
#[derive(Clone, Copy)]
pub(super) struct Simd128;

#[inline(always)]
fn quarters(block: Block) -> [v128; 4] {
    // SAFETY: any 64 bytes are four valid vectors.
    unsafe { transmute(block) }
}

impl Vector for Simd128 {
    type Lanes = [v128; 4];

    #[inline(always)]
    fn equal(self, block: Block, byte: u8) -> Self::Lanes {
        let ([a, b, c, d], byte) = (quarters(block), u8x16_splat(byte));
        [u8x16_eq(a, byte), u8x16_eq(b, byte), u8x16_eq(c, byte), u8x16_eq(d, byte)]
    }

    /// The comparison is signed, as in the x86-64 kernel, because that processor has no unsigned one.
    #[inline(always)]
    fn within(self, block: Block, first: u8, count: u8) -> Self::Lanes {
        let ([a, b, c, d], shift, bound) = (quarters(block), u8x16_splat(first ^ 0x80), u8x16_splat(count ^ 0x80));
        let test = |quarter| i8x16_gt(bound, i8x16_sub(quarter, shift));
        [test(a), test(b), test(c), test(d)]
    }

    #[inline(always)]
    fn either(self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        [v128_or(a[0], b[0]), v128_or(a[1], b[1]), v128_or(a[2], b[2]), v128_or(a[3], b[3])]
    }

    #[inline(always)]
    fn mask(self, [a, b, c, d]: Self::Lanes) -> u64 {
        let bits = |quarter| u64::from(u8x16_bitmask(quarter));
        bits(a) | bits(b) << 16 | bits(c) << 32 | bits(d) << 48
    }
}
