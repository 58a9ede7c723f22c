//! The pieces of a message to the model: a safe quote of its call, and counts in words.

use std::fmt::{self, Write};

use super::reading::Attempt;

/// How many bytes are quoted of a tool's name, and of its arguments.
const NAME_BYTES: usize = 64;
const ARGS_BYTES: usize = 96;

/// Prints as the start of a call, in backticks. Without the call's text, it prints a description in its place.
pub(crate) struct Quote<'a>(pub Option<&'a Attempt<'a>>);

impl Quote<'_> {
    /// The tool alone.
    pub(crate) fn tool(&self) -> String {
        match self.0 {
            Some(attempt) => format!("`{}`", Excerpt(attempt.tool.as_bytes(), NAME_BYTES)),
            None => "one of your tools".to_owned(),
        }
    }
}

impl fmt::Display for Quote<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(attempt) = self.0 else { return formatter.write_str("one of your latest calls") };
        let tool = Excerpt(attempt.tool.as_bytes(), NAME_BYTES);
        match attempt.args.trim_ascii() {
            [] => write!(formatter, "`{tool}`"),
            args => write!(formatter, "`{tool} {}`", Excerpt(args, ARGS_BYTES)),
        }
    }
}

pub(super) fn times(count: u32) -> String {
    counted(count, "time")
}

pub(super) fn rounds(count: u32) -> String {
    counted(count, "round")
}

pub(super) fn counted(count: u32, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, on one line. It is escaped so that it cannot end its quotes, open a tag or drive a terminal.
struct Excerpt<'a>(&'a [u8], usize);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(text, most) = *self;
        // Four bytes more, so that a character is never cut in two before the limit is reached.
        let head = String::from_utf8_lossy(&text[..text.len().min(most + 4)]);
        let mut quoted = String::with_capacity(most + 16);
        for character in head.chars() {
            if quoted.len() >= most {
                quoted.push('…');
                break;
            }
            match character {
                '`' | '<' => write!(quoted, "{}", character.escape_unicode())?,
                ' '..='~' => quoted.push(character),
                _ => write!(quoted, "{}", character.escape_debug())?,
            }
        }
        formatter.write_str(&quoted)
    }
}
