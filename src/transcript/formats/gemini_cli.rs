//! Gemini CLI's sessions: a list of messages, or a journal in which a message is written again whenever it changes.

use super::gemini;
use crate::harness::{GEMINI_CLI, Harness};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::transcript::recent::Recent;
use crate::{Format, Status, ToolResult};

const REMEMBERED_MESSAGES: usize = 1 << 14;
/// Gemini CLI adds the calls of a response without text to the message before, so one message may hold several
/// responses. The calls of one response are stamped together, so a longer gap than this starts a new one.
const SAME_RESPONSE_MS: u64 = 100;

#[derive(Default)]
pub struct GeminiCli {
    /// For each message read so far, whether each of its calls has had its result.
    messages: Recent<String, Vec<bool>, REMEMBERED_MESSAGES>,
    /// Counts the responses, to give each an id.
    responses: u64,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_header = record.has("sessionId") && record.has("projectHash") && !record.has("messages");
    let is_notice = matches!(record.word("type"), "user" | "info" | "warning" | "error")
        && ["id", "timestamp", "content"].iter().all(|key| record.has(key));
    is_header || is_notice || record.word("type") == "gemini" || record.has("$set")
}

impl Reader for GeminiCli {
    fn harness(&self) -> &'static Harness {
        &GEMINI_CLI
    }

    /// A message still counts if it is later rewound or removed, because its calls did run.
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (line, conversation) = (record.object(), &mut agents.main()?);
        for message in line.object("$set").get("messages").or(line.get("messages")).items() {
            self.read_message(&message.object(), conversation)?;
        }
        let patch = line.get("$patch");
        for update in patch.object().get("updates").items().into_iter().chain([patch]) {
            for call in update.object().get("toolCalls").items().into_iter().map(Field::object) {
                read_result(&call, conversation);
            }
        }
        self.read_message(&line, conversation)
    }
}

impl GeminiCli {
    fn read_message(&mut self, message: &Fields<'_>, conversation: &mut Conversation<'_>) -> Result<()> {
        let id = message.get("id").string();
        let earlier = self.messages.get(&id).map(std::mem::take);
        let has_result = match message.word("type") {
            _ if message.has("toolCalls") => self.read_calls(message, earlier.unwrap_or_default(), conversation)?,
            "user" if earlier.is_none() => {
                gemini::read_user_turn(message.get("content"), time_of(message), conversation)?;
                Vec::new()
            }
            _ => earlier.unwrap_or_default(),
        };
        if !id.is_empty() {
            self.messages.put(id, has_result);
        }
        Ok(())
    }

    fn read_calls(
        &mut self,
        message: &Fields<'_>,
        mut has_result: Vec<bool>,
        conversation: &mut Conversation<'_>,
    ) -> Result<Vec<bool>> {
        let mut previous_ms = None;
        for (index, json) in message.get("toolCalls").items().into_iter().enumerate() {
            let call = json.object();
            let ended_ms = time_of(&call);
            if index == has_result.len() {
                let is_later =
                    previous_ms.zip(ended_ms).is_some_and(|(last, this)| this.abs_diff(last) > SAME_RESPONSE_MS);
                self.responses += u64::from(index == 0 || is_later);
                let calls = content::object_calls(Format::Gemini, &format!(r#"{{"functionCall":{}}}"#, json.raw()))?;
                conversation.add_calls(
                    calls,
                    PartOf::ResponseWithId(&self.responses.to_string()),
                    previous_ms.or(time_of(message)),
                )?;
                has_result.push(false);
            }
            has_result[index] = has_result[index] || read_result(&call, conversation);
            previous_ms = ended_ms;
        }
        Ok(has_result)
    }
}

/// Adds a call's result to the conversation. Returns false if the call has no result yet.
fn read_result(call: &Fields<'_>, conversation: &mut Conversation<'_>) -> bool {
    let Some(mut result) = result(call.get("result")) else { return false };
    match call.word("status") {
        "error" => result.status = Status::Error,
        "cancelled" => result.status = Status::Cancelled,
        _ => {}
    }
    let (id, tool) = (call.get("id").string(), call.get("name").string());
    conversation.add_result(LoggedResult { id, tool, result, time_ms: time_of(call) });
    true
}

/// A result is a `functionResponse` and whatever the tool attached, or just text.
fn result(parts: Field<'_>) -> Option<ToolResult> {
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
