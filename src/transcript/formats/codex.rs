//! Codex's rollouts: Responses items, each with a time, among lines that tell the interface what to show.

use super::openai_responses;
use crate::harness::{CODEX, Harness, status_of_command, text_of_command};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::Conversation;
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::transcript::recent::Recent;
use crate::{Effect, Part, Status};

const REMEMBERED_CALLS: usize = 1 << 10;

#[derive(Default)]
pub struct Codex {
    inheritance: Inheritance,
    /// The session has begun and has made no call, so a `session_meta` now is a copy of its parent's.
    is_starting: bool,
    /// What the events say of each recent call, by its id.
    calls: Recent<String, Work, REMEMBERED_CALLS>,
    /// What they say of work that no call has the id of, since the last script began or answered. A script did it.
    in_script: Work,
}

/// Tells the lines that a sub-agent or a fork has copied from its parent. The parent's own log has those calls.
#[derive(Default)]
struct Inheritance {
    first_own_ordinal: Option<u64>,
    /// The session's id, if it is a fork.
    fork: Option<String>,
    is_in_earlier_turn: bool,
}

/// How some commands, patches and MCP calls went. Codex tells of that in events, and flags no result.
#[derive(Clone, Copy, Default)]
struct Work {
    any_failed: bool,
    any_succeeded: bool,
    has_edited: bool,
    /// The exit code of the last command among them.
    exit_code: Option<i64>,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let kinds = ["session_meta", "turn_context", "response_item", "event_msg", "compacted"];
    record.has("payload") && kinds.contains(&record.word("type"))
}

impl Reader for Codex {
    fn harness(&self) -> &'static Harness {
        &CODEX
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (line, conversation) = (record.object(), &mut agents.main()?);
        let payload = line.object("payload");
        if line.word("type") == "session_meta" && !std::mem::replace(&mut self.is_starting, true) {
            self.inheritance = Inheritance::of(&payload);
        }
        if self.inheritance.covers(&line, &payload) {
            return Ok(());
        }
        // Other events repeat what the items say, and a `compacted` line's history repeats what came before it.
        match (line.word("type"), payload.word("type")) {
            ("response_item", _) => self.read_item(&line, &payload, conversation)?,
            ("event_msg", "user_message") => {
                let text = payload.get("message").string();
                conversation.add_message(if text.is_empty() { Speaker::User } else { CODEX.speaker(&text) })?;
            }
            ("compacted", _) | ("event_msg", "context_compacted") => conversation.add_message(Speaker::Summary)?,
            ("event_msg", "item_completed") => self.read_event(&payload.object("item")),
            ("event_msg", _) => self.read_event(&payload),
            _ => {}
        }
        Ok(())
    }
}

impl Codex {
    fn read_item(&mut self, line: &Fields<'_>, item: &Fields<'_>, conversation: &mut Conversation<'_>) -> Result<()> {
        match item.word("type") {
            kind if kind.ends_with("_call_output") => {
                self.read_result(item, time_of(line), conversation);
                return Ok(());
            }
            "message" if item.word("role") == "user" && is_from_harness(item) => {
                let is_summary = content::speaker(content::blocks(item.get("content"))) == Speaker::Summary;
                return conversation.add_message(if is_summary { Speaker::Summary } else { Speaker::Harness });
            }
            // A sub-agent's tasks come from its parent, as the main agent's come from the user.
            "agent_message" if item.get("content").raw().contains("\"Message Type: NEW_TASK") => {
                return conversation.add_message(Speaker::User);
            }
            _ if item.has("call_id") => {
                self.is_starting = false;
                self.calls.put(item.get("call_id").string(), Work::default());
                if item.word("name") == "exec" {
                    self.in_script = Work::default();
                }
            }
            _ => {}
        }
        openai_responses::read_item(line.get("payload"), item, time_of(line), conversation)
    }

    fn read_event(&mut self, event: &Fields<'_>) {
        let has_bad_status = matches!(event.word("status"), "failed" | "declined");
        let exit_code = || event.get("exit_code").raw().parse().ok();
        let (has_failed, edits) = match event.word("type") {
            "CommandExecution" | "exec_command_end" => {
                let failed_with = |code| status_of_command(code, event.word("aggregated_output")) != Status::Ok;
                (exit_code().map_or(has_bad_status, failed_with), false)
            }
            "FileChange" | "patch_apply_end" => (has_bad_status || event.get("success").raw() == "false", true),
            "McpToolCall" | "DynamicToolCall" => (has_bad_status, false),
            "mcp_tool_call_end" => {
                let result = event.object("result");
                (result.has("Err") || result.object("Ok").get("isError").is_true(), false)
            }
            _ => return,
        };
        let work = self.calls.get(&event.get("call_id").or(event.get("id")).string()).unwrap_or(&mut self.in_script);
        work.any_failed |= has_failed;
        work.any_succeeded |= !has_failed;
        work.has_edited |= edits && !has_failed;
        work.exit_code = exit_code().or(work.exit_code);
    }

    fn read_result(&mut self, item: &Fields<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) {
        let logged = openai_responses::result(item, time_ms);
        let own = self.calls.get(&logged.id).copied().unwrap_or_default();
        let Some((call, result)) = conversation.pair(logged) else { return };
        let is_script = matches!(&*call.tool, "exec" | "wait");
        let work = if is_script { std::mem::take(&mut self.in_script) } else { own };
        let exit_code = match result.status {
            // A script that edits and then runs failing tests has done new work, as two such calls would have.
            Status::Ok | Status::Error if is_script && work.has_edited => {
                (call.effect, result.status) = (Some(Effect::Write), Status::Ok);
                Some(0)
            }
            Status::Ok if work.any_failed && !work.any_succeeded => {
                result.status = Status::Error;
                work.exit_code
            }
            _ => None,
        };
        if let Some(exit_code) = exit_code {
            result.replace_text(Part::text(text_of_command(exit_code, &result.text())));
        }
    }
}

/// Whether Codex has noted that it wrote every part of a message itself.
fn is_from_harness(message: &Fields<'_>) -> bool {
    let parts = message.object("internal_chat_message_metadata_passthrough").get("content_item_metadata").items();
    !parts.is_empty() && parts.iter().all(|part| part.object().object("provenance").word("type") == "harness")
}

impl Inheritance {
    fn of(session: &Fields<'_>) -> Self {
        let is_fork = session.has("forked_from_id") || session.object("source").has("subagent");
        Self {
            first_own_ordinal: session.get("subagent_history_start_ordinal").raw().parse().ok(),
            fork: is_fork.then(|| session.get("id").string()),
            is_in_earlier_turn: false,
        }
    }

    fn covers(&mut self, line: &Fields<'_>, payload: &Fields<'_>) -> bool {
        if let Some((first_own, ordinal)) = self.first_own_ordinal.zip(line.get("ordinal").raw().parse::<u64>().ok()) {
            return ordinal < first_own;
        }
        // Without ordinals, a copied turn is known by having begun before the session.
        let begins_turn = line.word("type") == "turn_context" || payload.word("type") == "task_started";
        if let Some(session) = self.fork.as_deref().filter(|_| begins_turn) {
            let times = time_in_id(payload.word("turn_id")).zip(time_in_id(session));
            self.is_in_earlier_turn = times.is_some_and(|(turn, session)| turn < session);
        }
        self.is_in_earlier_turn
    }
}

/// When a UUID of version 7 was made.
fn time_in_id(id: &str) -> Option<(u64, u32)> {
    let id = uuid::Uuid::try_parse(id).ok().filter(|id| id.get_version_num() == 7)?;
    Some(id.get_timestamp()?.to_unix())
}
