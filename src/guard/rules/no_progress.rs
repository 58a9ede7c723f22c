//! Catches rounds in a row that only repeat earlier calls and get their earlier results.
//!
//! For example, the model reads the same seven files over and over. `repeat` would need three whole laps to see that,
//! and this rule sees it during the second.
//!
//! It is wrong when the model has a reason to look at everything once more, as in a last review of files that it has
//! not changed. So it refuses only a call that was already made during these rounds, or just before them.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::guard::memory::{Findings, Memory, Novelty, increment};
use crate::guard::quote::rounds;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 4, block: Some(6), least: 1 },
    survives_compaction: false,
    message: |verdict, count, call| {
        format!(
            "for {} you have only repeated calls such as {call}, to the same results. \
             Use what you already have, try a different approach, or tell the user what is in the way.{}",
            rounds(count),
            way_out(verdict)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NoProgress {
    /// The rounds since the last new exchange, not counting those that only waited.
    pub rounds: u32,
}

impl Detector for NoProgress {
    fn record(&mut self, findings: &Findings<'_>, _: &Memory) {
        if findings.novelty > Novelty::Nothing {
            self.rounds = 0;
        } else if findings.worked {
            increment(&mut self.rounds);
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        review.findings.worked.then_some(self.rounds)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        // A call that was last made before the latest new exchange may well return something else now.
        let is_up_to_date = proposal.repeated_unchanged()?.round >= proposal.memory.marks.last_new_exchange;
        is_up_to_date.then(|| Count::of_repeats(self.rounds))
    }
}
