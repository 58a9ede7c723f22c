//! Copying a result from C. Its tool has run by now, so a bad detail must not cost it its status and content.

use super::convert::{array, read};
use super::result::{joined_text, sig_part, sig_result, text_hash};
use crate::guard::TextResult;
use crate::{Error, Invocation, Part, Result, Round, ToolResult};

const LEFT_OUT: &[u8] = b"[left out: the host gave two versions of this result]";

/// A result from C, without its bad details.
pub(super) struct GivenResult {
    result: ToolResult,
    /// What was wrong with the first of those.
    flaw: Option<Error>,
}

impl GivenResult {
    /// Fails only if the status or the content cannot be read.
    ///
    /// # Safety
    /// `result` is NULL or valid, and so is all that it points at.
    pub(super) unsafe fn read(result: *const sig_result) -> Result<Self> {
        // SAFETY: the caller vouches for the struct and for its pointers.
        unsafe { Self::copy(&read(result, "result")?) }
    }

    /// As [`Self::read`], but an empty text beside unchanged parts is an edit. Elsewhere it says that the parts count, and
    /// here that would let a secret through which was the whole text.
    ///
    /// # Safety
    /// As for [`Self::read`].
    pub(super) unsafe fn read_rewritten(result: *const sig_result) -> Result<Self> {
        // SAFETY: the caller vouches for the struct and for its pointers.
        let (given, mut copy) = unsafe { read(result, "result").and_then(|given| Ok((given, Self::copy(&given)?))) }?;
        if given.text.len == 0
            && given.text_hash != text_hash(b"")
            && given.text_hash == text_hash(&joined_text(&copy.result))
        {
            copy.result.replace_text(Part::text(""));
        }
        Ok(copy)
    }

    /// # Safety
    /// All that `given` points at is valid.
    unsafe fn copy(given: &sig_result) -> Result<Self> {
        let TextResult { status, text, state, duration } = given.text_result()?;
        let (state, from_cache) = (state.map(Into::into), given.from_cache.get());
        let result = ToolResult { status, state, duration, from_cache, ..ToolResult::default() };
        let mut copy = Self { result, flaw: None };

        // SAFETY: the caller vouches for the array.
        for part in unsafe { array(given.parts, given.part_count, "parts") }? {
            copy.add_part(part)?;
        }
        if copy.result.parts.is_empty() {
            copy.result.parts = vec![Part::text(text)];
        } else if !text.is_empty() {
            copy.reconcile(text, given.text_hash);
        }
        if !given.metadata.is_null() {
            // SAFETY: the caller vouches for the pointer.
            let metadata = unsafe { read(given.metadata, "metadata") }.and_then(|metadata| metadata.to_rust());
            copy.result.metadata = metadata.map_err(|flaw| copy.note(flaw)).ok();
        }
        Ok(copy)
    }

    fn note(&mut self, flaw: Error) {
        self.flaw.get_or_insert(flaw);
    }

    fn add_part(&mut self, part: &sig_part) -> Result<()> {
        let data = part.data.bytes("a part's data")?;
        let part = match part.media_type.text("media_type") {
            Ok("") => Part::text(data),
            Ok(media_type) => Part::new(data, media_type.to_owned()),
            Err(flaw) => {
                self.note(flaw);
                if str::from_utf8(data).is_ok() {
                    Part::text(data)
                } else {
                    Part::new(data, "application/octet-stream")
                }
            }
        };
        self.result.parts.push(part);
        Ok(())
    }

    /// Where `text` and the parts disagree, the host may have redacted either, and the other must not get through.
    fn reconcile(&mut self, text: &[u8], parsed_hash: u64) {
        let of_parts = joined_text(&self.result);
        if text == of_parts || text_hash(text) == parsed_hash {
            return;
        }
        if text_hash(&of_parts) == parsed_hash {
            self.result.replace_text(Part::text(text));
        } else {
            self.result.parts = vec![Part::text(common_ends(text, &of_parts))];
            self.note(Error::invalid(
                "a result's text is not that of its parts; set one of the two, and clear the other",
            ));
        }
    }

    /// Fails on any bad detail, for a function that changes nothing when it fails.
    pub(super) fn flawless(self) -> Result<ToolResult> {
        self.flaw.map_or(Ok(self.result), Err)
    }

    /// The result of a call without its bad details, and what was wrong with the first of them.
    pub(super) fn without_flaws(mut self) -> (ToolResult, Result<()>) {
        // No call takes 292,000 years, so such a duration is a negative one that was cast.
        if self.result.duration.take_if(|duration| i64::try_from(duration.as_micros()).is_err()).is_some() {
            self.note(Error::invalid("a result's duration must not be negative"));
        }
        (self.result, self.flaw.map_or(Ok(()), Err))
    }

    pub(super) fn complete(self, round: &Round, index: usize) -> Result<()> {
        round.complete(index, self.flawless_or_kept(round, index)?)
    }

    pub(super) fn retry(self, round: &Round, index: usize) -> Result<Invocation> {
        round.retry(index, self.flawless_or_kept(round, index)?)
    }

    fn flawless_or_kept(self, round: &Round, index: usize) -> Result<ToolResult> {
        match self.without_flaws() {
            (result, Ok(())) => Ok(result),
            (result, Err(flaw)) => round.keep_as_fallback(index, result).and(Err(flaw)),
        }
    }
}

/// Copies a result that must have no bad detail.
///
/// # Safety
/// All that `result` points at is valid.
pub(super) unsafe fn copy_result(result: &sig_result) -> Result<ToolResult> {
    // SAFETY: the caller's promise is the one that `copy` needs.
    unsafe { GivenResult::copy(result) }?.flawless()
}

/// The start and the end that two texts share. Both are in the redacted one, whichever that is.
fn common_ends(one: &[u8], other: &[u8]) -> Vec<u8> {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let end = one[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    [&one[..start], LEFT_OUT, &one[one.len() - end..]].concat()
}
