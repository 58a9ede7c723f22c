//! Copies the part of a string that is already canonical, with the best instructions that the processor has.
#![allow(unsafe_code)]

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
mod blocks;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(test)]
mod tests;

use super::text::Text;

/// Bytes that a kernel reads and writes at once.
pub(super) const BLOCK: usize = 64;

/// What [`Scan::copy_run`] copied.
pub(super) struct Run {
    pub length: usize,
    /// Certainly set if the run has a byte beyond ASCII.
    pub maybe_non_ascii: bool,
}

/// One way to scan strings.
pub(super) trait Scan: Copy {
    /// Copies string content from `start` up to its closing quote, a control character, the end of the text, or an
    /// escape other than `\"`, `\\`, `\n`, `\r` and `\t`. It may write up to a block more than it says.
    fn copy_run(self, text: Text<'_>, start: usize, to: &mut [u8]) -> Run;
}

/// Work that is compiled once for each way to scan.
pub(super) trait Job {
    type Output;

    fn run(self, scan: impl Scan) -> Self::Output;
}

/// A way to scan that this processor supports.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon,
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
            Some(Self::Scalar),
        ];
        candidates.into_iter().flatten()
    }

    #[inline]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.run(job),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Self::Neon => job.run(neon::Neon),
            Self::Scalar => Scalar.run(job),
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self::supported().next().unwrap_or(Self::Scalar)
    }
}

/// A byte at a time, on any processor.
#[derive(Clone, Copy)]
struct Scalar;

impl Scalar {
    /// Out of line, to keep a copy of the job out of the callers that never use it.
    #[inline(never)]
    fn run<J: Job>(self, job: J) -> J::Output {
        job.run(self)
    }
}

impl Scan for Scalar {
    fn copy_run(self, text: Text<'_>, start: usize, to: &mut [u8]) -> Run {
        let mut end = start;
        loop {
            end += match text.byte(end) {
                b'\\' if matches!(text.byte(end + 1), b'"' | b'\\' | b'n' | b'r' | b't') => 2,
                b'\\' | b'"' | ..b' ' => break,
                _ => 1,
            };
        }
        let run = &text.bytes[start..end];
        to[..run.len()].copy_from_slice(run);
        Run { length: run.len(), maybe_non_ascii: !run.is_ascii() }
    }
}
