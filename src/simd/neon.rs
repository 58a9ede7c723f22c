//! The AArch64 kernel.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::{Block, Vector};

/// Compiled only for little-endian targets that always have NEON.
#[derive(Clone, Copy)]
pub(super) struct Neon;

impl Vector for Neon {
    type Lanes = [uint8x16_t; 4];

    #[inline(always)]
    fn equal(self, block: Block, byte: u8) -> Self::Lanes {
        // SAFETY: the target has NEON, and any 64 bytes are four valid vectors.
        unsafe { transmute::<Block, [uint8x16_t; 4]>(block).map(|quarter| vceqq_u8(quarter, vdupq_n_u8(byte))) }
    }

    #[inline(always)]
    fn within(self, block: Block, first: u8, count: u8) -> Self::Lanes {
        // SAFETY: the target has NEON, and any 64 bytes are four valid vectors.
        unsafe {
            let (first, count) = (vdupq_n_u8(first), vdupq_n_u8(count));
            transmute::<Block, [uint8x16_t; 4]>(block).map(|quarter| vcltq_u8(vsubq_u8(quarter, first), count))
        }
    }

    #[inline(always)]
    fn either(self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        // SAFETY: the target has NEON.
        std::array::from_fn(|quarter| unsafe { vorrq_u8(a[quarter], b[quarter]) })
    }

    /// NEON cannot gather a bit from each lane, so each lane keeps the bit for its place, and neighbours are added.
    #[inline(always)]
    fn mask(self, lanes: Self::Lanes) -> u64 {
        // SAFETY: the target has NEON.
        unsafe {
            let places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
            let [a, b, c, d] = lanes.map(|quarter| vandq_u8(quarter, places));
            let fours = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
            vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
        }
    }
}
