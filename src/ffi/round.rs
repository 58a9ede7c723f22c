//! Rounds

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicPtr;
use std::sync::{Arc, OnceLock};

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::{read_round, sig_call};
use super::cancel::sig_cancel;
use super::context::sig_context;
use super::convert::{Flag, Frozen, Growable, Out, give, item, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::guard::{sig_ruling, sig_verdict};
use super::invocation::sig_invocation;
use super::result::{ResultLayout, sig_result};
use super::view::sig_view;
use crate::{Error, ErrorKind, Outcome, Result, Round, RoundOptions};

/// The options of one round. Its child calls inherit them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_round_options {
    pub struct_size: usize,
    /// How many batches of a wave dispatch runs at once. At 0 or 1, all run on the caller's thread.
    pub max_parallel: usize,
    /// Optional: once this is tripped, no further call starts.
    pub cancel: *const sig_cancel,
    pub has_time_ms: Flag,
    /// Optional: the round's time, in milliseconds since the Unix epoch. With it the round measures no time, and a call
    /// takes the duration that its result gives, so that replays are exact.
    pub time_ms: u64,
    /// Optional: for the round's tools, which get it from sig_job_user. libsig does nothing else with it.
    pub user: *mut c_void,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_round_options {}

/// # Safety
/// `options` is NULL or valid, and so is its cancel handle.
pub(super) unsafe fn read_options(options: *const sig_round_options) -> Result<RoundOptions> {
    // SAFETY: the caller vouches for both pointers.
    let (given, cancel) = unsafe {
        let given = read_or_default(options, "options")?;
        (given, given.cancel.as_ref())
    };
    Ok(RoundOptions {
        time_ms: given.has_time_ms.presence_of(given.time_ms),
        max_parallel: given.max_parallel,
        cancel: cancel.map(|cancel| cancel.0.clone()),
        // An atomic is the standard pointer that may cross threads.
        user: (!given.user.is_null()).then(|| Arc::new(AtomicPtr::new(given.user)) as _),
    })
}

/// The calls of one model response. Once finished, it has exactly one result for each, in call order, whatever happened.
/// All that is read from it lives as long as it does.
pub struct sig_round {
    pub(super) round: Round,
    pub(super) planned_invocations: OnceLock<Frozen<Vec<sig_invocation>>>,
    result_layouts: OnceLock<Vec<OnceLock<Frozen<ResultLayout>>>>,
}

impl sig_round {
    pub(super) fn new(round: Round) -> Self {
        Self { round, planned_invocations: OnceLock::new(), result_layouts: OnceLock::new() }
    }

    pub(super) fn outcome(&self) -> Result<&Outcome> {
        self.round.outcome().ok_or_else(|| Error::new(ErrorKind::Busy, "the round is still open; finish it first"))
    }
}

/// Plans `calls`, runs them through the vtables of the view's tools and sources, and finishes the round. A bad call or
/// a failing tool is no error here: it is that call's result. If this fails, nothing has run. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_dispatch(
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
        let (context, view, out) = (required(context, "context")?, required(view, "view")?, required(out, "out")?);
        give(out, sig_round::new(context.0.plan(Some(&view), &calls, &options)?.run()));
        Ok(())
    })
}

/// How many calls the round has.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_count(round: Option<&sig_round>) -> usize {
    getter(round, |round| round.round.calls().len())
}

/// The result of the call at `index`. It is LIBSIG_ERROR_BUSY until the round is finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_result(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let round = required(round, "round")?;
        let results = round.outcome()?.results();
        let result = item(results, index, "calls")?;
        let layouts = round.result_layouts.get_or_init(|| results.iter().map(|_| OnceLock::new()).collect());
        let Frozen(layout) = layouts[index].get_or_init(|| Frozen(ResultLayout::of(result)));
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(layout.show(result));
        Ok(())
    })
}

/// The attempt that gave the result at `index`: the planned one, unless the call was retried. It is LIBSIG_ERROR_BUSY
/// until the round is finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_invocation(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_invocation,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let outcome = required(round, "round")?.outcome()?;
        let out_of_range = || Error::out_of_range(index, outcome.calls().len(), "calls");
        let invocation = outcome.invocation(index).ok_or_else(out_of_range)?;
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(sig_invocation::of(invocation));
        Ok(())
    })
}

/// The guard's strongest verdict. Blocks and stops are known from the plan, and warnings once the round is finished.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_verdict(round: Option<&sig_round>) -> sig_verdict {
    getter(round, |round| round.round.verdict().into())
}

/// What to tell the model after the results of a finished round, or empty. It is kept apart from them, so that it is
/// never taken for a file's content.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_notice(round: Option<&sig_round>) -> sig_str {
    getter(round, |round| sig_str::of_optional(round.round.outcome().and_then(Outcome::notice)))
}

/// How many rulings a finished round has.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_ruling_count(round: Option<&sig_round>) -> usize {
    getter(round, |round| round.round.outcome().map_or(0, |outcome| outcome.rulings().len()))
}

/// The rulings of a finished round, in call order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_round_ruling(
    round: Option<&sig_round>,
    index: usize,
    out: *mut sig_ruling,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let ruling = item(required(round, "round")?.outcome()?.rulings(), index, "rulings")?;
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(sig_ruling::of(ruling));
        Ok(())
    })
}

/// Freeing an open round finishes it.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_free(round: Option<Box<sig_round>>) {
    getter(round, drop);
}
