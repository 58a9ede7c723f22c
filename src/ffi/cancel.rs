//! Cancelling

use std::mem::MaybeUninit;

use super::boundary::{boundary, getter};
use super::convert::{give, required};
use super::error::{sig_error, sig_status};
use crate::Cancel;

/// A switch that any thread can trip to cancel the rounds that were given it. It cannot be reset.
pub struct sig_cancel(pub(super) Cancel);

#[unsafe(no_mangle)]
pub extern "C" fn sig_cancel_new(
    out: Option<&mut MaybeUninit<*mut sig_cancel>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(out, "out").map(|out| give(out, sig_cancel(Cancel::new()))))
}

/// Stops further calls from starting. Calls that are running go on, and may ask sig_job_is_cancelled.
#[unsafe(no_mangle)]
pub extern "C" fn sig_cancel_trip(
    cancel: Option<&sig_cancel>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(cancel, "cancel").map(|cancel| cancel.0.trip()))
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_cancel_is_tripped(cancel: Option<&sig_cancel>) -> bool {
    getter(cancel, |cancel| cancel.0.is_tripped())
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_cancel_free(cancel: Option<Box<sig_cancel>>) {
    getter(cancel, drop);
}
