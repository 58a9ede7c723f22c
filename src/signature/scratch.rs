//! The buffers that a thread reuses from call to call.

use std::cell::Cell;

use super::fault;
use super::kernel::{BLOCK, Kernel};
use super::order::Order;
use super::parser::{Open, Parser};
use crate::Result;
use crate::limits::{self, MAX_ARGS_BYTES};

/// Buffers grown for more text than this are freed after the call, so that one huge call does not pin its memory.
const MAX_KEPT_BYTES: usize = 256 << 10;

thread_local! {
    /// A stack, linked through `below`: a caller that re-enters finds warm buffers too.
    static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The byte buffers keep their full length, so that whole blocks can be read and written past the end of the text.
#[derive(Default)]
pub(super) struct Scratch {
    text: Vec<u8>,
    draft: Vec<u8>,
    sorted: Vec<u8>,
    open: Vec<Open>,
    order: Order,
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
        if scratch.draft.len() <= MAX_KEPT_BYTES {
            let _ = IDLE.try_with(|idle| {
                scratch.below = idle.take();
                idle.set(Some(scratch));
            });
        }
        result
    }

    /// The canonical form of `args`, after the tool and a colon if there is a tool.
    pub fn canonicalise(&mut self, kernel: Kernel, tool: Option<&str>, args: &[u8]) -> Result<&[u8]> {
        let start = tool.map_or(0, |tool| tool.len() + 1);
        limits::check(args.len(), MAX_ARGS_BYTES, "bytes of arguments")?;
        limits::check(start, MAX_ARGS_BYTES, "bytes of tool name")?;
        simdutf8::compat::from_utf8(args).map_err(|e| fault::invalid("the text is not UTF-8", e.valid_up_to()))?;

        let text = at_least(&mut self.text, args.len() + BLOCK);
        text[..args.len()].copy_from_slice(args);
        text[args.len()] = 0;
        let draft = at_least(&mut self.draft, start + text.len());
        if let Some(tool) = tool {
            draft[..tool.len()].copy_from_slice(tool.as_bytes());
            draft[tool.len()] = b':';
        }

        let length = kernel.run(Parser::new(text, &mut self.draft, start, &mut self.open, &mut self.order))?;
        Ok(self.order.apply(&self.draft, length, &mut self.sorted))
    }
}

/// The first `length` bytes of `buffer`, which grows if it must.
#[inline]
pub(super) fn at_least(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    &mut buffer[..length]
}
