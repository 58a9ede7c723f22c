//! Catches rounds in a row of commands that only print a text of their own.
//!
//! For example, the model runs `echo k1`, `echo k2` and so on, because it wants to end its turn and cannot stop calling
//! tools. Each call and each result is new, but the model has written the result itself.
//!
//! It is wrong about a test of the shell. It refuses only another such command, so no work is lost by that.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 4, block: Some(10), least: 1 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "for {} your commands, such as {call}, have only printed your own words. \
             Do the next real step, or answer the user without a tool call.",
            rounds(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Echo {
    pub streak: Streak,
}

impl Detector for Echo {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        self.streak.extend_with_new_calls(memory.marks.round, findings, |seen, _| {
            seen.lookalike.as_ref().is_some_and(|it| it.only_prints).then(Id::default)
        });
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        (self.streak.length > 0 && proposal.attempt.only_prints()).then_some(Count::of(self.streak.length))
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 1
    }
}
