//! opencode. It keeps a command's exit code beside the output, and flags the texts that it writes in the user's role.

use super::frame::{Unframed, without_last_value};
use super::{Harness, Tools};
use crate::{Effect, Status};

pub(crate) static OPENCODE: Harness = Harness {
    name: "opencode",
    tools: &[
        Tools { names: &["bash", "shell", "task", "subagent"], effect: Effect::Unknown, ignored: &["/description"] },
        Tools {
            names: &["read", "list", "glob", "grep", "lsp", "webfetch", "websearch", "codesearch", "todoread"],
            effect: Effect::Read,
            ignored: &[],
        },
        Tools { names: &["edit", "multiedit", "write", "patch", "apply_patch"], effect: Effect::Write, ignored: &[] },
    ],
    unframe,
    ..Harness::BLANK
};

const OPENINGS: &[(Status, &[&str])] = &[
    (Status::Refused, &["The user rejected permission to use ", "The user has specified a rule which prevents "]),
    (Status::Cancelled, &["Tool execution aborted"]),
];

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    match tool {
        // A call of an unknown tool, or with bad arguments, becomes a call of this one, which succeeds.
        "invalid" => Some(Unframed::new(Status::Error, text)),
        // A sub-agent's report starts with the id of its session.
        "task" if text.starts_with("<task id=") || text.starts_with("task_id: ") => {
            Some(Unframed::new(Status::Ok, text.split_once('\n')?.1))
        }
        _ => Unframed::by_opening(text, OPENINGS)
            .or_else(|| Some(Unframed::new(Status::Ok, without_last_value(text, "Full output saved to: ")?))),
    }
}
