//! A result as the hashes of its lines.

use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::scan;

/// Only this much of a result is read, so that the cost of a call is bounded.
const MOST_BYTES: usize = 64 * 1024;
const MOST_LINES: usize = 2048;
/// Few results have more lines than this, so the list seldom has to grow.
const FIRST_CAPACITY: usize = 256;

/// The lines of a result that are not empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lines {
    pub hashes: Vec<Member>,
    /// The result is short enough that these are all of its lines.
    pub is_complete: bool,
}

impl Lines {
    pub(super) fn of(text: &[u8]) -> Self {
        let head = &text[..text.len().min(MOST_BYTES)];
        let (mut hashes, mut start) = (Vec::with_capacity(FIRST_CAPACITY), 0);
        let mut end_line = |end: usize| {
            if end > start && hashes.len() < MOST_LINES {
                hashes.push(Member::of(&head[start..end]));
            }
            start = end + 1;
        };
        scan::newlines(head, &mut |ends| ends.iter().copied().for_each(&mut end_line));
        end_line(head.len());
        Self { is_complete: head.len() == text.len() && hashes.len() < MOST_LINES, hashes }
    }
}
