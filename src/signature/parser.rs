//! The one pass: checks the grammar, and writes every token to the draft in its canonical spelling.
//!
//! It is a loop and not a recursion, with every step inlined, so that each kernel gets a whole copy compiled for its
//! instruction set and the cursors stay in registers.

use super::kernel::{BLOCK, Job, Scan};
use super::number::{self, Number};
use super::order::Order;
use super::scratch::at_least;
use super::{escape, fault};
use crate::limits::MAX_ARGS_DEPTH;
use crate::{Error, Result};

/// An array or object that is not closed yet.
#[derive(Clone, Copy)]
pub(super) enum Open {
    Array,
    Object { first_member: u32 },
}

pub(super) struct Parser<'a> {
    /// The arguments, then [`BLOCK`] bytes of padding. The padding starts with a NUL, which ends any token.
    text: &'a [u8],
    read: usize,
    /// Always has room for all the `text` that is not read yet.
    draft: &'a mut Vec<u8>,
    written: usize,
    open: &'a mut Vec<Open>,
    order: &'a mut Order,
}

impl Job for Parser<'_> {
    /// The length of the draft.
    type Output = Result<usize>;

    #[inline(always)]
    fn run(mut self, scan: impl Scan) -> Result<usize> {
        self.peek_token();
        if self.at_end() {
            self.write(b"{}");
            return Ok(self.written);
        }
        self.document(scan)?;
        self.peek_token();
        if !self.at_end() {
            return Err(self.expected("the end of the text"));
        }
        Ok(self.written)
    }
}

impl<'a> Parser<'a> {
    /// A parser that writes after the first `written` bytes of `draft`.
    #[inline(always)]
    pub fn new(
        text: &'a [u8],
        draft: &'a mut Vec<u8>,
        written: usize,
        open: &'a mut Vec<Open>,
        order: &'a mut Order,
    ) -> Self {
        open.clear();
        order.clear();
        Self { text, read: 0, draft, written, open, order }
    }

    #[inline(always)]
    fn document(&mut self, scan: impl Scan) -> Result<()> {
        loop {
            match self.peek_token() {
                b'"' => self.string(scan)?,
                b'{' => {
                    if self.enter(b'}')? {
                        self.open.push(Open::Object { first_member: self.order.open_members() });
                        self.key(scan)?;
                        continue;
                    }
                }
                b'[' => {
                    if self.enter(b']')? {
                        self.open.push(Open::Array);
                        continue;
                    }
                }
                b'-' | b'0'..=b'9' => self.number()?,
                _ => self.literal()?,
            }
            if !self.reach_next_value(scan)? {
                return Ok(());
            }
        }
    }

    /// Takes an opening bracket, and says whether anything is inside. If not, it takes `closer` too.
    #[inline(always)]
    fn enter(&mut self, closer: u8) -> Result<bool> {
        if self.open.len() == MAX_ARGS_DEPTH {
            return Err(fault::too_deep(self.read));
        }
        self.take(&[self.peek()]);
        let empty = self.peek_token() == closer;
        if empty {
            self.take(&[closer]);
        }
        Ok(!empty)
    }

    /// Takes the brackets, comma and key that follow a value, and says whether another value is due.
    #[inline(always)]
    fn reach_next_value(&mut self, scan: impl Scan) -> Result<bool> {
        while let Some(&innermost) = self.open.last() {
            match (innermost, self.peek_token()) {
                (Open::Object { .. }, b',') => {
                    self.take(b",");
                    self.key(scan)?;
                    return Ok(true);
                }
                (Open::Object { first_member }, b'}') => {
                    self.order.close_object(first_member, self.draft, self.written);
                    self.take(b"}");
                }
                (Open::Object { .. }, _) => return Err(self.expected("`,` or `}`")),
                (Open::Array, b',') => {
                    self.take(b",");
                    return Ok(true);
                }
                (Open::Array, b']') => self.take(b"]"),
                (Open::Array, _) => return Err(self.expected("`,` or `]`")),
            }
            self.open.pop();
        }
        Ok(false)
    }

    /// Takes a key and its colon.
    #[inline(always)]
    fn key(&mut self, scan: impl Scan) -> Result<()> {
        if self.peek_token() != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        let start = self.written;
        self.string(scan)?;
        self.order.add_member(self.draft, start..self.written);
        if self.peek_token() != b':' {
            return Err(self.expected("`:`"));
        }
        self.take(b":");
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self, scan: impl Scan) -> Result<()> {
        self.take(b"\"");
        loop {
            let run = scan.copy_run(&self.text[self.read..], &mut self.draft[self.written..]);
            self.read += run;
            self.written += run;
            match self.peek() {
                b'"' => break,
                b'\\' => {
                    let (read, written) = escape::respell(self.args(), self.read, &mut self.draft[self.written..])?;
                    self.read = read;
                    self.written += written;
                }
                _ => return Err(self.expected("the rest of a string")),
            }
        }
        self.take(b"\"");
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self) -> Result<()> {
        let (number, end) = number::read(self.args(), self.read)?;
        self.read = end;
        match number {
            Number::Integer(digits) => self.write(digits),
            Number::Float(value) => {
                let mut buffer = ryu_js::Buffer::new();
                let digits = buffer.format_finite(value).as_bytes();
                // The only token that can outgrow its text, as `1e20` does.
                at_least(self.draft, self.written + digits.len() + self.text.len() - self.read);
                self.write(digits);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn literal(&mut self) -> Result<()> {
        match self.text[self.read..] {
            [b't', b'r', b'u', b'e', ..] => self.take(b"true"),
            [b'f', b'a', b'l', b's', b'e', ..] => self.take(b"false"),
            [b'n', b'u', b'l', b'l', ..] => self.take(b"null"),
            _ => return Err(self.expected("a value")),
        }
        Ok(())
    }

    /// Skips white space, and gives the first byte of the next token.
    #[inline(always)]
    fn peek_token(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.read += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text[self.read]
    }

    /// Moves `token`, which is next in the text, to the draft.
    #[inline(always)]
    fn take(&mut self, token: &[u8]) {
        self.read += token.len();
        self.write(token);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.draft[self.written..][..bytes.len()].copy_from_slice(bytes);
        self.written += bytes.len();
    }

    #[inline(always)]
    fn args(&self) -> &'a [u8] {
        &self.text[..self.text.len() - BLOCK]
    }

    #[inline(always)]
    fn at_end(&self) -> bool {
        self.read == self.args().len()
    }

    #[inline(always)]
    fn expected(&self, wanted: &str) -> Error {
        fault::expected(wanted, self.args(), self.read)
    }
}
