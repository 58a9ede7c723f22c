//! Catches rounds in a row of untried calls that return only lines which the model has already seen.
//!
//! For example, the model has read a whole file, and now asks for lines 1 to 50, then 10 to 60, then 5 to 55.
//!
//! It is wrong when the model is narrowing down a place to edit, or when different files are copies of each other. So
//! every line must be known, and a result with a `state` never counts.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 5, block: Some(10), least: 1 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "for {} {} has returned only lines that you had already seen. \
             Work from what you have read, or look somewhere else.",
            rounds(count),
            call.tool()
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reread {
    pub streak: Streak,
}

impl Detector for Reread {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        self.streak.extend_with_new_calls(memory.marks.round, findings, |_, finding| {
            finding.has_only_seen_lines.then(Id::default)
        });
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        proposal.count_against_untried_call(&self.streak)
    }
}
