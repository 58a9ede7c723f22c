//! The messages of Anthropic's API.

use super::cline;
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, role_of, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::{Call, Format};

pub struct Anthropic;

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_its_own = |block: &Field<'_>| {
        let kind = block.object().word("type");
        kind.ends_with("tool_use") || kind == "tool_result"
    };
    record.has("role") && record.get("content").items().iter().any(is_its_own)
}

impl Reader for Anthropic {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (message, conversation) = (record.object(), &mut agents.main()?);
        match role_of(&message)? {
            // An excerpt of a Cline log may lack the block by which that format is known.
            "user" if cline::starts_with_result(&message) => {
                cline::read_results(&message, time_of(&message), conversation)
            }
            "user" => {
                let speaker = read_results(&message, time_of(&message), conversation);
                conversation.add_message(speaker)
            }
            _ => read_response(&message, time_of(&message), conversation),
        }
    }
}

pub fn read_response(message: &Fields<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let part_of = PartOf::ResponseWithId(message.word("id"));
    for block in message.get("content").items() {
        match block.object().word("type") {
            "compaction" => conversation.add_message(Speaker::Summary)?,
            "tool_use" => return conversation.add_calls(calls(message)?, part_of, time_ms),
            _ => {}
        }
    }
    Ok(())
}

fn calls(message: &Fields<'_>) -> Result<Vec<Call<'static>>> {
    content::object_calls(Format::Anthropic, message.get("content").raw())
}

/// Adds the results in a user message to the conversation, and returns who wrote the rest of the message.
pub fn read_results(message: &Fields<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Speaker {
    let mut rest = Vec::new();
    for block in content::blocks(message.get("content")) {
        match result(&block.object(), time_ms) {
            Some(logged) => conversation.add_result(logged),
            None => rest.push(block),
        }
    }
    content::speaker(rest)
}

/// The result in a block, if it is a `tool_result`.
pub fn result(block: &Fields<'_>, time_ms: Option<u64>) -> Option<LoggedResult> {
    (block.word("type") == "tool_result").then(|| LoggedResult {
        id: block.get("tool_use_id").string(),
        tool: String::new(),
        result: content::result(block.get("content"), block.get("is_error").is_true()),
        time_ms,
    })
}
