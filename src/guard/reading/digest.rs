//! A result with its volatile parts masked, so that two results can be compared.

use serde::{Deserialize, Serialize};

use super::{HostMasks, Id, mask};
use crate::{Status, ToolResult};

/// From this many bytes on, it is no coincidence when two results are equal.
const SUBSTANTIAL_BYTES: usize = 64;
/// A masked value in a tool's header comes with a label of about this length, such as `Wall time: `.
const LABEL_BYTES: usize = 16;

/// What is left of a result's content after masking.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Digest {
    pub hash: Id,
    /// It says more than "ok", even without the labels of its masked values.
    pub substantial: bool,
    pub(super) kept_bytes: usize,
    pub(super) masked_parts: usize,
}

impl Digest {
    pub(crate) fn of(result: &ToolResult, host_masks: Option<&HostMasks>) -> Self {
        if result.parts.is_empty() {
            return Self::of_text(b"", host_masks);
        }
        let mut digest = Self::default();
        for part in &result.parts {
            if part.is_text() { digest.add_text(&part.data, host_masks) } else { digest.add(&part.data) }
        }
        digest.finish()
    }

    pub(crate) fn of_text(text: &[u8], host_masks: Option<&HostMasks>) -> Self {
        let mut digest = Self::default();
        digest.add_text(text, host_masks);
        digest.finish()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.kept_bytes == 0 && self.masked_parts == 0
    }

    fn add_text(&mut self, text: &[u8], host_masks: Option<&HostMasks>) {
        let unmatched = host_masks.map(|masks| masks.without_matches(text));
        let masked_parts = mask::stable_pieces(unmatched.as_deref().unwrap_or(text), &mut |piece| self.add(piece));
        self.masked_parts += masked_parts;
    }

    fn add(&mut self, piece: &[u8]) {
        self.hash = self.hash.and(Id::of(piece));
        self.kept_bytes += piece.len();
    }

    fn finish(self) -> Self {
        Self { substantial: self.kept_bytes >= SUBSTANTIAL_BYTES + LABEL_BYTES * self.masked_parts.min(2), ..self }
    }
}

/// The parts of a result that the guard reads, borrowed from the host.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Returned<'a> {
    pub status: Status,
    /// The first text part.
    pub text: &'a [u8],
    /// There is more to it than that text, such as a picture.
    pub has_other_parts: bool,
    pub state: Option<&'a [u8]>,
    pub digest: Digest,
}

impl<'a> Returned<'a> {
    pub(crate) fn new(result: &'a ToolResult, digest: Digest) -> Self {
        let text = result.texts().next().unwrap_or_default();
        let has_other_parts = result.parts.len() > 1 || text.is_empty() && digest.kept_bytes > 0;
        Self { status: result.status, text, has_other_parts, state: result.state.as_deref(), digest }
    }

    /// Two results are the same if their content, their status and the outside state are.
    pub(super) fn id(&self) -> Id {
        self.digest.hash.and(Id(self.status as u64)).and(self.state_id())
    }

    pub(super) fn state_id(&self) -> Id {
        self.state.map(Id::of).unwrap_or_default()
    }
}
