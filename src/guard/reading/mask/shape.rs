//! Values that are volatile by their looks alone.

use std::ops::Range;

use super::{byte_at, is_word, skip};

/// The end of the timestamp, duration or address that begins with the digits `start..digits_end`.
#[inline]
pub(super) fn of_number(text: &[u8], start: usize, digits_end: usize) -> Option<usize> {
    match (digits_end - start, byte_at(text, digits_end)) {
        (1 | 2, b':') => clock_end(text, start),
        (4, b'-' | b'/') => date_and_time_end(text, start),
        (8, b'T') => fits(text, digits_end, b"T000000").map(|end| zone_end(text, fraction_end(text, end))),
        (1, b'x') => address_end(text, start),
        // Seconds since 1970, with a fraction.
        (10, b'.') if text[start] == b'1' => Some(fraction_end(text, digits_end)).filter(|&end| end > digits_end),
        (_, b'.' | b' ' | b'h' | b'm' | b'n' | b's' | b'u' | 0xc2 | 0xce) => duration_end(text, digits_end),
        _ => None,
    }
}

/// The end of `pattern` if the text at `start` fits it, where `0` is any digit and `f` any hex digit.
fn fits(text: &[u8], start: usize, pattern: &[u8]) -> Option<usize> {
    let end = start + pattern.len();
    let fit = |(&byte, &wanted): (&u8, &u8)| match wanted {
        b'0' => byte.is_ascii_digit(),
        b'f' => byte.is_ascii_hexdigit(),
        _ => byte == wanted,
    };
    text.get(start..end)?.iter().zip(pattern).all(fit).then_some(end)
}

/// Passes over `.123` at `at`, if it is there.
pub(super) fn fraction_end(text: &[u8], at: usize) -> usize {
    fits(text, at, b".0").map_or(at, |end| skip(text, end, |byte| byte.is_ascii_digit()))
}

fn zone_end(text: &[u8], at: usize) -> usize {
    at + usize::from(byte_at(text, at) == b'Z')
}

/// `9:41:07`, `09:41:07.123` or `09:41:07,123`, but not the line and column of `main.c:9:41:07`.
fn clock_end(text: &[u8], start: usize) -> Option<usize> {
    let end = fits(text, start, b"00:00:00").or_else(|| fits(text, start, b"0:00:00"))?;
    let end = fits(text, end, b",000").unwrap_or_else(|| fraction_end(text, end));
    let in_location = matches!(text[..start], [.., b'a'..=b'z', b':']);
    (!in_location && !byte_at(text, end).is_ascii_digit()).then(|| zone_end(text, end))
}

/// A date counts by itself. It is a timestamp only with a time of day, to the second.
fn date_and_time_end(text: &[u8], start: usize) -> Option<usize> {
    let date_end = fits(text, start, b"0000-00-00").or_else(|| fits(text, start, b"0000/00/00"))?;
    matches!(byte_at(text, date_end), b'T' | b' ' | b'_').then(|| clock_end(text, date_end + 1))?
}

/// Hex of up to 32 bits is as likely to be a value, so it is an address only where the text says so.
fn address_end(text: &[u8], start: usize) -> Option<usize> {
    let end = skip(text, start + 2, |byte| byte.is_ascii_hexdigit());
    let announced = text[..start].ends_with(b" at ") || text[..start].ends_with(b"address ");
    let digits = if announced { 6..=16 } else { 9..=16 };
    (text[start] == b'0' && digits.contains(&(end - start - 2))).then_some(end)
}

/// `12ms`, `0.4 seconds` or `1h2m3.5s`. A bare `5m` or `5h` could be metres or hex, and counts.
fn duration_end(text: &[u8], mut digits_end: usize) -> Option<usize> {
    let mut compound = false;
    for larger_unit in [b"h0", b"m0"] {
        if let Some(end) = fits(text, digits_end, larger_unit) {
            (digits_end, compound) = (skip(text, end, |byte| byte.is_ascii_digit()), true);
        }
    }
    let number_end = fraction_end(text, digits_end);
    let spaced = byte_at(text, number_end) == b' ';
    let unit_start = number_end + usize::from(spaced);
    let unit_end = match text[unit_start..] {
        // The micro sign, and the Greek letter that looks like it.
        [0xc2, 0xb5, b's', ..] | [0xce, 0xbc, b's', ..] => return Some(unit_start + 3),
        [b'h' | b'm' | b'n' | b's' | b'u', ..] => skip(text, unit_start, is_word),
        _ => return None,
    };
    let is_unit = match &text[unit_start..unit_end] {
        b"ns" | b"ms" | b"s" | b"msec" | b"sec" | b"secs" | b"second" | b"seconds" | b"milliseconds" => true,
        b"min" | b"mins" | b"minute" | b"minutes" => true,
        b"us" => !spaced,
        b"m" => compound || (!spaced && fits(text, unit_end, b" 0").is_some_and(|end| ends_in_seconds(text, end))),
        _ => false,
    };
    is_unit.then_some(unit_end)
}

/// Whether the digits at `at` are the seconds of `2m 30s`.
fn ends_in_seconds(text: &[u8], at: usize) -> bool {
    let end = fraction_end(text, skip(text, at, |byte| byte.is_ascii_digit()));
    byte_at(text, end) == b's' && !is_word(byte_at(text, end + 1))
}

/// The UUID of which `word` is the first or second group. (One in 2,500 has no digit in its first.)
pub(super) fn uuid_around(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    if byte_at(text, word.end) != b'-' {
        return None;
    }
    let start = word.end.checked_sub(if word.len() == 4 { 13 } else { 8 })?;
    Some(start..fits(text, start, b"ffffffff-ffff-ffff-ffff-ffffffffffff")?)
}

/// Whether `word` is an id that names its own kind, as `req_8Hq2vX0a` does, or the address in `Object@1b6d3586`.
pub(super) fn is_volatile_word(text: &[u8], word: Range<usize>) -> bool {
    match &text[word.clone()] {
        [b'r', b'e', b'q', b'_', id @ ..] | [b'm', b's', b'g', b'_', id @ ..] => id.len() >= 8,
        hex => {
            matches!(text[..word.start], [.., b'a'..=b'z' | b';', b'@'])
                && (6..=8).contains(&hex.len())
                && hex.iter().all(u8::is_ascii_hexdigit)
        }
    }
}
