//! Whether one success builds on the one before it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2, memmem};

use super::history::Remembered;
use super::options::exceeds;
use super::{Record, Tuning};
use crate::ToolResult;

/// How much of the last result is searched for the next call's arguments.
pub(super) const LAST_RESULT_BYTES: usize = 64 * 1024;
/// How many of a call's strings are searched for. With the bound above, it keeps the cost of a call flat.
const MAX_STRINGS: usize = 16;
/// A longer string is content that the model wrote, not a name that it picked up.
const MAX_STRING_BYTES: usize = 1024;
/// Preparing to search for a long string costs more than searching for this much of it, which rules out most.
const PROBE_BYTES: usize = 16;

/// The part of a result in which the next call's arguments are searched for.
pub(super) fn searched_text(result: &ToolResult) -> Arc<[u8]> {
    if let [part] = &result.parts[..]
        && part.is_text()
        && part.data.len() <= LAST_RESULT_BYTES
    {
        return part.data.clone();
    }
    let mut start = Vec::new();
    for text in result.texts() {
        start.extend_from_slice(&text[..text.len().min(LAST_RESULT_BYTES - start.len())]);
    }
    start.into()
}

/// Whether `next` rates clearly better than `last`, or passes on a new string that it found in `last_result`.
pub(super) fn builds_on(last: &Remembered, last_result: &[u8], next: &Record, args: &[u8], tuning: &Tuning) -> bool {
    if !(last.record.succeeded() && next.succeeded()) {
        return false;
    }
    let gain = next.quality().zip(last.record.quality()).map(|(next, last)| next - last);
    if gain.is_some_and(|gain| exceeds(gain, tuning.refinement_gain)) {
        return true;
    }
    let lengths = tuning.refinement_bytes as usize..=MAX_STRING_BYTES;
    let candidates = string_values(args).filter(|literal| lengths.contains(&content(literal).len()));
    candidates.take(MAX_STRINGS).any(|literal| {
        let (text, probe) = (content(literal), probe(literal));
        let finder = memmem::Finder::new(&text[probe.clone()]);
        let Some(first) = finder.find(last_result) else { return false };
        // Most often the whole stands around the first match of the probe, which saves preparing a second search.
        let holds = |haystack: &[u8], whole: &[u8], start: Option<usize>| {
            start.is_some_and(|start| haystack[start..].starts_with(whole)) || memmem::find(haystack, whole).is_some()
        };
        let in_result = |whole: &[u8]| holds(last_result, whole, first.checked_sub(probe.start));
        let in_last_call = |at: usize| holds(&last.comparable, literal, at.checked_sub(probe.start + 1));
        // A JSON result holds the string escaped, and a text result holds it as it reads.
        !finder.find(&last.comparable).is_some_and(in_last_call)
            && (in_result(text) || unescaped(literal).is_some_and(|text| in_result(text.as_bytes())))
    })
}

/// A part of a literal's content that is the same whether or not it is escaped. It is a late one, because paths start alike.
fn probe(literal: &[u8]) -> Range<usize> {
    let text = content(literal);
    let end = memchr(b'\\', text).unwrap_or(text.len());
    end.saturating_sub(PROBE_BYTES)..end
}

/// The string literals of canonical JSON that are not keys, quotes included.
fn string_values(json: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = json;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[memchr(b'"', rest)?..];
            let mut end = 1;
            loop {
                end += memchr2(b'"', b'\\', rest.get(end..)?)?;
                if rest[end] == b'"' {
                    break;
                }
                end += 2;
            }
            let literal;
            (literal, rest) = rest.split_at(end + 1);
            if !rest.starts_with(b":") {
                return Some(literal);
            }
        }
    })
}

fn content(literal: &[u8]) -> &[u8] {
    &literal[1..literal.len() - 1]
}

/// The text of a literal that has escapes.
fn unescaped(literal: &[u8]) -> Option<Cow<'_, str>> {
    memchr(b'\\', literal)?;
    serde_json::from_slice(literal).ok()
}
