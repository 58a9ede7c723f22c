//! The content of messages and results, which all formats give as a string or as a list of blocks.

use sig::{Call, Format, Part, Status, ToolResult};

use crate::fault::Result;
use crate::read::json::Json;

/// Harnesses put text of their own into user messages, between these tags.
const HARNESS_TAGS: [&str; 12] = [
    "system-reminder",
    "task-notification",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "environment_context",
    "user_instructions",
    "turn_aborted",
    "subagent_notification",
    "skill",
    "session_context",
    "hook_context",
];
/// How other text of theirs starts.
const HARNESS_OPENINGS: [&str; 2] = ["# AGENTS.md instructions for ", "Warning: apply_patch was requested via "];
/// How the summary starts that replaces a compacted conversation, in Claude Code, Codex and Gemini CLI.
const SUMMARY_OPENINGS: [&str; 3] = [
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "<state_snapshot>",
];

/// Who is behind a message that has the user's role.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Speaker {
    Harness,
    Summary,
    User,
}

pub fn blocks(content: Json<'_>) -> Vec<Json<'_>> {
    if content.is_array() { content.items() } else { content.exists().then_some(content).into_iter().collect() }
}

pub fn speaker<'a>(blocks: impl IntoIterator<Item = Json<'a>>) -> Speaker {
    let of_block = |block| text_of(block).map_or(Speaker::User, |text| speaker_of_text(&text.string()));
    blocks.into_iter().map(of_block).max().unwrap_or(Speaker::Harness)
}

fn speaker_of_text(text: &str) -> Speaker {
    let mut text = text.trim();
    while let Some(rest) = after_harness_section(text) {
        text = rest.trim_start();
    }
    let starts_with = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    if text.is_empty() || starts_with(&HARNESS_OPENINGS) {
        Speaker::Harness
    } else if starts_with(&SUMMARY_OPENINGS) {
        Speaker::Summary
    } else {
        Speaker::User
    }
}

fn after_harness_section(text: &str) -> Option<&str> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>').filter(|(tag, _)| HARNESS_TAGS.contains(tag))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or("", |(_, after)| after))
}

/// The text of a block that is text.
fn text_of(block: Json<'_>) -> Option<Json<'_>> {
    if block.is_string() {
        return Some(block);
    }
    let block = block.object();
    let is_text = block.word("type").ends_with("text") || block.members().count() == 1;
    Some(block.get("text")).filter(|text| is_text && text.is_string())
}

/// A result from its content. A list that is not one of blocks is data, and stays whole.
pub fn result(content: Json<'_>, failed: bool) -> ToolResult {
    let parts: Option<Vec<_>> =
        content.is_filled_array().then(|| content.items().into_iter().map(part).collect()).flatten();
    let mut result = ToolResult::default();
    result.status = if failed { Status::Error } else { Status::Ok };
    result.parts = parts.unwrap_or_else(|| vec![Part::text(content.text().0)]);
    result
}

fn part(block: Json<'_>) -> Option<Part> {
    if let Some(text) = text_of(block) {
        return Some(Part::text(text.text().0));
    }
    let kind = block.object().word("type");
    (kind.contains("image") || matches!(kind, "document" | "input_file")).then(|| attachment(block))
}

/// Media are only compared, so they need no decoding.
pub fn attachment(block: Json<'_>) -> Part {
    Part::new(block.text().0, "application/octet-stream")
}

/// The calls in a message of a format whose arguments are objects, which a saved file may have respaced.
pub fn object_calls(format: Format, message: &str) -> Result<Vec<Call<'static>>> {
    let mut calls = format.parse_calls(message)?;
    for call in &mut calls {
        if let Ok(canonical) = sig::canonical(&call.args) {
            call.args = canonical.into_bytes().into();
        }
    }
    Ok(calls)
}

/// A call in a shape that no provider's API has.
pub fn call(id: Json<'_>, tool: String, args: Json<'_>) -> Call<'static> {
    let mut call = Call::default().with_id(id.string());
    call.tool = tool.into();
    call.args = args.text().0.into();
    call
}
