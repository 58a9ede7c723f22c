//! What kind of thing a result is. Most hosts declare no effects and some flag no errors, so this goes by the text.

use memchr::memchr_iter;

use super::digest::{combine, hash};
use super::words::{self, WordSet, words};
use super::{Observation, mask};
use crate::{Effect, Status};

/// Longer text is output, even if it mentions an error.
const LONGEST_ERROR: usize = 512;
const LONGEST_STATUS: usize = 256;
/// The letters that two failures must have in common to be alike.
const LEAST_WORDING: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Failure,
    /// It only says "done". Different work gets the same one, so it tells nothing about progress.
    Acknowledgement,
    /// It has content, and the same content twice is nothing new.
    Answer,
}

impl Observation<'_> {
    /// The result's first text part.
    pub(super) fn text(&self) -> &[u8] {
        self.digest.first_text.and_then(|index| self.result.parts.get(index)).map_or(&[], |part| &part.data)
    }

    pub(super) fn kind(&self) -> Kind {
        let (kept, text) = (self.digest.kept, self.text());
        if self.result.status != Status::Ok || reads_as_error(text) {
            return Kind::Failure;
        }
        let acknowledges = match self.attempt.effect {
            Effect::Write | Effect::External => true,
            // An edit says more than it hears back.
            Effect::Unknown if kept <= self.attempt.args.len() => true,
            _ => self.is_brief(text),
        };
        if acknowledges { Kind::Acknowledgement } else { Kind::Answer }
    }

    /// A line of prose, or a few short lines, such as an empty output inside a shell tool's header.
    fn is_brief(&self, text: &[u8]) -> bool {
        let lines = || memchr_iter(b'\n', text.trim_ascii()).count() + 1;
        match self.digest.kept {
            ..64 => true,
            64..128 => lines().saturating_sub(self.digest.masked) < 5,
            128..256 => lines() == 1,
            256..512 => lines() == 1 && !matches!(text, [b'{' | b'[', ..]),
            _ => false,
        }
    }

    /// Whether it is a short success that says that something has not finished. "running 3 tests" does not.
    pub(super) fn is_pending(&self) -> bool {
        const PENDING: [&[u8]; 6] = [b"running", b"pending", b"queued", b"progress", b"processing", b"waiting"];
        let text = self.text();
        let says_so = |(word, next): (&[u8], &[u8])| {
            PENDING.iter().any(|pending| word.eq_ignore_ascii_case(pending)) && !next[0].is_ascii_digit()
        };
        self.result.status == Status::Ok
            && text.len() <= LONGEST_STATUS
            && words(text).zip(words(text).skip(1).chain([&b"."[..]])).any(says_so)
    }

    /// A hash of a failure's words, less those that it quotes from the call, if enough are left to go by.
    pub(super) fn wording(&self) -> Option<u64> {
        let text = self.text();
        if text.len() > words::BYTES_READ {
            return None;
        }
        let quoted = WordSet::of_call(self.attempt.tool, self.attempt.args);
        let (mut wording, mut letters) = (self.result.state.as_deref().map_or(0, hash), 0);
        mask::stable_pieces(text, |piece| {
            for (word, id) in words(piece).map(|word| (word, hash(word))).filter(|&(_, id)| !quoted.contains(id)) {
                (wording, letters) = (combine(wording, id), letters + word.len());
            }
        });
        (letters >= LEAST_WORDING).then_some(wording)
    }
}

/// Whether a short text holds `Error: …` or `"error": "…"`. OpenAI's formats have no other way to say so.
fn reads_as_error(text: &[u8]) -> bool {
    text.len() <= LONGEST_ERROR
        && memchr_iter(b':', text).any(|colon| {
            let (before, after) = (&text[..colon], &text[colon + 1..]);
            let (name, has_message) = match before.strip_suffix(b"\"") {
                Some(key) => {
                    (key, matches!(after.trim_ascii_start(), [b'"' | b'{', next, ..] if !b"\"}".contains(next)))
                }
                None => (before, after.starts_with(b" ")),
            };
            has_message && name.last_chunk::<5>().is_some_and(|word| word.eq_ignore_ascii_case(b"error"))
        })
}
