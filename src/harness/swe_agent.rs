//! SWE-agent. Each of its tools is a shell command, and it keeps no exit code, so only their words show a failure.

use super::frame::{Unframed, head, starts_with_any};
use super::{Harness, Tools};
use crate::{Effect, Status};

pub(crate) static SWE_AGENT: Harness = Harness {
    name: "swe-agent",
    tools: &[
        Tools {
            names: &["open", "goto", "scroll_up", "scroll_down", "find_file", "search_dir", "search_file", "filemap"],
            effect: Effect::Read,
            ignored: &[],
        },
        Tools { names: &["create", "edit", "insert"], effect: Effect::Write, ignored: &[] },
        Tools { names: &["str_replace_editor", "set_cursors", "submit"], effect: Effect::Unknown, ignored: &[] },
    ],
    unframe,
    ..Harness::BLANK
};

/// How its own tools start to say that they did nothing.
const FAILURES: &[&str] = &[
    "Your proposed edit has introduced new syntax error",
    "Your edit was not applied",
    "Your search and replace strings are the same",
    "Search text must not be empty",
    "No file open",
    "No replacement was performed",
    "File already exists at: ",
    "The path ",
    "The parent directory ",
    "Parameter `",
    "Invalid `",
    "Error: ",
    "Usage: ",
    "usage: ",
];
/// The notice of a timeout quotes the command, and is taken to say what happened within this many bytes.
const LONGEST_TIMEOUT: usize = 4096;

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    let has_timed_out = text.ends_with("EXECUTION TIMED OUT")
        || text.starts_with("The command '") && head(text, LONGEST_TIMEOUT).contains("' was cancelled because it took");
    let is_missing = starts_with_any(text, &["File ", "Directory "]) && text.ends_with(" not found");
    let has_failed = SWE_AGENT.has_tool(tool) && (is_missing || starts_with_any(text, FAILURES));
    (has_timed_out || has_failed).then(|| Unframed::new(Status::Error, text))
}
