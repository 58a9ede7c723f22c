//! Catches one call that gives one result again and again, with no progress in between.
//!
//! For example, the model lists a folder three times and gets the same listing. It may also take turns between several
//! calls, in any order: each has its own count.
//!
//! It is wrong about a call that does new work each time and always says the same, such as taking from a queue. The
//! host can give such a result a `state`, or exempt the tool.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::guard::memory::{Counts, Exchange, Findings, Memory, Role};
use crate::guard::quote::times;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 3, block: Some(3), least: 2 },
    survives_compaction: false,
    message: |verdict, count, call| {
        format!(
            "{call} has given the same result {}, with nothing new in between. \
             Use what you already have, try a different approach, or tell the user what is in the way.{}",
            times(count),
            way_out(verdict)
        )
    },
};

/// A generic acknowledgement hides what a call did. Pressing one key five times may well be progress.
const GRACE_FOR_HIDDEN_EFFECT: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Repeat {
    pub repeats: Counts,
    /// The last round in which a repeated call returned the same content, which proves that nothing had changed.
    pub last_proof_of_no_change: u32,
}

impl Repeat {
    fn count(&self, exchange: &Exchange, memory: &Memory) -> u32 {
        memory.since_progress(exchange.round, self.repeats.of(exchange))
    }
}

impl Detector for Repeat {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        for (before, finding) in findings.each_repeat() {
            self.repeats.add_one(&finding.exchange, self.count(before, memory));
            if finding.has_content {
                self.last_proof_of_no_change = memory.marks.round;
            }
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        Some(self.count(&review.exchange?, review.memory))
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let (exchange, memory) = (proposal.repeated_unchanged()?, proposal.memory);
        let may_hide_effect =
            exchange.role == Role::GenericAcknowledgement && self.last_proof_of_no_change <= memory.marks.last_progress;
        let count = Count::of_repeats(self.count(exchange, memory));
        Some(count.with_grace(if may_hide_effect { GRACE_FOR_HIDDEN_EFFECT } else { 0 }))
    }
}
