//! What is wrong with an input, and where.

use std::{fmt, io};

const EXCERPT_REACH: usize = 20;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug)]
pub struct Fault {
    pub line: Option<u64>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    /// What the parser found wrong with `json`. The line counts from the start of that text.
    pub fn json(error: &serde_json::Error, json: &[u8]) -> Self {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        let line = error.line().max(1);
        let message = match cause {
            "invalid unicode code point" => "not UTF-8: save the file as UTF-8, or as UTF-16 with a BOM".to_owned(),
            _ if error.is_data() => cause.to_owned(),
            _ => format!("not JSON: {cause}, near: {}", excerpt(json, line, error.column())),
        };
        Self { line: Some(line as u64), message }
    }

    /// Sets the line, unless it is known.
    pub fn at(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    /// Places a fault from a piece of text that starts on `first_line` of its file.
    pub fn below(self, first_line: u64) -> Self {
        Self { line: Some(first_line + self.line.unwrap_or(1) - 1), ..self }
    }

    /// `file:line: message`, as editors expect it.
    pub fn in_file(&self, file: impl fmt::Display) -> String {
        match self.line {
            Some(line) => format!("{file}:{line}: {}", self.message),
            None => format!("{file}: {}", self.message),
        }
    }
}

/// The text around a place. A line can be megabytes long, so its number alone would not do.
fn excerpt(text: &[u8], line: usize, column: usize) -> String {
    let line = text.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default();
    let before_end = &line[..line.len().min(column + EXCERPT_REACH)];
    String::from_utf8_lossy(&before_end[before_end.len().saturating_sub(2 * EXCERPT_REACH)..]).trim().to_owned()
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<sig::Error> for Fault {
    fn from(error: sig::Error) -> Self {
        Self::new(error.to_string())
    }
}
