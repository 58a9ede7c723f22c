//! What the model has been shown since the last user message.
//!
//! Two terms are used throughout. An *exchange* is one call together with one result. An *output* is one result of one
//! tool, whatever the arguments were. `ls a` and `ls b` that both print nothing are two exchanges with one output.
//!
//! Rounds are numbered from 1, so 0 means "never". Nothing is ever reset by walking through the maps. The memory notes
//! the round in which something last happened, and a count from before that round is read as zero.

mod counts;
mod draft_map;
mod finding;
mod recent_map;
mod seen_lines;
mod streak;
mod take_in;

use serde::{Deserialize, Serialize};

pub(super) use self::counts::Counts;
use self::draft_map::DraftMap;
pub(crate) use self::finding::RoundEnd;
pub(super) use self::finding::{Finding, Findings, Novelty};
pub(super) use self::recent_map::{Key, RecentMap};
use self::seen_lines::SeenLines;
pub(super) use self::seen_lines::{Filter, Filters};
pub(super) use self::streak::Streak;
pub(super) use self::take_in::WIDEST_ROUND;
use super::reading::bloom::Member;
use super::reading::{CallKey, Familiar, Glance, Id, LastResult};

/// What it takes in is a draft until it is kept, so that a round can be tried out and then taken back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub marks: Marks,
    /// For each call, the id of its latest exchange.
    pub calls: DraftMap<CallKey, Id>,
    pub exchanges: DraftMap<Id, Exchange>,
    pub outputs: DraftMap<Id, Output>,
    pub lines: SeenLines,
    /// The calls, exchanges and outputs that compactions have taken away.
    pub compacted: Option<Box<Filters>>,
}

/// Where the run stands, and when things last happened.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// The number of the latest round.
    pub round: u32,
    /// The last round in which a call was blocked.
    pub last_block: u32,
    /// The last round with an exchange that the model had not seen, even if it was only a new way to ask.
    pub last_new_exchange: u32,
    /// The last round with new content or a new action.
    pub last_progress: u32,
    /// The last round in which a call that had been tried gave new content, which shows that something has changed.
    pub last_changed_result: u32,
    pub last_sleep: u32,
    /// The glance at the latest call, and whether that call failed.
    pub last_call: (Glance, bool),
    /// The latest tool that took a move, as a game does.
    pub game: Option<Id>,
    /// When the latest round ended, in milliseconds since the Unix epoch.
    pub time_ms: u64,
    pub changes: Changes,
}

/// Running totals of the calls that may have changed something. Comparing two tells whether any came in between.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    /// Calls that were not declared to read or to poll.
    pub actions: u32,
    /// Those of them that were new and looked like edits.
    pub edits: u32,
}

/// One call with one result, as it was when it last happened.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exchange {
    /// It is the key in the map as well, so it is not saved twice.
    #[serde(skip)]
    pub id: Id,
    pub round: u32,
    pub output: Id,
    pub role: Role,
    /// The host gave a digest of outside state with the result.
    pub has_state: bool,
    /// The totals just after it.
    pub changes: Changes,
    /// The size of the result, and its [gist](super::reading::Variation::gist).
    pub size: u32,
    pub gist: u32,
}

/// What an exchange meant for the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    #[default]
    Success,
    /// An action that only said "done".
    Acknowledgement,
    /// An acknowledgement that other calls to the tool have had too, such as the "ok" of a key press. It hides what happened.
    GenericAcknowledgement,
    Failure,
    /// The call slept, polled, met a transient error, or asked again after a pause.
    Waiting,
}

/// One result of one tool, as it was when it last came.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Output {
    pub round: u32,
    /// In that round it was an answer or a failure each time, and never an acknowledgement or part of a wait.
    pub has_content: bool,
    /// Different calls have had it.
    pub is_shared: bool,
}

impl Memory {
    /// After compaction the model no longer has its earlier results, so each of them is new once more.
    pub(super) fn forget_results(&mut self) {
        let Marks { round, last_block, game, .. } = self.marks;
        let mut ids: Vec<Id> = self.exchanges.kept_keys().chain(self.outputs.kept_keys()).collect();
        ids.extend(self.calls.kept_keys().map(CallKey::short));
        // A filter's count of members depends on their order, and equal runs must have equal snapshots.
        ids.sort_unstable();
        let mut compacted = self.compacted.take().unwrap_or_default();
        compacted.add(&ids.into_iter().map(Member::from).collect::<Vec<_>>());
        let marks = Marks { round, last_block, game, ..Marks::default() };
        *self = Self { marks, compacted: Some(compacted), ..Self::default() };
    }

    pub(super) fn keep(&mut self) {
        self.calls.keep();
        self.exchanges.keep();
        self.outputs.keep();
        self.lines.keep();
    }

    /// Takes back all that was not kept. `marks` are as they were before it.
    pub(super) fn undo(&mut self, marks: Marks) {
        self.marks = marks;
        self.calls.undo();
        self.exchanges.undo();
        self.outputs.undo();
        self.lines.undo();
    }

    /// What happened when `call` was last made, if it has been tried.
    pub(super) fn latest(&self, call: CallKey) -> Option<Exchange> {
        self.exchange(*self.calls.get(call)?)
    }

    fn exchange(&self, id: Id) -> Option<Exchange> {
        self.exchanges.get(id).map(|exchange| Exchange { id, ..*exchange })
    }

    /// What is left of a `count` that last grew in `round`, given that progress starts every count afresh.
    ///
    /// What happened in the very round of the progress is the first of a new count.
    pub(super) fn since_progress(&self, round: u32, count: u32) -> u32 {
        match round.cmp(&self.marks.last_progress) {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Equal => count.min(1),
            std::cmp::Ordering::Greater => count,
        }
    }

    /// Whether the model has slept since `exchange`, which makes asking again part of a wait.
    pub(super) fn has_slept_since(&self, exchange: &Exchange) -> bool {
        self.marks.last_sleep >= exchange.round.max(1)
    }
}

impl Familiar for Memory {
    fn has_call(&self, call: CallKey) -> bool {
        self.calls.get(call).is_some()
    }

    fn has_exchange(&self, exchange: Id) -> bool {
        self.exchanges.get(exchange).is_some()
    }

    fn has_output(&self, output: Id) -> bool {
        self.outputs.get(output).is_some()
    }

    fn has_line(&self, line: Member) -> bool {
        self.lines.has(line)
    }

    fn last_result(&self, call: CallKey) -> Option<LastResult> {
        let Exchange { size, gist, round, .. } =
            self.latest(call).filter(|latest| latest.changes.edits == self.marks.changes.edits)?;
        Some(LastResult { size, gist, rounds_ago: self.marks.round.saturating_sub(round) })
    }

    fn was_compacted(&self, id: Id) -> bool {
        self.compacted.as_ref().is_some_and(|compacted| compacted.has(id.into()))
    }

    fn last_call(&self) -> (Glance, bool) {
        self.marks.last_call
    }
}

/// Adds one. Counts come from snapshots too, so none may overflow.
pub(super) fn increment(count: &mut u32) {
    *count = count.saturating_add(1);
}
