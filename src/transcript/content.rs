//! What the messages of all formats have in common: a role, a time, and content that is a string or a list of blocks.

use super::fault::{Fault, Result};
use super::field::{Field, Fields};
pub(crate) use crate::harness::Speaker;
use crate::harness::{self, Harness};
use crate::{Call, Format, Part, Status, ToolResult};

pub fn blocks(content: Field<'_>) -> Vec<Field<'_>> {
    if content.is_array() { content.items() } else { content.exists().then_some(content).into_iter().collect() }
}

/// Who wrote a message in the user's role, in a log that names no harness.
pub fn speaker<'a>(blocks: impl IntoIterator<Item = Field<'a>>) -> Speaker {
    speaker_in(&harness::UNKNOWN, blocks)
}

pub fn speaker_in<'a>(harness: &Harness, blocks: impl IntoIterator<Item = Field<'a>>) -> Speaker {
    let of_block = |block| text_of(block).map_or(Speaker::User, |text| harness.speaker(&text.string()));
    blocks.into_iter().map(of_block).max().unwrap_or(Speaker::Harness)
}

/// A block's text, or `None` if it is another kind of block.
pub fn text_of(block: Field<'_>) -> Option<Field<'_>> {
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
