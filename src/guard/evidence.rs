//! What the guard remembers, and the count that each rule takes from it.
//!
//! Progress never walks the tables to reset them. It moves a mark, and a count from before the mark reads as zero.

use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::table::{Hex, Table};
use super::wait::Wait;
use super::words::WordSet;
use super::{CallKey, Rule};

/// A snapshot with another value starts the evidence afresh. Raise it with any change to a hash, a mask or a field.
pub(crate) const EVIDENCE_VERSION: u32 = 1;

/// The different calls, and results, that are remembered at the least.
pub(super) const REMEMBERED: usize = 512;
/// A result that stays away for more rounds than this is not recurring.
const RECURRENCE_GAP: u32 = 16;

/// The evidence since the last user message. Rounds are numbered from 1, so 0 is "never".
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub(super) rounds: u32,
    /// The rule that stopped the run, and its count.
    pub(super) stopped: Option<(Rule, u32)>,
    /// Rounds with a blocked call, since the last new content.
    pub(super) blocked_rounds: u32,
    pub(super) last_blocked: u32,
    pub(super) wait: Option<Wait>,
    pub(super) sends: Table<u128, Sends, REMEMBERED>,
    /// New calls that were declared to write, and succeeded.
    pub(super) writes: u32,
    pub(super) shown: Shown,
}

/// What the model has been shown. Compaction takes it away.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shown {
    /// Each call's latest sighting.
    pub(super) calls: Table<u128, Hex, REMEMBERED>,
    pub(super) sightings: Table<u64, Sighting, REMEMBERED>,
    pub(super) replies: Table<u64, Reply, REMEMBERED>,
    pub(super) lines: Lines,

    /// The last round with a new sighting.
    pub(super) last_news: u32,
    /// The rounds since then, less those that only waited.
    pub(super) stale_rounds: u32,
    /// The last round with a new result or a new act, and the reply to that act, whose count goes on.
    pub(super) last_fresh: u32,
    pub(super) spared: Hex,
    /// The last round in which a call was repeated, and its content showed that nothing had changed.
    pub(super) last_unchanged: u32,
    pub(super) last_sleep: u32,
    pub(super) last_time_ms: u64,
    /// Calls that were not declared to only look.
    pub(super) acts: u32,
    /// New calls that looked like edits.
    pub(super) edits: u32,

    pub(super) same_answer: Streak,
    /// The words of the latest call in `same_answer`, if that answer is an error with a message.
    pub(super) failing_words: Option<WordSet>,
    pub(super) similar_failure: Streak,
    pub(super) reread: Streak,
    pub(super) invalid_calls: Streak,
}

/// One call with one result.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sighting {
    pub(super) round: u32,
    pub(super) reply: Hex,
    pub(super) role: Role,
    pub(super) repeats: u32,
    pub(super) recurrences: u32,
    pub(super) unchanged: u32,
    /// [`Shown::acts`] and [`Shown::edits`] as they were after it.
    pub(super) acts: u32,
    pub(super) edits: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    #[default]
    Success,
    /// An acknowledgement that the tool has given to other calls too, so it hides what this one did.
    Stock,
    Failure,
    Waiting,
}

/// One result of one tool, whatever the arguments.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) round: u32,
    /// The rounds that it came in. Acknowledgements are not counted.
    pub(super) count: u32,
    /// Different calls have had it.
    pub(super) shared: bool,
}

/// How often one `external` call has run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sends {
    pub(super) round: u32,
    pub(super) count: u32,
    /// [`Guard::writes`] as it was then.
    pub(super) writes: u32,
}

/// Rounds in a row that had one thing in common.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Streak {
    pub(super) common: Hex,
    /// The tool of the latest round.
    pub(super) tool: Hex,
    pub(super) count: u32,
}

impl Guard {
    /// A user message starts afresh.
    pub(crate) fn user_message(&mut self) {
        *self = Self::default();
    }

    /// Compaction took earlier results away, so each is new once more. What was sent stays sent, and a stop stands.
    pub(crate) fn compaction(&mut self) {
        self.shown = Shown::default();
    }

    /// How often a call was sent since the last write, after which it may have something new to send.
    pub(super) fn times_sent(&self, key: CallKey) -> u32 {
        self.sends.get(key.0).filter(|sends| sends.writes == self.writes).map_or(0, |sends| sends.count)
    }

    pub(super) fn seconds_waited(&self) -> u32 {
        self.wait.map_or(0, Wait::seconds)
    }
}

impl Shown {
    pub(super) fn latest(&self, key: CallKey) -> Option<&Sighting> {
        self.sightings.get(self.calls.get(key.0)?.0)
    }

    /// How often it was seen with no new result, and no new act, in between.
    pub(super) fn repeats(&self, sighting: &Sighting) -> u32 {
        since(self.last_fresh, sighting.round, sighting.repeats)
    }

    /// How often it has come back. A check that passes after every edit is no loop, so an edit starts a success afresh.
    pub(super) fn recurrences(&self, sighting: &Sighting, round: u32) -> u32 {
        let recent = round.saturating_sub(sighting.round) <= RECURRENCE_GAP;
        if recent && (sighting.role == Role::Failure || sighting.edits == self.edits) {
            sighting.recurrences
        } else {
            0
        }
    }

    /// How often it failed with only declared reads in between.
    pub(super) fn unchanged_failures(&self, sighting: &Sighting) -> u32 {
        if sighting.role == Role::Failure && sighting.acts == self.acts { sighting.unchanged } else { 0 }
    }

    /// In how many rounds a reply came, with no other new result in between.
    pub(super) fn times_replied(&self, id: Hex, reply: &Reply) -> u32 {
        if id == self.spared { reply.count } else { since(self.last_fresh, reply.round, reply.count) }
    }

    /// The same, for a reply that different calls have had.
    pub(super) fn same_answers(&self, id: Hex) -> u32 {
        self.replies.get(id.0).filter(|reply| reply.shared).map_or(0, |reply| self.times_replied(id, reply))
    }

    /// Whether the model has slept since, which makes asking again part of a wait.
    pub(super) fn slept_since(&self, sighting: &Sighting) -> bool {
        self.last_sleep >= sighting.round.max(1)
    }
}

/// What is left of a `count` last raised in `round`, when the round `mark` started all counts afresh.
fn since(mark: u32, round: u32, count: u32) -> u32 {
    match round.cmp(&mark) {
        std::cmp::Ordering::Less => 0,
        std::cmp::Ordering::Equal => count.min(1),
        std::cmp::Ordering::Greater => count,
    }
}

/// Adds one. Counts come from snapshots too, so none may overflow.
pub(super) fn bump(count: &mut u32) {
    *count = count.saturating_add(1);
}
