//! A stream of JSON values: JSON Lines, pretty-printed values, or the elements of an array.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::fault::{Fault, Result};

/// One value is held in memory whole.
const MAX_VALUE_BYTES: usize = 512 << 20;
const CHUNK_BYTES: usize = 64 << 10;

/// What may come next in an array at the top level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    FirstElement,
    Element,
    Separator,
}

pub struct Values<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    /// The line on which the unread part starts.
    line: u64,
    exhausted: bool,
    /// Arrays at the top level give their elements, one at a time.
    opens_arrays: bool,
    place: Place,
    cut_line: Option<u64>,
}

impl<'a> Values<'a> {
    pub fn new(source: impl Read + 'a, opens_arrays: bool) -> Self {
        Self {
            source: Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)),
            buffer: Vec::new(),
            start: 0,
            line: 1,
            exhausted: false,
            opens_arrays,
            place: Place::Outside,
            cut_line: None,
        }
    }

    /// The last line, if it was left out because its writer had not finished it.
    pub fn cut_line(&self) -> Option<u64> {
        self.cut_line
    }

    /// The next value, and the line on which it starts.
    pub fn next<T: DeserializeOwned>(&mut self) -> Result<Option<(T, u64)>> {
        let Some((value, length)) = self.peek()? else { return Ok(None) };
        let line = self.line;
        self.advance(length);
        if self.place != Place::Outside {
            self.place = Place::Separator;
        }
        Ok(Some((value, line)))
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
                Some(Err(error)) if !error.is_eof() => return Err(Fault::json(&error).below(self.line)),
                _ if self.exhausted => return self.cut_off().map(|()| None),
                _ => self.fill()?,
            }
        }
    }

    /// Moves past white space and an array's punctuation. False at the end of the input.
    fn seek_value(&mut self) -> Result<bool> {
        loop {
            self.advance(self.unread().len() - self.unread().trim_ascii_start().len());
            self.place = match (self.place, self.unread().first()) {
                (_, None) if !self.exhausted => {
                    self.fill()?;
                    continue;
                }
                (Place::Outside, None) => return Ok(false),
                (_, None) => return Err(Fault::new("the array is never closed").at(self.line)),
                (Place::Outside, Some(b'[')) if self.opens_arrays => Place::FirstElement,
                (Place::FirstElement | Place::Separator, Some(b']')) => Place::Outside,
                (Place::Separator, Some(b',')) => Place::Element,
                (Place::Separator, _) => return Err(Fault::new("not JSON: expected `,` or `]`").at(self.line)),
                _ => return Ok(true),
            };
            self.advance(1);
        }
    }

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
        self.line += memchr::memchr_iter(b'\n', &self.unread()[..length]).count() as u64;
        self.start += length;
    }

    /// Reads at least as much again as is unread, so that all the attempts at a long value take linear time.
    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let held = self.buffer.len();
        if held >= MAX_VALUE_BYTES {
            let message = format!("one JSON value is over the limit of {} MiB", MAX_VALUE_BYTES >> 20);
            return Err(Fault::new(message).at(self.line));
        }
        let wanted = held.max(CHUNK_BYTES).min(MAX_VALUE_BYTES - held);
        self.buffer.try_reserve_exact(wanted).map_err(|_| Fault::new("out of memory").at(self.line))?;
        self.exhausted = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        Ok(())
    }
}
