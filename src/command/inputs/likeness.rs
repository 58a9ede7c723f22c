//! Tells a file that is no log from a log that is damaged, or in an unknown format. No reader accepts either.
//!
//! To skip a log would hide its loops, so a file is skipped only if nothing in its beginning looks like one.

use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use serde::de::IgnoredAny;

use super::names;
use crate::transcript::for_command::decoded;
use crate::transcript::{self, Event, Fault, Listener, LogFormat, ReadOptions};

const BEGINNING_BYTES: usize = 4 << 20;

/// Messages and calls, as formats known and unknown write them. It matches in text that is no longer JSON, too.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let marks = [
        r#""role": "(assistant|model|ai|tool)""#,
        r#""role": "(user|system)", "(content|parts)""#,
        r#""tool_?calls": \[ \{"#,
        r#""(tool|function)_?(use|call|response)": \{"#,
        r#""type": "((tool|function)[-_]?(use|call|result)|command_execution)""#,
        r#""tool(_?name)?": "[^"]*", "(args|arguments|input|tool_input)""#,
        r#""gen_ai\.(tool|operation)\.name""#,
        r#""(gen_ai\.prompt\.0\.role|openinference\.span\.kind|ai\.operationId)""#,
    ];
    let syntax = syntax::Config::new().unicode(false).utf8(false).case_insensitive(true);
    let pattern = marks.join("|").replace(':', " :").replace(',', " ,").replace(' ', r"\s*");
    Regex::builder().syntax(syntax).build(&pattern).expect("the pattern is valid")
});

pub fn is_plainly_no_log(path: &Path, content: impl Read) -> io::Result<bool> {
    let mut text = Vec::new();
    decoded(content).take(BEGINNING_BYTES as u64).read_to_end(&mut text)?;
    if starts_damaged(path, &text) {
        return Ok(false);
    }
    // This lays bare a log in UTF-16 that lacks a byte order mark.
    text.retain(|&byte| byte != 0);
    let mut records = text.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"{"));
    Ok(!(MARKS.is_match(&text) || shows_format(&text) || records.any(shows_format)))
}

/// Whether the first value is broken, so that there is no telling what it was.
fn starts_damaged(path: &Path, text: &[u8]) -> bool {
    // A crash can leave zeros in place of a file's content.
    let is_meant_as_json = matches!(text.trim_ascii_start().first(), Some(b'{' | b'[' | 0));
    match serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>().next() {
        Some(Err(error)) if error.is_eof() => is_meant_as_json && text.len() < BEGINNING_BYTES,
        // Settings often have comments, and templates have placeholders.
        Some(Err(_)) => is_meant_as_json && !names::says_document(path),
        _ => false,
    }
}

/// Whether a reader takes the start of `text` for its own.
fn shows_format(text: &[u8]) -> bool {
    let mut first = FirstFormat(None);
    // The listener stops the reading with an error, and any other error only means that no run started.
    let _ = transcript::read(text, &ReadOptions::default(), &mut first);
    // Any data with `choices` or `candidates` passes for these two, and their real logs have the marks above.
    first.0.is_some_and(|format| !matches!(format, LogFormat::OpenAiChat | LogFormat::Gemini))
}

struct FirstFormat(Option<LogFormat>);

impl Listener for FirstFormat {
    fn event(&mut self, _run: usize, event: Event) -> Result<(), Fault> {
        if let Event::Start(origin) = event {
            self.0 = Some(origin.format);
        }
        Err(Fault::new("the format is known"))
    }

    fn warning(&mut self, _warning: Fault) {}
}
