//! Saving a context as JSON, and restoring it. `docs/snapshots.md` describes the format.

mod options_v1;
mod v1;

use std::sync::MutexGuard;

use super::effectiveness::Table;
use super::refinement::LAST_RESULT_BYTES;
use super::{Context, ContextOptions, State, busy};
use crate::guard::snapshot::{EVIDENCE_VERSION, read_evidence, write_evidence};
use crate::snapshot::{self, damaged};
use crate::{Result, limits};

const FORMAT: &str = snapshot::CONTEXT_FORMAT;
const VERSION: u64 = 1;

impl Context {
    /// The context as versioned JSON, with its options. Fails with `Busy` while a round is open: save
    /// [that round](crate::Round::snapshot) instead.
    pub fn snapshot(&self) -> Result<String> {
        let state = self.state();
        if state.round_is_open || state.open_child_rounds > 0 {
            return Err(busy());
        }
        self.write_snapshot(state)
    }

    /// For the snapshot of its open round.
    pub(crate) fn snapshot_as_it_is(&self) -> Result<String> {
        self.write_snapshot(self.state())
    }

    fn write_snapshot(&self, state: MutexGuard<'_, State>) -> Result<String> {
        let options = ContextOptions { guard: state.guard_options.clone(), ..self.options().clone() };
        let saved = v1::Snapshot {
            format: FORMAT.to_owned(),
            version: VERSION,
            options: (&options).into(),
            history: state.history.0.iter().map(Into::into).collect(),
            last_result: state.last_result[..].into(),
            effectiveness: state.table.rows().map(Into::into).collect(),
            patterns: state.patterns.0.iter().map(Into::into).collect(),
            evidence_version: EVIDENCE_VERSION,
            evidence: write_evidence(&state.guard)?,
        };
        drop(state);
        snapshot::write(&saved)
    }

    /// The context that [`snapshot`](Self::snapshot) saved, in this release or an earlier one.
    ///
    /// Fails with `Format` if the snapshot is damaged, and with `Unsupported` if it has a newer version or option.
    pub fn restore(snapshot: impl AsRef<[u8]>) -> Result<Self> {
        let mut saved: v1::Snapshot = snapshot::read(snapshot.as_ref(), FORMAT, VERSION)?;
        let options = std::mem::take(&mut saved.options).try_into()?;
        let guard = read_evidence(saved.evidence_version, &saved.evidence)?;
        let context = Self::from_v1(options, saved).map_err(damaged)?;
        context.state().guard = guard;
        Ok(context)
    }

    fn from_v1(options: ContextOptions, saved: v1::Snapshot) -> Result<Self> {
        let context = Self::new(options)?;
        let tuning = context.tuning();
        limits::check(saved.history.len(), tuning.history_size as usize, "records")?;
        limits::check(saved.patterns.len(), tuning.max_patterns as usize, "patterns")?;

        let mut state = context.state();
        state.history.0 = saved.history.into_iter().map(TryInto::try_into).collect::<Result<_>>()?;
        state.last_result = Vec::try_from(saved.last_result)?.into();
        limits::check(state.last_result.len(), LAST_RESULT_BYTES, "bytes of last result")?;
        state.table = Table::new(saved.effectiveness.into_iter().map(Into::into).collect(), tuning)?;
        state.patterns.0 = saved.patterns.into_iter().map(Into::into).collect();
        drop(state);
        Ok(context)
    }
}
