//! The messages of Anthropic's API.

use sig::Format;

use super::content::{self, Speaker};
use super::conversation::{Answer, Conversation, Turn};
use super::{Agents, Reader, role_of, time_of};
use crate::fault::Result;
use crate::read::json::{Json, Object};

pub struct Anthropic;

pub fn recognises(record: &Object<'_>) -> bool {
    let is_its_own = |block: &Json<'_>| {
        let kind = block.object().word("type");
        kind.ends_with("tool_use") || kind == "tool_result"
    };
    record.has("role") && record.get("content").items().iter().any(is_its_own)
}

impl Reader for Anthropic {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (message, conversation) = (record.object(), agents.main()?);
        match role_of(&message)? {
            "user" => {
                let speaker = read_results(&message, time_of(&message), conversation);
                conversation.hear(speaker)
            }
            _ => read_response(&message, time_of(&message), conversation),
        }
    }
}

pub fn read_response(message: &Object<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let turn = Turn::Response(message.word("id"));
    for block in message.get("content").items() {
        match block.object().word("type") {
            "compaction" => conversation.hear(Speaker::Summary)?,
            "tool_use" => return conversation.calls(calls(message)?, turn, time_ms),
            _ => {}
        }
    }
    Ok(())
}

fn calls(message: &Object<'_>) -> Result<Vec<sig::Call<'static>>> {
    content::object_calls(Format::Anthropic, message.get("content").raw())
}

/// Hands on the results in a user message, and says who is behind the rest of it.
pub fn read_results(message: &Object<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Speaker {
    let mut rest = Vec::new();
    for json in content::blocks(message.get("content")) {
        let block = json.object();
        if block.word("type") == "tool_result" {
            let result = content::result(block.get("content"), block.get("is_error").is_true());
            conversation.answer(Answer { id: block.get("tool_use_id").string(), tool: String::new(), result, time_ms });
        } else {
            rest.push(json);
        }
    }
    content::speaker(rest)
}
