//! opencode's exported sessions, its server's lists of messages, and the output of `opencode run --format json`.
//!
//! A call and its result are one part of a message. Release 1 has a message's `info` beside its `parts`. Release 2 has
//! one object, with the parts in its `content`.

use std::collections::BTreeSet;

use crate::harness::{Harness, OPENCODE, status_of_command, text_of_command};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Part, Status, ToolResult};

/// The message before a command that the user ran, which is logged as if the model had called it.
const USERS_COMMAND: &str = "The following tool was executed by the user";

#[derive(Default)]
pub struct Opencode {
    session: String,
    /// Counts the model's responses, to give each an id. Early releases have several in one message.
    responses: u64,
    /// The message that the latest part of the JSON output belongs to.
    message: String,
    /// When results were cleared from the model's context. An export says so beside each result, long before it happens.
    cleared_ms: BTreeSet<u64>,
    next_call_is_users: bool,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let info = record.object("info");
    let is_message = info.has("role") && record.get("parts").is_array();
    let is_session = info.has("id") && info.object("time").has("created") && record.get("messages").is_array();
    is_session || is_message || record.has("sessionID") && record.object("part").has("type")
}

impl Reader for Opencode {
    fn harness(&self) -> &'static Harness {
        &OPENCODE
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let outer = record.object();
        if outer.has("messages") {
            agents.finish()?;
            return read_session(&outer, agents);
        }
        let session = outer.get("sessionID").or(outer.object("info").get("sessionID"));
        if !session.exists() && !outer.has("parts") {
            return Err(Fault::new(r#"a record of opencode needs "messages", "parts" or a "sessionID""#));
        }
        if session.exists() && session.word() != self.session {
            agents.finish()?;
            *self = Self { session: session.word().to_owned(), ..Self::default() };
        }
        if outer.has("parts") {
            return self.read_message(record, None, &mut agents.main()?);
        }
        let part = outer.object("part");
        if part.word("messageID") != self.message {
            part.word("messageID").clone_into(&mut self.message);
            self.responses += 1;
        }
        self.read_part(&part, content::time_of(&outer), &mut agents.main()?)
    }
}

fn read_session(session: &Fields<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
    let (info, mut reader) = (session.object("info"), Opencode::default());
    let is_fork = info.has("fork") || info.word("title").contains("(fork #");
    let forked_ms = info.object("time").get("created").time_ms().filter(|_| is_fork);
    let conversation = &mut agents.get(info.has("parentID").then(|| info.get("id").string()))?;
    for message in session.get("messages").items() {
        reader.read_message(message, forked_ms, conversation)?;
    }
    agents.finish()
}

impl Opencode {
    fn read_message(
        &mut self,
        json: Field<'_>,
        forked_ms: Option<u64>,
        conversation: &mut Conversation<'_>,
    ) -> Result<()> {
        let message = json.object();
        let info = message.get("info").or(json).object();
        let time_ms = info.object("time").get("created").time_ms();
        // A fork starts with copies of its parent's messages, which keep their times.
        if time_ms.zip(forked_ms).is_some_and(|(written, forked)| written < forked) {
            return Ok(());
        }
        let has_passed = |cleared: &u64| time_ms.is_some_and(|now| *cleared <= now);
        while self.cleared_ms.first().is_some_and(has_passed) {
            self.cleared_ms.pop_first();
            conversation.add_message(Speaker::Summary)?;
        }
        let parts: Vec<_> =
            message.get("parts").or(message.get("content")).items().into_iter().map(Field::object).collect();
        let is_users = std::mem::take(&mut self.next_call_is_users);
        match info.get("role").or(info.get("type")).word() {
            "user" if message.has("parts") => {
                self.next_call_is_users = parts.iter().any(|part| part.word("text") == USERS_COMMAND);
                conversation.add_message(parts.iter().map(speaker).max().unwrap_or(Speaker::Harness))
            }
            "user" | "shell" => conversation.add_message(Speaker::User),
            "compaction" if info.word("status") != "failed" => conversation.add_message(Speaker::Summary),
            _ if info.get("summary").is_true() => conversation.add_message(Speaker::Summary),
            _ if is_users => Ok(()),
            _ => {
                self.responses += 1;
                parts.iter().try_for_each(|part| self.read_part(part, time_ms, conversation))
            }
        }
    }

    fn read_part(
        &mut self,
        part: &Fields<'_>,
        time_ms: Option<u64>,
        conversation: &mut Conversation<'_>,
    ) -> Result<()> {
        self.responses += u64::from(part.word("type") == "step-start");
        let is_providers = part.object("metadata").get("providerExecuted").or(part.get("executed")).is_true();
        if part.word("type") != "tool" || is_providers {
            return Ok(());
        }
        let state = part.object("state");
        let time = state.get("time").or(part.get("time")).object();
        self.cleared_ms.extend(time.get("compacted").time_ms());
        let (id, tool) = (part.get("callID").or(part.get("id")), part.get("tool").or(part.get("name")));
        let began_ms = time.get("start").or(time.get("created")).time_ms().or(time_ms);
        let call = content::call(id, tool.string(), state.get("input"));
        conversation.add_calls(vec![call], PartOf::ResponseWithId(&self.responses.to_string()), began_ms)?;
        if let Some(result) = result(&state) {
            let time_ms = time.get("end").or(time.get("completed")).time_ms();
            conversation.add_result(LoggedResult { id: id.string(), tool: tool.string(), result, time_ms });
        }
        Ok(())
    }
}

/// Who wrote a part of a message in the user's role.
fn speaker(part: &Fields<'_>) -> Speaker {
    match part.word("type") {
        "compaction" => Speaker::Summary,
        "text" if part.word("text") == USERS_COMMAND => Speaker::User,
        "text" if part.get("synthetic").is_true() || part.get("ignored").is_true() => Speaker::Harness,
        "text" => OPENCODE.speaker(&part.get("text").string()),
        _ => Speaker::User,
    }
}

/// The result in a call's state, or `None` if the call has not ended.
fn result(state: &Fields<'_>) -> Option<ToolResult> {
    let mut result = match state.word("status") {
        "completed" => content::result(state.get("output").or(state.get("content")), false),
        "error" => content::result(state.object("error").get("message").or(state.get("error")), true),
        _ => return None,
    };
    // A command that ends with any code is "completed".
    if let (Status::Ok, Ok(code)) = (result.status, state.object("metadata").get("exit").raw().parse()) {
        let output = result.text().into_owned();
        result.status = status_of_command(code, output.trim_start_matches("(no output)"));
        result.replace_text(Part::text(text_of_command(code, &output)));
    }
    // An attachment's other members are ids, which are new with every call.
    let files = state.get("attachments").items();
    result.parts.extend(files.into_iter().map(|file| content::attachment(file.object().get("url"))));
    Some(result)
}
