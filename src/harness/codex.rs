//! Codex. Its hooks call every shell tool `Bash`, give a command's output with no frame, and never see an `exec` script,
//! only the calls that it makes.

use std::borrow::Cow;

use serde::Deserialize;

use super::frame::{Unframed, starts_with_any};
use super::{Harness, Tools};
use crate::{Effect, Status};

pub(crate) static CODEX: Harness = Harness {
    name: "codex",
    tools: &[
        Tools {
            names: &["Bash", "exec_command", "shell_command", "shell", "local_shell", "container.exec"],
            effect: Effect::Unknown,
            ignored: &["/justification", "/description", "/prefix_rule"],
        },
        Tools {
            names: &[
                "view_image",
                "read_file",
                "list_dir",
                "grep_files",
                "tool_search",
                "list_mcp_resources",
                "list_mcp_resource_templates",
                "read_mcp_resource",
            ],
            effect: Effect::Read,
            ignored: &[],
        },
        Tools { names: &["apply_patch"], effect: Effect::Write, ignored: &[] },
        Tools { names: &["update_plan"], effect: Effect::Unknown, ignored: &["/explanation"] },
        // A hook's event joins a namespace and a name with nothing between them.
        Tools {
            names: &["wait", "wait_agent", "collaboration.wait_agent", "collaborationwait_agent"],
            effect: Effect::Poll,
            ignored: &[],
        },
    ],
    known_by: &[
        "exec_command",
        "write_stdin",
        "shell_command",
        "apply_patch",
        "shell",
        "local_shell",
        "container.exec",
        "exec",
    ],
    unframe,
    denials: &["blocked by PreToolUse hook: "],
    own_tags: &[
        "environment_context",
        "user_instructions",
        "turn_aborted",
        "subagent_notification",
        "agent_message_board_notification",
        "skill",
        "hook_prompt",
        "codex_internal_context",
        "goal_context",
        "recommended_plugins",
        "current_time_reminder",
        "context_window_reminder",
        "image_resize_notice",
    ],
    own_openings: &[
        "# AGENTS.md instructions",
        "Warning: apply_patch was requested via ",
        "Warning: The maximum number of unified exec processes",
    ],
    summary_openings: &["Another language model started to solve this problem"],
    ..Harness::BLANK
};

/// Codex flags no result as an error. These words of its own stand in the place of a tool's output.
const OPENINGS: &[(Status, &[&str])] = &[
    (
        Status::Error,
        &[
            "apply_patch verification failed",
            "apply_patch handler received ",
            "exec_command failed",
            "write_stdin failed",
            "execution error: ",
            "failed in sandbox",
            "failed to parse function arguments",
            "unsupported call: ",
            "unsupported custom tool call: ",
            "unable to locate image at ",
            "tool call error: ",
            "resources/read failed",
            "resources/list failed",
            "collab spawn failed",
        ],
    ),
    (
        Status::Refused,
        &[
            "patch rejected",
            "exec command rejected",
            "Command blocked by PreToolUse hook",
            "Tool call blocked by PreToolUse hook",
        ],
    ),
    (Status::Cancelled, &["aborted by user"]),
];
/// The lines before `Output:` that say nothing of how a call went.
const IDLE_LINES: &[&str] = &["Chunk ID: ", "Wall time", "Original token count: ", "Total output lines: "];
const RUNNING_LINES: &[&str] = &["Process running with session ID ", "Script running with cell ID "];
const STILL_RUNNING: &str = "Still running";

/// What the lines before `Output:` say.
#[derive(Clone, Copy)]
enum Header {
    Silent,
    Exited(i64),
    Running,
    ScriptCompleted,
    ScriptFailed,
}

/// A command's result as JSON: as early releases give it, or as a script gets it.
#[derive(Deserialize)]
struct Command<'a> {
    #[serde(borrow)]
    output: Cow<'a, str>,
    metadata: Option<Metadata>,
    exit_code: Option<i64>,
    wall_time_seconds: Option<f64>,
}

#[derive(Deserialize)]
struct Metadata {
    exit_code: i64,
}

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    // This is a command's own output, whatever it looks like.
    if tool == "Bash" {
        return None;
    }
    let Some((header, output)) = split_header(text) else {
        return command_in_json(text).or_else(|| Unframed::by_opening(text, OPENINGS));
    };
    Some(match header {
        Header::Silent => Unframed::new(Status::Ok, output),
        Header::Exited(code) => Unframed::of_command(code, output),
        Header::Running => running(output),
        Header::ScriptCompleted => script(output),
        Header::ScriptFailed => {
            let printed = script(output).text;
            Unframed::new(Status::Error, format!("The script failed before its end. Its output:\n{printed}"))
        }
    })
}

fn split_header(text: &str) -> Option<(Header, &str)> {
    let (mut header, mut rest) = (None, text);
    loop {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let code = line.strip_prefix("Exit code: ").or_else(|| line.strip_prefix("Process exited with code "));
        header = Some(match (line, code) {
            ("Output:", _) => return Some((header?, after)),
            (_, Some(code)) => Header::Exited(code.parse().ok()?),
            ("Script completed", _) => Header::ScriptCompleted,
            ("Script failed" | "Script terminated", _) => Header::ScriptFailed,
            _ if starts_with_any(line, RUNNING_LINES) => Header::Running,
            _ if starts_with_any(line, IDLE_LINES) => header.unwrap_or(Header::Silent),
            _ => return None,
        });
        rest = after;
    }
}

/// Each start of a command gets a new session id, which is left out.
fn running(output: &str) -> Unframed<'static> {
    Unframed::new(Status::Ok, format!("{STILL_RUNNING}\n{}", output.trim_end()))
}

fn command_in_json(text: &str) -> Option<Unframed<'static>> {
    let command: Command<'_> = text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
    match (command.metadata, command.wall_time_seconds, command.exit_code) {
        (Some(Metadata { exit_code }), ..) | (_, Some(_), Some(exit_code)) => {
            Some(Unframed::of_command(exit_code, &command.output))
        }
        (_, Some(_), None) => Some(running(&command.output)),
        (None, None, _) => None,
    }
}

/// What a script printed. It has failed if it printed commands' results and all of them are failures.
fn script(output: &str) -> Unframed<'static> {
    let (mut lines, mut statuses) = (Vec::new(), Vec::new());
    for line in output.trim_start_matches('\n').lines() {
        let command = command_in_json(line);
        statuses.extend(command.as_ref().map(|command| command.status));
        lines.push(command.map_or(line.into(), |command| command.text));
    }
    let text = lines.join("\n");
    match (statuses.contains(&Status::Ok), statuses.contains(&Status::Error)) {
        (false, true) => Unframed::new(Status::Error, text),
        // The guard goes by the first exit code that it finds, so the script's own comes first.
        (true, true) => Unframed::of_command(0, &text),
        (_, false) => Unframed::new(Status::Ok, text),
    }
}
