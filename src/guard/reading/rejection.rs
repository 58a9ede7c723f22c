//! A long rejection that quotes the call, as an editor gives when it turns an edit down.
//!
//! Only its opening tells the cause. The rest is the quote and its surroundings, which differ each time.

use memchr::{memchr, memmem};

use super::vocabulary::{Vocabulary, head, word_pairs};
use super::{Attempt, failure};

/// A shorter text is compared as a whole.
const LEAST_BYTES: usize = 256;
/// The cause stands within this many bytes of the start.
const OPENING_BYTES: usize = 200;
const LEAST_QUOTE: usize = 12;

/// Whether the opening says no, and the text goes on to quote the call.
pub(super) fn is_rejection(attempt: &Attempt<'_>, text: &[u8]) -> bool {
    let is_long = text.len() >= LEAST_BYTES && attempt.args.len() >= LEAST_QUOTE;
    is_long
        && attempt.is_like_an_edit()
        && end_of_refusal(text).is_some_and(|end| first_quote(attempt, text).is_some_and(|at| at >= end))
}

/// The opening of a failure that quotes the call, up to the end of the line that says no.
pub(super) fn reason<'a>(attempt: &Attempt<'_>, text: &'a [u8]) -> Option<&'a [u8]> {
    // These two open every failure of a program, whatever its cause.
    if text.len() < LEAST_BYTES || text.starts_with(b"Traceback") || failure::exit_code(text).is_some() {
        return None;
    }
    let opening = head(text, OPENING_BYTES.min(first_quote(attempt, text)?));
    let said = end_of_refusal(opening)?;
    Some(&opening[..memchr(b'\n', &opening[said..]).map_or(opening.len(), |length| said + length)])
}

/// Where the first word that says no ends, unless one that says yes comes before it.
fn end_of_refusal(text: &[u8]) -> Option<usize> {
    static NO: Vocabulary = Vocabulary::of("not failed error errors invalid rejected refused cannot unable");
    static YES: Vocabulary = Vocabulary::of("success successfully edited updated applied created saved wrote replaced");
    let opening = head(text, OPENING_BYTES);
    for (before, word) in word_pairs(opening) {
        // A word in a path, such as `src/error.rs`, says nothing.
        let is_prose = !word.gap.ends_with(b"/") && !matches!(word.rest, [b'.' | b'/' | b'_', b'a'..=b'z', ..]);
        let is_denied = before.is("no") || before.is("0");
        if is_prose && (NO.has(word.text) && !is_denied || before.text.is_empty() && word.text == b"No") {
            return Some(opening.len() - word.rest.len());
        }
        if is_prose && YES.has(word.text) {
            break;
        }
    }
    None
}

/// Where the text first has one of the call's first lines. A line without a space may be a path, and does not count.
fn first_quote(attempt: &Attempt<'_>, text: &[u8]) -> Option<usize> {
    let lines =
        attempt.lines().map(<[u8]>::trim_ascii).filter(|line| line.len() >= LEAST_QUOTE && line.contains(&b' '));
    lines.take(6).filter_map(|line| memmem::find(head(text, 4096), line)).min()
}
