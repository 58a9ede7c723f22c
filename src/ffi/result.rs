//! Results

use std::ptr;
use std::time::Duration;

use super::base::sig_str;
use super::convert::{Flag, Growable};
use crate::guard::TextResult;
use crate::time::micros;
use crate::{Completeness, Metadata, Part, Result, Status, ToolResult};

/// How a call ended.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_result_status(pub i32);
pub const LIBSIG_RESULT_OK: sig_result_status = sig_result_status(0);
/// It ran and failed.
pub const LIBSIG_RESULT_ERROR: sig_result_status = sig_result_status(1);
/// It failed in a way that may pass, such as a rate limit.
pub const LIBSIG_RESULT_TRANSIENT_ERROR: sig_result_status = sig_result_status(2);
/// It was given up, and changed nothing.
pub const LIBSIG_RESULT_CANCELLED: sig_result_status = sig_result_status(3);
/// It started and never answered, so it may have taken effect.
pub const LIBSIG_RESULT_OUTCOME_UNKNOWN: sig_result_status = sig_result_status(4);
/// It was not allowed to run.
pub const LIBSIG_RESULT_REFUSED: sig_result_status = sig_result_status(5);

enumeration!(sig_result_status <=> Status {
    LIBSIG_RESULT_OK: Ok,
    LIBSIG_RESULT_ERROR: Error,
    LIBSIG_RESULT_TRANSIENT_ERROR: TransientError,
    LIBSIG_RESULT_CANCELLED: Cancelled,
    LIBSIG_RESULT_OUTCOME_UNKNOWN: OutcomeUnknown,
    LIBSIG_RESULT_REFUSED: Refused,
});

/// How much of what was asked for a result holds.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_completeness(pub i32);
pub const LIBSIG_COMPLETENESS_UNSTATED: sig_completeness = sig_completeness(0);
pub const LIBSIG_COMPLETENESS_COMPLETE: sig_completeness = sig_completeness(1);
pub const LIBSIG_COMPLETENESS_PARTIAL: sig_completeness = sig_completeness(2);
pub const LIBSIG_COMPLETENESS_TRUNCATED: sig_completeness = sig_completeness(3);
pub const LIBSIG_COMPLETENESS_EMPTY: sig_completeness = sig_completeness(4);

enumeration!(sig_completeness <=> Completeness {
    LIBSIG_COMPLETENESS_COMPLETE: Complete,
    LIBSIG_COMPLETENESS_PARTIAL: Partial,
    LIBSIG_COMPLETENESS_TRUNCATED: Truncated,
    LIBSIG_COMPLETENESS_EMPTY: Empty,
});

/// What a tool says about the worth of its own result. Every field is optional, and scores run from 0 to 1.
///
/// The result's quality is 0.4 * confidence + 0.4 * relevance - 0.2 * false_positive, held to 0..1. Beside a given
/// score, a missing confidence or relevance is 0.5 and a missing false_positive is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_metadata {
    pub struct_size: usize,
    pub confidence: f64,
    pub relevance: f64,
    /// How likely the result is to be a false positive.
    pub false_positive: f64,
    /// How many items were found.
    pub result_count: u64,
    pub has_confidence: Flag,
    pub has_relevance: Flag,
    pub has_false_positive: Flag,
    pub has_result_count: Flag,
    pub completeness: sig_completeness,
    /// A label for the conclusion, so that tools that agree can be noticed.
    pub finding: sig_str,
}

/// One piece of a result. It travels in arrays, and never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_part {
    pub data: sig_str,
    /// Such as "image/png". Empty is "text/plain".
    pub media_type: sig_str,
}

/// The result of one call.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_result {
    pub struct_size: usize,
    pub status: sig_result_status,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    pub from_cache: Flag,
    pub has_duration_us: Flag,
    /// Going in, the one text part of a result that has no `parts`. Coming out, all text parts, a line apart.
    /// To change a result that came out, set one of the two and clear the other: it is an error if they disagree,
    /// unless `text_hash` tells which was edited.
    pub text: sig_str,
    /// The content. Coming out, there is always at least one part.
    pub parts: *const sig_part,
    pub part_count: usize,
    /// Optional: the tool's own rating.
    pub metadata: *const sig_metadata,
    /// Optional: a digest of outside state, such as a page. When it moves, a constant result is still progress.
    pub state: sig_str,
    /// Optional: how long the call took, in microseconds. A round measures it when it is not given.
    pub duration_us: u64,
    /// Optional: a hash of the text, in a result that is parsed or given to a rewriter. Leave it as it is: if you edit
    /// either `text` or `parts`, it tells which, and the edit wins. An edited text replaces all text parts.
    pub text_hash: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_metadata {}
