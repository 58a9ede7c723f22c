//! Why a text has no canonical form.

use crate::limits::MAX_ARGS_DEPTH;
use crate::{Error, ErrorKind, Result};

/// Text that is not JSON, because of `cause`.
#[cold]
pub(super) fn invalid(cause: &str, offset: usize) -> Error {
    Error::new(ErrorKind::InvalidJson, format!("invalid JSON: {cause}")).at_offset(offset)
}

/// `args` has something other than `wanted` at `offset`.
#[cold]
pub(super) fn expected(wanted: &str, args: &[u8], offset: usize) -> Error {
    let found = match args.get(offset) {
        None => "the end of the text".to_owned(),
        Some(0xEF) if args[offset..].starts_with("\u{feff}".as_bytes()) => "a byte order mark".to_owned(),
        Some(&byte) if byte.is_ascii_graphic() => format!("`{}`", char::from(byte)),
        Some(byte) if byte.is_ascii_control() => format!("the raw control character 0x{byte:02x}"),
        Some(byte) => format!("0x{byte:02x}"),
    };
    invalid(&format!("expected {wanted}, found {found}"), offset)
}

/// Refuses text that is not UTF-8.
#[cold]
pub(super) fn check_utf8(args: &[u8]) -> Result<()> {
    simdutf8::compat::from_utf8(args).map(drop).map_err(|error| invalid("the text is not UTF-8", error.valid_up_to()))
}

/// The bracket at `offset` opens one level too many.
#[cold]
pub(super) fn too_deep(offset: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("arguments nest deeper than the limit of {MAX_ARGS_DEPTH}")).at_offset(offset)
}
