//! From argument text to canonical text, step by step.

use super::fault;
use super::parser::Parser;
use super::scratch::{Padded, Scratch};
use super::text::{Tail, Text};
use crate::Result;
use crate::limits::{self, MAX_ARGS_BYTES};
use crate::simd::{self, BLOCK, Routine, Vector};

/// Only floats outgrow their text, and none more than `1e20,` does, from 5 bytes to 22.
const MAX_GROWTH: usize = 5;

/// Writes the tool and a colon, if there is a tool, then the canonical arguments.
pub(super) struct Canonicalise<'s, 'a> {
    pub scratch: &'s mut Scratch,
    pub tool: Option<&'a str>,
    pub args: &'a [u8],
}

impl<'s> Routine for Canonicalise<'s, '_> {
    type Output = Result<Padded<'s>>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Self::Output {
        let Self { scratch, tool, args } = self;
        simd::prefetch(args);
        let start = tool.map_or(0, |tool| tool.len() + 1);
        limits::check(args.len(), MAX_ARGS_BYTES, "bytes of arguments")?;
        limits::check(start.saturating_sub(1), MAX_ARGS_BYTES, "bytes of tool name")?;
        let draft = scratch.draft.with_room(start + MAX_GROWTH * args.len() + 2 * BLOCK);
        if let Some(tool) = tool {
            draft[..tool.len()].copy_from_slice(tool.as_bytes());
            draft[tool.len()] = b':';
        }
        let mut tail = Tail::EMPTY;
        let text = Text::new(args, &mut tail);
        let parsed = Parser::new(vector, text, draft, start, &mut scratch.order).parse();
        // Kernels notice bad UTF-8 at different times. Reporting it before any other fault makes them agree.
        let length = parsed.map_err(|error| fault::check_utf8(args).err().unwrap_or(error))?;
        Ok(scratch.order.apply(Padded { buffer: draft, length }, &mut scratch.sorted))
    }
}
