//! Keeps the conversations of a log's agents apart, while a format's reader goes through its records.

use super::conversation::{Backlog, Conversation};
use super::event::{Origin, Runs};
use super::fault::{Fault, Result};
use super::field::Field;
use super::recent::Recent;
use super::values::{Value, Values};
use crate::harness::{self, Harness};

/// If more agents than this are at work, the one that has been silent longest is taken to have ended.
const MAX_OPEN_AGENTS: usize = 256;

/// What is particular to one format.
pub trait Reader {
    /// The harness whose ways the log shows.
    fn harness(&self) -> &'static Harness {
        &harness::UNKNOWN
    }

    /// Adds the calls, results and messages of one record to the conversation that they belong to.
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()>;
}

/// Gives `reader` each remaining record of a list, and then ends the runs that are still open.
pub fn read(reader: &mut dyn Reader, values: &mut Values<'_>, runs: &mut Runs<'_>, origin: Origin) -> Result<()> {
    let mut agents = Agents { runs, origin, harness: reader.harness(), open: Recent::default(), any_started: false };
    while let Some(Value { json, line, .. }) = values.next()? {
        let record = Field::from(json);
        if !record.is_object() {
            return Err(Fault::new(format!("a record of {} must be an object", agents.origin.format.name())).at(line));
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
    runs: &'r mut Runs<'a>,
    /// The origin that the next run to start will get.
    origin: Origin,
    /// The harness of the next run to start.
    pub harness: &'static Harness,
    open: Recent<Option<String>, Backlog, MAX_OPEN_AGENTS>,
    any_started: bool,
}

impl Agents<'_, '_> {
    pub fn main(&mut self) -> Result<Conversation<'_>> {
        self.get(None)
    }

    /// The conversation of a sub-agent, or of the main agent for `None`. The first use starts its run.
    pub fn get(&mut self, agent: Option<String>) -> Result<Conversation<'_>> {
        if self.open.get(&agent).is_none() {
            let run = self.runs.start(Origin { agent: agent.clone(), ..self.origin })?;
            self.any_started = true;
            if let Some(longest_silent) = self.open.put(agent.clone(), Backlog::new(run, self.harness)) {
                longest_silent.finish(self.runs.listener())?;
            }
        }
        let backlog = self.open.get(&agent).expect("it is there, or was just put there");
        Ok(Conversation::new(backlog, self.runs.listener()))
    }

    /// Ends every open run.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(backlog) = self.open.pop() {
            backlog.finish(self.runs.listener())?;
        }
        Ok(())
    }
}
