//! The pieces of a message to the model: a safe quote of its call, and counts in words.

use std::fmt::{self, Write};

use super::reading::Attempt;

/// How many bytes are quoted of a tool's name, and of its arguments.
const NAME_BYTES: usize = 64;
const ARGS_BYTES: usize = 96;

/// How a message names the call that it is about.
pub(crate) enum Quote<'a> {
    /// By the start of its text, in backticks.
    Text(&'a Attempt<'a>),
    /// Without its text, in a message that answers the call.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the hook must not quote a call that it has"))]
    ThisCall,
    /// Without its text, in any other message.
    SomeCall,
}

impl Quote<'_> {
    /// The tool alone.
    pub(crate) fn tool(&self) -> String {
        match self {
            Self::Text(attempt) => format!("`{}`", Excerpt(attempt.tool.as_bytes(), NAME_BYTES)),
            Self::ThisCall => "this tool".to_owned(),
            Self::SomeCall => "one of your tools".to_owned(),
        }
    }
}

impl fmt::Display for Quote<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let attempt = match self {
            Self::Text(attempt) => attempt,
            Self::ThisCall => return formatter.write_str("this call"),
            Self::SomeCall => return formatter.write_str("one of your latest calls"),
        };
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
