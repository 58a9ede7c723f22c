//! The order of keys: by their UTF-16 code units, unescaped. Keys come here without their quotes.

use std::cmp::Ordering;
use std::ops::Range;

use super::escape;
use super::text::Text;

/// A number that sorts as the first eight characters of a key do. Keys that tie need [`compare`].
///
/// The key is at `key` in the text. Reading its copy in the draft would wait for that to be written.
#[inline(always)]
pub(super) fn rank(text: Text<'_>, key: Range<usize>) -> u64 {
    const ONES: u64 = u64::MAX / 0xFF;
    let word = u64::from_be_bytes(text.block(key.start).as_chunks().0[0]);
    let word = word & !u64::MAX.unbounded_shr(8 * key.len() as u32);
    let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    if (word | backslashes) & (ONES * 0x80) == 0 { word } else { rank_decoded(&text.bytes[key]) }
}

/// Anything beyond ASCII ranks last, and ends the rank.
#[cold]
fn rank_decoded(key: &[u8]) -> u64 {
    let mut bytes = [0; 8];
    for (byte, unit) in bytes.iter_mut().zip(units(key)) {
        *byte = unit.min(0x80) as u8;
        if unit >= 0x80 {
            break;
        }
    }
    u64::from_be_bytes(bytes)
}

/// Compares canonically spelt keys.
///
/// It takes time in proportion to the shorter key, so that one long key cannot make a sort quadratic.
pub(super) fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (Some(left), Some(right)) = (a.get(shared), b.get(shared)) else { return a.len().cmp(&b.len()) };
    // Bytes sort as units do, except in an escape, and that U+E000 to U+FFFF (led by 0xEE or 0xEF) follow surrogates.
    let near_escape = *right == b'\\' || a[shared.saturating_sub(escape::LONGEST - 1)..=shared].contains(&b'\\');
    if !near_escape && *left.min(right) < 0xEE {
        return left.cmp(right);
    }
    units(a).cmp(units(b))
}

/// The key's UTF-16 units.
fn units(mut key: &[u8]) -> impl Iterator<Item = u16> {
    let mut low_surrogate = None;
    std::iter::from_fn(move || {
        if low_surrogate.is_some() {
            return low_surrogate.take();
        }
        let (point, length) = match escape::decode(key) {
            Some((unit, length)) => (unit.into(), length),
            None => first_character(key)?,
        };
        key = &key[length..];
        let Some(astral) = point.checked_sub(0x1_0000) else { return Some(point as u16) };
        low_surrogate = Some(0xDC00 | (astral & 0x3FF) as u16);
        Some(0xD800 | (astral >> 10) as u16)
    })
}

/// The code point and the length of the UTF-8 sequence that `text` starts with.
fn first_character(text: &[u8]) -> Option<(u32, usize)> {
    let (&lead, rest) = text.split_first()?;
    let ones = lead.leading_ones() as usize;
    let trail = rest.get(..ones.saturating_sub(1))?;
    let point = trail.iter().fold(u32::from(lead) & 0x7F >> ones, |point, byte| point << 6 | u32::from(byte & 0x3F));
    Some((point, 1 + trail.len()))
}
