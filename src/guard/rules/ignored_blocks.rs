//! Stops a run in which the model goes on making calls that are blocked.
//!
//! For example, a call is blocked in two rounds, and the model makes it a third time. A model that changes course after
//! its blocks is never stopped: only a round that would be blocked again is.
//!
//! It is wrong when the blocks were wrong. So new content starts its count afresh, and a user message lifts the stop.
//! And a run that has got somewhere is given two more blocks.

use serde::{Deserialize, Serialize};

use super::{ActsAt, Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Novelty, increment};
use crate::guard::quote::rounds;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRun {
        message_for_user: "The agent was stopped, because it kept repeating its tool calls and made no progress. \
                           Send it a message to let it go on.",
    },
    setting: Setting::OwnOption {
        name: "stop_after",
        default: Some(2),
        read: |options| options.stop_after,
        // The blocks themselves were the warning.
        acts_at: |blocked_rounds| ActsAt { warn: None, refuse: Some(blocked_rounds) },
    },
    survives_compaction: true,
    message: |_, count, _| {
        format!(
            "you went on repeating yourself after {} of refused calls. \
             Tell the user what you have done and what is in the way.",
            rounds(count)
        )
    },
};

/// A run that has had this many rounds of new content has more to lose by a stop, and is likelier to find its way.
const PRODUCTIVE_ROUNDS: u32 = 8;
/// So it gets this many blocks more, unless the host has set `stop_after`.
const GRACE_FOR_PRODUCTIVE_RUN: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IgnoredBlocks {
    /// The rounds with a blocked call, since the last new content.
    pub blocked_rounds: u32,
    pub productive_rounds: u32,
}

impl Detector for IgnoredBlocks {
    fn record(&mut self, findings: &Findings<'_>, _: &Memory) {
        if findings.novelty == Novelty::NewContent && !findings.is_stuck {
            self.blocked_rounds = 0;
            increment(&mut self.productive_rounds);
        } else if findings.end.had_block {
            increment(&mut self.blocked_rounds);
        }
    }

    fn count_for_warning(&self, _: &Review<'_>) -> Option<u32> {
        None
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let has_grace = proposal.has_default_stop && self.productive_rounds >= PRODUCTIVE_ROUNDS;
        let grace = if has_grace { GRACE_FOR_PRODUCTIVE_RUN } else { 0 };
        proposal.is_blocked.then_some(Count::of(self.blocked_rounds).with_grace(grace))
    }
}
