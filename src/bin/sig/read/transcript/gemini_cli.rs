//! Gemini CLI's sessions: a list of messages, or a journal in which a message is written again whenever it changes.

use sig::{Format, Status, ToolResult};

use super::conversation::{Answer, Conversation, Turn};
use super::{Agents, Reader, content, gemini, time_of};
use crate::fault::Result;
use crate::read::json::{Json, Object};
use crate::recent::Recent;

const REMEMBERED_MESSAGES: usize = 1 << 14;
/// A response without text adds its calls to the message before. Each round's calls are stamped together, though.
const SAME_ROUND_MS: u64 = 100;

#[derive(Default)]
pub struct GeminiCli {
    /// For each message read so far, whether each of its calls has had its result.
    messages: Recent<String, Vec<bool>, REMEMBERED_MESSAGES>,
    rounds: u64,
}

pub fn recognises(record: &Object<'_>) -> bool {
    let is_header = record.has("sessionId") && record.has("projectHash") && !record.has("messages");
    let is_notice = matches!(record.word("type"), "user" | "info" | "warning" | "error")
        && ["id", "timestamp", "content"].iter().all(|key| record.has(key));
    is_header || is_notice || record.word("type") == "gemini" || record.has("$set")
}

impl Reader for GeminiCli {
    /// Messages that are later rewound or removed stay, because their calls did run.
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (line, conversation) = (record.object(), agents.main()?);
        for message in line.object("$set").get("messages").or(line.get("messages")).items() {
            self.read_message(&message.object(), conversation)?;
        }
        let patch = line.get("$patch");
        for update in patch.object().get("updates").items().into_iter().chain([patch]) {
            for call in update.object().get("toolCalls").items().into_iter().map(Json::object) {
                answer(&call, conversation);
            }
        }
        self.read_message(&line, conversation)
    }
}

impl GeminiCli {
    fn read_message(&mut self, message: &Object<'_>, conversation: &mut Conversation<'_>) -> Result<()> {
        let id = message.get("id").string();
        let earlier = self.messages.get(&id).map(std::mem::take);
        let answered = match message.word("type") {
            _ if message.has("toolCalls") => self.read_calls(message, earlier.unwrap_or_default(), conversation)?,
            "user" if earlier.is_none() => {
                gemini::read_user_turn(message.get("content"), time_of(message), conversation)?;
                Vec::new()
            }
            _ => earlier.unwrap_or_default(),
        };
        if !id.is_empty() {
            self.messages.put(id, answered);
        }
        Ok(())
    }

    fn read_calls(
        &mut self,
        message: &Object<'_>,
        mut answered: Vec<bool>,
        conversation: &mut Conversation<'_>,
    ) -> Result<Vec<bool>> {
        let mut previous_ms = None;
        for (index, json) in message.get("toolCalls").items().into_iter().enumerate() {
            let call = json.object();
            let ended_ms = time_of(&call);
            if index == answered.len() {
                let is_later =
                    previous_ms.zip(ended_ms).is_some_and(|(last, this)| this.abs_diff(last) > SAME_ROUND_MS);
                self.rounds += u64::from(index == 0 || is_later);
                let calls = content::object_calls(Format::Gemini, &format!(r#"{{"functionCall":{}}}"#, json.raw()))?;
                conversation.calls(
                    calls,
                    Turn::Response(&self.rounds.to_string()),
                    previous_ms.or(time_of(message)),
                )?;
                answered.push(false);
            }
            answered[index] = answered[index] || answer(&call, conversation);
            previous_ms = ended_ms;
        }
        Ok(answered)
    }
}

/// Hands on a call's result, and says whether it has one yet.
fn answer(call: &Object<'_>, conversation: &mut Conversation<'_>) -> bool {
    let Some(mut result) = result(call.get("result")) else { return false };
    match call.word("status") {
        "error" => result.status = Status::Error,
        "cancelled" => result.status = Status::Cancelled,
        _ => {}
    }
    let (id, tool) = (call.get("id").string(), call.get("name").string());
    conversation.answer(Answer { id, tool, result, time_ms: time_of(call) });
    true
}

/// A result is a `functionResponse` and whatever the tool attached, or just text.
fn result(parts: Json<'_>) -> Option<ToolResult> {
    let blocks = content::blocks(parts);
    let (first, attached) = blocks.split_first()?;
    let response = gemini::function_response(*first);
    if !response.exists() {
        return Some(content::result(parts, false));
    }
    let mut result = gemini::result(&response.object());
    result.parts.extend(attached.iter().copied().map(content::attachment));
    Some(result)
}
