//! Catches one call that keeps coming back to one result, even though the model sees new things in between.
//!
//! For example, the model runs a failing test, reads another file, and runs the test again, eleven times. Each new
//! file starts `repeat` afresh, but the test never changes.
//!
//! It is wrong about a check that is meant to give the same result each time. A build that passes after every edit is
//! one, so an edit starts the count of a success afresh, and so does another call whose result has changed. A failure's
//! count goes on through both.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::guard::memory::{Changes, Counts, Exchange, Findings, Marks, Memory, Role};
use crate::guard::quote::times;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 8, block: Some(11), least: 2 },
    survives_compaction: false,
    message: |verdict, count, call| {
        format!(
            "you keep coming back to {call}, and it has given the same result {}. \
             Use what you already have, try a different approach, or tell the user what is in the way.{}",
            times(count),
            way_out(verdict)
        )
    },
};

/// An exchange that stays away for more rounds than this starts its count afresh.
const LONGEST_GAP: u32 = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recurring {
    pub recurrences: Counts,
}

impl Recurring {
    fn count(&self, exchange: &Exchange, marks: &Marks, now: Changes) -> u32 {
        let is_recent = marks.round.saturating_sub(exchange.round) <= LONGEST_GAP;
        let goes_on = match exchange.role {
            Role::Failure => true,
            // What came after it may be its doing, as a new page is after a click on Next.
            Role::Acknowledgement | Role::GenericAcknowledgement => marks.last_progress < exchange.round,
            _ => exchange.changes.edits == now.edits && marks.last_changed_result < exchange.round,
        };
        if is_recent && goes_on { self.recurrences.of(exchange) } else { 0 }
    }
}

impl Detector for Recurring {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        for (before, finding) in findings.each_repeat() {
            self.recurrences.add_one(&finding.exchange, self.count(before, &memory.marks, finding.changes_before));
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        Some(self.count(&review.exchange?, &review.memory.marks, review.memory.marks.changes))
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let (exchange, memory) = (proposal.repeated()?, proposal.memory);
        // A model that was blocked and then did something new may look once more.
        let has_changed_course =
            exchange.round < memory.marks.last_block && memory.marks.last_block <= memory.marks.last_new_exchange;
        (!has_changed_course).then(|| Count::of_repeats(self.count(exchange, &memory.marks, memory.marks.changes)))
    }
}
