//! Copies the part of a string that is already canonical, with the best instructions that the processor has.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod blocks;
#[cfg(target_arch = "x86_64")]
mod x86;

/// Bytes that a kernel reads and writes at once.
pub(super) const BLOCK: usize = 64;

/// One way to scan strings.
pub(super) trait Scan: Copy {
    /// Copies string content up to its closing quote, a control character, or an escape other than `\"`, `\\`, `\n`
    /// and `\t`. Gives the length copied, and may write up to a block more.
    ///
    /// `from` ends in a block of padding that starts with a NUL, and `to` is at least as long.
    fn copy_run(self, from: &[u8], to: &mut [u8]) -> usize;
}

/// Work that is compiled once for each way to scan.
pub(super) trait Job {
    type Output;

    fn run(self, scan: impl Scan) -> Self::Output;
}

/// A way to scan that this processor supports.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kernel {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
}

impl Kernel {
    #[inline]
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = x86::Avx2::detect() {
            return Self::Avx2(avx2);
        }
        Self::Scalar
    }

    #[inline]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        match self {
            Self::Scalar => Scalar.run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.run(job),
        }
    }
}

/// A byte at a time, on any processor.
#[derive(Clone, Copy)]
struct Scalar;

impl Scalar {
    #[inline(never)]
    fn run<J: Job>(self, job: J) -> J::Output {
        job.run(self)
    }
}

impl Scan for Scalar {
    fn copy_run(self, from: &[u8], to: &mut [u8]) -> usize {
        let mut length = 0;
        loop {
            length += match from[length] {
                b'\\' if matches!(from[length + 1], b'"' | b'\\' | b'n' | b't') => 2,
                b'\\' | b'"' | ..b' ' => break,
                _ => 1,
            };
        }
        to[..length].copy_from_slice(&from[..length]);
        length
    }
}
