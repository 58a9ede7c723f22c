//! A stream of JSON values: JSON Lines, pretty-printed values, or the elements of an array.

use std::io::Read;
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

use super::fault::{Fault, Result};
use crate::json::{Extent, Flaw, Json, Span, scan};

/// A value is held in memory whole, so its size needs a limit.
const MAX_VALUE_BYTES: usize = 512 << 20;
const CHUNK_BYTES: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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

/// One value of the stream.
pub struct Value<'a> {
    pub json: Json<'a>,
    /// The line on which it starts.
    pub line: u64,
    members: &'a [Span],
}

impl<'a> Value<'a> {
    /// Each key with its value, if it is an object. They were found on the way, so this reads nothing again.
    pub fn members(&self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let part = |range: &Range<usize>| Json::scanned(&self.json.raw()[range.clone()]);
        self.members.iter().map(move |span| (part(&span.key), part(&span.value)))
    }
}

/// A copy of the value that is next in the stream, which stays unread until it is given to [`Values::skip`].
pub struct Peeked {
    text: String,
    extent: Extent,
}

impl Peeked {
    pub fn json(&self) -> Json<'_> {
        Json::scanned(&self.text)
    }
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
    /// The members of the value that was measured last.
    members: Vec<Span>,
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
            members: Vec::new(),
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

    pub fn next(&mut self) -> Result<Option<Value<'_>>> {
        self.measure()?.map(|extent| self.take(extent)).transpose()
    }

    /// Like [`Self::next`], but only the members that have one of `keys` need to be UTF-8.
    pub fn next_for(&mut self, keys: &[&str]) -> Result<Option<Value<'_>>> {
        let Some(extent) = self.measure()? else { return Ok(None) };
        let text = &mut self.buffer[self.start..];
        for Span { key, value } in &self.members {
            if keys.iter().all(|wanted| wanted.as_bytes() != &text[key.start + 1..key.end - 1])
                && simdutf8::basic::from_utf8(&text[value.clone()]).is_err()
            {
                text[value.clone()].iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b'?');
            }
        }
        self.take(extent).map(Some)
    }

    fn take(&mut self, extent: Extent) -> Result<Value<'_>> {
        let (start, line) = (self.start, self.line);
        self.pass(extent);
        let json = Json::scanned(checked_text(&self.buffer[start..self.start], line)?);
        Ok(Value { json, line, members: &self.members })
    }

    pub fn peek(&mut self) -> Result<Option<Peeked>> {
        let Some(extent) = self.measure()? else { return Ok(None) };
        Ok(Some(Peeked { text: checked_text(&self.unread()[..extent.bytes], self.line)?.to_owned(), extent }))
    }

    pub fn skip(&mut self, peeked: &Peeked) {
        self.pass(peeked.extent);
    }

    fn pass(&mut self, value: Extent) {
        self.start += value.bytes;
        self.line += value.line_breaks;
        match self.place {
            // From here on the input is JSON Lines, in which an array is one value.
            Place::Outside => self.opens_arrays = false,
            _ => self.place = Place::Separator,
        }
    }

    /// Reads until the unread part starts with a whole value, if one is left.
    fn measure(&mut self) -> Result<Option<Extent>> {
        if !self.seek_value()? {
            return Ok(None);
        }
        loop {
            let (text, members) = (&self.buffer[self.start..], &mut self.members);
            members.clear();
            match scan(text, &mut |span| members.extend((!span.key.is_empty()).then_some(span))) {
                Ok(extent) if !runs_into_more(text, extent.bytes) => return Ok(Some(extent)),
                Err(Flaw::Cut) if self.exhausted => return self.cut_off().map(|()| None),
                Err(Flaw::Cut) => self.fill()?,
                _ => return Err(explain(text, self.line)),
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
            match self.unread() {
                // Files that were joined each have their own.
                rest if rest.starts_with(BYTE_ORDER_MARK) && self.place == Place::Outside => {
                    self.advance(BYTE_ORDER_MARK.len());
                }
                rest if BYTE_ORDER_MARK[..2].starts_with(rest) && !self.exhausted => self.fill()?,
                rest => return Ok(rest.first().copied()),
            }
        }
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

/// Whether the value at the start of `text` is only the start of a word, as the year of a date is.
fn runs_into_more(text: &[u8], length: usize) -> bool {
    text[length - 1].is_ascii_alphanumeric() && text.get(length).is_some_and(|next| !b" \t\r\n,]".contains(next))
}

fn checked_text(value: &[u8], line: u64) -> Result<&str> {
    simdutf8::basic::from_utf8(value).map_err(|_| explain(value, line))
}

/// Says what is wrong with the value at the start of `text`, in the words of a parser.
fn explain(text: &[u8], line: u64) -> Fault {
    match serde_json::from_slice::<&RawValue>(text) {
        Err(error) => Fault::json(&error, text).below(line),
        Ok(_) => Fault::new("not JSON").at(line),
    }
}
