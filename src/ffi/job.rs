//! Jobs: what a running tool can do

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::{read_round, sig_call};
use super::convert::{Out, give, required};
use super::error::{sig_error, sig_status};
use super::invocation::sig_invocation;
use super::read_result::GivenResult;
use super::result::sig_result;
use super::round::sig_round;
use super::round_options::RoundUser;
use super::tool::sig_job;

/// The call's first attempt: its id, tool and arguments. The arguments are valid JSON, unless the tool is freeform.
/// It lives as long as the job.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_invocation(job: Option<&sig_job>) -> *const sig_invocation {
    job.map_or(ptr::null(), |job| &job.invocation)
}

/// The call's position among those that were dispatched together, by which a host finds its provider's id.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_index(job: Option<&sig_job>) -> usize {
    getter(job, |job| job.job.index())
}

/// The `user` pointer in the options of the call's round.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_user(job: Option<&sig_job>) -> *mut c_void {
    getter(job, |job| job.job.user::<RoundUser>().map_or(ptr::null_mut(), RoundUser::pointer))
}

/// Whether the call may change things, so that it must end before the next of its batch starts.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_is_ordered(job: Option<&sig_job>) -> bool {
    getter(job, |job| job.job.is_ordered())
}

/// Whether the call should stop: it has timed out, or its round was cancelled or interrupted.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_is_cancelled(job: Option<&sig_job>) -> bool {
    getter(job, |job| job.job.is_cancelled())
}

/// Gives the call its result, as sig_round_complete does. A job that is left without one is abandoned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_job_complete(
    job: Option<&sig_job>,
    result: *const sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let job = required(job, "job")?.job;
        // SAFETY: the header's contract covers the pointer.
        unsafe { GivenResult::read(result) }?.complete(job.round, job.index())
    })
}

/// Whether the call has a result, even one with a bad detail. Ask before you answer it with an error of your own.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_has_result(job: Option<&sig_job>) -> bool {
    getter(job, |job| job.job.round.has_result(job.job.index()))
}

/// Says why the job's whole batch failed. Its calls that have no result when the callback returns carry this message.
#[unsafe(no_mangle)]
pub extern "C" fn sig_job_fail_batch(
    job: Option<&sig_job>,
    message: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let message = String::from_utf8_lossy(message.bytes("message")?);
        required(job, "job")?.batch_failure.get_or_init(|| message.into_owned());
        Ok(())
    })
}

/// Notes a failed attempt and starts the next, as sig_round_retry does. The strings of `out` live as long as the job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_job_retry(
    job: Option<&sig_job>,
    failure: *const sig_result,
    out: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (failure, out) = unsafe { (GivenResult::read(failure)?, Out::new(out)?) };
        let job = required(job, "job")?.job;
        // A retry shares its strings with the planned call, so they outlive this value.
        out.set(sig_invocation::of(&failure.retry(job.round, job.index())?));
        Ok(())
    })
}

/// Runs child calls, as planned by sig_round_plan_children. `out` is their finished round, which the caller frees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_job_dispatch_children(
    job: Option<&sig_job>,
    calls: *const sig_call,
    count: usize,
    out: Option<&mut MaybeUninit<*mut sig_round>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (job, out) = (required(job, "job")?.job, required(out, "out")?);
        // SAFETY: the header's contract covers the array.
        let calls = unsafe { read_round(calls, count) }?;
        give(out, sig_round::new(job.plan_children(&calls)?.run_and_finish()?));
        Ok(())
    })
}
