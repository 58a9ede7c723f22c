//! Steps: driving a round from your own event loop

use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::boundary;
use super::convert::{Flag, Growable, Out, optional_time, required};
use super::error::{sig_error, sig_status};
use super::planned::sig_batch;
use super::round::sig_round;
use crate::Step;

/// What the driver of a round must do next.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_step_kind(pub i32);
/// Nothing is left to run. Finish the round.
pub const LIBSIG_STEP_DONE: sig_step_kind = sig_step_kind(0);
/// Run `batch`, complete its calls, and end it. Its calls have started, and so has its timer.
pub const LIBSIG_STEP_RUN: sig_step_kind = sig_step_kind(1);
/// Tell the code of `batch` to stop. Results that it gives within the grace period count as partial output.
pub const LIBSIG_STEP_STOP: sig_step_kind = sig_step_kind(2);
/// Nothing can be done until the round or its parent is changed, as by a result or a new call, or `limit_us` has passed.
pub const LIBSIG_STEP_WAIT: sig_step_kind = sig_step_kind(3);
/// Nothing runs, and the rest waits for sig_round_decide on the calls that are `held`. Now is the time to save the round.
pub const LIBSIG_STEP_HELD: sig_step_kind = sig_step_kind(4);

/// One answer of sig_round_step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_step {
    pub struct_size: usize,
    pub kind: sig_step_kind,
    /// For a stop: whether the batch's own time is up. If not, the whole round was interrupted, or is out of time.
    pub timed_out: Flag,
    pub has_limit_us: Flag,
    /// Optional, for a wait: the microseconds until the next deadline.
    pub limit_us: u64,
    /// The batch to run or to stop, or NULL. It lives as long as the round.
    pub batch: *const sig_batch,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_step {}

impl sig_step {
    fn of(step: Step, round: &sig_round) -> Self {
        let of_kind = |kind| Self { kind, ..Self::sized() };
        match step {
            Step::Run { batch } => Self { batch: round.lend_batch(batch), ..of_kind(LIBSIG_STEP_RUN) },
            Step::Stop { batch, timed_out } => {
                Self { batch: round.lend_batch(batch), timed_out: timed_out.into(), ..of_kind(LIBSIG_STEP_STOP) }
            }
            Step::Wait { limit } => {
                // It is rounded up, so that a driver does not wake before the deadline.
                let limit_us = limit.unwrap_or_default().as_nanos().div_ceil(1000).try_into().unwrap_or(u64::MAX);
                Self { has_limit_us: limit.is_some().into(), limit_us, ..of_kind(LIBSIG_STEP_WAIT) }
            }
            Step::Held { .. } => of_kind(LIBSIG_STEP_HELD),
            Step::Done => of_kind(LIBSIG_STEP_DONE),
        }
    }
}

/// Says what to do next. It never waits. Call it again after each step, and after each change to the round.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_step(
    round: Option<&sig_round>,
    out: *mut sig_step,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let (round, out) = (required(round, "round")?, unsafe { Out::new(out) }?);
        out.set(sig_step::of(round.round.step(), round));
        Ok(())
    })
}

/// Runs the batch of a step through its vtable, on this thread, and ends it. `first_call` is the first of its `calls`.
/// It is LIBSIG_ERROR_ANSWERED if the batch has been run or ended already.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_run_batch(
    round: Option<&sig_round>,
    first_call: usize,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(round, "round")?.round.run_batch_at(first_call))
}

/// Says that your code for the batch of a step has returned. Its calls that have no result are abandoned, with `failure`
/// as the reason if it is not empty. Ending a batch again, or one that was given up, does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_end_batch(
    round: Option<&sig_round>,
    first_call: usize,
    failure: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let failure = String::from_utf8_lossy(failure.bytes("failure")?);
        required(round, "round")?.round.end_batch_at(first_call, Some(&*failure).filter(|text| !text.is_empty()))
    })
}

/// Moves the round's clock forward, so that a test need not wait for a timeout.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_advance(
    round: Option<&sig_round>,
    time_us: u64,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(round, "round")?.round.advance(optional_time(time_us, "time_us")?.unwrap_or_default());
        Ok(())
    })
}
