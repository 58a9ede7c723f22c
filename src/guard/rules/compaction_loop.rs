//! Catches a model that reads the same things after each compaction, until the next one takes them away again.
//!
//! For example, five files fill the context. The model reads them, the host compacts, and the model reads them again.
//! Compaction starts the other rules afresh, so each lap from one compaction to the next looks like new work to them.
//!
//! It is wrong about a model that needs those files and then gets on. So an edit starts the count afresh. A lap counts
//! towards a warning if three in four of its results are old, but towards a block only if all are.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, increment};
use crate::guard::quote::counted;
use crate::guard::reading::Familiar;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 3, block: Some(6), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "after each of {} you have made the same calls, such as {call}, and changed nothing. \
             Read less at a time and act on it at once, or tell the user that the task does not fit your context.",
            counted(count, "compaction")
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CompactionLoop {
    /// The finished laps in a row with no edit and mostly old results, and those with only old results.
    pub mostly_old_laps: u32,
    pub old_laps: u32,
    pub lap: Lap,
}

/// What has happened since the last compaction.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lap {
    /// The results that the model had had before a compaction, and the others.
    pub old: u32,
    pub new: u32,
    pub has_edit: bool,
    pub last_old_round: u32,
}

impl CompactionLoop {
    /// The two counts, with the current lap as far as it has come.
    fn laps(&self) -> (u32, u32) {
        let Lap { old, new, has_edit, .. } = self.lap;
        let count = |laps: u32, goes_on: bool| if goes_on { laps.saturating_add(u32::from(old > 0)) } else { 0 };
        (count(self.mostly_old_laps, !has_edit && old >= new.saturating_mul(3)), count(self.old_laps, new == 0))
    }
}

impl Detector for CompactionLoop {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        if memory.compacted.is_none() {
            return;
        }
        for (seen, finding) in findings.each_new() {
            // Waiting repeats on purpose, so it counts only when it shows something new.
            if finding.is_waiting() && memory.was_compacted(seen.output) {
                continue;
            }
            if memory.was_compacted(seen.exchange) || seen.only_reads && memory.was_compacted(seen.output) {
                increment(&mut self.lap.old);
                self.lap.last_old_round = memory.marks.round;
            } else {
                increment(&mut self.lap.new);
                self.lap.has_edit |= finding.is_edit;
            }
        }
        if findings.has_new_overflow {
            increment(&mut self.lap.new);
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        (self.lap.last_old_round == review.memory.marks.round).then(|| self.laps().0)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let (laps, attempt) = (self.laps().1, proposal.attempt);
        let is_old = laps > 0 && !proposal.follows_new_action && proposal.memory.was_compacted(attempt.key.short());
        (is_old && !attempt.polls_or_sleeps()).then_some(Count::of(laps))
    }

    fn is_stuck(&self) -> bool {
        self.laps().1 > 1
    }

    fn note_compaction(&mut self) {
        (self.mostly_old_laps, self.old_laps) = self.laps();
        self.lap = Lap::default();
    }
}
