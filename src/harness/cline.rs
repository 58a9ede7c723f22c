//! Cline, and its forks Roo Code and Kilo Code. They give results in the user's role, each under a heading, and put the
//! user's own words in tags.

use super::frame::{Unframed, head};
use super::{Harness, Tools};
use crate::{Effect, Status};

/// The model may add its list of tasks to any call.
const PROGRESS: &str = "/task_progress";

pub(crate) static CLINE: Harness = Harness {
    name: "cline",
    tools: &[
        Tools { names: &["execute_command"], effect: Effect::Unknown, ignored: &[PROGRESS, "/requires_approval"] },
        Tools {
            names: &[
                "read_file",
                "list_files",
                "search_files",
                "list_code_definition_names",
                "codebase_search",
                "access_mcp_resource",
                "web_fetch",
                "web_search",
            ],
            effect: Effect::Read,
            ignored: &[PROGRESS],
        },
        Tools {
            names: &[
                "write_to_file",
                "replace_in_file",
                "apply_diff",
                "apply_patch",
                "insert_content",
                "search_and_replace",
            ],
            effect: Effect::Write,
            ignored: &[PROGRESS],
        },
        Tools {
            names: &["use_mcp_tool", "browser_action", "use_subagents", "attempt_completion"],
            effect: Effect::Unknown,
            ignored: &[PROGRESS],
        },
    ],
    known_by: &["execute_command", "write_to_file", "replace_in_file", "apply_diff"],
    unframe,
    own_tags: &["environment_details"],
    own_openings: &["[ERROR] You did not use a tool in your previous response"],
    ..Harness::BLANK
};

const OPENINGS: &[(Status, &[&str])] = &[
    (Status::Error, &["The tool execution failed", "Unable to apply diff", "Unable to apply all parts of the diff"]),
    (Status::Refused, &["The user denied this operation"]),
];
const USER_TAGS: [(&str, &str); 4] = [
    ("<task>\n", "</task>"),
    ("<feedback>\n", "</feedback>"),
    ("<answer>\n", "</answer>"),
    ("<user_message>\n", "</user_message>"),
];
/// What Cline says before the user's words, or before a command's output, is shorter than this.
const LONGEST_PREAMBLE: usize = 512;

/// The tool's name and the result, in a text that starts as `[read_file for 'a.txt'] Result:` does.
pub(crate) fn split_heading(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[').filter(|inside| inside.starts_with(|it: char| it.is_ascii_lowercase()))?;
    let (heading, result) = inside.split_once("] Result:")?;
    Some((heading.split(' ').next()?, result.strip_prefix('\n').or(result.is_empty().then_some(""))?))
}

/// Whether the user's words are in a text. They may be inside a result, as the answer to a question is.
pub(crate) fn quotes_user(text: &str) -> bool {
    let preamble = head(text, LONGEST_PREAMBLE);
    let is_quoted = |(opening, closing): &(&str, &str)| {
        preamble.split_once(opening).is_some_and(|(before, _)| before.is_empty() || before.ends_with('\n'))
            && text.contains(closing)
    };
    text.starts_with("[TASK RESUMPTION]") || USER_TAGS.iter().any(is_quoted)
}

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    // The heading quotes the call, so with it no two calls would have one result.
    let text = split_heading(text).map_or(text, |(_, result)| result);
    let command = (tool == "execute_command" && text.starts_with("Command ")).then(|| command(text)).flatten();
    command.or_else(|| Unframed::by_opening(text, OPENINGS)).or(Some(Unframed::new(Status::Ok, text)))
}

/// Early releases give no exit code.
fn command(text: &str) -> Option<Unframed<'static>> {
    let (preamble, output) = text.split_once("\nOutput:").unwrap_or((text, ""));
    let (_, code) = preamble.split_once("exit code ").or_else(|| preamble.split_once("Exit code: "))?;
    let code = code.split(|it: char| !it.is_ascii_digit() && it != '-').next()?.parse().ok()?;
    Some(Unframed::of_command(code, output.strip_prefix('\n').unwrap_or(output)))
}
