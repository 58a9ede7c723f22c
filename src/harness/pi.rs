//! pi, and OpenClaw, which is built on it and adds tools of its own.

use super::frame::{Unframed, status_of_command, without_last_value, without_value};
use super::{Harness, Tools};
use crate::{Effect, Status};

pub(crate) static PI: Harness = Harness {
    name: "pi",
    tools: &[
        Tools { names: SHELLS, effect: Effect::Unknown, ignored: &["/description"] },
        Tools {
            names: &["read", "grep", "find", "ls", "web_search", "web_fetch", "memory_search", "memory_get"],
            effect: Effect::Read,
            ignored: &[],
        },
        Tools { names: &["edit", "write", "apply_patch"], effect: Effect::Write, ignored: &[] },
    ],
    unframe,
    own_openings: &["Pre-compaction memory flush", "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"],
    ambiguous_openings: &["[System Message]"],
    summary_openings: &["The conversation history before this point was compacted into the following summary"],
    ..Harness::BLANK
};

const SHELLS: &[&str] = &["bash", "powershell", "exec"];
/// These words stand in the place of the result of a call that did not run.
const OPENINGS: &[(Status, &[&str])] = &[(
    Status::Cancelled,
    &["Skipped due to queued user message", "Operation aborted", "[openclaw] missing tool result"],
)];

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    Unframed::by_opening(text, OPENINGS).or_else(|| SHELLS.contains(&tool).then(|| command(text)).flatten())
}

fn command(text: &str) -> Option<Unframed<'static>> {
    if text.starts_with("Command still running") {
        return Some(Unframed::new(Status::Ok, without_value(text, "(session ")?));
    }
    let (output, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    // OpenClaw puts the line in brackets, and does not flag the result.
    let exit_code = last_line.trim_matches(['(', ')']).strip_prefix("Command exited with code ");
    let status = match exit_code.and_then(|code| code.parse().ok()) {
        Some(code) => status_of_command(code, output.trim_start_matches("(no output)")),
        None if last_line == "Command aborted" => Status::Cancelled,
        None => Status::Ok,
    };
    Some(Unframed::new(status, without_last_value(text, ". Full output: ").unwrap_or_else(|| text.to_owned())))
}
