//! Rounds

use std::mem::MaybeUninit;
use std::sync::{Mutex, OnceLock};

use hashbrown::HashMap;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::{read_round, sig_call};
use super::context::sig_context;
use super::convert::{Frozen, Out, give, item, required};
use super::error::{sig_error, sig_status};
use super::guard::{sig_ruling, sig_verdict};
use super::invocation::sig_invocation;
use super::planned::{sig_batch, sig_planned_call};
use super::result::{ResultLayout, sig_result};
use super::round_options::{GivenOptions, sig_round_options};
use super::view::sig_view;
use crate::sync::lock;
use crate::{Batch, Error, ErrorKind, Outcome, PlannedCall, Result, Round};

/// The calls of one model response. Once finished, it has exactly one result for each, in call order, whatever happened.
/// All that is read from it lives as long as it does.
pub struct sig_round {
    pub(super) round: Round,
    lent: Mutex<Frozen<Lent>>,
    result_layouts: OnceLock<Vec<OnceLock<Frozen<ResultLayout>>>>,
}

/// The plan may change, and what C has read of it may not. So each version of a call or a batch that was read is kept.
#[derive(Default)]
struct Lent {
    /// By position and revision.
    calls: HashMap<(usize, u64), Box<(PlannedCall, sig_invocation)>>,
    /// By their calls.
    batches: HashMap<Vec<usize>, Box<(Batch, sig_batch)>>,
}

impl sig_round {
    pub(super) fn new(round: Round) -> Self {
        Self { round, lent: Mutex::default(), result_layouts: OnceLock::new() }
    }

    pub(super) fn lend_call(&self, index: usize, call: &PlannedCall) -> sig_planned_call {
        // A clone of a call shares its invocation's strings.
        let keep = || Box::new((call.clone(), sig_invocation::of(&call.invocation)));
        let Frozen(lent) = &mut *lock(&self.lent);
        let (call, invocation) = &**lent.calls.entry((index, call.facts.revision)).or_insert_with(keep);
        sig_planned_call::of(call, invocation)
    }

    pub(super) fn lend_batch(&self, batch: Batch) -> &sig_batch {
        let Frozen(lent) = &mut *lock(&self.lent);
        let kept = lent.batches.entry(batch.calls.clone()).or_insert_with(|| {
            let shown = sig_batch::of(&batch);
            Box::new((batch, shown))
        });
        let shown = &raw const kept.1;
        // SAFETY: the box is neither changed nor dropped before the round is.
        unsafe { &*shown }
    }

    pub(super) fn outcome(&self) -> Result<&Outcome> {
        self.round.outcome().ok_or_else(|| Error::new(ErrorKind::Busy, "the round is still open; finish it first"))
    }
}

/// Plans `calls`, runs them through the vtables of the view's tools and sources, and finishes the round. A bad call or
/// a failing tool is no error here: it is that call's result. If this fails, nothing has run. `options` may be NULL.
/// Nobody can decide on a held call here, so it is cancelled.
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
            unsafe { (sig_view::borrow(view), read_round(calls, count)?, GivenOptions::read(options)?) };
        let (context, view, out) = (required(context, "context")?, required(view, "view")?, required(out, "out")?);
        give(
            out,
            sig_round::new(options.used_by(|options| context.0.plan(Some(&view), &calls, options))?.run_and_finish()?),
        );
        Ok(())
    })
}

/// How many calls the round has planned.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_count(round: Option<&sig_round>) -> usize {
    getter(round, |round| round.round.with_plan(|calls, _| calls.len()))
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

/// Freeing an open round finishes it, which may run its callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn sig_round_free(round: Option<Box<sig_round>>) {
    getter(round, drop);
}
