//! Errors

use std::ffi::{CString, c_char};

use super::boundary::getter;
use crate::{Error, ErrorKind};

/// What a function that can fail returns. A later release may add statuses.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct sig_status(pub i32);
pub const LIBSIG_OK: sig_status = sig_status(0);
/// A NULL, an index out of range, an unknown constant, or a value that makes no sense.
pub const LIBSIG_ERROR_INVALID_ARGUMENT: sig_status = sig_status(1);
/// Text that had to be JSON and is not.
pub const LIBSIG_ERROR_INVALID_JSON: sig_status = sig_status(2);
/// Input past a limit; docs/limits.md lists them.
pub const LIBSIG_ERROR_LIMIT: sig_status = sig_status(3);
/// The name is already registered.
pub const LIBSIG_ERROR_DUPLICATE: sig_status = sig_status(4);
/// Nothing has that name.
pub const LIBSIG_ERROR_NOT_FOUND: sig_status = sig_status(5);
/// The tool belongs to a source, and goes only with it.
pub const LIBSIG_ERROR_OWNED_BY_SOURCE: sig_status = sig_status(6);
/// A round is still open, it is being run already, or the call is held.
pub const LIBSIG_ERROR_BUSY: sig_status = sig_status(7);
/// It is too late for that: the call has its result, is not to run, or is not held.
pub const LIBSIG_ERROR_ANSWERED: sig_status = sig_status(8);
/// JSON that is not the provider message, tool list or snapshot it was said to be.
pub const LIBSIG_ERROR_FORMAT: sig_status = sig_status(9);
/// This build or release cannot do that: a feature is off, or a snapshot or struct is newer.
pub const LIBSIG_ERROR_UNSUPPORTED: sig_status = sig_status(10);
/// A defect in libsig. The handle can still be used and freed.
pub const LIBSIG_ERROR_INTERNAL: sig_status = sig_status(11);

enumeration!(sig_status <=> ErrorKind {
    LIBSIG_ERROR_INVALID_ARGUMENT: InvalidArgument,
    LIBSIG_ERROR_INVALID_JSON: InvalidJson,
    LIBSIG_ERROR_LIMIT: Limit,
    LIBSIG_ERROR_DUPLICATE: Duplicate,
    LIBSIG_ERROR_NOT_FOUND: NotFound,
    LIBSIG_ERROR_OWNED_BY_SOURCE: OwnedBySource,
    LIBSIG_ERROR_BUSY: Busy,
    LIBSIG_ERROR_ANSWERED: Answered,
    LIBSIG_ERROR_FORMAT: Format,
    LIBSIG_ERROR_UNSUPPORTED: Unsupported,
    LIBSIG_ERROR_INTERNAL: Internal,
});

/// The details of a failure. It never changes.
pub struct sig_error {
    message: CString,
    offset: Option<usize>,
    index: Option<usize>,
}

impl sig_error {
    pub(super) fn new(error: &Error) -> Self {
        let message = CString::new(error.message().replace('\0', "\\0")).unwrap_or_default();
        Self { message, offset: error.offset(), index: error.index() }
    }
}

/// The cause, for a person, with a NUL at the end. It lives as long as the error. NULL gives "".
#[unsafe(no_mangle)]
pub extern "C" fn sig_error_message(error: Option<&sig_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// The byte offset of an error in a call's JSON, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn sig_error_offset(error: Option<&sig_error>) -> i64 {
    position(error.and_then(|error| error.offset))
}

/// The position of the call at fault in an array of calls, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn sig_error_index(error: Option<&sig_error>) -> i64 {
    position(error.and_then(|error| error.index))
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_error_free(error: Option<Box<sig_error>>) {
    getter(error, drop);
}

fn position(position: Option<usize>) -> i64 {
    position.and_then(|position| position.try_into().ok()).unwrap_or(-1)
}
