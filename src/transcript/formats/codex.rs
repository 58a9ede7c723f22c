//! Codex's rollouts: Responses items, each with a time, among lines that tell the interface what to show.

use super::openai_responses;
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{Speaker, time_of};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};

pub struct Codex;

pub fn recognises(record: &Fields<'_>) -> bool {
    let kinds = ["session_meta", "turn_context", "response_item", "event_msg", "compacted"];
    record.has("payload") && kinds.contains(&record.word("type"))
}

impl Reader for Codex {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (line, conversation) = (record.object(), &mut agents.main()?);
        let payload = line.object("payload");
        // Other events repeat what the items say, and a `compacted` line's history repeats what came before it.
        match (line.word("type"), payload.word("type")) {
            ("response_item", _) => {
                openai_responses::read_item(line.get("payload"), &payload, time_of(&line), conversation)
            }
            ("event_msg", "user_message") => conversation.add_message(Speaker::User),
            ("compacted", _) | ("event_msg", "context_compacted") => conversation.add_message(Speaker::Summary),
            _ => Ok(()),
        }
    }
}
