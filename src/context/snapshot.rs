//! Saving a context as JSON, and restoring it. `docs/snapshots.md` describes the format.

mod v1;

use serde::Deserialize;

use super::effectiveness::Table;
use super::refinement::LAST_RESULT_BYTES;
use super::{Context, busy};
use crate::guard::EVIDENCE_VERSION;
use crate::limits::{self, MAX_SNAPSHOT_BYTES};
use crate::{Error, ErrorKind, Result};

const FORMAT: &str = "libsig-snapshot";
const VERSION: u64 = 1;

/// What every version begins with, so that a newer snapshot is told apart from a damaged one.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Context {
    /// The context as versioned JSON, with its options. Fails with `Busy` while a round is open.
    pub fn snapshot(&self) -> Result<String> {
        let state = self.state();
        if state.round_is_open || state.open_child_rounds > 0 {
            return Err(busy());
        }
        let saved = v1::Snapshot {
            format: FORMAT.to_owned(),
            version: VERSION,
            options: self.options().clone(),
            history: state.history.0.iter().map(Into::into).collect(),
            last_result: state.last_result[..].into(),
            effectiveness: state.table.rows().map(Into::into).collect(),
            patterns: state.patterns.0.iter().map(Into::into).collect(),
            evidence_version: EVIDENCE_VERSION,
            evidence: serde_json::value::to_raw_value(&state.guard).map_err(unwritable)?,
        };
        drop(state);
        let text = serde_json::to_string(&saved).map_err(unwritable)?;
        // What could not be restored is better refused now, while the context still exists.
        limits::check(text.len(), MAX_SNAPSHOT_BYTES, "bytes of snapshot")?;
        Ok(text)
    }

    /// The context that [`snapshot`](Self::snapshot) saved, in this release or an earlier one.
    ///
    /// Fails with `Format` if the snapshot is damaged, and with `Unsupported` if it is from a newer format.
    pub fn restore(snapshot: impl AsRef<[u8]>) -> Result<Self> {
        let text = snapshot.as_ref();
        limits::check(text.len(), MAX_SNAPSHOT_BYTES, "bytes of snapshot")?;
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let header: Header = serde_json::from_slice(text).map_err(damaged)?;
        match (header.format.as_str(), header.version) {
            (FORMAT, VERSION) => Self::from_v1(serde_json::from_slice(text).map_err(damaged)?).map_err(damaged),
            (FORMAT, newer) if newer > VERSION => Err(Error::new(
                ErrorKind::Unsupported,
                format!("the snapshot has version {newer}, and this release of libsig reads up to version {VERSION}"),
            )),
            _ => Err(damaged(format_args!("it is not of format {FORMAT:?}, version {VERSION}"))),
        }
    }

    fn from_v1(saved: v1::Snapshot) -> Result<Self> {
        let context = Self::new(saved.options)?;
        let tuning = context.tuning();
        limits::check(saved.history.len(), tuning.history_size as usize, "records")?;
        limits::check(saved.patterns.len(), tuning.max_patterns as usize, "patterns")?;

        let mut state = context.state();
        state.history.0 = saved.history.into_iter().map(TryInto::try_into).collect::<Result<_>>()?;
        state.last_result = Vec::try_from(saved.last_result)?.into();
        limits::check(state.last_result.len(), LAST_RESULT_BYTES, "bytes of last result")?;
        state.table = Table::new(saved.effectiveness.into_iter().map(Into::into).collect(), tuning)?;
        state.patterns.0 = saved.patterns.into_iter().map(Into::into).collect();
        // Evidence that another release's masks and rules gathered would mislead this one's.
        if saved.evidence_version == EVIDENCE_VERSION {
            state.guard = serde_json::from_str(saved.evidence.get())
                .map_err(|cause| Error::invalid(format!("in the guard's evidence: {cause}")))?;
        }
        drop(state);
        Ok(context)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Format, format!("the snapshot is damaged: {cause}"))
}

fn unwritable(cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::Internal, format!("the snapshot could not be written: {cause}"))
}
