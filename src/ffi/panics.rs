//! Panics that are forced behind the boundary. No C program can cause one, so these tests plant them from Rust.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::boundary;
use super::context::{sig_context, sig_context_note_user_message, sig_context_snapshot};
use super::error::{LIBSIG_ERROR_INTERNAL, LIBSIG_OK, sig_error, sig_error_free, sig_error_message};
use super::owned::sig_text_free;
use super::registry::{sig_registry, sig_registry_count, sig_registry_free, sig_registry_unregister};
use crate::{Call, Context, Declaration, Job, Registry, RoundOptions, Status, Tool, ToolResult};

struct PanicsWhenDropped;

impl Tool for PanicsWhenDropped {
    fn invoke(&self, _: &Job<'_>) -> ToolResult {
        ToolResult::ok("")
    }
}

impl Drop for PanicsWhenDropped {
    fn drop(&mut self) {
        panic!("planted");
    }
}

/// # Safety
/// A function has failed and written `error`.
unsafe fn take_message(error: MaybeUninit<*mut sig_error>) -> String {
    // SAFETY: the caller vouches for the handle, and the message is copied before it is freed.
    unsafe {
        let error = Box::from_raw(error.assume_init());
        let message = CStr::from_ptr(sig_error_message(Some(&error))).to_string_lossy().into_owned();
        sig_error_free(Some(error));
        message
    }
}

#[test]
fn a_panic_in_an_exported_function_is_an_error_and_the_handle_goes_on() {
    let registry = Box::new(sig_registry(Registry::new()));
    for name in ["first", "second"] {
        registry.0.register(Declaration::new(name, "", ""), PanicsWhenDropped).unwrap();
    }
    let mut error = MaybeUninit::uninit();
    let status = sig_registry_unregister(Some(&registry), sig_str::of("first"), Some(&mut error));
    assert_eq!(status, LIBSIG_ERROR_INTERNAL);
    // SAFETY: it failed.
    assert_eq!(unsafe { take_message(error) }, "a defect in libsig: planted");
    assert_eq!(sig_registry_count(Some(&registry)), 1);
    // The second panic has no status to become. If it got out, the process would abort.
    sig_registry_free(Some(registry));
}

#[test]
fn a_panic_under_the_lock_of_an_open_round_leaves_the_context_working() {
    let context = sig_context(Context::default());
    let status = boundary(None, || {
        let _round = context.0.plan(None, &[Call::new("pay", "{}")], &RoundOptions::default())?;
        let _locked = context.0.state();
        panic!("planted");
    });
    assert_eq!(status, LIBSIG_ERROR_INTERNAL);

    assert_eq!(context.0.history()[0].status, Status::Cancelled);
    assert_eq!(sig_context_note_user_message(Some(&context), None), LIBSIG_OK);
    let mut snapshot = MaybeUninit::uninit();
    assert_eq!(sig_context_snapshot(Some(&context), Some(&mut snapshot), None), LIBSIG_OK);
    // SAFETY: it succeeded, and so wrote a handle.
    sig_text_free(Some(unsafe { Box::from_raw(snapshot.assume_init()) }));
}
