//! Catches rounds in a row in which every call ran and gave no answer.
//!
//! For example, the model starts a server in the foreground, the call times out, and the model starts it again. Or an
//! MCP server has died, and the model tries one of its tools after another.
//!
//! It is wrong about a job that gets further each time before it is cut off, such as a download that resumes. So it
//! refuses only a call that has already gone unanswered. If the results are equal too, `repeat` does that sooner.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 3, block: Some(8), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "for {} your calls, such as {call}, have timed out or got no answer, and they may have taken effect. \
             Run it in the background or in smaller steps, or tell the user that the tool does not answer.",
            rounds(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NoAnswer {
    pub streak: Streak,
}

impl Detector for NoAnswer {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let working = findings.each().filter(|(_, finding)| !finding.is_waiting());
        self.streak
            .extend(memory.marks.round, working.map(|(seen, _)| (seen.tool, seen.is_unanswered.then(Id::default))));
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak
            .length_after(review.memory.marks.round)
            .filter(|_| review.observation.is_some_and(|it| it.is_unanswered))
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        self.streak.length_if_it_covers(proposal.repeated_unchanged()?).map(Count::of)
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 1
    }
}
