//! Stops a run that has used up its rounds since the last user message. It is off by default.
//!
//! For example, the model makes one new edit after another, and none of them leads anywhere. No other rule sees that.
//!
//! It is wrong about any task that needs more rounds than it was given, since it does not look at what they did.

use serde::{Deserialize, Serialize};

use super::{ActsAt, Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, increment};
use crate::guard::quote::rounds;
use crate::guard::threshold::Verdict;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRun {
        message_for_user: "The agent was stopped, because it reached its limit of rounds of tool calls. \
                           Send it a message to let it go on.",
    },
    setting: Setting::OwnOption {
        name: "max_rounds",
        default: None,
        read: |options| options.max_rounds,
        // The warning leaves the model one round in which to finish.
        acts_at: |most| ActsAt { warn: Some(most - 1), refuse: Some(most) },
    },
    survives_compaction: true,
    message: |verdict, count, _| {
        let advice = match verdict {
            Verdict::Warn => "Finish in your next response, and tell the user what is left.",
            _ => "Tell the user what you have done and what is in the way.",
        };
        format!("you have used {} of tool calls, and the number is limited. {advice}", rounds(count))
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MaxRounds {
    pub rounds: u32,
}

impl Detector for MaxRounds {
    fn record(&mut self, findings: &Findings<'_>, _: &Memory) {
        if !findings.end.is_late {
            increment(&mut self.rounds);
        }
    }

    fn count_for_warning(&self, _: &Review<'_>) -> Option<u32> {
        Some(self.rounds)
    }

    fn count_for_refusal(&self, _: &Proposal<'_>) -> Option<Count> {
        Some(Count::of(self.rounds))
    }
}
