//! The contents of Gemini's API.

use sig::{Format, ToolResult};

use super::conversation::{Answer, Conversation, Turn};
use super::{Agents, Reader, content, time_of};
use crate::fault::{Fault, Result};
use crate::read::json::{Json, Object};

pub struct Gemini;

pub fn recognises(record: &Object<'_>) -> bool {
    let has_call = content::blocks(record.get("parts")).into_iter().any(|part| function_call(part).exists());
    has_call || record.word("role") == "model" && record.has("parts") || record.has("candidates")
}

fn function_call(part: Json<'_>) -> Json<'_> {
    let part = part.object();
    part.get("functionCall").or(part.get("function_call"))
}

pub fn function_response(part: Json<'_>) -> Json<'_> {
    let part = part.object();
    part.get("functionResponse").or(part.get("function_response"))
}

impl Reader for Gemini {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (turn, conversation) = (record.object(), agents.main()?);
        if recognises(&turn) {
            return conversation.calls(
                content::object_calls(Format::Gemini, record.raw())?,
                Turn::Next,
                time_of(&turn),
            );
        }
        if !turn.has("parts") && !turn.has("role") {
            return Err(Fault::new(r#"a content needs "parts""#));
        }
        read_user_turn(turn.get("parts"), time_of(&turn), conversation)
    }
}

pub fn read_user_turn(parts: Json<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let parts = content::blocks(parts);
    let responses: Vec<_> = parts.iter().map(|&part| function_response(part)).filter(|it| it.exists()).collect();
    // The user has a turn of their own. Beside a result, other parts are what the tool attached.
    if responses.is_empty() {
        return conversation.hear(content::speaker(parts));
    }
    for response in responses.into_iter().map(Json::object) {
        let (id, tool) = (response.get("id").string(), response.get("name").string());
        conversation.answer(Answer { id, tool, result: result(&response), time_ms });
    }
    Ok(())
}

/// The result in a `functionResponse`.
pub fn result(function_response: &Object<'_>) -> ToolResult {
    let response = function_response.get("response");
    let members = response.object();
    let error = members.get("error");
    let failed = !matches!(error.raw(), "" | "false" | r#""""#);
    let sole = if members.members().count() == 1 { members.get("output").or(error) } else { Json::default() };
    let mut result = content::result(sole.or(response), failed);
    result.parts.extend(function_response.get("parts").items().into_iter().map(content::attachment));
    result
}
