//! Catches rounds in a row of nothing but transient errors, not counting the sleeps between them.
//!
//! For example, the model meets a rate limit and tries again every three seconds. `long_wait` would let that go on for
//! an hour, which is 1,200 rounds.
//!
//! It is wrong about an outage that ends just after the threshold. So it never refuses a sleep, or the call after one.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 15, block: Some(40), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "for {} your calls, the latest to {}, have met errors that should have passed by now. \
             Sleep for longer before you try again, do other work first, or tell the user.",
            rounds(count),
            call.tool()
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TransientErrors {
    pub streak: Streak,
}

impl Detector for TransientErrors {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let tries = findings.each().filter(|(seen, _)| seen.is_transient || !seen.sleeps);
        self.streak.extend(memory.marks.round, tries.map(|(seen, _)| (seen.tool, seen.is_transient.then(Id::default))));
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        if self.streak.length == 0 || proposal.memory.marks.last_sleep >= self.streak.round || proposal.attempt.sleeps()
        {
            return None;
        }
        match &proposal.latest {
            Some(latest) => self.streak.length_if_it_covers(latest).map(Count::of),
            None => proposal.count_against_untried_call(&self.streak),
        }
    }
}
