//! Calls

use std::borrow::Cow;

use super::base::sig_str;
use super::boundary::getter;
use super::convert::{Flag, array};
use crate::{Call, Effect, Envelope, Result};

/// What stands between an id and its envelope. No UTF-8 holds it, so no id that a model made does.
const ENVELOPE_MARK: &[u8] = b"\0\xff";

/// What running a tool does to the world. It decides which calls may share a wave or a result.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct sig_effect(pub i32);
/// Not declared, so it is taken to change things.
pub const LIBSIG_EFFECT_UNKNOWN: sig_effect = sig_effect(0);
/// Changes nothing.
pub const LIBSIG_EFFECT_READ: sig_effect = sig_effect(1);
/// Changes what reads see.
pub const LIBSIG_EFFECT_WRITE: sig_effect = sig_effect(2);
/// Sends, pays or spawns: repeating it repeats the act.
pub const LIBSIG_EFFECT_EXTERNAL: sig_effect = sig_effect(3);
/// Changes nothing, and is meant to be repeated.
pub const LIBSIG_EFFECT_POLL: sig_effect = sig_effect(4);

enumeration!(sig_effect <=> Effect {
    LIBSIG_EFFECT_UNKNOWN: Unknown,
    LIBSIG_EFFECT_READ: Read,
    LIBSIG_EFFECT_WRITE: Write,
    LIBSIG_EFFECT_EXTERNAL: External,
    LIBSIG_EFFECT_POLL: Poll,
});

/// One tool call from a model's response. It travels in arrays, and never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_call {
    /// The provider's id. It may be empty or repeated: position identifies a call.
    ///
    /// A few parsed calls have an envelope: what libsig must remember in order to answer them, such as a field to echo.
    /// It follows the id here, after the two bytes 0x00 and 0xFF. Keep all of it with the call, and use sig_call_id for
    /// the id alone.
    pub id: sig_str,
    pub tool: sig_str,
    /// The argument text, as the model sent it.
    pub args: sig_str,
    /// Optional: overrides the tool's effect, as for a shell command known only to read.
    pub effect: sig_effect,
    pub has_effect: Flag,
    /// The provider sent it as a free-text ("custom") call, and wants a result of that kind.
    pub custom: Flag,
}

/// The provider's id, without any envelope. It lives as long as the call's `id`.
#[unsafe(no_mangle)]
pub extern "C" fn sig_call_id(call: Option<&sig_call>) -> sig_str {
    getter(call, |call| sig_str::of(split_id(call.id.bytes("id").unwrap_or_default()).0))
}

/// The `id` of a call in C.
pub(super) fn id_with_envelope(call: &Call<'_>) -> Vec<u8> {
    match call.envelope.as_str() {
        "" => call.id.as_bytes().to_vec(),
        envelope => [call.id.as_bytes(), ENVELOPE_MARK, envelope.as_bytes()].concat(),
    }
}

/// Bytes that are no envelope stay in the id, since a round answers a call whatever its id is.
fn split_id(bytes: &[u8]) -> (&[u8], Envelope) {
    let split = |at: usize| {
        let envelope = str::from_utf8(bytes[at..].strip_prefix(ENVELOPE_MARK)?).ok()?.parse().ok()?;
        Some((&bytes[..at], envelope))
    };
    memchr::memrchr(ENVELOPE_MARK[0], bytes).and_then(split).unwrap_or((bytes, Envelope::default()))
}

impl sig_call {
    /// `id` is from [`id_with_envelope`].
    pub(super) fn of(call: &Call<'_>, id: &[u8]) -> Self {
        Self {
            id: sig_str::of(id),
            tool: sig_str::of(&*call.tool),
            args: sig_str::of(&call.args),
            effect: call.effect.unwrap_or_default().into(),
            has_effect: call.effect.is_some().into(),
            custom: call.custom.into(),
        }
    }

    /// The call, whose name must be UTF-8: repairing it could make two tools one.
    pub(super) fn strict(&self) -> Result<Call<'_>> {
        self.tool.text("tool")?;
        self.lenient()
    }

    /// The call, whatever bytes the model put in its id and name: a round must answer it.
    pub(super) fn lenient(&self) -> Result<Call<'_>> {
        let (id, envelope) = split_id(self.id.bytes("id")?);
        Ok(Call {
            id: String::from_utf8_lossy(id),
            tool: String::from_utf8_lossy(self.tool.bytes("tool")?),
            args: Cow::Borrowed(self.args.bytes("args")?),
            effect: self.has_effect.presence_of(self.effect).map(TryInto::try_into).transpose()?,
            custom: self.custom.get(),
            envelope,
        })
    }
}

/// # Safety
/// `calls` is NULL or points at `count` calls that outlive `'a`.
pub(super) unsafe fn read_calls<'a>(
    calls: *const sig_call,
    count: usize,
    read: fn(&'a sig_call) -> Result<Call<'a>>,
) -> Result<Vec<Call<'a>>> {
    // SAFETY: the caller's promise is the one that `array` needs.
    let calls = unsafe { array(calls, count, "calls") }?;
    calls.iter().enumerate().map(|(index, call)| read(call).map_err(|error| error.in_call(index))).collect()
}

/// The calls of a round, refused before they are read if there are too many.
///
/// # Safety
/// As for [`read_calls`].
pub(super) unsafe fn read_round<'a>(calls: *const sig_call, count: usize) -> Result<Vec<Call<'a>>> {
    crate::limits::check_round_calls(count)?;
    // SAFETY: the caller's promise is the same.
    unsafe { read_calls(calls, count, sig_call::lenient) }
}
