//! Hooks: the gate, the rewriter and the observer

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Mutex;

use super::base::sig_str;
use super::boundary::boundary;
use super::convert::{Flag, Growable, read, required};
use super::error::{sig_error, sig_status};
use super::guard::sig_ruling;
use super::invocation::sig_invocation;
use super::planned::sig_planned_call;
use super::read_result::GivenResult;
use super::result::{ResultLayout, sig_result};
use crate::limits::MAX_ARGS_BYTES;
use crate::round::{GATE_FAILED, left_out};
use crate::sync::lock;
use crate::{Event, EventKind, GateAction, GateAnswer, PlannedCall, Result, Status, ToolResult};

/// What the host wants done with a call.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_gate_action(pub i32);
/// The host does not object. A call that the guard blocked stays blocked.
pub const LIBSIG_GATE_ALLOW: sig_gate_action = sig_gate_action(0);
/// It does not run.
pub const LIBSIG_GATE_REFUSE: sig_gate_action = sig_gate_action(1);
/// It waits for sig_round_decide, and so do the calls of later waves.
pub const LIBSIG_GATE_HOLD: sig_gate_action = sig_gate_action(2);
/// It runs, even if the guard blocked it.
pub const LIBSIG_GATE_OVERRIDE: sig_gate_action = sig_gate_action(3);

enumeration!(sig_gate_action <=> GateAction {
    LIBSIG_GATE_ALLOW: Allow,
    LIBSIG_GATE_REFUSE: Refuse,
    LIBSIG_GATE_HOLD: Hold,
    LIBSIG_GATE_OVERRIDE: Override,
});

/// The host's answer about a call, from its gate or to sig_round_decide.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_gate_answer {
    pub struct_size: usize,
    pub action: sig_gate_action,
    pub has_args: Flag,
    /// Why it is refused, for the model.
    pub reason: sig_str,
    /// Optional: arguments for the tool in place of the model's. They are validated too. The guard judges the model's.
    pub args: sig_str,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_gate_answer {}

/// # Safety
/// `answer` is NULL or valid, and so is all that it points at.
pub(super) unsafe fn read_answer(answer: *const sig_gate_answer) -> Result<GateAnswer> {
    // SAFETY: the caller vouches for the struct.
    let given = unsafe { read(answer, "answer") }?;
    let args = given.args.within(MAX_ARGS_BYTES, "bytes of arguments")?;
    let args = args.bytes("args")?;
    Ok(GateAnswer {
        action: given.action.try_into()?,
        reason: String::from_utf8_lossy(given.reason.bytes("reason")?).into_owned(),
        args: (given.has_args.get() || !args.is_empty()).then(|| args.to_vec()),
    })
}

/// Takes a gate's answer. It belongs to the library, and is valid on any thread until the callback that got it returns.
pub struct sig_gate(Mutex<GateAnswer>);

impl sig_gate {
    pub(super) fn ask(call: &PlannedCall, callback: impl FnOnce(&sig_planned_call, &Self)) -> GateAnswer {
        let gate = Self(Mutex::default());
        callback(&sig_planned_call::of(call, &sig_invocation::of(&call.invocation)), &gate);
        std::mem::take(&mut lock(&gate.0))
    }
}

/// Answers for the call that the gate was asked about. A gate that gives no answer allows the call. If this fails, as
/// it does for a NULL answer, the call is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_gate_decide(
    gate: Option<&sig_gate>,
    answer: *const sig_gate_answer,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let kept = &mut *lock(&required(gate, "gate")?.0);
        *kept = GateAnswer::refuse(GATE_FAILED);
        // SAFETY: the header's contract covers the pointer.
        *kept = unsafe { read_answer(answer) }?;
        Ok(())
    })
}

/// Takes a rewriter's result. It belongs to the library, and is valid on any thread until the callback that got it
/// returns.
pub struct sig_rewrite {
    status: Status,
    replacement: Mutex<Option<ToolResult>>,
}

