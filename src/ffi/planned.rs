//! Planned calls and batches

use std::ptr;

use super::base::sig_str;
use super::call::sig_effect;
use super::convert::{Flag, Growable};
use super::foreign::Foreign;
use super::invocation::sig_invocation;
use super::tool::sig_handler;
use crate::time::micros;
use crate::{Batch, Decision, PlannedCall, Refusal};

/// What is to happen to a call.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_decision(pub i32);
/// It runs, in its `wave`.
pub const LIBSIG_DECISION_RUN: sig_decision = sig_decision(0);
/// It gets the result of the equal earlier call `shared_with`.
pub const LIBSIG_DECISION_SHARE: sig_decision = sig_decision(1);
/// It does not run, for its `refusal`. Its result is `message`.
pub const LIBSIG_DECISION_REFUSE: sig_decision = sig_decision(2);

/// Why a call is refused.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_refusal(pub i32);
pub const LIBSIG_REFUSAL_NONE: sig_refusal = sig_refusal(0);
/// The view has no such tool. A hidden tool looks the same as a missing one.
pub const LIBSIG_REFUSAL_UNKNOWN_TOOL: sig_refusal = sig_refusal(1);
/// The arguments were cut off, are not JSON, are past a limit, or break the tool's schema.
pub const LIBSIG_REFUSAL_INVALID_ARGUMENTS: sig_refusal = sig_refusal(2);
/// The guard blocked the call or stopped the round.
pub const LIBSIG_REFUSAL_LOOP: sig_refusal = sig_refusal(3);
/// The host refused it, at the gate or while it was held.
pub const LIBSIG_REFUSAL_HOST: sig_refusal = sig_refusal(4);

enumeration!(sig_refusal <=> Refusal {
    LIBSIG_REFUSAL_UNKNOWN_TOOL: UnknownTool,
    LIBSIG_REFUSAL_INVALID_ARGUMENTS: InvalidArguments,
    LIBSIG_REFUSAL_LOOP: Loop,
    LIBSIG_REFUSAL_HOST: Host,
});

/// A call with its place in the plan.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_planned_call {
    pub struct_size: usize,
    /// The provider's id, as it came.
    pub id: sig_str,
    /// The first attempt, with the arguments that the tool gets: for a tool that takes JSON, blank or null became {}.
    pub invocation: *const sig_invocation,
    /// The call's own effect if it has one, or else its tool's.
    pub effect: sig_effect,
    pub decision: sig_decision,
    pub refusal: sig_refusal,
    /// Whether it came as a free-text ("custom") call.
    pub custom: Flag,
    /// Counts from 0. Neighbouring reads and polls share a wave; any other call is a barrier, with a wave to itself.
    pub wave: usize,
    pub shared_with: usize,
    pub message: sig_str,
    /// For the host: not empty when this repeats an external call of the same round, and will run all the same.
    pub warning: sig_str,
    /// It waits for sig_round_decide. `decision` is what happens if it is allowed.
    pub held: Flag,
    /// The envelope that followed the id in its sig_call, or empty.
    pub envelope: sig_str,
}

/// Calls that go to one handler together. Batches with the same `wave` may run at once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_batch {
    pub struct_size: usize,
    /// The wave of its first call.
    pub wave: usize,
    /// Its calls may change things, so each must end before the next starts.
    pub ordered: Flag,
    /// NULL in a round without a view.
    pub handler: *const sig_handler,
    /// The indexes of its calls, in order. A single tool's batch has one.
    pub calls: *const usize,
    pub call_count: usize,
    /// The microseconds that its calls have: together, or each by itself if they are ordered. 0 is no limit.
    pub timeout_us: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_planned_call {}
// SAFETY: as above.
unsafe impl Growable for sig_batch {}

impl sig_planned_call {
    pub(super) fn of(call: &PlannedCall, invocation: &sig_invocation) -> Self {
        let common = Self {
            id: sig_str::of(&call.id),
            invocation,
            effect: call.effect.into(),
            refusal: LIBSIG_REFUSAL_NONE,
            custom: call.custom.into(),
            held: call.held.into(),
            envelope: sig_str::of(call.envelope.as_str()),
            message: sig_str::default(),
            warning: sig_str::of_optional(call.warning.as_ref()),
            ..Self::sized()
        };
        match call.decision {
            Decision::Run { wave } => Self { decision: LIBSIG_DECISION_RUN, wave, ..common },
            Decision::Share { with } => Self { decision: LIBSIG_DECISION_SHARE, shared_with: with, ..common },
            Decision::Refuse { reason, ref message } => Self {
                decision: LIBSIG_DECISION_REFUSE,
                refusal: reason.into(),
                message: sig_str::of(message),
                ..common
            },
        }
    }
}

impl sig_batch {
    pub(super) fn of(batch: &Batch) -> Self {
        Self {
            wave: batch.wave,
            ordered: batch.ordered.into(),
            handler: batch.handler.as_deref().map_or(ptr::null(), |handler| &Foreign::behind(handler).handler),
            calls: batch.calls.as_ptr(),
            call_count: batch.calls.len(),
            timeout_us: batch.timeout.map_or(0, micros),
            ..Self::sized()
        }
    }
}
