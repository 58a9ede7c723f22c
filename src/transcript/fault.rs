//! What is wrong with an input, and where.

use std::{fmt, io};

/// How many bytes an error message quotes on each side of a syntax error.
const EXCERPT_REACH: usize = 20;
const EMPTY_LOG: &str = "there is nothing to audit: no call and no message";

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

/// What is wrong with a log, and on which line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    line: Option<u64>,
    message: String,
    /// It is false if the input could not be looked at, because its source failed or it is past a limit.
    is_about_content: bool,
}

impl Fault {
    /// A fault whose line is not known.
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), is_about_content: true }
    }

    /// A fault that says nothing about what the input holds.
    pub(super) fn unread(message: impl Into<String>) -> Self {
        Self { is_about_content: false, ..Self::new(message) }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_about_content(&self) -> bool {
        self.is_about_content
    }

    /// The line at fault, counted from 1, if it is known.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The cause, for a person. It may quote the log, control characters included.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(super) fn empty_log() -> Self {
        Self::new(EMPTY_LOG)
    }

    /// Whether the log is well formed, and only holds nothing.
    pub fn is_empty_log(&self) -> bool {
        self.message == EMPTY_LOG
    }

    /// What the parser found wrong with `json`. The line counts from the start of that text.
    pub(super) fn json(error: &serde_json::Error, json: &[u8]) -> Self {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        let line = error.line().max(1);
        let is_wide = matches!(json, [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] | [0, 0, 0, b'{' | b'[', ..]);
        let message = match () {
            () if is_wide || cause == "invalid unicode code point" => {
                "not UTF-8: save the file as UTF-8, or as UTF-16 with a BOM".to_owned()
            }
            () if error.is_data() => cause.to_owned(),
            () => format!("not JSON: {cause}, near: {}", excerpt(json, line, error.column())),
        };
        Self::new(message).at(line as u64)
    }

    /// Sets the line, unless it is known already.
    #[must_use]
    pub(crate) fn at(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    /// Turns a line within a piece of text into a line of the file, in which that piece starts on `first_line`.
    pub(super) fn below(self, first_line: u64) -> Self {
        Self { line: Some(first_line + self.line.unwrap_or(1) - 1), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Fault {}

/// The text around an error. A line can be megabytes long, so its number alone would not help to find the place.
fn excerpt(text: &[u8], line: usize, column: usize) -> String {
    let line = text.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default();
    let before_end = &line[..line.len().min(column + EXCERPT_REACH)];
    String::from_utf8_lossy(&before_end[before_end.len().saturating_sub(2 * EXCERPT_REACH)..]).trim().to_owned()
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::unread(error.to_string())
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::new(error.to_string())
    }
}
