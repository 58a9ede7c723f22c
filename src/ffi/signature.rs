//! Signatures

use std::mem::MaybeUninit;
use std::ptr;

use super::base::sig_str;
use super::boundary::boundary;
use super::call::{read_calls, sig_call};
use super::convert::{give, null, required};
use super::error::{sig_error, sig_status};
use super::owned::{sig_list, sig_text};
use crate::Result;

/// The signature of a call, in format 1: the same on every platform and in every release, however the JSON is spelled.
/// It is no security hash: collisions can be made, so libsig never takes two calls for equal on their signature alone.
#[unsafe(no_mangle)]
pub extern "C" fn sig_signature(
    tool: sig_str,
    args: sig_str,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(out, "out")?.write(crate::signature(tool.text("tool")?, args.bytes("args")?)?);
        Ok(())
    })
}

/// Writes `count` signatures to `out`, in call order. An error names the index of the call at fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_signatures(
    calls: *const sig_call,
    count: usize,
    out: *mut u64,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers both arrays.
    boundary(error, || unsafe { fill(out, &crate::signatures(&read_calls(calls, count, sig_call::strict)?)?) })
}

/// The canonical text of JSON arguments, which is what a signature hashes.
#[unsafe(no_mangle)]
pub extern "C" fn sig_canonical(
    args: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_text::new(crate::canonical(args.bytes("args")?)?));
        Ok(())
    })
}

/// Whether two argument texts have the same canonical form. Text that is not JSON compares as raw bytes.
#[unsafe(no_mangle)]
pub extern "C" fn sig_equivalent(
    a: sig_str,
    b: sig_str,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(out, "out")?.write(crate::equivalent(a.bytes("a")?, b.bytes("b")?));
        Ok(())
    })
}

/// Writes `count` indexes to `out`: for each call, that of the first with the same tool and equivalent arguments.
/// The unique calls are those with out[i] == i.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_dedup(
    calls: *const sig_call,
    count: usize,
    out: *mut usize,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers both arrays.
    boundary(error, || unsafe { fill(out, &crate::dedup(&read_calls(calls, count, sig_call::strict)?)) })
}

/// The distinct tools with one call made at least `threshold` times (0 means 3), in the order they got there.
/// Read the list with sig_list_name. To catch a looping agent, use the guard: repeating a call is often right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_detect_loops(
    calls: *const sig_call,
    count: usize,
    threshold: usize,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the array.
        let calls = unsafe { read_calls(calls, count, sig_call::strict) }?;
        let tools = crate::detect_loops(&calls, threshold).into_iter().map(str::to_owned);
        give(required(out, "out")?, sig_list::new(tools.collect()));
        Ok(())
    })
}

/// How much of their arguments' content two calls share, from 0 to 1. It is 1 only for equal calls, and 0 for calls to
/// different tools.
#[unsafe(no_mangle)]
pub extern "C" fn sig_similarity(
    a: Option<&sig_call>,
    b: Option<&sig_call>,
    out: Option<&mut MaybeUninit<f64>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (a, b) = (required(a, "a")?.strict()?, required(b, "b")?.strict()?);
        required(out, "out")?.write(crate::similarity(&a, &b));
        Ok(())
    })
}

/// # Safety
/// `out` is NULL or has room for all of `values`.
unsafe fn fill<T: Copy>(out: *mut T, values: &[T]) -> Result<()> {
    match values {
        [] => {}
        _ if out.is_null() => return Err(null("out")),
        // SAFETY: the caller vouches for the room, and `values` is the library's own memory.
        _ => unsafe { ptr::copy_nonoverlapping(values.as_ptr(), out, values.len()) },
    }
    Ok(())
}
