//! Checks the grammar of a JSON value and finds its parts, without reading what they hold.
//!
//! Logs and providers' messages are mostly long strings with many escapes. A parser stops at each of those, and this
//! passes a block of them at once.

use std::ops::Range;

use super::string;
use crate::simd::{Kernel, Routine, Vector};

/// Why some text does not start with a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// More text could mend it.
    Cut,
    Invalid,
}

impl Flaw {
    /// The flaw of a text in which the byte at `at` is not what is due.
    pub(super) fn at(text: &[u8], at: usize) -> Self {
        if at < text.len() { Self::Invalid } else { Self::Cut }
    }
}

/// How much text a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub bytes: usize,
    pub line_breaks: u64,
}

/// Where a member of an object lies, or an element of an array, whose key is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

/// Measures the value that `text` starts with, and gives `visit` each of its own parts. UTF-8 is not checked.
pub(crate) fn scan(text: &[u8], visit: &mut dyn FnMut(Span)) -> Result<Extent, Flaw> {
    Kernel::default().run(Scan { text, visit })
}

pub(super) struct Scan<'a> {
    pub text: &'a [u8],
    pub visit: &'a mut dyn FnMut(Span),
}

impl Routine for Scan<'_> {
    type Output = Result<Extent, Flaw>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Self::Output {
        let mut cursor = Cursor { vector, text: self.text, at: 0, line_breaks: 0 };
        // `closer` is the bracket that ends the innermost open list, and `outer` has those of the lists around it.
        let (mut closer, mut outer) = (None, Vec::new());
        let mut span = Span::default();
        loop {
            let key = if closer == Some(b'}') { cursor.key()? } else { 0..0 };
            let first = cursor.next_token()?;
            if outer.is_empty() {
                span = Span { key, value: cursor.at..cursor.at };
            }
            if let Some(inner) = cursor.enter_or_pass(first)? {
                outer.extend(closer.replace(inner));
                continue;
            }
            loop {
                let Some(due) = closer else { return Ok(Extent { bytes: cursor.at, line_breaks: cursor.line_breaks }) };
                if outer.is_empty() {
                    (self.visit)(Span { key: span.key.clone(), value: span.value.start..cursor.at });
                }
                if cursor.take(b',')? {
                    break;
                }
                cursor.expect(due)?;
                closer = outer.pop();
            }
        }
    }
}

/// Every step is inlined, so that it gets the kernel's instructions.
struct Cursor<'a, V> {
    vector: V,
    text: &'a [u8],
    at: usize,
    line_breaks: u64,
}

impl<V: Vector> Cursor<'_, V> {
    /// Moves past white space, and gives the byte after it.
    #[inline(always)]
    fn next_token(&mut self) -> Result<u8, Flaw> {
        loop {
            match *self.text.get(self.at).ok_or(Flaw::Cut)? {
                byte @ b'!'.. => return Ok(byte),
                b' ' | b'\t' | b'\r' => {}
                b'\n' => self.line_breaks += 1,
                _ => return Err(Flaw::Invalid),
            }
            self.at += 1;
        }
    }

    /// Moves past `token` if it is next.
    #[inline(always)]
    fn take(&mut self, token: u8) -> Result<bool, Flaw> {
        let is_next = self.next_token()? == token;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    #[inline(always)]
    fn expect(&mut self, token: u8) -> Result<(), Flaw> {
        if self.take(token)? { Ok(()) } else { Err(Flaw::Invalid) }
    }

    /// Moves past a key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Result<Range<usize>, Flaw> {
        self.expect(b'"')?;
        let key = self.at - 1..string::end(self.vector, self.text, self.at)?;
        self.at = key.end;
        self.expect(b':').map(|()| key)
    }

    /// Moves into a list that is not empty, and gives the bracket that will end it. Moves past any other value.
    #[inline(always)]
    fn enter_or_pass(&mut self, first: u8) -> Result<Option<u8>, Flaw> {
        self.at = match first {
            b'"' => string::end(self.vector, self.text, self.at + 1)?,
            b'{' | b'[' => {
                let closer = if first == b'{' { b'}' } else { b']' };
                self.at += 1;
                return Ok((!self.take(closer)?).then_some(closer));
            }
            b't' => word_end(self.text, self.at, b"true")?,
            b'f' => word_end(self.text, self.at, b"false")?,
            b'n' => word_end(self.text, self.at, b"null")?,
            _ => number_end(self.text, self.at)?,
        };
        Ok(None)
    }
}

#[inline(always)]
fn word_end(text: &[u8], start: usize, word: &[u8]) -> Result<usize, Flaw> {
    match &text[start..] {
        rest if rest.starts_with(word) => Ok(start + word.len()),
        rest if word.starts_with(rest) => Err(Flaw::Cut),
        _ => Err(Flaw::Invalid),
    }
}

fn number_end(text: &[u8], start: usize) -> Result<usize, Flaw> {
    let after = |at: usize, any_of: &[u8]| at + usize::from(text.get(at).is_some_and(|byte| any_of.contains(byte)));
    let after_digits = |at: usize| match text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
        0 => Err(Flaw::at(text, at)),
        digits => Ok(at + digits),
    };
    let first_digit = after(start, b"-");
    let mut at = after_digits(first_digit)?;
    if text[first_digit] == b'0' && at > first_digit + 1 {
        return Err(Flaw::Invalid);
    }
    if let Some(b'.') = text.get(at) {
        at = after_digits(at + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(at) {
        at = after_digits(after(at + 1, b"+-"))?;
    }
    Ok(at)
}
