//! What a context remembers of one call.

use std::sync::Arc;
use std::time::Duration;

use crate::guard::Digest;
use crate::signature::with_canonical;
use crate::time::whole_micros;
use crate::{Effect, Invocation, Metadata, Status, ToolResult};

/// The quality of a failure that its tool did not score.
const FAILURE_QUALITY: f64 = 0.26;

/// One call in a context's history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The call and its lineage.
    pub invocation: Invocation,
    /// The effect that it was planned with.
    pub effect: Effect,
    /// How it ended.
    pub status: Status,
    /// A hash of the result with its volatile parts masked. Masks may change between releases.
    pub digest: u64,
    /// The start of the result's text.
    pub excerpt: String,
    /// When it ended, in milliseconds since the Unix epoch.
    pub time_ms: u64,
    /// How long it took, in whole microseconds.
    pub duration: Duration,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    pub from_cache: bool,
    /// The tool's own rating.
    pub metadata: Option<Metadata>,
}

impl Record {
    /// The quality from its [`Metadata`]. An unscored failure has 0.26, and an unscored success has none.
    pub fn quality(&self) -> Option<f64> {
        let failed = matches!(self.status, Status::Error | Status::TransientError);
        self.metadata.as_ref().and_then(Metadata::quality).or(failed.then_some(FAILURE_QUALITY))
    }

    /// Whether the tool ran and answered. Only such calls count towards effectiveness and patterns.
    pub(super) fn counts(&self) -> bool {
        self.status.came_from_tool() && !self.from_cache
    }

    pub(super) fn succeeded(&self) -> bool {
        self.status == Status::Ok
    }

    pub(super) fn tool(&self) -> &str {
        &self.invocation.tool
    }

    pub(super) fn finding(&self) -> Option<&str> {
        self.metadata.as_ref()?.finding.as_deref().filter(|finding| !finding.is_empty())
    }
}

/// A call that has ended, on its way into the history.
pub(crate) struct Ended<'a> {
    pub(crate) invocation: &'a Invocation,
    /// See [`comparable`].
    pub(crate) comparable: &'a Arc<[u8]>,
    pub(crate) effect: Effect,
    pub(crate) result: &'a ToolResult,
    pub(crate) digest: &'a Digest,
    pub(crate) time_ms: u64,
}

impl Ended<'_> {
    pub(super) fn to_record(&self, excerpt_bytes: usize) -> Record {
        Record {
            invocation: self.invocation.clone(),
            effect: self.effect,
            status: self.result.status,
            digest: self.digest.hash.0,
            excerpt: excerpt(self.result.texts().find(|text| !text.is_empty()).unwrap_or_default(), excerpt_bytes),
            time_ms: self.time_ms,
            duration: whole_micros(self.result.duration.unwrap_or_default()),
            from_cache: self.result.from_cache,
            metadata: self.result.metadata.clone(),
        }
    }
}

/// The bytes by which arguments compare: their canonical form, or themselves if they are not JSON.
pub(super) fn comparable(args: &Arc<[u8]>) -> Arc<[u8]> {
    with_canonical(args, |canonical| Arc::from(canonical)).unwrap_or_else(|_| args.clone())
}

/// At most `limit` bytes from the start of `text`, as whole characters.
pub(super) fn excerpt(text: &[u8], limit: usize) -> String {
    // The three extra bytes complete a character that straddles the limit, so that it is cut and not replaced.
    let start = &text[..text.len().min(limit.saturating_add(3))];
    let start = simdutf8::basic::from_utf8(start).map_or_else(|_| String::from_utf8_lossy(start), Into::into);
    start[..start.floor_char_boundary(limit)].to_owned()
}
