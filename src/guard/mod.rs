//! The loop guard: it counts rounds that showed the model nothing new.
//!
//! `observe` turns a finished round into evidence and warns; `review` holds a planned round against that evidence,
//! and blocks or stops. Both ask the same counts of `evidence`, which is why a warning always comes first.
//! `docs/guard.md` has the rules and the figures behind them.

mod bloom;
mod digest;
mod evidence;
mod finding;
mod key;
mod lines;
mod mask;
mod message;
mod observe;
mod options;
mod policy;
mod reading;
mod review;
mod rule;
mod scan;
mod table;
mod tally;
mod wait;
mod words;

pub(crate) use self::digest::Digest;
pub(crate) use self::evidence::{EVIDENCE_VERSION, Guard};
pub(crate) use self::key::CallKey;
pub(crate) use self::message::notice;
pub use self::options::{GuardOptions, Threshold, Thresholds};
pub(crate) use self::policy::Policy;
pub use self::rule::{Rule, Ruling, Verdict};
use crate::{Effect, ToolResult};

/// Why the plan refuses a call, whatever the guard says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Invalid {
    UnknownTool,
    Arguments,
}

/// A call that the model wants to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt<'a> {
    pub(crate) tool: &'a str,
    pub(crate) args: &'a [u8],
    pub(crate) key: CallKey,
    pub(crate) effect: Effect,
    pub(crate) idempotent: bool,
    pub(crate) invalid: Option<Invalid>,
}

impl Attempt<'_> {
    /// Whether making this call again repeats an act in the outside world.
    fn sends(&self) -> bool {
        self.effect == Effect::External && !self.idempotent && self.invalid.is_none()
    }

    /// Whether this call might change what other calls return.
    fn may_act(&self) -> bool {
        !self.effect.only_looks() && self.invalid.is_none()
    }

    fn tool_id(&self) -> u64 {
        digest::hash(self.tool.as_bytes())
    }
}

/// A call, and what came of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation<'a> {
    pub(crate) attempt: Attempt<'a>,
    pub(crate) result: &'a ToolResult,
    pub(crate) digest: &'a Digest,
    /// The guard refused it.
    pub(crate) blocked: bool,
}
