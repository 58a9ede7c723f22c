//! A call as the guard sees it.

use super::{CallKey, Id, sleep};
use crate::Effect;

/// A call that the model wants to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt<'a> {
    pub tool: &'a str,
    pub args: &'a [u8],
    pub key: CallKey,
    pub effect: Effect,
    pub idempotent: bool,
    /// The tool is unknown, or the arguments are not valid for it. Such a call never runs.
    pub is_invalid: bool,
}

impl Attempt<'_> {
    /// Whether making this call again repeats something in the outside world.
    pub(crate) fn sends(&self) -> bool {
        self.effect == Effect::External && !self.idempotent && !self.is_invalid
    }

    /// Whether this call might change what other calls return: it is not declared to read or to poll.
    pub(crate) fn is_action(&self) -> bool {
        !self.effect.only_looks() && !self.is_invalid
    }

    /// Whether the call lets time pass: its tool is named for that, or it runs a shell's `sleep`.
    pub(crate) fn sleeps(&self) -> bool {
        !self.is_invalid && (sleep::is_named_for_waiting(self.tool) || sleep::runs_sleep(self.args))
    }

    /// Whether it is plain from the call alone that it waits for something.
    pub(crate) fn polls_or_sleeps(&self) -> bool {
        self.effect == Effect::Poll || self.sleeps()
    }

    pub(crate) fn tool_id(&self) -> Id {
        Id::of(self.tool.as_bytes())
    }
}
