//! Cutting a long result to its head and its tail.

use super::wording;
use crate::{Part, ToolResult};

/// `result` with at most `limit` bytes of text, or `None` if it has no more than that.
///
/// Its text parts become one, and media stays. A limit too small for the note about the cut leaves that note alone.
pub(super) fn cut(result: &ToolResult, limit: usize) -> Option<ToolResult> {
    // The parts count as they read when they are joined, a line apart.
    let total = result.texts().map(|text| text.len() + 1).sum::<usize>().saturating_sub(1);
    if total <= limit {
        return None;
    }
    let text = result.texts().collect::<Vec<_>>().join(&b'\n');
    let kept = limit.saturating_sub(wording::gap(total, total).len());
    let head_end = (0..=kept / 2).rev().take(4).find(|&at| starts_character(&text, at)).unwrap_or(kept / 2);
    let earliest_tail = total - (kept - head_end);
    let tail_start = (earliest_tail..).take(4).find(|&at| starts_character(&text, at)).unwrap_or(earliest_tail);
    let gap = wording::gap(tail_start - head_end, total);

    let mut cut = result.clone();
    cut.replace_text(Part::text([&text[..head_end], gap.as_bytes(), &text[tail_start..]].concat()));
    Some(cut)
}

/// The text need not be UTF-8, but where it is, no character may be split.
fn starts_character(text: &[u8], at: usize) -> bool {
    text.get(at).is_none_or(|byte| byte & 0b1100_0000 != 0b1000_0000)
}
