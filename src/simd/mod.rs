//! Questions about 64 bytes at once, answered with the best instructions that the processor has.
#![allow(unsafe_code)]

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(test)]
mod tests;

pub(crate) const BLOCK: usize = 64;

pub(crate) type Block = [u8; BLOCK];

/// Asks the processor to start loading the beginning of `text`, which will be read soon.
///
/// A few kilobytes are enough: the processor sees for itself that a longer text is being read in order.
#[inline]
pub(crate) fn prefetch(text: &[u8]) {
    text.iter().step_by(BLOCK).take(32).for_each(|byte| prefetch_line(byte));
}

/// The same for a block some way after `at`, in a loop that is reading `text`. Past the end it does no harm.
#[inline(always)]
pub(crate) fn prefetch_ahead(text: &[u8], at: usize) {
    prefetch_line(text.as_ptr().wrapping_add(at + 8 * BLOCK));
}

/// It is only a hint, so any address will do.
#[inline(always)]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(address);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// What an instruction set supplies.
pub(crate) trait Vector: Copy {
    /// It takes a step for each byte, so work that can end early is quicker without it.
    const EMULATED: bool = false;

    /// A yes or no for each byte of a block.
    type Lanes: Copy;

    fn equal(self, block: Block, byte: u8) -> Self::Lanes;
    /// The `count` values from `first` on, which wrap around after 255.
    fn within(self, block: Block, first: u8, count: u8) -> Self::Lanes;
    fn either(self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;
    /// Bit `i` stands for byte `i`.
    fn mask(self, lanes: Self::Lanes) -> u64;

    /// Copies the block, and puts `extra` before each byte whose bit is set. It may write over three blocks of `to`.
    #[inline(always)]
    fn insert_before(self, block: Block, mut bits: u64, extra: u8, to: &mut [u8]) {
        let mut padded = [0; 2 * BLOCK];
        padded[..BLOCK].copy_from_slice(&block);
        to[..BLOCK].copy_from_slice(&block);
        let mut added = 0;
        while bits != 0 {
            let at = bits.trailing_zeros() as usize;
            to[at + added] = extra;
            added += 1;
            to[at + added..][..BLOCK].copy_from_slice(&padded[at..][..BLOCK]);
            bits &= bits - 1;
        }
    }
}

/// Work that is compiled once for each kernel. Only what is inlined into `run` gets the kernel's instructions.
pub(crate) trait Routine {
    type Output;

    fn run(self, vector: impl Vector) -> Self::Output;
}

/// An instruction set that this processor supports.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128,
    Scalar,
}

impl Kernel {
    /// The fastest comes first.
    pub fn supported() -> impl Iterator<Item = Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Some(Self::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Some(Self::Simd128),
            Some(Self::Scalar),
        ];
        candidates.into_iter().flatten()
    }

    #[inline]
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.run(routine),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Self::Neon => routine.run(neon::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::Simd128 => routine.run(wasm::Simd128),
            Self::Scalar => scalar::Scalar.run(routine),
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self::supported().next().unwrap_or(Self::Scalar)
    }
}
