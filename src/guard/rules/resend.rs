//! Catches a call that acts on the outside world and is made again, whatever it returns.
//!
//! For example, the model sends the same e-mail a second time. Each reply has a new message id, so no rule that
//! compares results would notice. The tool must be declared `external`, and not idempotent.
//!
//! It is wrong when the same call has something new to send, as `git push` does after a commit. So a new, successful
//! call that is declared to write starts every count afresh.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::Effect;
use crate::guard::memory::{Findings, Memory, Novelty, RecentMap, increment};
use crate::guard::quote::times;
use crate::guard::reading::{CallKey, Observation};

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 2, block: Some(2), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "you have called {call} {}, and each call acts on the outside world. \
             Do not send it again: check whether it took effect, or ask the user.",
            times(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Resend {
    pub sent: Arc<RecentMap<CallKey, Sent>>,
    /// A running total of the new, successful writes.
    pub writes: u32,
}

/// How often one call has been sent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sent {
    pub count: u32,
    /// The round in which it was last sent, and the total of writes at that time.
    pub round: u32,
    pub writes: u32,
}

impl Resend {
    fn count(&self, call: CallKey) -> u32 {
        self.sent.get(call).filter(|sent| sent.writes == self.writes).map_or(0, |sent| sent.count)
    }
}

/// A transient error means that nothing went out, and a sleep has nothing to send.
fn was_sent(observation: &Observation) -> bool {
    observation.sends && !observation.is_transient && !observation.sleeps
}

impl Detector for Resend {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        for call in &findings.observed {
            let key = call.observation.call;
            // Copies within one round count once.
            if was_sent(call.observation) && self.sent.get(key).is_none_or(|sent| sent.round != memory.marks.round) {
                let count = self.count(key).saturating_add(1);
                Arc::make_mut(&mut self.sent)
                    .insert(key, Sent { count, round: memory.marks.round, writes: self.writes });
            }
            let is_new_success =
                call.finding.as_ref().is_some_and(|it| it.novelty > Novelty::Nothing && !it.has_failed());
            if call.observation.effect == Effect::Write && is_new_success {
                increment(&mut self.writes);
            }
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        review.observation.filter(|observation| was_sent(observation)).map(|observation| self.count(observation.call))
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        proposal.attempt.sends().then(|| Count::of(self.count(proposal.attempt.key)))
    }
}
