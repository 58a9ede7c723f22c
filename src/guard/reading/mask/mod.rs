//! Masks the parts of a result that change without meaning anything: timestamps, durations, process ids, addresses,
//! and the ids of requests, chunks and messages. Every other number counts.
//!
//! It is one pass. `scan` finds each number and each "id", and `sieve` drops those that plainly stay. Then `shape`
//! knows a value by its own looks, and `label` by the name before it. Neither looks far back, so the pass is linear.

mod label;
mod shape;
mod sieve;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::label::NamedId;
use super::scan;

/// An unlabelled UUID is taken for a request's id, but a result with more than this many is a list of things.
const STRAY_UUIDS: usize = 2;
/// The same for labelled ids, as in a page of messages.
const LABELLED_IDS: usize = 8;
/// In a shorter text, a UUID is the answer itself.
const TEXT_AROUND_UUID: usize = 64;

/// Gives `keep` the pieces of `text` between its volatile parts, and returns the number of those parts.
pub(super) fn stable_pieces(text: &[u8], keep: &mut dyn FnMut(&[u8])) -> usize {
    sieved_pieces(text, keep, sieve::lets_through)
}

fn sieved_pieces(text: &[u8], keep: &mut dyn FnMut(&[u8]), lets_through: impl Fn(&[u8], usize) -> bool) -> usize {
    let uuids_left = if text.len() < TEXT_AROUND_UUID { 0 } else { STRAY_UUIDS };
    let mut masker = Masker { text, first_uuid: None, uuids_left, ids_left: LABELLED_IDS };
    let (mut kept_from, mut inspected_to, mut masked) = (0, 0, 0);
    scan::numbers_and_ids(text, &mut |positions| {
        let mut passed = 0;
        for index in 0..positions.len() {
            let at = positions[index];
            positions[passed] = at;
            passed += usize::from(lets_through(text, at));
        }
        for &at in &positions[..passed] {
            if at < inspected_to {
                continue;
            }
            inspected_to = match masker.inspect(at) {
                Found::Stable { until } => until,
                Found::Volatile(span) => {
                    keep(&text[kept_from..span.start.max(kept_from)]);
                    (kept_from, masked) = (span.end, masked + 1);
                    span.end
                }
            };
        }
    });
    keep(&text[kept_from..]);
    masked
}

enum Found {
    Volatile(Range<usize>),
    Stable { until: usize },
}

impl Found {
    /// Masks `span` if the allowance `left` is not used up, and lowers the allowance.
    fn while_any(left: &mut usize, span: Range<usize>) -> Self {
        if *left == 0 {
            return Self::Stable { until: span.end };
        }
        *left -= 1;
        Self::Volatile(span)
    }
}

struct Masker<'a> {
    text: &'a [u8],
    first_uuid: Option<&'a [u8]>,
    uuids_left: usize,
    ids_left: usize,
}

impl Masker<'_> {
    #[inline]
    fn inspect(&mut self, at: usize) -> Found {
        let text = self.text;
        if !text[at].is_ascii_digit() {
            return self.inspect_id(at + 1);
        }
        let digits_end = skip(text, at, |byte| byte.is_ascii_digit());
        if !starts_word(text, at) {
            return self.inspect_word(at);
        }
        if let Some(end) = shape::of_number(text, at, digits_end) {
            return Found::Volatile(at..end);
        }
        let next = byte_at(text, digits_end);
        if next.is_ascii_alphabetic() || (next == b'-' && digits_end - at == 8) {
            return self.inspect_word(at);
        }
        if label::names_volatile_number(text, at, digits_end) {
            return Found::Volatile(at..shape::fraction_end(text, digits_end));
        }
        Found::Stable { until: digits_end }
    }

    /// Looks at the value after a name that ends in "id" at `name_end`.
    fn inspect_id(&mut self, name_end: usize) -> Found {
        match label::id_after(self.text, name_end) {
            Some(NamedId::Process(value)) => Found::Volatile(value),
            Some(NamedId::Message(value)) => Found::while_any(&mut self.ids_left, value),
            None => Found::Stable { until: name_end },
        }
    }

    /// Looks at a word of letters and digits, whose first digit is at `at`.
    fn inspect_word(&mut self, at: usize) -> Found {
        let text = self.text;
        let word = skip_back(text, at, 16, is_word)..skip(text, at, is_word);
        match shape::uuid_around(text, word.clone()) {
            // A wrapper may give its nonce any number of times.
            Some(uuid) if self.first_uuid == Some(&text[uuid.clone()]) => Found::Volatile(uuid),
            Some(uuid) => {
                self.first_uuid = self.first_uuid.or((self.uuids_left > 0).then(|| &text[uuid.clone()]));
                Found::while_any(&mut self.uuids_left, uuid)
            }
            None if shape::is_volatile_word(text, word.clone()) => Found::Volatile(word),
            None => Found::Stable { until: word.end },
        }
    }
}

/// Whether a word begins at `at`. The `n` of a newline that was escaped for JSON is no part of the next word.
fn starts_word(text: &[u8], at: usize) -> bool {
    match text[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [] => true,
        [.., byte] => !is_word(byte),
    }
}

fn is_word(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; _], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// The byte at `at`, or zero past the end.
fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// The end of the run of bytes from `start` that pass `test`.
fn skip(text: &[u8], start: usize, test: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| test(byte)).count()
}

/// The start of the run of at most `most` bytes before `end` that pass `test`.
fn skip_back(text: &[u8], end: usize, most: usize, test: impl Fn(u8) -> bool) -> usize {
    end - text[..end].iter().rev().take(most).take_while(|&&byte| test(byte)).count()
}
