//! Plans: rounds that the host runs itself

use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::{read_round, sig_call};
use super::context::sig_context;
use super::convert::{Out, give, item, required};
use super::error::{sig_error, sig_status};
use super::invocation::sig_invocation;
use super::planned::{sig_batch, sig_planned_call};
use super::read_result::GivenResult;
use super::result::sig_result;
use super::round::sig_round;
use super::round_options::{GivenOptions, sig_round_options};
use super::view::sig_view;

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
            unsafe { (sig_view::borrow(view), read_round(calls, count)?, GivenOptions::read(options)?) };
        let (context, out) = (required(context, "context")?, required(out, "out")?);
        give(out, sig_round::new(options.used_by(|options| context.0.plan(view.as_deref(), &calls, options))?));
        Ok(())
    })
}

/// The plan for the call at `index`, as it is now. A dispatched round has one too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_call(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_planned_call,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let round = required(round, "round")?;
        let call =
            round.round.with_plan(|calls, _| item(calls, index, "calls").map(|call| round.lend_call(index, call)))?;
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(call);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_round_batch_count(round: Option<&sig_round>) -> usize {
    getter(round, |round| round.round.with_plan(|_, batches| batches.len()))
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
        let round = required(round, "round")?;
        let batch = round.round.with_plan(|_, batches| item(batches, index, "batches").cloned())?;
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(*round.lend_batch(batch));
        Ok(())
    })
}

/// Marks a call as started. From now on, if it is left unanswered, it may have taken effect. LIBSIG_ERROR_ANSWERED says
/// that the call must not run: it has its result, or the round is finished or cancelled. LIBSIG_ERROR_BUSY says that it
/// is held. The order of the waves is the host's to keep, and starting twice is harmless.
/// Unlike a step, this does not wait for an observer that is busy on another thread.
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

/// Gives up on a call. Its result carries `reason`, and is LIBSIG_RESULT_CANCELLED if it never started or only reads or
/// polls, or else LIBSIG_RESULT_OUTCOME_UNKNOWN.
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
/// the model and the guard see only the last. Once the call is cancelled, no attempt starts: `failure` becomes the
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

/// Seals the round, abandons every call that is still open, records the round, and frees the context for the next.
/// Finishing again does nothing.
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
