//! Effectiveness

use std::mem::MaybeUninit;
use std::time::Duration;

use super::base::sig_str;
use super::boundary::boundary;
use super::context::sig_context;
use super::convert::{Flag, Growable, Out, give, give_optional, read_all, required};
use super::error::{sig_error, sig_status};
use super::owned::{sig_list, sig_text};
use super::view::sig_view;
use crate::time::micros;
use crate::{Effectiveness, Result};

/// One tool's statistics, over the calls that ran and answered.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_effectiveness {
    pub struct_size: usize,
    pub tool: sig_str,
    pub uses: u64,
    pub successes: u64,
    /// Successes that had a quality.
    pub scored: u64,
    pub total_duration_us: u64,
    /// The mean quality of the scored successes, or 0.5 if there is none.
    pub mean_quality: f64,
    /// It has 3 or more uses and a success rate over 0.7. This field and those below are derived, and ignored going in.
    pub reliable: Flag,
    pub mean_duration_us: u64,
    pub success_rate: f64,
    /// 0.6 * success_rate + 0.4 * mean_quality, or 0.5 if the tool has not been used.
    pub score: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_effectiveness {}

impl sig_effectiveness {
    fn of(row: &Effectiveness) -> Self {
        Self {
            tool: sig_str::of(&row.tool),
            uses: row.uses,
            successes: row.successes,
            scored: row.scored,
            total_duration_us: micros(row.total_duration),
            mean_quality: row.mean_quality,
            reliable: row.reliable.into(),
            mean_duration_us: micros(row.mean_duration()),
            success_rate: row.success_rate(),
            score: row.score(),
            ..Self::sized()
        }
    }

    fn to_rust(self) -> Result<Effectiveness> {
        let Self { uses, successes, scored, mean_quality, .. } = self;
        let total_duration = Duration::from_micros(self.total_duration_us);
        let unused = Effectiveness::new(self.tool.text("tool")?);
        Ok(Effectiveness { uses, successes, scored, total_duration, mean_quality, ..unused })
    }
}

/// One tool's statistics. An unused tool has no uses, and a score of 0.5. `out->tool` borrows `tool`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_effectiveness(
    context: Option<&sig_context>,
    tool: sig_str,
    out: *mut sig_effectiveness,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let row = required(context, "context")?.0.effectiveness(tool.text("tool")?);
        // SAFETY: the header's contract covers the pointer.
        unsafe { Out::new(out) }?.set(sig_effectiveness { tool, ..sig_effectiveness::of(&row) });
        Ok(())
    })
}

/// Every used tool's statistics, sorted by name. Read the list with sig_list_effectiveness.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_effectiveness_table(
    context: Option<&sig_context>,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_list::new(required(context, "context")?.0.effectiveness_table()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_effectiveness(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_effectiveness,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "statistics", out, sig_effectiveness::of) })
}

/// Replaces all statistics, as with those of an earlier session. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_set_effectiveness_table(
    context: Option<&sig_context>,
    rows: *const sig_effectiveness,
    count: usize,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the array.
        let rows = unsafe { read_all(rows, count, "rows") }?.into_iter().map(sig_effectiveness::to_rust);
        required(context, "context")?.0.set_effectiveness_table(rows.collect::<Result<_>>()?)
    })
}

/// The name of the best-scoring tool of `view` with a success rate over 0.7, other than `failed` and the last 3 used.
/// Ties go by name. `*out` is NULL if there is none. Nothing is run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_suggest_fallback(
    context: Option<&sig_context>,
    failed: sig_str,
    view: *const sig_view,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the handle.
        let view = required(unsafe { sig_view::borrow(view) }, "view")?;
        let fallback = required(context, "context")?.0.suggest_fallback(failed.text("failed")?, &view);
        give_optional(required(out, "out")?, fallback.map(sig_text::new));
        Ok(())
    })
}
