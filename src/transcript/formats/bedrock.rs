//! The messages of Amazon Bedrock's Converse. A block has no type: the name of its one member says what it is.

use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, role_of, time_of};
use crate::transcript::conversation::{LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::{Call, Part, ToolResult};

pub struct Bedrock;

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_its_own = |block: &Field<'_>| {
        let block = block.object();
        block.get("toolUse").or(block.get("toolResult")).object().has("toolUseId")
    };
    record.has("stopReason") && record.object("output").has("message")
        || record.has("role") && record.get("content").items().iter().any(is_its_own)
}

impl Reader for Bedrock {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (outer, conversation) = (record.object(), &mut agents.main()?);
        let (message, time_ms) = (outer.object("output").get("message").or(record).object(), time_of(&outer));
        let (mut calls, mut said) = (Vec::new(), Vec::new());
        for json in content::blocks(message.get("content")) {
            let block = json.object();
            if block.has("toolUse") {
                calls.extend(call(&block.object("toolUse")));
            } else if block.has("toolResult") {
                let answer = block.object("toolResult");
                let id = answer.get("toolUseId").string();
                conversation.add_result(LoggedResult { id, tool: String::new(), result: result(&answer), time_ms });
            } else if !block.has("cachePoint") {
                said.push(json);
            }
        }
        match role_of(&message)? {
            "user" => conversation.add_message(content::speaker(said)),
            _ => conversation.add_calls(calls, PartOf::NewResponse, time_ms),
        }
    }
}

/// The call in a `toolUse`, unless Bedrock runs it itself.
fn call(tool_use: &Fields<'_>) -> Option<Call<'static>> {
    (tool_use.word("type") != "server_tool_use")
        .then(|| content::call(tool_use.get("toolUseId"), tool_use.get("name").string(), tool_use.get("input")))
}

/// The result in a `toolResult`.
pub fn result(tool_result: &Fields<'_>) -> ToolResult {
    let part = |json: Field<'_>| {
        let block = json.object();
        let text = if json.is_object() { block.get("text").or(block.get("json")) } else { json };
        if text.exists() { Part::text(text.text().0) } else { content::attachment(json) }
    };
    let mut result = content::result(Field::default(), tool_result.word("status") == "error");
    let blocks = content::blocks(tool_result.get("content"));
    if !blocks.is_empty() {
        result.parts = blocks.into_iter().map(part).collect();
    }
    result
}
