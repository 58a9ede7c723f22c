//! Catches rounds in a row of untried calls whose errors differ only where they quote the call.
//!
//! For example, the model guesses at one module after another, and each time reads "No module named" and its guess.
//! Every error is new text, so the rules that compare whole results take it for progress.
//!
//! It is wrong about an honest search, such as for a file in a list of likely places. So it blocks only very late.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 6, block: Some(20), least: 2 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "for {} your calls, the latest to {}, have failed in the same way. \
             Rewording is unlikely to help: read the result for the cause, and take a different approach.",
            rounds(count),
            call.tool()
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SimilarFailure {
    pub streak: Streak,
}

impl Detector for SimilarFailure {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        self.streak.extend_with_new_calls(memory.marks.round, findings, |seen, finding| {
            seen.failure_wording.filter(|_| finding.has_failed() && !finding.was_tried)
        });
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        proposal.count_against_untried_call(&self.streak)
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 1
    }
}
