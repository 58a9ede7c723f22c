//! The largest input that libsig takes. Anything larger is refused before it is read.

use crate::{Error, ErrorKind, Result};

const MIB: usize = 1 << 20;

/// Bytes of one call's arguments.
pub const MAX_ARGS_BYTES: usize = 16 * MIB;
/// Arrays and objects nested in one call's arguments.
pub const MAX_ARGS_DEPTH: usize = 128;
/// Calls in one round.
pub const MAX_ROUND_CALLS: usize = 100_000;
/// Generations of child calls below a round.
pub const MAX_CHILD_DEPTH: usize = 32;
/// Bytes of a tool's or a source's name.
pub const MAX_NAME_BYTES: usize = 1024;
/// Bytes of a tool's description, and of its schema.
pub const MAX_DECLARATION_BYTES: usize = MIB;
/// Bytes of a model's response, of an MCP message, and of a tool's provider fields.
pub const MAX_MESSAGE_BYTES: usize = 64 * MIB;
/// Subschemas in a schema that arguments are validated against.
pub const MAX_SUBSCHEMAS: usize = 10_000;
/// Checks that such a schema makes of one value, with every `$ref` written out.
pub const MAX_SCHEMA_WIDTH: usize = 4096;
/// References and combinators in a row in such a schema.
pub const MAX_SCHEMA_CHAIN: usize = 32;
/// Different regular expressions in such a schema.
pub const MAX_SCHEMA_PATTERNS: usize = 128;
/// Values in arguments that are validated.
pub const MAX_VALIDATED_VALUES: usize = 200_000;
/// Steps in one pass of validation. A step is about one look at one value.
pub const MAX_VALIDATION_STEPS: usize = 20_000_000;
/// Masks in the guard's options.
pub const MAX_MASKS: usize = 6000;
/// Bytes of all those masks together.
pub const MAX_MASK_BYTES: usize = MIB;
/// Bytes of a snapshot.
pub const MAX_SNAPSHOT_BYTES: usize = 256 * MIB;

/// Refuses a `size` over `limit`. `what` reads as in "bytes of arguments".
#[inline]
pub(crate) fn check(size: usize, limit: usize, what: &str) -> Result<()> {
    if size > limit { Err(exceeded(size, limit, what)) } else { Ok(()) }
}

#[cold]
#[inline(never)]
fn exceeded(size: usize, limit: usize, what: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("{size} {what} are over the limit of {limit}"))
}

pub(crate) fn check_round_calls(count: usize) -> Result<()> {
    check(count, MAX_ROUND_CALLS, "calls in a round")
}

/// Takes the masks' lengths, so that C's are checked before they are read.
pub(crate) fn check_masks(lengths: impl ExactSizeIterator<Item = usize>) -> Result<()> {
    check(lengths.len(), MAX_MASKS, "masks")?;
    check(lengths.fold(0, usize::saturating_add), MAX_MASK_BYTES, "bytes of masks")
}
