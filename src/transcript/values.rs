//! A stream of JSON values: JSON Lines, pretty-printed values, or the elements of an array.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use super::fault::{Fault, Result};

/// A value is held in memory whole, so its size needs a limit.
const MAX_VALUE_BYTES: usize = 512 << 20;
const CHUNK_BYTES: usize = 64 << 10;
/// Few lines are longer than this. With this much in the buffer, the next line is nearly always there whole.
const LINE_BYTES: usize = 16 << 10;

/// Decodes UTF-8, or the encoding that a byte order mark names.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Counts the line feeds in `text`.
pub fn line_breaks(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// What may come next in an array at the top level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    FirstElement,
    Element,
    Separator,
    Closed,
}

pub struct Values<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    /// The line on which the unread part starts.
    line: u64,
    exhausted: bool,
    /// The source's error. It waits until the values that came before it have been read.
    failure: Option<Fault>,
    /// Whether an array at the top level is read one element at a time, and not as one value.
    opens_arrays: bool,
    place: Place,
    cut_line: Option<u64>,
}

impl<'a> Values<'a> {
    pub fn new(source: impl Read + 'a, opens_arrays: bool) -> Self {
        Self {
            source: Box::new(source),
            buffer: Vec::new(),
            start: 0,
            line: 1,
            exhausted: false,
            failure: None,
            opens_arrays,
            place: Place::Outside,
            cut_line: None,
        }
    }

    /// Counts lines from `line`, for text that starts further down in its file.
    pub fn starting_on(self, line: u64) -> Self {
        Self { line, ..self }
    }

    /// The line on which a peeked value starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether any input is left. [`Self::next`] stops at the end of an array, and this moves on to what follows it.
    pub fn has_more(&mut self) -> Result<bool> {
        if self.place == Place::Closed {
            self.place = Place::Outside;
        }
        Ok(self.seek_byte()?.is_some())
    }

    /// The last line, if it was left out because its writer had not finished it.
    pub fn cut_line(&self) -> Option<u64> {
        self.cut_line
    }

    /// The next value, and the line on which it starts.
    pub fn next<T: DeserializeOwned>(&mut self) -> Result<Option<(T, u64)>> {
        let Some((value, length)) = self.peek()? else { return Ok(None) };
        let line = self.line;
        self.skip(length);
        Ok(Some((value, line)))
    }

    /// A faster [`Self::next`] for a `T` that has a line to itself. Anything else is left for `next` to read or report.
    ///
    /// The line is checked here for bad UTF-8 and control characters, so `T` may read its strings as unchecked bytes.
    pub fn next_line<T: DeserializeOwned>(&mut self) -> Result<Option<(T, u64)>> {
        if !self.seek_value()? || self.place != Place::Outside {
            return Ok(None);
        }
        if self.unread().len() < LINE_BYTES && !self.exhausted && self.failure.is_none() {
            self.fill()?;
        }
        let window = &self.unread()[..self.unread().len().min(CHUNK_BYTES)];
        let Some(length) = memchr::memchr(b'\n', window) else { return Ok(None) };
        let text = window[..length].trim_ascii_end();
        let has_no_control = text.iter().fold(u8::MAX, |least, &byte| least.min(byte)) >= b' ';
        let text = simdutf8::basic::from_utf8(text).ok().filter(|_| has_no_control);
        let Some(value) = text.and_then(|text| serde_json::from_str(text).ok()) else { return Ok(None) };
        (self.start, self.opens_arrays) = (self.start + length, false);
        Ok(Some((value, self.line)))
    }

    /// Moves past a peeked value.
    pub fn skip(&mut self, length: usize) {
        self.advance(length);
        match self.place {
            // From here on the input is JSON Lines, in which an array is one value.
            Place::Outside => self.opens_arrays = false,
            _ => self.place = Place::Separator,
        }
    }

    /// The next value and its length in bytes, left unread.
    pub fn peek<T: DeserializeOwned>(&mut self) -> Result<Option<(T, usize)>> {
        if !self.seek_value()? {
            return Ok(None);
        }
        loop {
            let mut stream = serde_json::Deserializer::from_slice(self.unread()).into_iter();
            match stream.next() {
                Some(Ok(value)) => return Ok(Some((value, stream.byte_offset()))),
                Some(Err(error)) if !self.ran_out(&error) => {
                    return Err(Fault::json(&error, self.unread()).below(self.line));
                }
                _ if self.exhausted => return self.cut_off().map(|()| None),
                _ => self.fill()?,
            }
        }
    }

    /// Moves past white space and an array's punctuation. Returns false at the end of the input or of an array.
    fn seek_value(&mut self) -> Result<bool> {
        while self.place != Place::Closed {
            self.place = match (self.place, self.seek_byte()?) {
                (Place::Outside, None) => return Ok(false),
                (_, None) => return Err(Fault::new("the array is never closed").at(self.line)),
                (Place::Outside, Some(b'[')) if self.opens_arrays => Place::FirstElement,
                (Place::FirstElement | Place::Separator, Some(b']')) => Place::Closed,
                (Place::Separator, Some(b',')) => Place::Element,
                (Place::Separator, _) => return Err(Fault::new("not JSON: expected `,` or `]`").at(self.line)),
                _ => return Ok(true),
            };
            self.advance(1);
        }
        Ok(false)
    }

    fn seek_byte(&mut self) -> Result<Option<u8>> {
        loop {
            self.advance(self.unread().len() - self.unread().trim_ascii_start().len());
            if self.exhausted || !self.unread().is_empty() {
                return Ok(self.unread().first().copied());
            }
            self.fill()?;
        }
    }

    /// Whether more input could mend `error`. The parser calls a number that is cut short invalid, not incomplete.
    fn ran_out(&self, error: &serde_json::Error) -> bool {
        let text = self.unread();
        let last_line = &text[memchr::memrchr(b'\n', text).map_or(0, |end| end + 1)..];
        let is_at_end = || error.line() as u64 > line_breaks(text) && error.column() >= last_line.len();
        error.is_eof() || error.to_string().starts_with("invalid number") && is_at_end()
    }

    /// Handles input that ends inside a value. That is an error, unless the value is an unfinished last line.
    fn cut_off(&mut self) -> Result<()> {
        if self.place != Place::Outside || self.unread().trim_ascii_end().contains(&b'\n') {
            return Err(Fault::new("the input ends inside the value that starts on this line").at(self.line));
        }
        self.cut_line = Some(self.line);
        self.advance(self.unread().len());
        Ok(())
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn advance(&mut self, length: usize) {
        self.line += line_breaks(&self.unread()[..length]);
        self.start += length;
    }

    /// Reads more input. It doubles what is unread, so that all the attempts to parse a long value take linear time.
    fn fill(&mut self) -> Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure.at(self.line));
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        let held = self.buffer.len();
        if held >= MAX_VALUE_BYTES {
            let message = format!("one JSON value is over the limit of {} MiB", MAX_VALUE_BYTES >> 20);
            return Err(Fault::unread(message).at(self.line));
        }
        let wanted = held.max(CHUNK_BYTES).min(MAX_VALUE_BYTES - held);
        self.buffer.try_reserve_exact(wanted).map_err(|_| Fault::unread("out of memory").at(self.line))?;
        match self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer) {
            Ok(length) => self.exhausted = length < wanted,
            Err(error) => self.failure = Some(error.into()),
        }
        Ok(())
    }
}
