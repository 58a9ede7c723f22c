//! Open rounds: streaming, approval and saving

use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::boundary;
use super::call::sig_call;
use super::context::sig_context;
use super::convert::{give, required};
use super::error::{sig_error, sig_status};
use super::hooks::{read_answer, sig_gate_answer};
use super::owned::sig_text;
use super::round::sig_round;
use super::round_options::{GivenOptions, sig_round_options};
use super::view::sig_view;
use crate::Round;

/// Opens a round for a response that is still arriving: add each call, and then seal the round. The plan and the results
/// are those that sig_context_plan would give. `view` and `options` may be NULL, as there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_open(
    context: Option<&sig_context>,
    view: *const sig_view,
    options: *const sig_round_options,
    out: Option<&mut MaybeUninit<*mut sig_round>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (view, options) = unsafe { (sig_view::borrow(view), GivenOptions::read(options)?) };
        let (context, out) = (required(context, "context")?, required(out, "out")?);
        give(out, sig_round::new(options.used_by(|options| context.0.open(view.as_deref(), options))?));
        Ok(())
    })
}

/// Adds the next call of the response, which may start at once. `out_index` may be NULL. After the seal, this is
/// LIBSIG_ERROR_INVALID_ARGUMENT.
///
/// When one more block would stop the run, the calls are planned only at the seal, because a stop refuses a response
/// whole. Until then sig_round_count is 0, and sig_round_call does not know them.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_add(
    round: Option<&sig_round>,
    call: Option<&sig_call>,
    out_index: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let index = required(round, "round")?.round.add(&required(call, "call")?.lenient()?)?;
        out_index.map(|out| out.write(index));
        Ok(())
    })
}

/// Says that the response has ended, so that no call will be added. Sealing again does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_seal(
    round: Option<&sig_round>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(round, "round").map(|round| round.round.seal()))
}

/// Runs calls through the vtables of the view's tools and sources, also those that other threads add. It returns when
/// nothing more can run, and the round is sealed, interrupted or finished. `out_held_count`, which may be NULL, gets the
/// number of calls that sig_round_call shows as `held`. If it is 0, finish the round. It is LIBSIG_ERROR_BUSY if the round
/// is being run already.
///
/// A batch with a timeout runs on a thread of its own, which is left behind if its tool does not return. Do not unload
/// the library after that.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_run(
    round: Option<&sig_round>,
    out_held_count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let held = required(round, "round")?.round.run()?;
        out_held_count.map(|out| out.write(held.len()));
        Ok(())
    })
}

/// Answers for a held call. The round must then be run again, unless it is still running. If new arguments are not
/// valid, this fails and the call stays held. It is LIBSIG_ERROR_ANSWERED if the call is not held, or no longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_decide(
    round: Option<&sig_round>,
    index: usize,
    answer: *const sig_gate_answer,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || required(round, "round")?.round.decide(index, &unsafe { read_answer(answer) }?))
}

/// Starts no further call, and tells those that run to stop, as a timeout does. Their results carry `reason`, which may
/// be empty. A cancel handle is gentler: it waits for the calls that run, and keeps their results.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_interrupt(
    round: Option<&sig_round>,
    reason: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(round, "round")?.round.interrupt(&String::from_utf8_lossy(reason.bytes("reason")?));
        Ok(())
    })
}

/// The open round and its context, as versioned JSON. It can be taken at any moment, also by the observer, and the round
/// goes on as it was. A finished round cannot be saved, nor can a round of child calls.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_snapshot(
    round: Option<&sig_round>,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_text::new(required(round, "round")?.round.snapshot()?));
        Ok(())
    })
}

/// Takes a snapshot and lets go of the round, which is to go on only where it is restored. Here nothing more starts, and
/// the observer hears nothing more. Use the restored context from then on: this one has recorded the waiting calls as
/// cancelled. On an error the round stays as it was. Free it as usual.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_suspend(
    round: Option<&sig_round>,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_text::new(required(round, "round")?.round.suspend()?));
        Ok(())
    })
}

/// The context and the round that sig_round_snapshot saved, in any language. The round is sealed. Every call keeps its
/// invocation id and its decision. One that was running has an unknown outcome, and does not run again. One that has yet
/// to start is refused if `view` lacks its tool, or no longer accepts its arguments. `view` and `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_restore(
    snapshot: sig_str,
    view: *const sig_view,
    options: *const sig_round_options,
    out_context: Option<&mut MaybeUninit<*mut sig_context>>,
    out_round: Option<&mut MaybeUninit<*mut sig_round>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (view, options) = unsafe { (sig_view::borrow(view), GivenOptions::read(options)?) };
        let (out_context, out_round) = (required(out_context, "out_context")?, required(out_round, "out_round")?);
        let snapshot = snapshot.bytes("snapshot")?;
        let (context, round) = options.used_by(|options| Round::restore(snapshot, view.as_deref(), options))?;
        give(out_context, sig_context(context));
        give(out_round, sig_round::new(round));
        Ok(())
    })
}
