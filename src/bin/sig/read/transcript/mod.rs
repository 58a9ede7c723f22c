//! The logs that providers and harnesses write. Each reader turns one record into what a [`Conversation`] hears.

pub mod anthropic;
pub mod atif;
pub mod claude_code;
pub mod codex;
mod content;
mod conversation;
pub mod gemini;
pub mod gemini_cli;
pub mod openai_chat;
pub mod openai_responses;

use serde_json::value::RawValue;

use super::json::{Json, Object};
use super::values::Values;
use crate::event::Origin;
use crate::fault::{Fault, Result};
use crate::recent::Recent;
use crate::replay::Replays;
use conversation::Conversation;

/// With more, the agent that has been silent longest is taken to have ended.
const MAX_OPEN_AGENTS: usize = 256;

pub trait Reader {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()>;
}

pub fn read(
    mut reader: Box<dyn Reader>,
    values: &mut Values<'_>,
    replays: &mut Replays<'_>,
    origin: Origin,
) -> Result<()> {
    let mut agents = Agents { replays, origin, open: Recent::default(), any_started: false };
    while let Some((record, line)) = values.next::<Box<RawValue>>()? {
        let record = Json::from(&*record);
        if !record.is_object() {
            return Err(Fault::new(format!("a record of {} must be an object", agents.origin.format)).at(line));
        }
        if agents.any_started {
            agents.origin.line = line;
        }
        reader.read(record, &mut agents).map_err(|fault| fault.at(line))?;
    }
    if !agents.any_started {
        agents.main()?;
    }
    agents.finish()
}

/// The conversations of a log: the main agent's, and each sub-agent's. Every one is a run of its own.
pub struct Agents<'r, 'a> {
    replays: &'r mut Replays<'a>,
    origin: Origin,
    open: Recent<Option<String>, Conversation<'a>, MAX_OPEN_AGENTS>,
    any_started: bool,
}

impl<'a> Agents<'_, 'a> {
    fn main(&mut self) -> Result<&mut Conversation<'a>> {
        self.get(None)
    }

    fn get(&mut self, agent: Option<String>) -> Result<&mut Conversation<'a>> {
        if self.open.get(&agent).is_none() {
            let replay = self.replays.start(Origin { agent: agent.clone(), ..self.origin })?;
            self.any_started = true;
            if let Some(silent) = self.open.put(agent.clone(), Conversation::new(replay)) {
                self.replays.finish(silent.finish()?);
            }
        }
        Ok(self.open.get(&agent).expect("it is there, or was just put there"))
    }

    fn finish(&mut self) -> Result<()> {
        while let Some(conversation) = self.open.pop() {
            self.replays.finish(conversation.finish()?);
        }
        Ok(())
    }
}

/// The time that a harness has added to a message, if any.
fn time_of(record: &Object<'_>) -> Option<u64> {
    record.get("timestamp").or(record.get("created_at")).or(record.object("extra").get("timestamp")).time_ms()
}

fn role_of<'a>(message: &Object<'a>) -> Result<&'a str> {
    Some(message.word("role")).filter(|role| !role.is_empty()).ok_or_else(|| Fault::new(r#"a message needs a "role""#))
}
