//! Tells from its text that a result is about something that has not finished, so that asking again is a wait.

use super::Returned;
use super::vocabulary::{Vocabulary, Word, head, word_pairs};
use crate::Status;

/// In a text up to this long, one word such as "running" is enough. In a longer one, it must be given as a status.
pub(super) const LONGEST_STATUS: usize = 256;
/// Only this much of a long result is searched for a status.
const MOST_BYTES: usize = 32 * 1024;

static UNFINISHED: Vocabulary = Vocabulary::of("running pending queued progress processing waiting");
static BEGINS_PHRASE: Vocabulary = Vocabulary::of("still in not to please done");
static LABELS: Vocabulary = Vocabulary::of("status state phase");
/// These tell of something unfinished only right after a label.
static STATES: Vocabulary = Vocabulary::of(
    "inprogress starting started building deploying provisioning creating initializing scheduled executing",
);

pub(super) fn says_unfinished(&Returned { status, text, .. }: &Returned<'_>) -> bool {
    let (is_short, text) = (text.len() <= LONGEST_STATUS, head(text, MOST_BYTES));
    let mut words_since_label = usize::MAX;
    let says_so = |(before, word): (Word<'_>, Word<'_>)| {
        let is_label = LABELS.has(before.text) && word.gap.iter().any(|byte| matches!(byte, b':' | b'>'));
        words_since_label = if is_label { 0 } else { words_since_label.saturating_add(1) };
        // A status may have several parts, as `UPDATE_IN_PROGRESS` has.
        let is_status = || is_label || words_since_label < 3 && matches!(word.gap, b"" | b"_" | b"-" | b" ");
        let is_near_an_end = || text.len() - word.rest.len() <= LONGEST_STATUS || word.rest.len() <= 2 * LONGEST_STATUS;
        UNFINISHED.has(word.text) && (is_short && !counts(word) || is_status() || is_in_table(word))
            || is_label && STATES.has(word.text)
            || BEGINS_PHRASE.has(before.text) && is_near_an_end() && is_phrase(before, word)
    };
    status == Status::Ok && word_pairs(text).any(says_so)
}

/// "running 3 tests" tells what was done, and not that it goes on.
fn counts(word: Word<'_>) -> bool {
    word.rest.iter().find(|byte| byte.is_ascii_alphanumeric()).is_some_and(u8::is_ascii_digit)
}

fn is_in_table(word: Word<'_>) -> bool {
    let is_border = |gap: &[u8]| matches!(gap, [b'\t', ..] | [b' ', b' ' | b'|', ..]);
    is_border(word.gap) && !word.gap.contains(&b'\n') && (is_border(word.rest) || word.rest.starts_with(b"\n"))
}

/// As in "still running", "in progress", "not ready", `"done": false`, or an invitation "to wait".
fn is_phrase(before: Word<'_>, word: Word<'_>) -> bool {
    static PHRASES: [(Vocabulary, Vocabulary); 4] = [
        (Vocabulary::of("still"), Vocabulary::of("running working building starting pending processing executing")),
        (Vocabulary::of("in"), Vocabulary::of("progress")),
        (Vocabulary::of("not"), Vocabulary::of("ready finished")),
        (Vocabulary::of("to please"), Vocabulary::of("wait")),
    ];
    word.gap == b" " && PHRASES.iter().any(|(first, second)| first.has(before.text) && second.has(word.text))
        || before.is("done") && before.ends_key() && word.is("false")
}