// SAFETY: as above.
unsafe impl Growable for sig_result {}

impl sig_metadata {
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self {
            confidence: metadata.confidence.unwrap_or_default(),
            relevance: metadata.relevance.unwrap_or_default(),
            false_positive: metadata.false_positive.unwrap_or_default(),
            result_count: metadata.result_count.unwrap_or_default(),
            has_confidence: metadata.confidence.is_some().into(),
            has_relevance: metadata.relevance.is_some().into(),
            has_false_positive: metadata.false_positive.is_some().into(),
            has_result_count: metadata.result_count.is_some().into(),
            completeness: metadata.completeness.map_or(LIBSIG_COMPLETENESS_UNSTATED, Into::into),
            finding: sig_str::of_optional(metadata.finding.as_ref()),
            ..Self::sized()
        }
    }

    pub(super) fn to_rust(self) -> Result<Metadata> {
        let is_stated = self.completeness != LIBSIG_COMPLETENESS_UNSTATED;
        Ok(Metadata {
            confidence: self.has_confidence.presence_of(self.confidence),
            relevance: self.has_relevance.presence_of(self.relevance),
            false_positive: self.has_false_positive.presence_of(self.false_positive),
            completeness: is_stated.then(|| self.completeness.try_into()).transpose()?,
            result_count: self.has_result_count.presence_of(self.result_count),
            finding: Some(self.finding.string("finding")?).filter(|finding| !finding.is_empty()),
        })
    }
}

impl sig_result {
    /// All but its parts and its metadata, without a copy.
    pub(super) fn text_result(&self) -> Result<TextResult<'_>> {
        Ok(TextResult {
            status: self.status.try_into()?,
            text: self.text.bytes("text")?,
            state: Some(self.state.bytes("state")?).filter(|state| !state.is_empty()),
            duration: self.has_duration_us.presence_of(self.duration_us).map(Duration::from_micros),
        })
    }
}

/// It is never 0, which stands for no hash.
pub(super) fn text_hash(text: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(text).max(1)
}

pub(super) fn joined_text(result: &ToolResult) -> Vec<u8> {
    result.texts().collect::<Vec<_>>().join(&b'\n')
}

/// What a `sig_result` points at that a [`ToolResult`] does not hold in C's layout.
pub(super) struct ResultLayout {
    parts: Vec<sig_part>,
    metadata: Option<sig_metadata>,
    /// Only a result with several text parts needs its text joined.
    joined_text: Option<Vec<u8>>,
}

impl ResultLayout {
    pub(super) fn of(result: &ToolResult) -> Self {
        let part = |part: &Part| sig_part { data: sig_str::of(&part.data), media_type: sig_str::of(&*part.media_type) };
        let several = result.texts().nth(1).is_some();
        Self {
            parts: result.parts.iter().map(part).collect(),
            metadata: result.metadata.as_ref().map(sig_metadata::of),
            joined_text: several.then(|| joined_text(result)),
        }
    }

    /// As [`Self::show`], for a host that may edit the result and give it back.
    pub(super) fn show_for_editing(&self, result: &ToolResult) -> sig_result {
        sig_result { text_hash: text_hash(&joined_text(result)), ..self.show(result) }
    }

    /// `result`, which this was made of, as C sees it.
    pub(super) fn show(&self, result: &ToolResult) -> sig_result {
        sig_result {
            status: result.status.into(),
            from_cache: result.from_cache.into(),
            has_duration_us: result.duration.is_some().into(),
            text: sig_str::of_optional(self.joined_text.as_deref().or_else(|| result.texts().next())),
            parts: self.parts.as_ptr(),
            part_count: self.parts.len(),
            metadata: self.metadata.as_ref().map_or(ptr::null(), ptr::from_ref),
            state: sig_str::of_optional(result.state.as_ref()),
            duration_us: micros(result.duration.unwrap_or_default()),
            ..sig_result::sized()
        }
    }
}
