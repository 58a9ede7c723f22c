//! The buffer that the host writes a call's texts into.

use std::cell::Cell;

use crate::reply::Failure;

/// A larger buffer is freed after its call, so that one huge result does not pin its memory.
const MAX_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    /// It is taken out while it is read, so that a trap leaves nothing borrowed.
    static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The address of at least `size` bytes, or null if memory cannot hold them.
pub fn reserve(size: usize) -> *mut u8 {
    let mut buffer = BUFFER.take();
    if buffer.len() < size {
        buffer = Vec::new();
        if buffer.try_reserve_exact(size).is_err() {
            return std::ptr::null_mut();
        }
        buffer.resize(size, 0);
    }
    let address = buffer.as_mut_ptr();
    BUFFER.set(buffer);
    address
}

/// Shows `work` the texts in the first `size` bytes.
pub fn read<T>(size: usize, work: impl FnOnce(&mut Texts<'_>) -> Result<T, Failure>) -> Result<T, Failure> {
    let buffer = BUFFER.take();
    let result = work(&mut Texts(buffer.get(..size).ok_or_else(cut_short)?));
    if buffer.len() <= MAX_KEPT_BYTES {
        BUFFER.set(buffer);
    }
    result
}

/// The texts that have not been read yet.
pub struct Texts<'a>(&'a [u8]);

impl<'a> Texts<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Failure> {
        let (length, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(text)
    }

    pub fn str(&mut self, name: &str) -> Result<&'a str, Failure> {
        str::from_utf8(self.bytes()?).map_err(|_| Failure::invalid(name, "it is not UTF-8"))
    }
}

fn cut_short() -> Failure {
    Failure::invalid("input", "it ends before its last text does")
}
