//! Qwen Code's sessions, which are Gemini's contents in lines like Claude Code's, and its `stream-json` output.

use super::claude_code::ClaudeCode;
use super::gemini;
use crate::harness::{Harness, QWEN_CODE};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::{Format, Status};

#[derive(Default)]
pub struct QwenCode {
    /// Its `stream-json` output has the same form as Claude Code's.
    stream: ClaudeCode,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_its_own = || record.object("message").has("parts") || record.has("systemPayload");
    record.has("qwen_code_version") || record.has("uuid") && record.has("sessionId") && is_its_own()
}

impl Reader for QwenCode {
    fn harness(&self) -> &'static Harness {
        &QWEN_CODE
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let line = record.object();
        if line.has("session_id") {
            return self.stream.read(record, agents);
        }
        // A branched session starts with copies of its parent's lines.
        if line.has("forkedFrom") {
            return Ok(());
        }
        let is_sub_agent = line.get("isSidechain").is_true();
        let conversation = &mut agents.get(is_sub_agent.then(|| line.get("agentId").string()))?;
        let parts = line.object("message").get("parts");
        match (line.word("type"), line.word("subtype")) {
            // After a rewind, too, the model no longer sees results that it had.
            ("system", "chat_compression" | "rewind") => conversation.add_message(Speaker::Summary),
            ("system", _) => Ok(()),
            ("user", _) if is_automatic(&line) => Ok(()),
            ("user", _) => gemini::read_user_turn(parts, time_of(&line), conversation),
            ("tool_result", _) => {
                read_results(&line, parts, conversation);
                Ok(())
            }
            _ if parts.is_filled_array() => {
                // A sub-agent's calls have a line each.
                let part_of =
                    if is_sub_agent { PartOf::LatestWithoutResults } else { PartOf::ResponseWithId(line.word("uuid")) };
                let calls = content::object_calls(Format::Gemini, line.get("message").raw())?;
                conversation.add_calls(calls, part_of, time_of(&line))
            }
            _ => Ok(()),
        }
    }
}

/// Whether Qwen Code wrote a line in the user's role. A scheduled prompt sets a task, as the user's does.
fn is_automatic(line: &Fields<'_>) -> bool {
    match line.word("subtype") {
        "cron" => false,
        "notification" | "goal_runtime" | "agent_mention" | "agent_message" => true,
        _ => line.word("externalInputKind") == "notification" || line.word("provenance") == "system",
    }
}

fn read_results(line: &Fields<'_>, parts: Field<'_>, conversation: &mut Conversation<'_>) {
    let outcome = line.object("toolCallResult");
    for response in parts.items().into_iter().map(gemini::function_response).filter(|it| it.exists()) {
        let response = response.object();
        let mut result = gemini::result(&response);
        result.status = match outcome.word("status") {
            _ if outcome.word("errorType") == "execution_denied" => Status::Refused,
            "error" => Status::Error,
            "cancelled" => Status::Cancelled,
            _ => result.status,
        };
        let (id, tool) = (response.get("id").or(outcome.get("callId")).string(), response.get("name").string());
        conversation.add_result(LoggedResult { id, tool, result, time_ms: time_of(line) });
    }
}
