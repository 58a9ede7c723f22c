//! The kernel for any processor.

use super::{BLOCK, Block, Routine, Vector};

#[derive(Clone, Copy)]
pub(super) struct Scalar;

impl Scalar {
    /// Out of line, to keep a copy of the routine out of the callers that never use it.
    #[inline(never)]
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        routine.run(self)
    }
}

impl Vector for Scalar {
    const EMULATED: bool = true;

    type Lanes = u64;

    fn equal(self, block: Block, byte: u8) -> u64 {
        self.within(block, byte, 1)
    }

    /// The product gathers the low bits of eight bytes into one.
    fn within(self, block: Block, first: u8, count: u8) -> u64 {
        let flags: [u8; BLOCK] = block.map(|byte| u8::from(byte.wrapping_sub(first) < count));
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks::<8>().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
    }

    fn either(self, a: u64, b: u64) -> u64 {
        a | b
    }

    fn mask(self, lanes: u64) -> u64 {
        lanes
    }
}
