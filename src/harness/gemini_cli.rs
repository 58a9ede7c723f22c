//! Gemini CLI. Its tools have the same names in its logs and in its hooks' events.

use super::frame::{Unframed, without_value};
use super::{Harness, Tools};
use crate::{Effect, Status};

pub(super) const SHELL: &str = "run_shell_command";
pub(super) const FILE_READERS: &[&str] =
    &["read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content"];
/// Every tool has this argument, which only orders the calls of one response.
const ORDER: &str = "/wait_for_previous";

pub(crate) static GEMINI_CLI: Harness = Harness {
    name: "gemini-cli",
    tools: &[
        Tools { names: &[SHELL], effect: Effect::Unknown, ignored: &["/description", ORDER] },
        Tools { names: FILE_READERS, effect: Effect::Read, ignored: &[ORDER] },
        Tools {
            names: &[
                "google_web_search",
                "web_fetch",
                "get_internal_docs",
                "list_mcp_resources",
                "read_mcp_resource",
                "tracker_get_task",
                "tracker_list_tasks",
            ],
            effect: Effect::Read,
            ignored: &[ORDER],
        },
        Tools { names: &["replace", "write_file"], effect: Effect::Write, ignored: &["/instruction", ORDER] },
        Tools {
            names: &["read_background_output", "list_background_processes"],
            effect: Effect::Poll,
            ignored: &[ORDER],
        },
    ],
    known_by: &[SHELL],
    unframe,
    denials: &["Tool execution blocked: ", "Agent execution stopped by hook: "],
    own_tags: &["session_context", "hook_context", "loaded_context"],
    own_openings: &[
        "System: Potential loop detected",
        "System: Please continue.",
        "[System: You ",
        "This is the Gemini CLI. We are setting up the context for our chat",
        "Here is the user's editor context as a JSON object",
        "Here is a summary of changes in the user's editor context",
    ],
    ambiguous_openings: &["System: ", "[System: ", "[System] "],
    summary_openings: &["<state_snapshot>"],
};

const OPENINGS: &[(Status, &[&str])] = &[
    (Status::OutcomeUnknown, &["Command was automatically cancelled because ", "Command timed out after "]),
    (Status::Cancelled, &["Command was cancelled by user", "[Operation Cancelled]"]),
    (Status::Refused, &["Tool execution blocked: ", "Tool execution denied by policy", "Command rejected: "]),
];
/// Early releases flag no failure of an edit.
const EDIT_OPENINGS: &[(Status, &[&str])] = &[(Status::Error, &["Failed to edit, ", "No changes to apply"])];

pub(super) fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    let text = without_warning_tags(text);
    let unframed = match tool {
        _ if text.starts_with("Output too large") => cut_output(tool, text, "For full output see: "),
        SHELL if text.starts_with("Command moved to background") => {
            without_value(text, "(PID: ").map(|text| Unframed::new(Status::Ok, text))
        }
        SHELL => command(text),
        "replace" | "edit" => Unframed::by_opening(text, EDIT_OPENINGS),
        _ => None,
    };
    unframed.or_else(|| Unframed::by_opening(text, OPENINGS)).or(Some(Unframed::new(Status::Ok, text)))
}

/// An output that was cut, without the name of the file that holds all of it. That name follows `label`.
pub(super) fn cut_output(tool: &str, text: &str, label: &str) -> Option<Unframed<'static>> {
    let text = without_value(text, label)?;
    let command = (tool == SHELL).then(|| by_footer(&text)).flatten();
    Some(command.unwrap_or(Unframed::new(Status::Ok, text)))
}

/// Text from outside comes in tags that warn the model of it.
fn without_warning_tags(text: &str) -> &str {
    let inside = || Some(text.strip_prefix("<untrusted_context")?.split_once(">\n")?.1);
    let text = inside().unwrap_or(text);
    text.strip_suffix("\n</untrusted_context>").unwrap_or(text)
}

/// A command's result. Early releases start it with the command and its directory, and give every field, if only as
/// `(none)`. Later ones leave out the exit code if it is 0.
fn command(text: &str) -> Option<Unframed<'static>> {
    let after_echo = || Some(text.strip_prefix("Command: ")?.split_once("\nDirectory: ")?.1.split_once('\n')?.1);
    let text = after_echo().unwrap_or(text);
    let output = text.strip_prefix("Output: ").or_else(|| text.strip_prefix("Stdout: "))?;
    Some(by_footer(output).unwrap_or_else(|| Unframed::of_command(0, output)))
}

/// Reads the fields that follow a command's output. They have a fixed order, and any of them may be missing.
fn by_footer(text: &str) -> Option<Unframed<'static>> {
    // Advice to the model may follow the last field.
    let mut rest = text.rsplit_once("\nProcess Group PGID: ").map_or(text, |(before, _)| before);
    let mut take = |label: &str| {
        let (before, line) = rest.rsplit_once('\n')?;
        let value = line.strip_prefix(label)?;
        rest = before;
        Some(value).filter(|&value| value != "(none)")
    };
    take("Background PIDs: ");
    let (signal, code) = (take("Signal: ").filter(|&signal| signal != "0"), take("Exit Code: "));
    if rest.len() == text.len() {
        return None;
    }
    let output = ["\nError: (none)", "\nStderr: (empty)"].iter().fold(rest, |text, idle| text.trim_end_matches(idle));
    let output = output.strip_prefix("(empty)").unwrap_or(output);
    Some(match (signal, code.map(str::parse)) {
        (Some(signal), _) => Unframed::new(Status::Error, format!("Signal: {signal}\n{output}")),
        (None, code) => Unframed::of_command(code.unwrap_or(Ok(0)).ok()?, output),
    })
}
