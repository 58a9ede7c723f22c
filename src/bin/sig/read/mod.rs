//! Logs, from bytes to events.

mod format;
mod json;
pub mod text;
mod trace;
mod transcript;
mod values;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

pub use format::LogFormat;
pub use json::Pointer;
pub use values::Values;

use crate::event::Origin;
use crate::fault::{Fault, Result};
use crate::replay::Replays;
use json::{Json, Object};

/// The keys under which a request, a response or a saved session has its messages.
const LIST_KEYS: [&str; 6] = ["messages", "contents", "output", "input", "history", "items"];
/// Lists of sessions, in lists of sessions.
const MAX_NESTING: usize = 8;

/// UTF-8, or what a byte order mark names.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn line_breaks(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// What the user has said about the logs.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    pub format: Option<LogFormat>,
    pub at: Option<&'a Pointer>,
}

impl Reading<'_> {
    /// Replays every run in `source`.
    pub fn read(self, source: impl Read, replays: &mut Replays<'_>, warn: &mut dyn FnMut(Fault)) -> Result<()> {
        let mut values = Values::new(decoded(source), self.at.is_none_or(|at| !at.enters_array()));
        let mut finder = Finder { format: self.format, replays, found_format: false, found_talk: false };
        let outcome = match self.at {
            Some(pointer) => finder.read_at(pointer, &mut values),
            None => finder.read_lists(&mut values, 0),
        };
        if let Some(line) = values.cut_line() {
            warn(Fault::new("the last line is cut off, and was left out").at(line));
        }
        outcome?;
        match (finder.found_format, finder.found_talk) {
            (false, false) => return Err(Fault::new("there is nothing to audit: no call and no message")),
            (false, true) => warn(Fault::new("these messages hold no tool call")),
            (true, _) => {}
        }
        Ok(())
    }
}

/// Finds the runs of one file, and the format of each.
struct Finder<'r, 'a> {
    format: Option<LogFormat>,
    replays: &'r mut Replays<'a>,
    found_format: bool,
    found_talk: bool,
}

impl Finder<'_, '_> {
    fn read_at(&mut self, pointer: &Pointer, values: &mut Values<'_>) -> Result<()> {
        while values.has_more()? {
            while let Some((value, line)) = values.next::<Box<RawValue>>()? {
                let missing = || Fault::new(format!("this value has nothing at {pointer}")).at(line);
                let part = pointer.find(Json::from(&*value)).ok_or_else(missing)?;
                self.read_text(part, line + lines_before(part, value.get()), 1)?;
            }
        }
        Ok(())
    }

    fn read_text(&mut self, text: &str, line: u64, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(Fault::new(format!("lists of messages are nested more than {MAX_NESTING} deep")).at(line));
        }
        self.read_lists(&mut Values::new(text.as_bytes(), true).starting_on(line), depth)
    }

    fn read_lists(&mut self, values: &mut Values<'_>, depth: usize) -> Result<()> {
        while values.has_more()? {
            self.read_list(values, depth)?;
        }
        Ok(())
    }

    /// Reads up to the first record that shows a format, and hands the rest to that format's reader.
    ///
    /// What comes before that record holds no call, so it cannot change a verdict.
    fn read_list(&mut self, values: &mut Values<'_>, depth: usize) -> Result<()> {
        let (mut first_talk, mut first_stranger) = (None, None);
        while let Some((value, length)) = values.peek::<Box<RawValue>>()? {
            let (json, line) = (Json::from(&*value), values.line());
            let record = json.object();
            if let Some(format) = LogFormat::of(&record, self.format) {
                self.found_format = true;
                let origin = Origin { format: format.name(), line: first_talk.unwrap_or(line), agent: None };
                return match (format.transcript(), first_stranger.or(first_talk)) {
                    (Some(reader), _) => transcript::read(reader, values, self.replays, origin),
                    (None, None) => trace::read(values, self.replays, origin),
                    (None, Some(line)) => Err(trace::not_a_line().at(line)),
                };
            }
            values.skip(length);
            if json.is_array() {
                self.read_text(value.get(), line, depth + 1)?;
            } else if let Some(list) = message_list(&record) {
                self.read_document(&record, list, line + lines_before(list, value.get()), depth + 1)?;
            } else if !json.is_object() {
                return Err(self.unknown_format().at(line));
            } else if format::is_talk(&record) {
                first_talk.get_or_insert(line);
            } else {
                first_stranger.get_or_insert(line);
            }
        }
        match (first_stranger, first_talk) {
            (Some(line), _) => Err(self.unknown_format().at(line)),
            (None, Some(line)) => self.report_talk(line),
            (None, None) => Ok(()),
        }
    }

    fn read_document(&mut self, document: &Object<'_>, list: &str, line: u64, depth: usize) -> Result<()> {
        // A request that is saved with its response is one conversation.
        let (input, output) = (document.get("input"), document.get("output"));
        if list == output.raw() && input.is_filled_array() && output.is_filled_array() {
            let joined = format!("{},{}", &input.raw()[..input.raw().len() - 1], &output.raw()[1..]);
            return self.read_text(&joined, line.saturating_sub(line_breaks(input.raw().as_bytes())).max(1), depth);
        }
        self.read_text(list, line, depth)
    }

    /// A conversation of text alone is a run without calls, in any of the formats that have such messages.
    fn report_talk(&mut self, line: u64) -> Result<()> {
        self.found_talk = true;
        let format = self.format.unwrap_or(LogFormat::OpenaiChat).name();
        let replay = self.replays.start(Origin { format, line, agent: None })?;
        self.replays.finish(replay);
        Ok(())
    }

    fn unknown_format(&self) -> Fault {
        let problem = self.format.map_or("unknown format".into(), |it| format!("not in the format {}", it.name()));
        let known = LogFormat::names();
        Fault::new(format!("{problem}; the known formats are {known}. If the messages lie deeper, say where with --at"))
    }
}

fn message_list<'a>(document: &Object<'a>) -> Option<&'a str> {
    let lists = || LIST_KEYS.iter().map(|key| document.get(key)).filter(|list| list.is_array());
    lists().find(|list| list.is_filled_array()).or_else(|| lists().next()).map(Json::raw)
}

/// How many lines into `whole` its slice `part` starts.
fn lines_before(part: &str, whole: &str) -> u64 {
    line_breaks(&whole.as_bytes()[..part.as_ptr().addr() - whole.as_ptr().addr()])
}
