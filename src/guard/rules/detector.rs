//! What every rule provides, and what it is given.
//!
//! A rule only counts. The ladder compares the counts with the thresholds, and gives the verdicts.

use crate::guard::memory::{Exchange, Findings, Memory, Role, Streak};
use crate::guard::quote::Quote;
use crate::guard::reading::{Attempt, Id, Observation};
use crate::guard::threshold::{RunOptions, Threshold, Verdict};

/// The parts of a rule that never change.
pub(crate) struct Spec {
    pub scope: Scope,
    pub setting: Setting,
    /// Whether its counts still hold when the conversation has been compacted.
    pub survives_compaction: bool,
    /// For the model: what it has done, and then what to try. It starts in lower case, after words like "Warning: ".
    ///
    /// The last sentence must not quote the call, because an echo of a refusal is recognised by it.
    pub message: fn(Verdict, count: u32, &Quote<'_>) -> String,
}

/// What a rule's warnings are about, and what its refusals do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// It warns of single calls, and blocks them.
    OneCall,
    /// It warns of a round as a whole, if none of the round's calls has a warning of its own. It blocks single calls.
    WholeRound,
    /// It warns in addition to the others, and stops the run.
    WholeRun {
        /// What to show the user in place of the model's next message.
        message_for_user: &'static str,
    },
}

/// Where a rule's thresholds come from.
pub(crate) enum Setting {
    /// From `GuardOptions::thresholds`, with these defaults. A host may not set one below `least`.
    Thresholds { warn: u32, block: Option<u32>, least: u32 },
    /// From an option of its own, which is a count of at least 1. Such an option must also be added to
    /// `GuardOptions`, the snapshot and each binding.
    OwnOption {
        name: &'static str,
        default: Option<u32>,
        read: fn(&RunOptions) -> Threshold,
        acts_at: fn(u32) -> ActsAt,
    },
}

/// The counts at which one rule acts. `None` is never.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ActsAt {
    pub warn: Option<u32>,
    pub refuse: Option<u32>,
}

/// A rule's state, and its three questions. The state starts afresh at each user message.
///
/// The standalone guard clones the state for every result, so put anything large behind an `Arc`, as `Counts` does.
pub(crate) trait Detector {
    /// Updates the counts with a finished round. Here `memory.marks.last_progress` is still that of the rounds before.
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory);

    /// The count to compare with the warn threshold, after `record`. `None` if the rule does not apply.
    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32>;

    /// The count to compare with the block threshold, before a call runs. `None` if the rule does not apply.
    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count>;

    /// Whether results that look new are no progress for now, such as errors that only quote each new call.
    fn is_stuck(&self) -> bool {
        false
    }

    /// Tells a rule whose counts survive compaction that there has been one.
    fn note_compaction(&mut self) {}
}

/// A count against a call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    pub times: u32,
    /// How far past its threshold the count may go before this call is refused.
    pub grace: u32,
    /// An input, such as a key press, gets a longer grace.
    pub spares_inputs: bool,
}

impl Count {
    pub(crate) fn of(times: u32) -> Self {
        Self { times, grace: 0, spares_inputs: false }
    }

    /// A count of repeats that seem to have done nothing.
    pub(crate) fn of_repeats(times: u32) -> Self {
        Self { spares_inputs: true, ..Self::of(times) }
    }

    pub(crate) fn with_grace(self, grace: u32) -> Self {
        Self { grace, ..self }
    }
}

/// A finished round, from which a warning may come.
pub(crate) struct Review<'a> {
    pub memory: &'a Memory,
    pub findings: &'a Findings<'a>,
    /// The call and its latest exchange. Only a rule with the scope `OneCall` gets these; for others they are `None`.
    pub observation: Option<&'a Observation>,
    pub exchange: Option<Exchange>,
}

/// A call that the model wants to make, and the past that it is judged by.
pub(crate) struct Proposal<'a> {
    pub memory: &'a Memory,
    pub attempt: &'a Attempt<'a>,
    /// What happened when the call was last made, if it has been tried.
    pub latest: Option<Exchange>,
    /// Earlier in its round is an untried action, such as a new edit, which may change what this call returns.
    pub follows_new_action: bool,
    /// For a rule about the run: another rule blocks this call.
    pub is_blocked: bool,
    /// The host has not set `stop_after`.
    pub has_default_stop: bool,
}

/// How many more times a key press, a click or a move may be repeated. Ten presses of Down may show one screen.
const GRACE_FOR_INPUT: u32 = 9;

/// What a refused model can do if its repeats are meant. A call after a sleep counts as a wait, and so it runs.
pub(crate) fn way_out(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Block => {
            " If you repeat it on purpose, as with a flaky test, do all the repeats in one call or sleep first."
        }
        _ => "",
    }
}

impl Proposal<'_> {
    /// Whether the call has been tried, and making it again is part of a wait.
    pub(crate) fn continues_wait(&self) -> bool {
        self.latest.is_some_and(|latest| latest.role == Role::Waiting || self.memory.has_slept_since(&latest))
    }

    /// The exchange that the call would repeat, unless it is waiting, which has a budget of time instead.
    pub(crate) fn repeated(&self) -> Option<&Exchange> {
        self.latest.as_ref().filter(|_| !self.continues_wait())
    }

    /// The same, if nothing earlier in its round could change the result.
    pub(crate) fn repeated_unchanged(&self) -> Option<&Exchange> {
        self.repeated().filter(|_| !self.follows_new_action)
    }

    /// Whether `count` has reached `threshold`, with all the grace that this call gets.
    #[inline]
    pub(crate) fn is_refused_by(&self, count: Count, threshold: u32) -> bool {
        let has_reached = |grace: u32| count.times.saturating_sub(grace) >= threshold;
        has_reached(count.grace)
            && (!count.spares_inputs || has_reached(GRACE_FOR_INPUT) || !self.may_hide_its_effect())
    }

    /// Whether it is an input, or a call to a game, and its last result does not show that it did nothing.
    #[cold]
    fn may_hide_its_effect(&self) -> bool {
        let shows_effect = self.latest.is_some_and(|latest| latest.role == Role::Failure || latest.has_state);
        !shows_effect && (self.memory.marks.game == Some(self.attempt.tool_id()) || self.attempt.is_input())
    }

    /// Whether it is an untried call to `tool` that a rule may refuse.
    ///
    /// An untried call may be the way out, and a shell is often the only tool there is. So one is never refused in the
    /// round after a block, and neither is one that waits.
    pub(crate) fn is_refusable_new_call_to(&self, tool: Id) -> bool {
        self.latest.is_none()
            && self.memory.marks.last_block < self.memory.marks.round
            && self.attempt.tool_id() == tool
            && !self.attempt.polls_or_sleeps()
    }

    /// The length of `streak`, if this is an untried call to the streak's tool that a rule may refuse.
    pub(crate) fn count_against_untried_call(&self, streak: &Streak) -> Option<Count> {
        (streak.length > 0 && self.is_refusable_new_call_to(streak.tool)).then_some(Count::of(streak.length))
    }
}
