//! The one pass: checks the grammar, and writes every token to the draft in its canonical spelling.
//!
//! It is a loop and not a recursion, with every step inlined, so that each kernel gets a whole copy compiled for its
//! instruction set and the cursors stay in registers.

use super::number::{self, Number};
use super::order::Order;
use super::text::Text;
use super::{escape, fault, key, string};
use crate::limits::MAX_ARGS_DEPTH;
use crate::simd::Vector;
use crate::{Error, Result};

/// The arrays and objects that are not closed yet: a bit each, set for an object, with the innermost lowest.
#[derive(Default)]
struct Nesting {
    objects: u128,
    depth: usize,
}

const _: () = assert!(MAX_ARGS_DEPTH <= u128::BITS as usize);

impl Nesting {
    #[inline(always)]
    fn push(&mut self, object: bool) {
        *self = Self { objects: self.objects << 1 | u128::from(object), depth: self.depth + 1 };
    }

    #[inline(always)]
    fn pop(&mut self) {
        *self = Self { objects: self.objects >> 1, depth: self.depth - 1 };
    }

    #[inline(always)]
    fn in_object(&self) -> bool {
        self.objects & 1 == 1
    }
}

pub(super) struct Parser<'a, V> {
    vector: V,
    text: Text<'a>,
    read: usize,
    draft: &'a mut [u8],
    written: usize,
    nesting: Nesting,
    order: &'a mut Order,
    /// Most arguments are ASCII, so UTF-8 is checked only once a string shows the need.
    utf8_checked: bool,
}

impl<'a, V: Vector> Parser<'a, V> {
    /// A parser that writes after the first `written` bytes of `draft`, which has a block more room than it can need.
    #[inline(always)]
    pub fn new(vector: V, text: Text<'a>, draft: &'a mut [u8], written: usize, order: &'a mut Order) -> Self {
        order.clear();
        Self { vector, text, read: 0, draft, written, nesting: Nesting::default(), order, utf8_checked: false }
    }

    /// Gives the length of the draft.
    #[inline(always)]
    pub fn parse(mut self) -> Result<usize> {
        self.peek_token();
        if self.at_end() {
            self.write(b"{}");
            return Ok(self.written);
        }
        while self.value()? || self.reach_next_value()? {
            if self.nesting.in_object() {
                self.key()?;
            }
        }
        self.peek_token();
        if self.at_end() { Ok(self.written) } else { Err(self.expected("the end of the text")) }
    }

    /// Takes a value, or only its opening bracket if it has others inside. Says whether it has.
    #[inline(always)]
    fn value(&mut self) -> Result<bool> {
        match self.peek_token() {
            b'"' => self.string()?,
            b'{' => return self.enter(b'{', b'}'),
            b'[' => return self.enter(b'[', b']'),
            b'-' | b'0'..=b'9' => self.number()?,
            _ => self.literal()?,
        }
        Ok(false)
    }

    #[inline(always)]
    fn enter(&mut self, opener: u8, closer: u8) -> Result<bool> {
        if self.nesting.depth == MAX_ARGS_DEPTH {
            return Err(fault::too_deep(self.read));
        }
        self.take_byte(opener);
        if self.peek_token() == closer {
            self.take_byte(closer);
            return Ok(false);
        }
        self.nesting.push(opener == b'{');
        Ok(true)
    }

    /// Takes the closing brackets and the comma that follow a value. Says whether another value is due.
    #[inline(always)]
    fn reach_next_value(&mut self) -> Result<bool> {
        while self.nesting.depth > 0 {
            match (self.peek_token(), self.nesting.in_object()) {
                (b',', _) => {
                    self.take_byte(b',');
                    return Ok(true);
                }
                (b'}', true) => {
                    self.order.close_object(self.nesting.depth, self.draft, self.written);
                    self.take_byte(b'}');
                }
                (b']', false) => self.take_byte(b']'),
                (_, true) => return Err(self.expected("`,` or `}`")),
                (_, false) => return Err(self.expected("`,` or `]`")),
            }
            self.nesting.pop();
        }
        Ok(false)
    }

    /// Takes a key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Result<()> {
        if self.peek_token() != b'"' {
            return Err(self.expected("a key in double quotes"));
        }
        let (read, written) = (self.read, self.written);
        self.string()?;
        let rank = key::rank(self.text, read + 1..self.read - 1);
        self.order.add_member(self.nesting.depth, rank, written..self.written);
        if self.peek_token() != b':' {
            return Err(self.expected("`:`"));
        }
        self.take_byte(b':');
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<()> {
        self.take_byte(b'"');
        loop {
            let run = string::copy_run(self.vector, self.text, self.read, &mut self.draft[self.written..]);
            self.read += run.length;
            self.written += run.length;
            if run.maybe_non_ascii && !self.utf8_checked {
                fault::check_utf8(self.text.bytes)?;
                self.utf8_checked = true;
            }
            if run.closed {
                break;
            }
            if self.peek() != b'\\' {
                return Err(self.expected("the rest of a string"));
            }
            let (read, written) = escape::respell(self.text.bytes, self.read, &mut self.draft[self.written..])?;
            self.read = read;
            self.written += written;
        }
        self.read += 1;
        self.written += 1;
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self) -> Result<()> {
        let (number, end) = number::read(self.text.bytes, self.read)?;
        self.read = end;
        match number {
            Number::Integer(digits) => self.write(digits),
            Number::Float(value) => self.written += number::write_float(value, &mut self.draft[self.written..]),
        }
        Ok(())
    }

    #[inline(always)]
    fn literal(&mut self) -> Result<()> {
        match self.text.bytes[self.read..] {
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
        loop {
            let byte = self.peek();
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return byte;
            }
            self.read += 1;
        }
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.byte(self.read)
    }

    /// Moves `token`, which is next in the text, to the draft.
    #[inline(always)]
    fn take(&mut self, token: &[u8]) {
        self.read += token.len();
        self.write(token);
    }

    /// The same for one byte, with one check of bounds in place of two.
    #[inline(always)]
    fn take_byte(&mut self, byte: u8) {
        self.draft[self.written] = byte;
        self.read += 1;
        self.written += 1;
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.draft[self.written..][..bytes.len()].copy_from_slice(bytes);
        self.written += bytes.len();
    }

    #[inline(always)]
    fn at_end(&self) -> bool {
        self.read == self.text.bytes.len()
    }

    #[inline(always)]
    fn expected(&self, wanted: &str) -> Error {
        fault::expected(wanted, self.text.bytes, self.read)
    }
}
