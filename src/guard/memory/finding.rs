//! What the memory found out about a round. The rules take their counts from this.

use super::{Changes, Exchange, Output, Role};
use crate::guard::reading::Observation;

/// How new a result is to the model, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Novelty {
    /// This call has had this result before, or the result is a transient error.
    #[default]
    Nothing,
    /// The call is new but its result is not, and it failed or only looked.
    NewQuestion,
    /// The call is new but its result is not, and it may have changed something.
    NewAction,
    /// The result is new, or it acknowledges new work.
    NewContent,
}

/// One observation, compared with what the model had been shown before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub novelty: Novelty,
    /// The call had been made before, whatever it returned then.
    pub was_tried: bool,
    /// The call is untried, and it returned only lines that the model had seen.
    pub has_only_seen_lines: bool,
    /// The result is an answer or a failure, and not part of a wait.
    pub has_content: bool,
    /// The call is new, and it looks like an edit that worked.
    pub is_edit: bool,
    /// It is a wait only by its signs, and the model asked again within seconds.
    pub is_busy_wait: bool,

    pub exchange: Exchange,
    pub output: Output,
    /// The same two as they were the last time that they happened.
    pub exchange_before: Option<Exchange>,
    pub output_before: Option<Output>,
    /// The totals just before this call.
    pub changes_before: Changes,
}

impl Finding {
    pub(crate) fn is_waiting(&self) -> bool {
        self.exchange.role == Role::Waiting
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.exchange.role == Role::Failure
    }
}

/// What is known of a round apart from its results.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoundEnd {
    /// In milliseconds since the Unix epoch.
    pub time_ms: u64,
    /// The guard blocked one of its calls.
    pub had_block: bool,
    /// These results came late, for a response that has already been counted as a round.
    pub is_late: bool,
}

/// One of a round's calls that has a result.
#[derive(Debug)]
pub(crate) struct Observed<'a> {
    /// Its position in the round.
    pub position: usize,
    pub observation: &'a Observation,
    /// Equal exchanges in one round count once, so only the first has a finding. Nor has a call past `WIDEST_ROUND`.
    pub finding: Option<Finding>,
}

/// A whole round, compared with what the model had been shown before it.
#[derive(Debug, Default)]
pub(crate) struct Findings<'a> {
    pub end: RoundEnd,
    /// In call order.
    pub observed: Vec<Observed<'a>>,
    /// The highest novelty among its calls.
    pub novelty: Novelty,
    /// Some call was part of a wait.
    pub waited: bool,
    /// Some call was not part of a wait.
    pub worked: bool,
    /// The round is wider than `WIDEST_ROUND`, and the calls past that were new, taken together. They have no
    /// findings, so a rule that ends its count at anything new must look here too.
    pub has_new_overflow: bool,
    /// Some rule says that this round only looks new. It is set only for the rules about the whole run.
    pub is_stuck: bool,
}

impl Findings<'_> {
    /// Each call that has a finding, in call order.
    pub(crate) fn each(&self) -> impl Iterator<Item = (&Observation, &Finding)> {
        self.observed.iter().filter_map(|call| Some((call.observation, call.finding.as_ref()?)))
    }

    /// Those that were new in some way.
    pub(crate) fn each_new(&self) -> impl Iterator<Item = (&Observation, &Finding)> {
        self.each().filter(|(_, finding)| finding.novelty > Novelty::Nothing)
    }

    /// Each exchange that had happened before and is not part of a wait, as it was then and as it is found now.
    pub(crate) fn each_repeat(&self) -> impl Iterator<Item = (&Exchange, &Finding)> {
        let working = self.each().filter(|(_, finding)| !finding.is_waiting());
        working.filter_map(|(_, finding)| Some((finding.exchange_before.as_ref()?, finding)))
    }
}
