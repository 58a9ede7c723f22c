//! Invocations

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use super::base::sig_str;
use super::boundary::boundary;
use super::convert::{Flag, Growable, Out, null, read, required};
use super::error::{sig_error, sig_status};
use crate::platform::now_ms;
use crate::time::micros;
use crate::{Invocation, InvocationId, Result};

/// The id of an invocation: a version 4 UUID. All zeros means none.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct sig_invocation_id {
    pub bytes: [u8; 16],
}

impl sig_invocation_id {
    fn of(id: Option<InvocationId>) -> Self {
        Self { bytes: id.map(InvocationId::to_bytes).unwrap_or_default() }
    }

    fn to_rust(self) -> Option<InvocationId> {
        (self != Self::default()).then(|| InvocationId::from_bytes(self.bytes))
    }
}

/// The bytes that sig_invocation_id_format writes: 36 characters and a NUL.
pub const LIBSIG_INVOCATION_ID_TEXT_SIZE: usize = 37;

/// Prints an id into `out`, which has LIBSIG_INVOCATION_ID_TEXT_SIZE bytes. The first 8 characters are its short form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_invocation_id_format(
    id: Option<&sig_invocation_id>,
    out: *mut c_char,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let text = format!("{}\0", InvocationId::from_bytes(required(id, "id")?.bytes));
        if out.is_null() {
            return Err(null("out"));
        }
        // SAFETY: the text has LIBSIG_INVOCATION_ID_TEXT_SIZE bytes, and the header asks as many of `out`.
        unsafe { ptr::copy_nonoverlapping(text.as_ptr(), out.cast(), LIBSIG_INVOCATION_ID_TEXT_SIZE) };
        Ok(())
    })
}

/// Reads back what sig_invocation_id_format printed.
#[unsafe(no_mangle)]
pub extern "C" fn sig_invocation_id_parse(
    text: sig_str,
    out: Option<&mut MaybeUninit<sig_invocation_id>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(out, "out")?.write(sig_invocation_id::of(Some(text.text("text")?.parse()?)));
        Ok(())
    })
}

/// One attempt at one call. Its id follows the call through the plan, the tool, the result and the history.
/// It is plain data: set any field to rebuild a stored one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_invocation {
    pub struct_size: usize,
    pub id: sig_invocation_id,
    /// The invocation that made this one as a child call, if any.
    pub parent: sig_invocation_id,
    /// The attempt before this one, if any.
    pub retry_of: sig_invocation_id,
    pub tool: sig_str,
    pub args: sig_str,
    pub session_id: sig_str,
    /// Counts from 1, so a retry has 2 or more. 0 means 1.
    pub attempt: u32,
    pub has_created_ms: Flag,
    /// When it was made, in milliseconds since the Unix epoch. The default is now.
    pub created_ms: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_invocation {}

impl sig_invocation {
    pub(super) fn of(invocation: &Invocation) -> Self {
        Self {
            id: sig_invocation_id::of(Some(invocation.id)),
            parent: sig_invocation_id::of(invocation.parent),
            retry_of: sig_invocation_id::of(invocation.retry_of),
            tool: sig_str::of(&*invocation.tool),
            args: sig_str::of(&invocation.args),
            session_id: sig_str::of(&*invocation.session_id),
            attempt: invocation.attempt,
            has_created_ms: true.into(),
            created_ms: invocation.created_ms,
            ..Self::sized()
        }
    }

    pub(super) fn to_rust(self) -> Result<Invocation> {
        Ok(Invocation {
            id: self.id.to_rust().unwrap_or_else(InvocationId::random),
            tool: self.tool.text("tool")?.into(),
            args: self.args.bytes("args")?.into(),
            session_id: self.session_id.text("session_id")?.into(),
            attempt: self.attempt.max(1),
            parent: self.parent.to_rust(),
            retry_of: self.retry_of.to_rust(),
            created_ms: self.has_created_ms.presence_of(self.created_ms).unwrap_or_else(now_ms),
        })
    }

    /// The ids and numbers of `invocation`, with this one's strings, which the caller owns.
    fn with_lineage_of(self, invocation: &Invocation) -> Self {
        Self { tool: self.tool, args: self.args, session_id: self.session_id, ..Self::of(invocation) }
    }
}

/// Fills in the fields that are at their default: a new id, attempt 1, and the time now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_invocation_init(
    invocation: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let (given, out) = unsafe { (read(invocation, "invocation")?, Out::new(invocation)?) };
        out.set(given.with_lineage_of(&given.to_rust()?));
        Ok(())
    })
}

/// The next attempt at the same call: a new id, attempt + 1, and retry_of. `out` borrows the strings of `invocation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_invocation_retry(
    invocation: *const sig_invocation,
    out: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (given, out) = unsafe { (read(invocation, "invocation")?, Out::new(out)?) };
        out.set(given.with_lineage_of(&given.to_rust()?.retry()));
        Ok(())
    })
}

/// A call that `invocation` makes: a new id, attempt 1, the same session, and its parent's id. `out` borrows the
/// strings that it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_invocation_child(
    invocation: *const sig_invocation,
    tool: sig_str,
    args: sig_str,
    out: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (parent, out) = unsafe { (read(invocation, "invocation")?, Out::new(out)?) };
        let child = parent.to_rust()?.child(tool.text("tool")?, args.bytes("args")?);
        out.set(sig_invocation { tool, args, ..parent }.with_lineage_of(&child));
        Ok(())
    })
}

/// The microseconds since it was made, or 0 if that lies ahead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_invocation_elapsed(
    invocation: *const sig_invocation,
    out_us: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let invocation = unsafe { read(invocation, "invocation") }?.to_rust()?;
        required(out_us, "out_us")?.write(micros(invocation.elapsed()));
        Ok(())
    })
}
