//! Codex's rollouts: Responses items, each with a time, among lines that tell the interface what to show.

use super::content::Speaker;
use super::{Agents, Reader, openai_responses, time_of};
use crate::fault::Result;
use crate::read::json::{Json, Object};

pub struct Codex;

pub fn recognises(record: &Object<'_>) -> bool {
    let kinds = ["session_meta", "turn_context", "response_item", "event_msg", "compacted"];
    record.has("payload") && kinds.contains(&record.word("type"))
}

impl Reader for Codex {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let (line, conversation) = (record.object(), agents.main()?);
        let payload = line.object("payload");
        // Other events repeat what the items say, and a `compacted` line's history repeats what came before it.
        match (line.word("type"), payload.word("type")) {
            ("response_item", _) => {
                openai_responses::read_item(line.get("payload"), &payload, time_of(&line), conversation)
            }
            ("event_msg", "user_message") => conversation.hear(Speaker::User),
            ("compacted", _) | ("event_msg", "context_compacted") => conversation.hear(Speaker::Summary),
            _ => Ok(()),
        }
    }
}
