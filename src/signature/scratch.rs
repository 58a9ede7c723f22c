//! The buffers that a thread reuses from call to call.

use std::cell::Cell;

use super::order::Order;
use crate::simd::Kernel;

/// Buffers grown past this are freed after the call, so that one huge call does not pin its memory.
/// It keeps those for 400 KB of text.
const MAX_KEPT_DRAFT_BYTES: usize = 2 << 20;

thread_local! {
    /// A stack, linked through `below`: a caller that re-enters finds warm buffers too.
    static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

#[derive(Default)]
pub(super) struct Scratch {
    pub kernel: Kernel,
    pub draft: Buffer,
    pub sorted: Buffer,
    pub order: Order,
    below: Option<Box<Scratch>>,
}

impl Scratch {
    /// Lends out idle buffers, or new ones if there are none, as in a thread that is exiting.
    #[inline]
    pub fn lend<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        let pop = |idle: &Cell<Option<Box<Self>>>| {
            let mut top = idle.take()?;
            idle.set(top.below.take());
            Some(top)
        };
        let mut scratch = IDLE.try_with(pop).ok().flatten().unwrap_or_default();
        let result = work(&mut scratch);
        if scratch.draft.0.len() <= MAX_KEPT_DRAFT_BYTES {
            let _ = IDLE.try_with(|idle| {
                scratch.below = idle.take();
                idle.set(Some(scratch));
            });
        }
        result
    }
}

/// The first `length` bytes of a buffer that is at least a block longer.
#[derive(Clone, Copy)]
pub(super) struct Padded<'a> {
    pub buffer: &'a [u8],
    pub length: usize,
}

impl<'a> Padded<'a> {
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.buffer[..self.length]
    }
}

/// Bytes to write over.
#[derive(Default)]
pub(super) struct Buffer(Vec<u8>);

impl Buffer {
    /// At least `length` bytes, holding anything.
    #[inline(always)]
    pub fn with_room(&mut self, length: usize) -> &mut [u8] {
        if self.0.len() < length {
            self.replace(length);
        }
        &mut self.0
    }

    /// A large zeroed allocation takes no memory until it is written, so room to spare is free.
    #[cold]
    fn replace(&mut self, length: usize) {
        self.0 = vec![0; if length < MAX_KEPT_DRAFT_BYTES { length.next_power_of_two() } else { length }];
    }
}
