//! The one place where errors become statuses and panics are caught.

use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

use super::convert::give;
use super::error::{LIBSIG_OK, sig_error, sig_status};
use crate::error::panic_message;
use crate::{Error, ErrorKind, Result};

/// Runs the body of a function that returns a status.
#[inline]
pub(super) fn boundary(
    error: Option<&mut MaybeUninit<*mut sig_error>>,
    body: impl FnOnce() -> Result<()>,
) -> sig_status {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => LIBSIG_OK,
        Ok(Err(failure)) => report(error, &failure),
        Err(panic) => report(error, &internal(&*panic)),
    }
}

/// Runs the body of a function that cannot fail. A NULL handle or a panic gives zero.
pub(super) fn getter<Handle, T: Default>(handle: Option<Handle>, body: impl FnOnce(Handle) -> T) -> T {
    let mut value = None;
    boundary(None, || {
        value = handle.map(body);
        Ok(())
    });
    value.unwrap_or_default()
}

#[cold]
fn internal(panic: &(dyn std::any::Any + Send)) -> Error {
    Error::new(ErrorKind::Internal, format!("a defect in libsig: {}", panic_message(panic)))
}

#[cold]
fn report(out: Option<&mut MaybeUninit<*mut sig_error>>, failure: &Error) -> sig_status {
    if let Some(out) = out {
        give(out, sig_error::new(failure));
    }
    failure.kind().into()
}
