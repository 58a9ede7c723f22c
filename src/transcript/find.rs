//! Finds the lists of messages in a log, and the format of each.

use std::io::Read;

use super::event::{Event, Listener, Origin, Runs};
use super::fault::{Fault, Result};
use super::field::{Field, Fields};
use super::format::LogFormat;
use super::formats;
use super::pointer::Pointer;
use super::values::{Value, Values, decoded, line_breaks};

/// The keys under which a request, a response or a saved session has its messages.
const LIST_KEYS: [&str; 6] = ["messages", "contents", "output", "input", "history", "items"];
/// How deep a list of messages may lie within other lists.
const MAX_NESTING: usize = 8;

/// What the caller knows about a log. By default, everything is worked out from the log itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The only format to accept.
    pub format: Option<LogFormat>,
    /// Where each top-level value has its list of messages.
    pub at: Option<Pointer>,
}

/// Reads every run in `source`, and tells `listener` what happened in each.
///
/// The log is UTF-8, or UTF-16 with a byte order mark, and needs no buffering. Lines and the elements of a top-level
/// array are streamed, so a longer log takes no more memory. An object that holds a whole list is read into memory.
///
/// Fails if the log is empty, damaged, past a limit or in no known format, or if `source` or `listener` fails. The
/// runs that have ended by then are whole.
pub fn read(mut source: impl Read, options: &ReadOptions, listener: &mut dyn Listener) -> Result<(), Fault> {
    read_log(&mut source, options, listener)
}

/// This is not generic, so that it is compiled once for all kinds of source.
fn read_log(source: &mut dyn Read, options: &ReadOptions, listener: &mut dyn Listener) -> Result<()> {
    let mut values = Values::new(decoded(source), options.at.as_ref().is_none_or(|at| !at.enters_array()));
    let mut finder =
        Finder { format: options.format, runs: Runs::new(listener), found_format: false, found_plain_messages: false };
    let outcome = match &options.at {
        Some(pointer) => finder.read_at(pointer, &mut values),
        None => finder.read_lists(&mut values, 0),
    };
    let Finder { found_format, found_plain_messages, .. } = finder;
    if let Some(line) = values.cut_line() {
        listener.warning(Fault::new("the last line is cut off, and was left out").at(line));
    }
    outcome?;
    match (found_format, found_plain_messages) {
        (false, false) => return Err(Fault::empty_log()),
        (false, true) => listener.warning(Fault::new("these messages hold no tool call")),
        (true, _) => {}
    }
    Ok(())
}

struct Finder<'a> {
    format: Option<LogFormat>,
    runs: Runs<'a>,
    found_format: bool,
    /// Whether some list held only messages of plain text, which show no format.
    found_plain_messages: bool,
}

impl Finder<'_> {
    fn read_at(&mut self, pointer: &Pointer, values: &mut Values<'_>) -> Result<()> {
        while values.has_more()? {
            while let Some(Value { json, line, .. }) = values.next()? {
                let missing = || Fault::new(format!("this value has nothing at {pointer}")).at(line);
                let part = pointer.find(json).ok_or_else(missing)?;
                self.read_text(part, line + lines_before(part, json.raw()), 1)?;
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
        let (mut first_plain, mut first_unknown) = (None, None);
        while let Some(value) = values.peek()? {
            let (json, line) = (Field::from(value.json()), values.line());
            let record = json.object();
            if let Some(format) = self.format_of(&record) {
                self.found_format = true;
                // A trace is strict: every line of it must be a call or an event.
                if let (LogFormat::Trace, Some(line)) = (format, first_unknown.or(first_plain)) {
                    return Err(formats::not_a_trace_line().at(line));
                }
                let origin = Origin { format, line: first_plain.unwrap_or(line), agent: None };
                return formats::read(values, &mut self.runs, origin);
            }
            values.skip(&value);
            if json.is_array() {
                self.read_text(json.raw(), line, depth + 1)?;
            } else if let Some(list) = message_list(&record) {
                self.read_document(&record, list, line + lines_before(list, json.raw()), depth + 1)?;
            } else if !json.is_object() {
                return Err(self.unknown_format().at(line));
            } else if is_plain_message(&record) {
                first_plain.get_or_insert(line);
            } else {
                first_unknown.get_or_insert(line);
            }
        }
        match (first_unknown, first_plain) {
            (Some(line), _) => Err(self.unknown_format().at(line)),
            (None, Some(line)) => self.report_plain_messages(line),
            (None, None) => Ok(()),
        }
    }

    fn read_document(&mut self, document: &Fields<'_>, list: &str, line: u64, depth: usize) -> Result<()> {
        // A request that is saved with its response is one conversation.
        let (input, output) = (document.get("input"), document.get("output"));
        if list == output.raw() && input.is_filled_array() && output.is_filled_array() {
            let joined = format!("{},{}", &input.raw()[..input.raw().len() - 1], &output.raw()[1..]);
            return self.read_text(&joined, line.saturating_sub(line_breaks(input.raw().as_bytes())).max(1), depth);
        }
        self.read_text(list, line, depth)
    }

    /// A conversation of text alone is a run without calls, in any of the formats that have such messages.
    fn report_plain_messages(&mut self, line: u64) -> Result<()> {
        self.found_plain_messages = true;
        let format = self.format.unwrap_or(LogFormat::OpenAiChat);
        let run = self.runs.start(Origin { format, line, agent: None })?;
        self.runs.listener().event(run, Event::End)
    }

    fn format_of(&self, record: &Fields<'_>) -> Option<LogFormat> {
        let mut allowed =
            LogFormat::ALL.iter().copied().filter(|&format| self.format.is_none_or(|only| only == format));
        allowed.find(|&format| formats::recognises(format, record))
    }

    fn unknown_format(&self) -> Fault {
        let problem = self.format.map_or("unknown format".into(), |it| format!("not in the format {}", it.name()));
        let known = LogFormat::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
        Fault::new(format!("{problem}; the known formats are {known}. If the messages lie deeper, say where with --at"))
    }
}

/// Whether `record` is a plain message that surely holds no call or result. Several formats have such messages.
///
/// Anything else may hold calls in a shape that no reader knows, and must not pass for a run without any.
fn is_plain_message(record: &Fields<'_>) -> bool {
    let is_about_tools = |name: &str| ["tool", "function"].iter().any(|word| name.to_lowercase().contains(word));
    let is_empty = |raw: &str| matches!(raw, "" | "[]" | "{}");
    let is_plain = |object: &Fields<'_>| {
        !is_about_tools(object.word("type"))
            && object.members().all(|(key, value)| !is_about_tools(&key.text()) || is_empty(value.raw()))
    };
    let content = record.get("content").or(record.get("parts"));
    let is_message = matches!(record.word("role"), "system" | "developer" | "user" | "assistant")
        && content.exists()
        && is_plain(record)
        && content.items().iter().all(|block| is_plain(&block.object()));
    is_message || record.word("type") == "reasoning"
}

/// The text of the list of messages in a request, a response or a saved session.
fn message_list<'a>(document: &Fields<'a>) -> Option<&'a str> {
    let lists = || LIST_KEYS.iter().map(|key| document.get(key)).filter(|list| list.is_array());
    lists().find(|list| list.is_filled_array()).or_else(|| lists().next()).map(Field::raw)
}

/// How many lines into `whole` its slice `part` starts.
fn lines_before(part: &str, whole: &str) -> u64 {
    line_breaks(&whole.as_bytes()[..part.as_ptr().addr() - whole.as_ptr().addr()])
}
