//! The messages of OpenAI's Chat Completions.

use crate::Format;
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, role_of, time_of};
use crate::transcript::conversation::{LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};

pub struct OpenAiChat;

pub fn recognises(record: &Fields<'_>) -> bool {
    let has_calls = record.get("tool_calls").items().first().is_some_and(|first| {
        let first = first.object();
        first.has("function") || first.has("custom")
    });
    record.has("role") && (has_calls || record.has("function_call")) || record.has("choices")
}

impl Reader for OpenAiChat {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (message, conversation) = (record.object(), &mut agents.main()?);
        let role = if recognises(&message) { "assistant" } else { role_of(&message)? };
        match role {
            "assistant" => {
                let time_ms = time_of(&message).or(message.get("created").time_ms());
                conversation.add_calls(Format::OpenAiChat.parse_calls(record.raw())?, PartOf::NewResponse, time_ms)?;
            }
            "tool" | "function" => conversation.add_result(LoggedResult {
                id: message.get("tool_call_id").string(),
                tool: message.get("name").string(),
                result: content::result(message.get("content"), has_failed(&message)),
                time_ms: time_of(&message),
            }),
            "user" => conversation.add_message(content::speaker(content::blocks(message.get("content"))))?,
            _ => {}
        }
        Ok(())
    }
}

/// The API has no flag for an error, so harnesses add their own.
fn has_failed(message: &Fields<'_>) -> bool {
    let exit_code = message.object("extra").get("returncode");
    message.get("is_error").is_true() || message.word("status") == "error" || !matches!(exit_code.raw(), "" | "0")
}
