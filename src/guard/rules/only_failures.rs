//! Catches rounds in a row in which every call fails, in whatever way.
//!
//! For example, the model guesses at the names of a table's columns, and never looks them up. Each guess gets an error
//! of its own, which starts `repeat` afresh, so the model can come back to its earlier guesses for ever.
//!
//! It is wrong about a hard search that gets there in the end. So it never refuses an untried call: only one that has
//! failed in this stretch, when nothing that came after it could have changed that.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 6, block: Some(7), least: 2 },
    survives_compaction: false,
    message: |verdict, count, call| {
        format!(
            "for {} every call has failed, and the latest is {call}. \
             Do not go back to calls that have failed: look up what is there, or tell the user what is in the way.{}",
            rounds(count),
            way_out(verdict)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OnlyFailures {
    pub streak: Streak,
    /// The last round with an untried call that may have changed something before it failed.
    pub last_new_action: u32,
}

impl Detector for OnlyFailures {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let calls = findings.each().map(|(seen, finding)| {
            // A test that now fails in a new way has got somewhere.
            let has_moved = finding.was_tried && finding.output_before.is_none();
            (seen.tool, (finding.has_failed() && !has_moved && !findings.has_new_overflow).then(Id::default))
        });
        self.streak.extend(memory.marks.round, calls);
        if findings.each().any(|(seen, finding)| seen.is_action && !seen.only_reads && !finding.was_tried) {
            self.last_new_action = memory.marks.round;
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let failure = proposal.repeated_unchanged().filter(|failure| failure.round >= self.last_new_action)?;
        self.streak.length_if_it_covers(failure).map(Count::of)
    }
}
