//! Catches one call that keeps failing in one way, while the model only reads in between.
//!
//! For example, the model runs a failing test, reads a file, and runs the test again without having edited anything.
//! It needs the reads to be declared as such, since any other call might have been the fix.
//!
//! It is wrong when someone else is fixing the cause, or the test is flaky. So by default it only warns.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Changes, Counts, Exchange, Findings, Memory, Role};
use crate::guard::quote::times;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 4, block: None, least: 2 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "{call} has failed in the same way {}, and you have changed nothing. \
             Fix the cause before you run it again.",
            times(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UnchangedFailure {
    pub failures: Counts,
}

impl UnchangedFailure {
    fn count(&self, exchange: &Exchange, now: Changes) -> u32 {
        let goes_on = exchange.role == Role::Failure && exchange.changes.actions == now.actions;
        if goes_on { self.failures.of(exchange) } else { 0 }
    }
}

impl Detector for UnchangedFailure {
    fn record(&mut self, findings: &Findings<'_>, _: &Memory) {
        for (before, finding) in findings.each_repeat() {
            self.failures.add_one(&finding.exchange, self.count(before, finding.changes_before));
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        Some(self.count(&review.exchange?, review.memory.marks.changes))
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        Some(Count::of(self.count(proposal.repeated_unchanged()?, proposal.memory.marks.changes)))
    }
}
