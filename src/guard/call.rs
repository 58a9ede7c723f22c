//! One call, as a host gives it to a [`Guard`](super::Guard).

use super::reading::Id;
use super::{Attempt, CallKey};
use crate::limits::{self, MAX_ARGS_BYTES};
use crate::signature::with_canonical;
use crate::{Effect, Result};

/// A tool call, for [`Guard::check`](super::Guard::check) and [`Guard::observe`](super::Guard::observe).
///
/// Only the tool and the arguments are needed. Give the id and the response too wherever the host has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuardCall<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The argument text, as the model sent it. It need not be JSON.
    pub args: &'a [u8],
    /// The provider's id for the call. With it, a call that is checked or observed again counts once. Empty is none.
    /// Without a `response`, give only an id that is never used for a later call.
    pub id: &'a [u8],
    /// Any key of the model response that made the call, as long as each response has its own. Calls with one key are
    /// judged together, as a round. If it is empty, the call is a response of its own.
    pub response: &'a [u8],
    /// What running the call does to the world.
    pub effect: Effect,
    /// When the call was made, in milliseconds since the Unix epoch. With it the guard reads no clock, and the call
    /// takes the duration that its result gives, so that replays are exact.
    pub time_ms: Option<u64>,
    /// JSON pointers, such as `/reason`, to the arguments that are left out when calls are compared.
    pub ignored_arguments: &'a [&'a str],
}

impl<'a> GuardCall<'a> {
    /// A call of unknown effect that is a response of its own.
    pub fn new(tool: &'a str, args: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { tool, args: args.as_ref(), ..Self::default() }
    }

    /// Sets the provider's id for the call.
    #[must_use]
    pub fn with_id(self, id: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { id: id.as_ref(), ..self }
    }

    /// Sets the key of the model response that made the call.
    #[must_use]
    pub fn with_response(self, response: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { response: response.as_ref(), ..self }
    }

    /// Sets what running the call does to the world.
    #[must_use]
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Sets when the call was made, for a replay.
    #[must_use]
    pub fn at(self, time_ms: u64) -> Self {
        Self { time_ms: Some(time_ms), ..self }
    }

    /// Sets the JSON pointers to the arguments that are left out when calls are compared.
    #[must_use]
    pub fn ignoring(self, ignored_arguments: &'a [&'a str]) -> Self {
        Self { ignored_arguments, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        limits::check(self.args.len(), MAX_ARGS_BYTES, "bytes of arguments")?;
        crate::registry::check_ignored_arguments(self.ignored_arguments)
    }

    /// A quick hash of all that goes into the call's key, just as it is written.
    pub(super) fn spelling(&self) -> Id {
        let ignored = self.ignored_arguments.iter().map(|pointer| Id::of(pointer.as_bytes()));
        ignored.fold(Id::of(self.tool.as_bytes()).and(Id::of(self.args)), Id::and)
    }

    pub(crate) fn key(&self) -> CallKey {
        let Self { tool, args, ignored_arguments: ignored, .. } = *self;
        with_canonical(args, |canonical| CallKey::new(tool, args, Some(canonical), ignored))
            .unwrap_or_else(|_| CallKey::new(tool, args, None, ignored))
    }

    pub(super) fn attempt(&self, key: CallKey) -> Attempt<'a> {
        Attempt { tool: self.tool, args: self.args, key, effect: self.effect, idempotent: false, is_invalid: false }
    }
}
