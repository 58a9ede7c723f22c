//! The guard's masks on any bytes, and the same bytes as the arguments and results of a loop.
#![no_main]

#[path = "../../src/guard/reading/mask/mod.rs"]
mod mask;
#[path = "../../src/guard/reading/scan.rs"]
mod scan;
#[path = "../../src/simd/mod.rs"]
#[allow(dead_code, reason = "the masks use only part of it")]
mod simd;

use std::ops::Range;

use sig::{Call, Context, ContextOptions, RoundOptions, ToolResult, Verdict};

/// The spans of `text` that are kept, when `shift` blank lines come before it.
fn kept(text: &[u8], shift: usize) -> Vec<Range<usize>> {
    let padded = [&b"\n".repeat(shift), text, &b"\n".repeat(66 - shift)].concat();
    let mut spans: Vec<Range<usize>> = Vec::new();
    let masked = mask::stable_pieces(&padded, &mut |piece| {
        let start = piece.as_ptr().addr() - padded.as_ptr().addr();
        assert!(spans.last().is_none_or(|last| last.end < start), "pieces are in order, with a mask between");
        spans.push(start..start + piece.len());
    });
    assert_eq!(spans.len(), masked + 1);
    for pair in spans.windows(2) {
        assert!(!padded[pair[0].end..pair[1].start].contains(&b'\n'), "no mask spans lines");
    }
    let within_text = |at: usize| at.saturating_sub(shift).min(text.len());
    spans.into_iter().map(|span| within_text(span.start)..within_text(span.end)).collect()
}

fn newlines_are_found(text: &[u8]) {
    let mut found = Vec::new();
    scan::newlines(text, &mut |batch| found.extend_from_slice(batch));
    assert!(found.into_iter().eq((0..text.len()).filter(|&at| text[at] == b'\n')));
}

fn word_edges_are_found(text: &[u8]) {
    let mut found = Vec::new();
    scan::word_edges(text, &mut |batch| found.extend_from_slice(batch));
    let in_word = |at: usize| text.get(at).is_some_and(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric());
    assert!(found.into_iter().eq((0..text.len()).filter(|&at| in_word(at) != in_word(at.wrapping_sub(1)))));
}

/// Whatever the bytes, a second round is not refused, and the first gets no verdict at all.
fn guard_accepts(text: &[u8]) {
    let context = Context::new(ContextOptions::default()).unwrap();
    for (result, most) in [(ToolResult::error(text), Verdict::Proceed), (ToolResult::ok(text), Verdict::Warn)] {
        let round = context.plan(None, &[Call::new("tool", text)], &RoundOptions::default().at(0)).unwrap();
        round.complete(0, result).unwrap();
        assert!(round.finish().verdict() <= most);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&shift, text)) = input.split_first() else { return };
    // Where the text falls in the scanner's 64-byte blocks must not matter.
    assert_eq!(kept(text, 1), kept(text, 2 + usize::from(shift % 64)));
    newlines_are_found(text);
    word_edges_are_found(text);
    guard_accepts(text);
});
