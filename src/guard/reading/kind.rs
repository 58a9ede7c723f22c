//! What kind of thing a result is. Most hosts declare no effects and some flag no errors, so this goes by the text.

use memchr::memchr_iter;
use serde::{Deserialize, Serialize};

use super::words::for_each_word;
use super::{Attempt, Returned};
use crate::{Effect, Status};

/// Longer text is a program's output, even if it mentions an error.
const LONGEST_ERROR: usize = 512;
/// Longer text is not a report on a job's status, even if it has the word "running".
const LONGEST_STATUS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Failure,
    /// It only says "done". Different work gets the same one, so getting it again does not show a lack of progress.
    Acknowledgement,
    /// It has content, such as a file or a listing. The same content twice is nothing new.
    Answer,
}

impl Kind {
    pub(super) fn of(attempt: &Attempt<'_>, returned: &Returned<'_>) -> Self {
        if returned.status != Status::Ok || reads_as_error(returned.text) {
            return Self::Failure;
        }
        let acknowledges = match attempt.effect {
            Effect::Write | Effect::External => true,
            // A call that sends more text than it gets back is most likely an edit.
            Effect::Unknown if returned.digest.kept_bytes <= attempt.args.len() => true,
            _ => is_brief(returned),
        };
        if acknowledges { Self::Acknowledgement } else { Self::Answer }
    }
}

/// Whether it is a line of prose or a few short lines, such as an empty output inside a shell tool's header.
fn is_brief(Returned { text, digest, .. }: &Returned<'_>) -> bool {
    let lines = || memchr_iter(b'\n', text.trim_ascii()).count() + 1;
    match digest.kept_bytes {
        ..64 => true,
        64..128 => lines().saturating_sub(digest.masked_parts) < 5,
        128..256 => lines() == 1,
        256..512 => lines() == 1 && !matches!(text, [b'{' | b'[', ..]),
        _ => false,
    }
}

/// Whether it is a short success which says that something has not finished. "running 3 tests" does not say that.
pub(super) fn says_unfinished(&Returned { status, text, .. }: &Returned<'_>) -> bool {
    const UNFINISHED: [&[u8]; 6] = [b"running", b"pending", b"queued", b"progress", b"processing", b"waiting"];
    let (mut says_so, mut is_after_keyword) = (false, false);
    if status == Status::Ok && text.len() <= LONGEST_STATUS {
        for_each_word(text, |word| {
            says_so |= is_after_keyword && !word[0].is_ascii_digit();
            is_after_keyword = UNFINISHED.iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
        });
    }
    says_so || is_after_keyword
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
