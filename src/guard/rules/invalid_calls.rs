//! Catches rounds in a row in which every call is to an unknown tool, or has invalid arguments.
//!
//! For example, the model invents `search_web`, then `web_search`, then `google`. Only a round with a view can tell
//! that, because it takes the tools' declarations.
//!
//! It is wrong when the model is close to mending its arguments. It refuses only calls that would not have run anyway,
//! so the cost of that is a step towards a stop.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 3, block: Some(5), least: 1 },
    survives_compaction: false,
    message: |_, count, _| {
        format!(
            "for {} you have called unknown tools or sent invalid arguments. \
             Use only the tools that you were given, with arguments that fit their schemas.",
            rounds(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct InvalidCalls {
    pub streak: Streak,
}

impl Detector for InvalidCalls {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        self.streak.extend(
            memory.marks.round,
            findings.each().map(|(seen, _)| (seen.tool, seen.is_invalid.then(Id::default))),
        );
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        proposal.attempt.is_invalid.then_some(Count::of(self.streak.length))
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 1
    }
}
