//! What the messages of all formats have in common: a role, a time, and content that is a string or a list of blocks.

use super::fault::{Fault, Result};
use super::field::{Field, Fields};
use crate::{Call, Format, Part, Status, ToolResult};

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
/// Harnesses also write untagged text in the user's role, which starts in one of these ways.
const HARNESS_OPENINGS: [&str; 2] = ["# AGENTS.md instructions for ", "Warning: apply_patch was requested via "];
/// Claude Code, Codex and Gemini CLI start the summary of a compacted conversation with these words.
const SUMMARY_OPENINGS: [&str; 3] = [
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "<state_snapshot>",
];

/// Who really wrote a message that has the user's role. If its blocks differ, the one that is listed last here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Speaker {
    Harness,
    Summary,
    User,
}

pub fn blocks(content: Field<'_>) -> Vec<Field<'_>> {
    if content.is_array() { content.items() } else { content.exists().then_some(content).into_iter().collect() }
}

pub fn speaker<'a>(blocks: impl IntoIterator<Item = Field<'a>>) -> Speaker {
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

/// A block's text, or `None` if it is another kind of block.
fn text_of(block: Field<'_>) -> Option<Field<'_>> {
    if block.is_string() {
        return Some(block);
    }
    let block = block.object();
    let is_text = block.word("type").ends_with("text") || block.has_one_member();
    Some(block.get("text")).filter(|text| is_text && text.is_string())
}

/// Makes a result from its content. A list of anything but blocks is the tool's own data, and becomes one text.
pub fn result(content: Field<'_>, failed: bool) -> ToolResult {
    let parts: Option<Vec<_>> =
        content.is_filled_array().then(|| content.items().into_iter().map(part).collect()).flatten();
    let parts = parts.unwrap_or_else(|| vec![Part::text(content.text().0)]);
    ToolResult { status: if failed { Status::Error } else { Status::Ok }, parts, ..ToolResult::default() }
}

fn part(block: Field<'_>) -> Option<Part> {
    if let Some(text) = text_of(block) {
        return Some(Part::text(text.text().0));
    }
    let kind = block.object().word("type");
    (kind.contains("image") || matches!(kind, "document" | "input_file")).then(|| attachment(block))
}

/// Media are only compared, so they need no decoding.
pub fn attachment(block: Field<'_>) -> Part {
    Part::new(block.text().0, "application/octet-stream")
}

/// Reads the calls of a format whose arguments are objects. Saving may have changed their spacing, so they are made
/// canonical.
pub fn object_calls(format: Format, message: &str) -> Result<Vec<Call<'static>>> {
    let mut calls = format.parse_calls(message)?;
    for call in &mut calls {
        if let Ok(canonical) = crate::canonical(&call.args) {
            call.args = canonical.into_bytes().into();
        }
    }
    Ok(calls)
}

/// Makes a call from its members, for the shapes that [`Format::parse_calls`] does not read.
pub fn call(id: Field<'_>, tool: String, args: Field<'_>) -> Call<'static> {
    Call { id: id.string().into(), tool: tool.into(), args: args.text().0.into(), ..Call::default() }
}

/// The time that a harness has added to a message, if any.
pub fn time_of(record: &Fields<'_>) -> Option<u64> {
    record.get("timestamp").or(record.get("created_at")).or(record.object("extra").get("timestamp")).time_ms()
}

pub fn role_of<'a>(message: &Fields<'a>) -> Result<&'a str> {
    Some(message.word("role")).filter(|role| !role.is_empty()).ok_or_else(|| Fault::new(r#"a message needs a "role""#))
}