impl sig_rewrite {
    pub(super) fn ask(
        call: &PlannedCall,
        result: ToolResult,
        callback: impl FnOnce(&sig_planned_call, &sig_result, &Self),
    ) -> ToolResult {
        let rewrite = Self { status: result.status, replacement: Mutex::default() };
        let (invocation, layout) = (sig_invocation::of(&call.invocation), ResultLayout::of(&result));
        callback(&sig_planned_call::of(call, &invocation), &layout.show_for_editing(&result), &rewrite);
        lock(&rewrite.replacement).take().unwrap_or(result)
    }
}

/// Replaces the result that the rewriter was shown. Copy that struct, change its `text` or its `parts`, leave the other
/// as it is, and pass it here. An emptied `text` is a change too; to keep no parts at all, empty both. A bad detail is an
/// error, and is left out. If the result cannot be read, as when it is NULL, the call keeps its status and its output is
/// left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_rewrite_replace(
    rewrite: Option<&sig_rewrite>,
    result: *const sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let rewrite = required(rewrite, "rewrite")?;
        let replacement = &mut *lock(&rewrite.replacement);
        *replacement = Some(left_out(rewrite.status));
        // SAFETY: the header's contract covers the pointer.
        let (result, details) = unsafe { GivenResult::read_rewritten(result) }?.without_flaws();
        details.and(replacement.insert(result).check())
    })
}

/// What has happened to a call. A later release may add kinds.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_event_kind(pub i32);
/// It has its place in the plan. It may be held. This comes first, and once.
pub const LIBSIG_EVENT_PLANNED: sig_event_kind = sig_event_kind(0);
/// It will run once the observer has returned. If the observer interrupts the round, it is cancelled instead.
/// A retry does not give this event again.
pub const LIBSIG_EVENT_STARTED: sig_event_kind = sig_event_kind(1);
/// It has its result. This comes once for every call, also for one that did not run.
pub const LIBSIG_EVENT_ENDED: sig_event_kind = sig_event_kind(2);
/// The guard ruled on it. Blocks and stops come with the plan, and warnings when the round is finished.
pub const LIBSIG_EVENT_RULING: sig_event_kind = sig_event_kind(3);

enumeration!(sig_event_kind <=> EventKind {
    LIBSIG_EVENT_PLANNED: Planned,
    LIBSIG_EVENT_STARTED: Started,
    LIBSIG_EVENT_ENDED: Ended,
    LIBSIG_EVENT_RULING: Ruling,
});

/// What the observer hears. It lives until the callback returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_event {
    pub struct_size: usize,
    pub kind: sig_event_kind,
    /// For LIBSIG_EVENT_ENDED, whether its own time or the round's ran out while it ran.
    pub timed_out: Flag,
    /// The call's index in its round. For a child call, whose invocation has a parent, that is the round of children.
    pub index: usize,
    /// The call, with the provider's id.
    pub call: *const sig_planned_call,
    /// For LIBSIG_EVENT_ENDED, the result as the model gets it. It is NULL otherwise.
    pub result: *const sig_result,
    /// For LIBSIG_EVENT_RULING, the ruling. It is NULL otherwise.
    pub ruling: *const sig_ruling,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_event {}

impl sig_event {
    pub(super) fn tell(event: &Event, callback: impl FnOnce(&Self)) {
        let invocation = sig_invocation::of(&event.call.invocation);
        let call = sig_planned_call::of(&event.call, &invocation);
        let layout = event.result.as_ref().map(ResultLayout::of);
        let result = layout.as_ref().zip(event.result.as_ref()).map(|(layout, result)| layout.show(result));
        let ruling = event.ruling.as_ref().map(sig_ruling::of);
        callback(&Self {
            kind: event.kind.into(),
            timed_out: event.timed_out.into(),
            index: event.index,
            call: &call,
            result: result.as_ref().map_or(ptr::null(), ptr::from_ref),
            ruling: ruling.as_ref().map_or(ptr::null(), ptr::from_ref),
            ..Self::sized()
        });
    }
}
