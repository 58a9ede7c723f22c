//! Sends an event to the conversation of the agent that it comes from.
//!
//! Claude Code and Codex name a sub-agent in its events. Gemini CLI and Qwen Code do not, so there the events between
//! the start and the end of a delegating call are taken for the sub-agent's.

use anyhow::Context as _;

use super::conversation::{Agent, Conversation, Outcome};
use super::event::{Event, Kind};
use super::protocol::Protocol;
use super::store::{SessionFiles, Store, digest};
use crate::GuardOptions;

const MAIN: &str = "main";
const INFERRED: &str = "inferred";

struct Session<'a> {
    protocol: &'static Protocol,
    files: &'a SessionFiles,
    options: GuardOptions,
}

/// The state is saved before this returns, so no call is ever refused by a guard that cannot move on.
pub fn take(
    protocol: &'static Protocol,
    store: &Store,
    event: Event<'_>,
    options: impl FnOnce() -> anyhow::Result<GuardOptions>,
) -> anyhow::Result<Outcome> {
    if matches!(event.kind, Kind::Other) {
        return Ok(Outcome::default());
    }
    let files = &store.lock_session(protocol.name(), event.session)?;
    let sub_agent = (!event.agent.is_empty()).then(|| format!("{:016x}", digest(event.agent)));
    if matches!(event.kind, Kind::UserMessage) {
        // This needs neither the options nor room on the disk, so nothing can keep a user from lifting a stop.
        sub_agent.map_or_else(|| files.remove_all(), |name| files.remove(&name))?;
        return Ok(Outcome::default());
    }
    let session = Session { protocol, files, options: options()? };
    match sub_agent {
        Some(name) => session.update(session.open(&name, Agent::Named)?, &name, event.kind),
        None => session.take_unnamed(event.kind),
    }
}

impl Session<'_> {
    fn take_unnamed(&self, event: Kind<'_>) -> anyhow::Result<Outcome> {
        let mut main = self.open(MAIN, Agent::Main)?;
        let is_main_agents = match &event {
            // A sub-agent cannot delegate. Each one that starts or ends leaves a new guard to the next.
            Kind::BeforeCall(call) | Kind::AfterCall(call, _)
                if self.protocol.delegating_tools.contains(&call.tool) =>
            {
                self.files.remove(INFERRED)?;
                true
            }
            Kind::AfterCall(call, _) => main.ledger().find(call).is_some(),
            _ => false,
        };
        let sub_agents = main.ledger().running_delegations();
        if is_main_agents || sub_agents == 0 {
            return self.update(main, MAIN, event);
        }
        if matches!(event, Kind::ResponseEnd(_)) && main.ledger().age_delegations() {
            self.files.write(MAIN, main.save()?)?;
        }
        match sub_agents {
            1 => self.update(self.open(INFERRED, Agent::Inferred)?, INFERRED, event),
            // Several sub-agents that each read one file would look like one that loops.
            _ => Ok(Outcome::default()),
        }
    }

    fn open(&self, name: &str, agent: Agent) -> anyhow::Result<Conversation> {
        let opened = self
            .files
            .read(name)
            .and_then(|saved| Conversation::open(self.protocol, agent, &self.options, saved.as_deref()));
        if opened.is_err() {
            self.files.remove(name)?;
        }
        opened.context("the saved state could not be read, so the guard has started afresh")
    }

    fn update(&self, mut conversation: Conversation, name: &str, event: Kind<'_>) -> anyhow::Result<Outcome> {
        let outcome = conversation.take(event)?;
        self.files.write(name, conversation.save()?)?;
        Ok(outcome)
    }
}
