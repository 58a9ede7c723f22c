//! What is known of each harness: its tools, how it frames their results, and what it writes in the user's role.
//!
//! The readers of logs and the live hook both go by these facts, so that they judge a run alike. Each harness has a
//! file, with the names that its tools have in its logs and in its hooks' events.

#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command asks what a tool does"))]

mod claude_code;
pub(crate) mod cline;
mod codex;
mod frame;
mod gemini_cli;
mod notices;
mod opencode;
mod pi;
mod qwen_code;
mod speaker;
mod swe_agent;

use std::borrow::Cow;

pub(crate) use claude_code::CLAUDE_CODE;
pub(crate) use codex::CODEX;
pub(crate) use frame::{status_of_command, text_of_command};
pub(crate) use gemini_cli::GEMINI_CLI;
pub(crate) use opencode::OPENCODE;
pub(crate) use pi::PI;
pub(crate) use qwen_code::QWEN_CODE;
pub(crate) use speaker::Speaker;
pub(crate) use swe_agent::SWE_AGENT;

use crate::{Effect, Part, Status, ToolResult};
use frame::Unframed;

/// How each refusal, notice and stop message of the live hook begins.
pub(crate) const HOOK_PREFIX: &str = "libsig: ";

static ALL: &[&Harness] = &[&CLAUDE_CODE, &cline::CLINE, &CODEX, &GEMINI_CLI, &OPENCODE, &PI, &QWEN_CODE, &SWE_AGENT];

/// Stands for the harness of a log that does not name one, such as a list of an API's messages.
pub(crate) static UNKNOWN: Harness = Harness::BLANK;

#[derive(Debug)]
pub(crate) struct Harness {
    /// The name that it goes by in commands and in ATIF.
    pub name: &'static str,
    tools: &'static [Tools],
    /// The tools that work as this harness's do wherever they are found, even in a log that names no harness.
    known_by: &'static [&'static str],
    /// Takes the text of a tool's result out of the harness's frame, or returns `None` if it has no frame.
    unframe: for<'a> fn(tool: &str, text: &'a str) -> Option<Unframed<'a>>,
    /// The words that it puts before a hook's reason for denying a call.
    denials: &'static [&'static str],
    /// The tags around its own text in the user's role.
    own_tags: &'static [&'static str],
    /// How its untagged text in the user's role starts.
    own_openings: &'static [&'static str],
    /// More of those, which a person might also type. They count only where this harness is known to be at work.
    ambiguous_openings: &'static [&'static str],
    /// How its summary of a compacted conversation starts.
    summary_openings: &'static [&'static str],
}

/// Some tools that the guard treats alike.
#[derive(Debug)]
struct Tools {
    names: &'static [&'static str],
    effect: Effect,
    /// JSON pointers to the arguments that only explain the call, and which a model rewords as it repeats itself.
    ignored: &'static [&'static str],
}

impl Harness {
    const BLANK: Self = Self {
        name: "",
        tools: &[],
        known_by: &[],
        unframe: |_, _| None,
        denials: &[],
        own_tags: &[],
        own_openings: &[],
        ambiguous_openings: &[],
        summary_openings: &[],
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|harness| harness.name == name)
    }

    pub fn has_tool(&self, tool: &str) -> bool {
        self.facts(tool).is_some()
    }

    pub fn effect(&self, tool: &str) -> Effect {
        self.facts(tool).map_or(Effect::Unknown, |tools| tools.effect)
    }

    /// JSON pointers to the arguments that are left out when calls of `tool` are compared.
    pub fn ignored_arguments(&self, tool: &str) -> &'static [&'static str] {
        self.facts(tool).map_or(&[], |tools| tools.ignored)
    }

    /// A result as the guard should see it: without hooks' notices and the changing parts of the harness's frame, and
    /// with the status that its text shows. Give it the status that the harness's own flag says.
    ///
    /// A refusal by libsig's guard becomes [`Status::Cancelled`], because it is no evidence of anything.
    pub fn read_result(&self, tool: &str, mut result: ToolResult) -> ToolResult {
        notices::remove_from(&mut result);
        if notices::is_refusal(&result) {
            return ToolResult { status: Status::Cancelled, ..result };
        }
        let harness = self.owner_of(tool);
        if harness.is_unknown() || result.texts().next().is_none() {
            return result;
        }
        let whole = result.text();
        // Some harnesses trim a result when they add a notice, so the space at its end must not tell two apart.
        let text = whole.trim_end();
        let Unframed { status, text } = (harness.unframe)(tool, text).unwrap_or(Unframed::new(Status::Ok, text));
        // The guard reads only the first text of a result, so several become one.
        let is_as_given =
            matches!((&whole, &text), (Cow::Borrowed(whole), Cow::Borrowed(text)) if whole.len() == text.len());
        if !is_as_given {
            let text = Part::text(text.as_bytes());
            result.replace_text(text);
        }
        if status != Status::Ok && matches!(result.status, Status::Ok | Status::Error) {
            result.status = status;
        }
        result
    }

    fn facts(&self, tool: &str) -> Option<&'static Tools> {
        self.owner_of(tool).tools.iter().find(|tools| tools.names.contains(&tool))
    }

    fn owner_of(&self, tool: &str) -> &Self {
        let by_tool = || ALL.iter().copied().find(|harness| harness.known_by.contains(&tool));
        self.is_unknown().then(by_tool).flatten().unwrap_or(self)
    }

    fn is_unknown(&self) -> bool {
        self.name.is_empty()
    }
}

impl PartialEq for Harness {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
