//! What is wrong with an input, and where.

use std::{fmt, io};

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

    /// A parser's error. Its line counts from the start of the text that the parser was given.
    pub fn json(error: &serde_json::Error) -> Self {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        let message = match cause {
            "invalid unicode code point" => "not UTF-8: save the file as UTF-8, or as UTF-16 with a BOM".to_owned(),
            _ if error.is_data() => cause.to_owned(),
            _ => format!("not JSON: {cause}"),
        };
        Self { line: Some(error.line().max(1) as u64), message }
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
