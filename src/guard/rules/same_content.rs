//! Catches rounds in a row of calls that are made again, and whose results are new only in ways that mean nothing.
//!
//! For example, each error comes in a wrapper with a new nonce. Or a footer counts the tokens used, or a search gives
//! the same hits in another order. No two results are equal, so `repeat` takes each one for progress.
//!
//! It is wrong when the order or the random token was the point. So it acts later than `repeat`. A list that only gets
//! shorter is being worked off, and does not count.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::guard::memory::{Findings, Memory, Novelty, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 3, block: Some(6), least: 1 },
    survives_compaction: false,
    message: |verdict, count, call| {
        format!(
            "for {} {call} has given what you already had, with only its order, an id or a counter changed. \
             Use what you already have, try a different approach, or tell the user what is in the way.{}",
            rounds(count),
            way_out(verdict)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SameContent {
    pub streak: Streak,
    /// Some result of the streak was no shorter than the one before it.
    pub has_stopped_shrinking: bool,
}

impl Detector for SameContent {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        // An exact repeat adds to a streak, but cannot begin one.
        let has_begun = self.streak.length > 0;
        let calls = findings.each().filter(|(_, it)| !it.is_waiting() && (has_begun || it.novelty > Novelty::Nothing));
        let mut has_stopped_shrinking = has_begun && self.has_stopped_shrinking;
        let same = calls.map(|(seen, finding)| {
            has_stopped_shrinking |= !seen.variation.is_shorter;
            let is_same = seen.variation.has_same_content || finding.novelty == Novelty::Nothing;
            (seen.tool, (is_same && !findings.has_new_overflow).then(Id::default))
        });
        self.streak.extend(memory.marks.round, same);
        self.has_stopped_shrinking = has_stopped_shrinking;
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round).filter(|_| self.has_stopped_shrinking)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let length = self.streak.length_if_it_covers(proposal.repeated_unchanged()?)?;
        self.has_stopped_shrinking.then(|| Count::of_repeats(length))
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 0
    }
}
