//! A result as the hashes of its lines.

use memchr::memchr;
use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::outline::fields;
use super::vocabulary::{Vocabulary, head};
use super::{Familiar, mask, scan};

/// Only this much of a result is read, so that the cost of a call is bounded.
const MOST_BYTES: usize = 64 * 1024;
const MOST_LINES: usize = 2048;
/// Few results have more lines than this, so the list seldom has to grow.
const FIRST_CAPACITY: usize = 256;
/// A result with fewer lines than this has only known lines too often by chance.
const LEAST_LINES: usize = 4;
/// A tool's notes about a result stand within this many lines of its start or its end.
const MOST_NOTES: usize = 4;

/// The lines of a result that are not empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lines {
    pub hashes: Vec<Member>,
    /// The result is short enough that these are all of its lines.
    pub is_complete: bool,
}

impl Lines {
    pub(super) fn of(text: &[u8]) -> Self {
        let head = head(text, MOST_BYTES);
        let (mut hashes, mut start) = (Vec::with_capacity(FIRST_CAPACITY), 0);
        let mut end_line = |end: usize| {
            if end > start && hashes.len() < MOST_LINES {
                hashes.push(Member::of(&head[start..end]));
            }
            start = end + 1;
        };
        let mut has_newline = false;
        scan::newlines(head, &mut |ends| {
            has_newline |= !ends.is_empty();
            ends.iter().copied().for_each(&mut end_line);
        });
        // A single line is too few to be read again, and one of JSON can be very long.
        if has_newline {
            end_line(head.len());
        }
        Self { is_complete: head.len() == text.len() && hashes.len() < MOST_LINES, hashes }
    }

    /// For a list whose hits may come in another order, the hits without their ranks take the place of lines.
    ///
    /// That is a numbered list, or JSON that stands on one line.
    pub(super) fn of_hits(text: &[u8]) -> Option<Self> {
        let is_json = matches!(text, [b'{' | b'[', ..]) && memchr(b'\n', text.trim_ascii_end()).is_none();
        let is_numbered = || head(text, 512).split(|&byte| byte == b'\n').any(|line| without_rank(line) != line);
        if !is_json && !is_numbered() {
            return None;
        }
        let fields = fields(head(text, MOST_BYTES)).map(without_rank).filter(|field| !field.is_empty());
        let hashes: Vec<Member> = fields.take(MOST_LINES).map(Member::of).collect();
        Some(Self { is_complete: text.len() <= MOST_BYTES && hashes.len() < MOST_LINES, hashes })
    }

    /// Whether there are several, and `is_known` holds for every one.
    pub(crate) fn are_all(&self, is_known: impl Fn(Member) -> bool) -> bool {
        self.is_complete && self.hashes.len() >= LEAST_LINES && self.hashes.iter().copied().all(is_known)
    }

    /// Leaves out the tool's own notes, such as "Lines 55-70 of 300", if nothing else in `text` is new.
    ///
    /// If one call `is_made_again`, a number of lines that changes may be the progress that it asks about, and stays.
    pub(super) fn without_notes(mut self, text: &[u8], is_made_again: bool, past: &impl Familiar) -> Self {
        // Most results have a new line in their middle, which settles it.
        if self.hashes.len() > 2 * MOST_NOTES && !past.has_line(self.hashes[self.hashes.len() / 2]) {
            return self;
        }
        let new_lines = self.hashes.iter().filter(|&&line| !past.has_line(line)).take(MOST_NOTES + 1).count();
        if self.is_complete && (1..=MOST_NOTES).contains(&new_lines) && self.hashes.len() >= LEAST_LINES + new_lines {
            let lines = || text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
            for line in lines().take(MOST_NOTES).chain(lines().rev().take(MOST_NOTES)) {
                let hash = Member::of(line);
                if !past.has_line(hash) && is_note(line, !is_made_again) {
                    self.hashes.retain(|&other| other != hash);
                }
            }
        }
        self
    }
}

/// The line without a `3. `, `3) ` or `[3] ` at its start.
fn without_rank(line: &[u8]) -> &[u8] {
    let number = line.strip_prefix(b"[").unwrap_or(line);
    match number.split_at(number.iter().take_while(|byte| byte.is_ascii_digit()).count()) {
        ([_] | [_, _], [b'.' | b')' | b']', b' ', hit @ ..]) => hit,
        _ => line,
    }
}

/// Whether a line tells which part of something is shown, or is a label with a volatile value, as `Wall time: 0.3 s` is.
fn is_note(line: &[u8], may_tell_extent: bool) -> bool {
    static EXTENTS: Vocabulary = Vocabulary::of("lines offset range showing token tokens");
    let is_labelled_value = || {
        let mut last_piece = 0;
        mask::stable_pieces(line.trim_ascii_end(), &mut |piece| last_piece = piece.len()) > 0 && last_piece == 0
    };
    // A line that is indented or numbered is content.
    line.len() <= 160
        && !matches!(line, [b' ' | b'\t' | b'0'..=b'9', b' ' | b'\t' | b'0'..=b'9' | b':', ..])
        && (line.len() <= 64 && line.contains(&b':') && is_labelled_value()
            || may_tell_extent && line.iter().any(u8::is_ascii_digit) && EXTENTS.is_in(line))
}
