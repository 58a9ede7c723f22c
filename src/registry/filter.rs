//! Which tools an agent may see and call.

use std::hash::Hash;

use super::{Access, Entry};
use crate::Effect;
use crate::glob::Patterns;

/// How much [`Access`] a view grants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Open tools alone.
    #[default]
    None,
    /// Open and read tools, and admin tools for an admin.
    ReadOnly,
    /// Open, read and write tools, and admin tools for an admin.
    Full,
}

/// A request for a [`View`](super::View). The whole of it is the key of the registry's cache.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Filter {
    /// Who is asking, so that one agent's cached views can be cleared.
    pub agent_id: String,
    /// Which of the agent's bindings (channels, accounts) is asking. `None` is a key apart from 0.
    pub binding: Option<u32>,
    /// Name patterns, in which `*` matches any run of characters. Empty allows everything.
    pub allow: Vec<String>,
    /// Name patterns that are never allowed. They are also matched against a tool's aliases.
    pub deny: Vec<String>,
    /// The declared effects that are permitted. Empty permits all.
    pub effects: Vec<Effect>,
    /// How much access is granted.
    pub mode: Mode,
    /// Whether admin tools are granted too, in a mode other than `None`.
    pub is_admin: bool,
}

impl Filter {
    /// Every tool that `mode` grants.
    pub fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// Says who is asking.
    #[must_use]
    pub fn for_agent(self, agent_id: impl Into<String>, binding: Option<u32>) -> Self {
        Self { agent_id: agent_id.into(), binding, ..self }
    }

    /// Adds a pattern of allowed names.
    #[must_use]
    pub fn allow(mut self, pattern: impl Into<String>) -> Self {
        self.allow.push(pattern.into());
        self
    }

    /// Adds a pattern of denied names.
    #[must_use]
    pub fn deny(mut self, pattern: impl Into<String>) -> Self {
        self.deny.push(pattern.into());
        self
    }

    /// Permits only tools with one of these effects.
    #[must_use]
    pub fn with_effects(self, effects: impl Into<Vec<Effect>>) -> Self {
        Self { effects: effects.into(), ..self }
    }

    /// Grants admin tools too.
    #[must_use]
    pub fn admin(self) -> Self {
        Self { is_admin: true, ..self }
    }

    /// All that decides which tools are admitted.
    pub(super) fn criteria(&self) -> impl Eq + Hash + '_ {
        let Self { agent_id: _, binding: _, allow, deny, effects, mode, is_admin } = self;
        (allow, deny, effects, mode, is_admin)
    }

    /// Those of `tools` that it admits.
    pub(super) fn select(&self, tools: &[Entry]) -> Vec<Entry> {
        let (allowed, denied) = (Patterns::new(&self.allow), Patterns::new(&self.deny));
        let admits = |entry: &&Entry| {
            let tool = entry.declaration();
            self.grants(tool.access)
                && (self.effects.is_empty() || self.effects.contains(&tool.effect))
                && (self.allow.is_empty() || allowed.matches(&tool.name))
                && !denied.matches(&tool.name)
                && !tool.aliases.iter().any(|alias| denied.matches(alias))
        };
        tools.iter().filter(admits).cloned().collect()
    }

    fn grants(&self, access: Access) -> bool {
        match access {
            Access::Open => true,
            Access::Read => self.mode != Mode::None,
            Access::Write => self.mode == Mode::Full,
            Access::Admin => self.mode != Mode::None && self.is_admin,
        }
    }
}
