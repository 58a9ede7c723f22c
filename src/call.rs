//! A call as the model made it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Envelope;

/// What running a tool does to the world. It decides which calls may share a wave or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Not declared, so it is taken to change things.
    #[default]
    Unknown,
    /// Changes nothing.
    Read,
    /// Changes what reads see.
    Write,
    /// Sends, pays or spawns: repeating it repeats the act.
    External,
    /// Changes nothing, and is meant to be repeated.
    Poll,
}

impl Effect {
    /// Whether this is [`Read`](Self::Read) or [`Poll`](Self::Poll).
    pub(crate) fn only_looks(self) -> bool {
        matches!(self, Self::Read | Self::Poll)
    }
}

/// One tool call from a model's response.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The provider's id. It may be empty or repeated: position identifies a call.
    pub id: Cow<'a, str>,
    /// The tool's name.
    pub tool: Cow<'a, str>,
    /// The argument text, as the model sent it.
    pub args: Cow<'a, [u8]>,
    /// Overrides the tool's effect for this call, as for a shell command known only to read.
    pub effect: Option<Effect>,
    /// The provider sent it as a free-text ("custom") call, and wants a result of that kind.
    pub custom: bool,
    /// What else the provider sent with it that is needed to answer it. Keep it with the call.
    pub envelope: Envelope,
}

impl<'a> Call<'a> {
    /// A call that borrows its tool and arguments.
    pub fn new(tool: &'a str, args: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { tool: tool.into(), args: args.as_ref().into(), ..Self::default() }
    }

    /// Sets the provider's id.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<Cow<'a, str>>) -> Self {
        self.id = id.into();
        self
    }

    /// Overrides the tool's effect.
    #[must_use]
    pub fn with_effect(mut self, effect: Effect) -> Self {
        self.effect = Some(effect);
        self
    }

    /// A call that borrows nothing.
    pub fn into_owned(self) -> Call<'static> {
        Call {
            id: self.id.into_owned().into(),
            tool: self.tool.into_owned().into(),
            args: self.args.into_owned().into(),
            effect: self.effect,
            custom: self.custom,
            envelope: self.envelope,
        }
    }
}
