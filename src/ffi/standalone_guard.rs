//! The guard by itself, one call at a time

use std::borrow::Cow;
use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::sig_effect;
use super::convert::{Flag, Growable, Out, array, give, give_optional, read, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::guard::{sig_guard_options, sig_ruling};
use super::owned::sig_text;
use super::read_result::copy_result;
use super::result::sig_result;
use crate::{Guard, GuardCall, Result};

/// The loop guard of one conversation. It needs no registry, context or round, and it is never busy.
pub struct sig_guard(Guard);

/// A tool call, for sig_guard_check and sig_guard_observe. Give the id and the response wherever you have them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_guard_call {
    pub struct_size: usize,
    pub tool: sig_str,
    /// The argument text, as the model sent it. It need not be JSON.
    pub args: sig_str,
    /// Optional: the provider's id for the call. With it, a call that is checked or observed again gets the same answer
    /// and counts once. Without a `response`, give only an id that is never used for a later call.
    pub id: sig_str,
    /// Optional: any key of the model response that made the call, as long as each response has its own. Calls with one
    /// key are judged together, as a round. Without it, the call is a response of its own.
    pub response: sig_str,
    pub effect: sig_effect,
    pub has_time_ms: Flag,
    /// Optional: when the call was made, in milliseconds since the Unix epoch. With it the guard reads no clock, and
    /// the call takes the duration that its result gives, so that replays are exact.
    pub time_ms: u64,
    /// JSON pointers, such as "/reason", to the arguments that are left out when calls are compared.
    pub ignored_arguments: *const sig_str,
    pub ignored_argument_count: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_guard_call {}

/// Shows `use_call` the call, without copying its texts.
///
/// # Safety
/// `call` is NULL or valid, and so is all that it points at.
unsafe fn with_call<T>(call: *const sig_guard_call, use_call: impl FnOnce(&GuardCall<'_>) -> Result<T>) -> Result<T> {
    // SAFETY: the caller vouches for the struct and for its pointers.
    let (call, ignored) = unsafe {
        let call = read(call, "call")?;
        (call, array(call.ignored_arguments, call.ignored_argument_count, "ignored_arguments")?)
    };
    let ignored: Vec<&str> = ignored.iter().map(|pointer| pointer.text("ignored_arguments")).collect::<Result<_>>()?;
    // As in a round, a name in which the model put any bytes at all is still judged.
    let tool =
        call.tool.text("tool").map(Cow::from).or_else(|_| call.tool.bytes("tool").map(String::from_utf8_lossy))?;
    use_call(&GuardCall {
        tool: &tool,
        args: call.args.bytes("args")?,
        id: call.id.bytes("id")?,
        response: call.response.bytes("response")?,
        effect: call.effect.try_into()?,
        time_ms: call.has_time_ms.presence_of(call.time_ms),
        ignored_arguments: &ignored,
    })
}

/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_guard_new(
    options: *const sig_guard_options,
    out: Option<&mut MaybeUninit<*mut sig_guard>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the struct and its pointers.
        let options = unsafe { read_or_default(options, "options")?.to_rust() }?;
        give(required(out, "out")?, sig_guard(Guard::new(options)?));
        Ok(())
    })
}

/// Asks whether a call may run. If it may, *refusal is NULL. If not, answer the call with *refusal, and free that.
///
/// `ruling` may be NULL. Its verdict is proceed, block or stop, and its strings live as long as *refusal. After a stop,
/// end the run, and show the user its `message_for_user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_guard_check(
    guard: Option<&sig_guard>,
    call: *const sig_guard_call,
    refusal: Option<&mut MaybeUninit<*mut sig_text>>,
    ruling: *mut sig_ruling,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (guard, refusal) = (required(guard, "guard")?, required(refusal, "refusal")?);
        // SAFETY: the header's contract covers both structs and their pointers.
        let (out, found) = unsafe {
            ((!ruling.is_null()).then(|| Out::new(ruling)).transpose()?, with_call(call, |call| guard.0.check(call))?)
        };
        let text = found.as_ref().map(|found| sig_text::new(found.message.clone()));
        if let Some(out) = out {
            let shown = found.as_ref().map_or_else(sig_ruling::sized, sig_ruling::of);
            out.set(sig_ruling { message: sig_str::of_optional(text.as_ref().map(sig_text::as_str)), ..shown });
        }
        give_optional(refusal, text);
        Ok(())
    })
}

/// Tells the guard what a call returned. *notice is NULL, or a text to show the model after the result, and to free.
///
/// For a call that timed out, give the status LIBSIG_RESULT_OUTCOME_UNKNOWN. For one that you refused yourself, give
/// LIBSIG_RESULT_REFUSED. A call that the guard refused need not be observed. The result's metadata is not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_guard_observe(
    guard: Option<&sig_guard>,
    call: *const sig_guard_call,
    result: *const sig_result,
    notice: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (sig_guard(guard), notice) = (required(guard, "guard")?, required(notice, "notice")?);
        // SAFETY: the header's contract covers both structs and their pointers.
        let found = unsafe {
            let result = sig_result { metadata: std::ptr::null(), ..read(result, "result")? };
            with_call(call, |call| match result.part_count {
                0 => guard.observe_text(call, result.text_result()?),
                _ => guard.observe(call, &copy_result(&result)?),
            })
        }?;
        give_optional(notice, found.map(sig_text::new));
        Ok(())
    })
}

/// Says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and responses.
#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_note_user_message(
    guard: Option<&sig_guard>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(guard, "guard").map(|guard| guard.0.note_user_message()))
}

/// Says that the conversation was compacted, so that reading something again counts as new once.
#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_note_compaction(
    guard: Option<&sig_guard>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(guard, "guard").map(|guard| guard.0.note_compaction()))
}

/// The guard as versioned JSON, with its options. It holds no text of any call or result, and can be taken at any time.
#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_snapshot(
    guard: Option<&sig_guard>,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_text::new(required(guard, "guard")?.0.snapshot()?));
        Ok(())
    })
}

/// The guard that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot is
/// LIBSIG_ERROR_FORMAT, and a newer one is LIBSIG_ERROR_UNSUPPORTED.
#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_restore(
    snapshot: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_guard>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_guard(Guard::restore(snapshot.bytes("snapshot")?)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_free(guard: Option<Box<sig_guard>>) {
    getter(guard, drop);
}
