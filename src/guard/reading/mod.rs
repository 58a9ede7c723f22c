//! Turns a call and its result into facts that hold no text, so that they can be kept and saved.

mod attempt;
pub(super) mod bloom;
mod digest;
mod id;
mod key;
mod kind;
mod lines;
mod mask;
mod scan;
mod sleep;
mod words;

use serde::{Deserialize, Serialize};

pub(crate) use self::attempt::Attempt;
pub(crate) use self::digest::{Digest, Returned};
pub(super) use self::id::Id;
pub(crate) use self::key::CallKey;
pub(super) use self::kind::Kind;
pub(super) use self::lines::Lines;
pub(super) use self::words::WordSet;
use super::packed;
use crate::{Effect, Status};

/// A call with longer arguments than this is taken for an edit, even if it returns an answer.
const LONGEST_QUERY: usize = 160;

/// The facts about one call and its result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub call: CallKey,
    pub tool: Id,
    /// This call together with this result.
    pub exchange: Id,
    /// This result of this tool, whatever the arguments were.
    pub output: Id,

    pub effect: Effect,
    /// The tool is unknown, or the arguments are not valid for it.
    pub is_invalid: bool,
    /// The call might change what other calls return.
    pub is_action: bool,
    /// Making the call again would repeat something in the outside world, such as a payment.
    pub sends: bool,
    pub sleeps: bool,
    pub has_long_arguments: bool,

    pub kind: Kind,
    /// The result is an error that may pass by itself, such as a rate limit.
    pub is_transient: bool,
    /// The host gave a digest of outside state with the result.
    pub has_state: bool,

    // These facts are slow to read, so each is read only where it can matter.
    /// The lines of a new answer.
    pub lines: Option<Lines>,
    /// The words of a new failure, without those that it quotes from the call.
    pub failure_wording: Option<Id>,
    /// The words of a call that got an error message which its tool has given before.
    pub call_words: Option<Box<WordSet>>,
    /// The exchange is a repeat, and its result says that something has not finished.
    pub says_unfinished: bool,
}

/// What the guard read of a result before it was cut.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UncutReading {
    #[serde(with = "packed")]
    pub digest: Digest,
    /// `None` if the result is no evidence.
    #[serde(with = "packed")]
    pub observation: Option<Observation>,
}

/// What the model had been shown before an observation. It decides which of the slow facts are worth reading.
pub(super) trait Familiar {
    fn has_exchange(&self, exchange: Id) -> bool;
    fn has_output(&self, output: Id) -> bool;
}

impl Observation {
    pub(super) fn read(attempt: &Attempt<'_>, returned: &Returned<'_>, past: &impl Familiar) -> Self {
        let (tool, result) = (attempt.tool_id(), returned.id());
        let (exchange, output) = (attempt.key.short().and(result), tool.and(result));
        let (kind, is_new) = (Kind::of(attempt, returned), !past.has_exchange(exchange));
        let is_known_error = kind == Kind::Failure && returned.digest.substantial && past.has_output(output);
        Self {
            call: attempt.key,
            tool,
            exchange,
            output,
            effect: attempt.effect,
            is_invalid: attempt.is_invalid,
            is_action: attempt.is_action(),
            sends: attempt.sends(),
            sleeps: attempt.sleeps(),
            has_long_arguments: attempt.args.len() > LONGEST_QUERY,
            kind,
            is_transient: returned.status == Status::TransientError,
            has_state: returned.state.is_some(),
            lines: (is_new && kind == Kind::Answer).then(|| Lines::of(returned.text)),
            failure_wording: (is_new && kind == Kind::Failure).then(|| words::wording(attempt, returned)).flatten(),
            call_words: is_known_error.then(|| Box::new(WordSet::of_call(attempt))),
            says_unfinished: !is_new && kind::says_unfinished(returned),
        }
    }
}
