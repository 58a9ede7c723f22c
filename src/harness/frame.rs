//! What the frames that harnesses put around a tool's output have in common.

use std::borrow::Cow;

use crate::Status;

/// A frame names a file or a process within this many bytes of its start.
const HEADER_BYTES: usize = 512;

/// The text of a result without its frame, and what the frame said of it.
pub(super) struct Unframed<'a> {
    /// `Ok` if nothing showed a failure. The harness's own flag then stands.
    pub status: Status,
    pub text: Cow<'a, str>,
}

impl<'a> Unframed<'a> {
    pub fn new(status: Status, text: impl Into<Cow<'a, str>>) -> Self {
        Self { status, text: text.into() }
    }

    /// The result of a command that has ended.
    pub fn of_command(exit_code: i64, output: &str) -> Self {
        Self::new(status_of_command(exit_code, output), text_of_command(exit_code, output))
    }

    /// The text as it is, if it starts in one of the ways that show a status.
    pub fn by_opening(text: &'a str, openings: &[(Status, &[&str])]) -> Option<Self> {
        let (status, _) = openings.iter().find(|(_, openings)| starts_with_any(text, openings))?;
        Some(Self::new(*status, text))
    }
}

/// A silent exit with 1 is no failure: it is how `grep`, `test` and `diff -q` say "no".
pub(crate) fn status_of_command(exit_code: i64, output: &str) -> Status {
    if exit_code == 0 || exit_code == 1 && output.trim().is_empty() { Status::Ok } else { Status::Error }
}

/// A command's output after its exit code. A 0 there tells the guard that an output which speaks of errors is no failure.
pub(crate) fn text_of_command(exit_code: i64, output: &str) -> String {
    match status_of_command(exit_code, output) {
        Status::Ok => format!("Exit code: {exit_code}\n{}", output.trim_end()),
        // The guard takes it for chance when two short texts are equal, but a terse error that recurs is no chance.
        _ => format!("The command failed, and exited with code {exit_code}. Its output:\n{}", output.trim_end()),
    }
}

pub(super) fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// The start of `text`, of at most `bytes` bytes.
pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `text` without what follows `label` on its line, if that is near the start. Such a value is new with every call.
pub(super) fn without_value(text: &str, label: &str) -> Option<String> {
    let (kept, rest) = text.split_at(head(text, HEADER_BYTES).find(label)? + label.len());
    Some([kept, rest.find('\n').map_or("", |end| &rest[end..])].concat())
}

/// As [`without_value`], for the last `label` anywhere in `text`.
pub(super) fn without_last_value(text: &str, label: &str) -> Option<String> {
    let (before, rest) = text.split_at(memchr::memmem::rfind(text.as_bytes(), label.as_bytes())?);
    Some([before, &without_value(rest, label)?].concat())
}
