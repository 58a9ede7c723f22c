//! Plans: rounds that the host runs itself

use std::mem::MaybeUninit;
use std::ptr;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::{read_round, sig_call, sig_effect};
use super::context::sig_context;
use super::convert::{Flag, Frozen, Growable, Out, give, item, required};
use super::error::{sig_error, sig_status};
use super::invocation::sig_invocation;
use super::read_result::GivenResult;
use super::result::sig_result;
use super::round::{read_options, sig_round, sig_round_options};
use super::tool::{Foreign, sig_handler};
use super::view::sig_view;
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
/// The arguments are not JSON, are past a limit, or break the tool's schema.
pub const LIBSIG_REFUSAL_INVALID_ARGUMENTS: sig_refusal = sig_refusal(2);
/// The guard blocked the call or stopped the round.
pub const LIBSIG_REFUSAL_LOOP: sig_refusal = sig_refusal(3);

enumeration!(sig_refusal <=> Refusal {
    LIBSIG_REFUSAL_UNKNOWN_TOOL: UnknownTool,
    LIBSIG_REFUSAL_INVALID_ARGUMENTS: InvalidArguments,
    LIBSIG_REFUSAL_LOOP: Loop,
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
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_planned_call {}
// SAFETY: as above.
unsafe impl Growable for sig_batch {}

impl sig_planned_call {
    fn of(call: &PlannedCall, invocation: &sig_invocation) -> Self {
        let common = Self {
            id: sig_str::of(&call.id),
            invocation,
            effect: call.effect.into(),
            refusal: LIBSIG_REFUSAL_NONE,
            custom: call.custom.into(),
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
    fn of(batch: &Batch) -> Self {
        Self {
            wave: batch.wave,
            ordered: batch.ordered.into(),
            handler: batch.handler.as_deref().map_or(ptr::null(), |handler| &Foreign::behind(handler).handler),
            calls: batch.calls.as_ptr(),
            call_count: batch.calls.len(),
            ..Self::sized()
        }
    }
}

/// Decides which of `calls` run, which share a result and which are refused, and opens their round. Run its batches in
/// order, starting and completing each call, and then finish it. With a NULL view, every tool is taken to exist and to
/// be freeform. `options` may be NULL. It is LIBSIG_ERROR_BUSY while another round of the context is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_plan(
    context: Option<&sig_context>,
    view: *const sig_view,
    calls: *const sig_call,
    count: usize,
    options: *const sig_round_options,
    out: Option<&mut MaybeUninit<*mut sig_round>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers all three pointers.
        let (view, calls, options) =
            unsafe { (sig_view::borrow(view), read_round(calls, count)?, read_options(options)?) };
        let (context, out) = (required(context, "context")?, required(out, "out")?);
        give(out, sig_round::new(context.0.plan(view.as_deref(), &calls, &options)?));
        Ok(())
    })
}

/// The plan for the call at `index`. A dispatched round has one too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_call(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_planned_call,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let sig_round { round, planned_invocations, .. } = required(round, "round")?;
        let call = item(round.calls(), index, "calls")?;
        let Frozen(invocations) = planned_invocations
            .get_or_init(|| Frozen(round.calls().iter().map(|call| sig_invocation::of(&call.invocation)).collect()));
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(sig_planned_call::of(call, &invocations[index]));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_round_batch_count(round: Option<&sig_round>) -> usize {
    getter(round, |round| round.round.batches().len())
}

/// The batches, in the order to run them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_batch(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_batch,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let batch = item(required(round, "round")?.round.batches(), index, "batches")?;
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(sig_batch::of(batch));
        Ok(())
    })
}

/// Marks a call as started. From now on, if it is left unanswered, it may have taken effect. LIBSIG_ERROR_ANSWERED says
/// that the call must not run: it has its result, or the round is finished or cancelled. The order of the waves is the
/// host's to keep, and starting twice is harmless.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_start(
    round: Option<&sig_round>,
    index: usize,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(round, "round")?.round.start(index))
}

/// Gives a call its result. Calls complete in any order, from any thread, and once: a late result is
/// LIBSIG_ERROR_ANSWERED, and changes nothing. A score outside 0 to 1 is an error, but the tool has run: the call keeps
/// its result, without the metadata.
///
/// Any other bad detail is an error that leaves the call open for a corrected result. If none comes, the call keeps
/// this one, without that detail. docs/rounds.md lists the details.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_complete(
    round: Option<&sig_round>,
    index: usize,
    result: *const sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { GivenResult::read(result) }?.complete(&required(round, "round")?.round, index))
}

/// Gives up on a call, as after a timeout or a failed batch. Its result carries `reason`, and is
/// LIBSIG_RESULT_CANCELLED if it never started or only reads or polls, or else LIBSIG_RESULT_OUTCOME_UNKNOWN.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_abandon(
    round: Option<&sig_round>,
    index: usize,
    reason: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(round, "round")?.round.abandon(index, &String::from_utf8_lossy(reason.bytes("reason")?))
    })
}

/// Notes that an attempt ended in `failure`, and starts the next, which is written to `out`. The history gets both, and
/// the model and the guard see only the last. Once the round is cancelled, no attempt starts: `failure` becomes the
/// call's result, and this is LIBSIG_ERROR_ANSWERED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_retry(
    round: Option<&sig_round>,
    index: usize,
    failure: *const sig_result,
    out: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (failure, out) = unsafe { (GivenResult::read(failure)?, Out::new(out)?) };
        // A retry shares its strings with the planned call, so they outlive this value.
        out.set(sig_invocation::of(&failure.retry(&required(round, "round")?.round, index)?));
        Ok(())
    })
}

/// Plans calls that the unanswered call at `index` makes, under the same view and options. They are recorded with their
/// parent's id when their own round finishes. The guard does not see them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_plan_children(
    round: Option<&sig_round>,
    index: usize,
    calls: *const sig_call,
    count: usize,
    out: Option<&mut MaybeUninit<*mut sig_round>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (round, out) = (required(round, "round")?, required(out, "out")?);
        // SAFETY: the header's contract covers the array.
        give(out, sig_round::new(round.round.plan_children(index, &unsafe { read_round(calls, count) }?)?));
        Ok(())
    })
}

/// Abandons every call that is still open, records the round, and frees the context for the next. Finishing again does
/// nothing.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_finish(
    round: Option<&sig_round>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(round, "round")?.round.finish();
        Ok(())
    })
}
