//! Qwen Code. It is a fork of Gemini CLI and frames results as that once did, but its hooks are like Claude Code's.

use super::frame::Unframed;
use super::gemini_cli::{self, FILE_READERS, SHELL};
use super::{HOOK_PREFIX, Harness, Tools};
use crate::Effect;

pub(crate) static QWEN_CODE: Harness = Harness {
    name: "qwen-code",
    tools: &[
        Tools { names: &[SHELL, "agent", "task", "monitor"], effect: Effect::Unknown, ignored: &["/description"] },
        Tools { names: FILE_READERS, effect: Effect::Read, ignored: &[] },
        Tools {
            names: &["lsp", "web_fetch", "web_search", "tool_search", "cron_list"],
            effect: Effect::Read,
            ignored: &[],
        },
        Tools { names: &["edit", "replace", "write_file"], effect: Effect::Write, ignored: &[] },
    ],
    unframe,
    own_openings: &["This is the Qwen Code. We are setting up the context for our chat"],
    ambiguous_openings: &["System: "],
    ..Harness::BLANK
};

fn unframe<'a>(tool: &str, text: &'a str) -> Option<Unframed<'a>> {
    // A hook's notice follows the result after a blank line, with no tag around it.
    let mut notices = text.rmatch_indices(HOOK_PREFIX).map(|(start, _)| &text[..start]);
    let text = notices.find(|before| before.ends_with("\n\n")).map_or(text, str::trim_end);
    let is_cut = text.starts_with("Tool output was too large");
    let stable = is_cut.then(|| gemini_cli::cut_output(tool, text, "has been saved to: ")).flatten();
    stable.or_else(|| gemini_cli::unframe(tool, text))
}
