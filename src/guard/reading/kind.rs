//! What kind of thing a result is. Most hosts declare no effects and some flag no errors, so this goes by the text.

use memchr::memchr_iter;
use serde::{Deserialize, Serialize};

use super::failure::reads_as_failure;
use super::vocabulary::{Vocabulary, Word, tail, word_pairs, words};
use super::{Attempt, Returned};
use crate::{Effect, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Failure,
    /// It only says "done". Different work gets the same one, so getting it again does not show a lack of progress.
    Acknowledgement,
    /// It has content, such as a file or a listing. The same content twice is nothing new.
    Answer,
}

impl Kind {
    /// A result `is_familiar` if it, or its opening, has come before.
    pub(super) fn of(attempt: &Attempt<'_>, returned: &Returned<'_>, is_familiar: bool) -> Self {
        if returned.status != Status::Ok || reads_as_failure(attempt, returned.text, is_familiar) {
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

/// Whether one of its last lines says that the work is done, as the banner of a program does.
pub(super) fn reports_completion(text: &[u8]) -> bool {
    static DONE: Vocabulary =
        Vocabulary::of("done finished complete completed success successful successfully succeeded");
    static FAILING: Vocabulary = Vocabulary::of("failed failing failures");
    let mut last_lines = tail(text.trim_ascii(), 256).rsplit(|&byte| byte == b'\n').take(4);
    let is_failing = |(before, word): (Word<'_>, Word<'_>)| FAILING.has(word.text) && !before.is("0");
    // A shell tool says "finished" of every command.
    last_lines.any(|line| DONE.is_in(line) && !words(line).any(|word| word.is("exit")))
        && !word_pairs(tail(text, 1024)).any(is_failing)
}
