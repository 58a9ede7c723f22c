//! The contents of Gemini's API.

use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Format, ToolResult};

pub struct Gemini;

pub fn recognises(record: &Fields<'_>) -> bool {
    let has_call = content::blocks(record.get("parts")).into_iter().any(|part| function_call(part).exists());
    has_call || record.word("role") == "model" && record.has("parts") || record.has("candidates")
}

fn function_call(part: Field<'_>) -> Field<'_> {
    let part = part.object();
    part.get("functionCall").or(part.get("function_call"))
}

pub fn function_response(part: Field<'_>) -> Field<'_> {
    let part = part.object();
    part.get("functionResponse").or(part.get("function_response"))
}

impl Reader for Gemini {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (turn, conversation) = (record.object(), &mut agents.main()?);
        if recognises(&turn) {
            return conversation.add_calls(
                content::object_calls(Format::Gemini, record.raw())?,
                PartOf::NewResponse,
                time_of(&turn),
            );
        }
        if !turn.has("parts") && !turn.has("role") {
            return Err(Fault::new(r#"a content needs "parts""#));
        }
        read_user_turn(turn.get("parts"), time_of(&turn), conversation)
    }
}

pub fn read_user_turn(parts: Field<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let parts = content::blocks(parts);
    let responses: Vec<_> = parts.iter().map(|&part| function_response(part)).filter(|it| it.exists()).collect();
    // The user's words never share a turn with results. Any other part beside a result is the tool's attachment.
    if responses.is_empty() {
        return conversation.add_message(content::speaker_in(conversation.harness(), parts));
    }
    for response in responses.into_iter().map(Field::object) {
        let (id, tool) = (response.get("id").string(), response.get("name").string());
        conversation.add_result(LoggedResult { id, tool, result: result(&response), time_ms });
    }
    Ok(())
}

/// The result in a `functionResponse`.
pub fn result(function_response: &Fields<'_>) -> ToolResult {
    let response = function_response.get("response");
    let members = response.object();
    let error = members.get("error");
    let failed = !matches!(error.raw(), "" | "false" | r#""""#);
    let sole = if members.has_one_member() { members.get("output").or(error) } else { Field::default() };
    let mut result = content::result(sole.or(response), failed);
    result.parts.extend(function_response.get("parts").items().into_iter().map(content::attachment));
    result
}
