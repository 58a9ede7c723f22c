//! Escapes in strings.

use super::fault;
use crate::Result;

/// Bytes of `\uXXXX`.
pub(super) const LONGEST: usize = 6;

/// Writes the row of escapes at `at` in their canonical spelling, which is never longer.
/// Gives the offset after them, and the number of bytes written.
pub(super) fn respell(args: &[u8], mut at: usize, out: &mut [u8]) -> Result<(usize, usize)> {
    let mut written = 0;
    while args.get(at) == Some(&b'\\') {
        let (unit, length) = decode(&args[at..]).ok_or_else(|| malformed(args, at))?;
        at += length;
        let mut point = u32::from(unit);
        if let 0xD800..0xDC00 = unit
            && let Some((low @ 0xDC00..0xE000, length)) = decode(&args[at..])
        {
            at += length;
            point = 0x1_0000 + ((point - 0xD800) << 10) + u32::from(low - 0xDC00);
        }
        written += encode(point, &mut out[written..]);
    }
    Ok((at, written))
}

/// The UTF-16 unit and the length of the escape that `text` starts with, if it starts with one.
#[inline]
pub(crate) fn decode(text: &[u8]) -> Option<(u16, usize)> {
    let byte = match *text.strip_prefix(b"\\")? {
        [b'u', a, b, c, d, ..] => {
            let push = |unit: u16, digit: u8| Some(unit << 4 | char::from(digit).to_digit(16)? as u16);
            return Some(([a, b, c, d].into_iter().try_fold(0, push)?, LONGEST));
        }
        [byte @ (b'"' | b'\\' | b'/'), ..] => byte,
        [b'b', ..] => 0x08,
        [b'f', ..] => 0x0C,
        [b'n', ..] => b'\n',
        [b'r', ..] => b'\r',
        [b't', ..] => b'\t',
        _ => return None,
    };
    Some((byte.into(), 2))
}

/// Writes a code point or a lone surrogate, and gives its length.
pub(super) fn encode(point: u32, out: &mut [u8]) -> usize {
    let hex = |shift: u32| b"0123456789abcdef"[(point >> shift & 0xF) as usize];
    let escape: &[u8] = match char::from_u32(point) {
        Some('"') => br#"\""#,
        Some('\\') => br"\\",
        Some('\u{8}') => br"\b",
        Some('\u{c}') => br"\f",
        Some('\n') => br"\n",
        Some('\r') => br"\r",
        Some('\t') => br"\t",
        Some(plain @ ' '..) => return plain.encode_utf8(out).len(),
        _ => &[b'\\', b'u', hex(12), hex(8), hex(4), hex(0)],
    };
    out[..escape.len()].copy_from_slice(escape);
    escape.len()
}

#[cold]
fn malformed(args: &[u8], backslash: usize) -> crate::Error {
    if args.get(backslash + 1) != Some(&b'u') {
        return fault::expected(r#"an escape (one of `"\/bfnrtu`) after `\`"#, args, backslash + 1);
    }
    let digits = args[backslash + 2..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    fault::expected(r"four hex digits after `\u`", args, backslash + 2 + digits)
}
