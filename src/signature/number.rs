//! Number literals.

use super::fault;
use crate::Result;

pub(super) enum Number<'a> {
    /// The canonical digits of a literal with no fraction and no exponent, however many.
    Integer(&'a [u8]),
    /// Any other literal, as the nearest double. It is finite.
    Float(f64),
}

/// The number at `start`, and the offset after it.
#[inline(always)]
pub(super) fn read(args: &[u8], start: usize) -> Result<(Number<'_>, usize)> {
    let first_digit = start + usize::from(args[start] == b'-');
    let end = digits_end(args, first_digit)?;
    let zero = args[first_digit] == b'0';
    if zero && end > first_digit + 1 {
        return Err(fault::invalid("a number has a leading zero", first_digit));
    }
    if matches!(args.get(end), Some(b'.' | b'e' | b'E')) {
        let (value, end) = read_float(args, start, end)?;
        return Ok((Number::Float(value), end));
    }
    Ok((Number::Integer(&args[if zero { first_digit } else { start }..end]), end))
}

/// Reads on from `end`, where the whole part of the number at `start` ends.
fn read_float(args: &[u8], start: usize, mut end: usize) -> Result<(f64, usize)> {
    if args.get(end) == Some(&b'.') {
        end = digits_end(args, end + 1)?;
    }
    if matches!(args.get(end), Some(b'e' | b'E')) {
        let signed = matches!(args.get(end + 1), Some(b'+' | b'-'));
        end = digits_end(args, end + 1 + usize::from(signed))?;
    }
    match nearest_double(&args[start..end]) {
        Some(value) if value.is_finite() => Ok((value, end)),
        _ => Err(fault::invalid("a number overflows a 64-bit float", start)),
    }
}

fn nearest_double(literal: &[u8]) -> Option<f64> {
    // The standard parser never allocates, but it clips exponents past 65,535, which enough digits can make up for.
    if literal.len() < 60_000 {
        str::from_utf8(literal).ok()?.parse().ok()
    } else {
        serde_json::from_slice(literal).ok()
    }
}

/// Writes `value` as ECMAScript does, and gives its length.
pub(super) fn write_float(value: f64, out: &mut [u8]) -> usize {
    let mut buffer = ryu_js::Buffer::new();
    let digits = buffer.format_finite(value).as_bytes();
    out[..digits.len()].copy_from_slice(digits);
    digits.len()
}

/// The offset after the one or more digits at `start`.
#[inline(always)]
fn digits_end(args: &[u8], start: usize) -> Result<usize> {
    match args[start..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
        0 => Err(fault::expected("a digit", args, start)),
        count => Ok(start + count),
    }
}
