//! Catches rounds in a row that ask about something unfinished, less than 15 seconds apart, and get the same result.
//!
//! For example, the model asks for a build's status every two seconds, and it stays "running". That is a wait, so the
//! rules about repeats leave it alone. But it costs a round each time, and `long_wait` only counts the seconds.
//!
//! It is wrong about a model that has no way to sleep. So it blocks very late, and never a declared poll.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 20, block: Some(200), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "for {} you have asked {call} again with hardly a pause, and nothing has changed. \
             Sleep between your checks, do other work in the meantime, or tell the user.",
            rounds(count)
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BusyWait {
    pub streak: Streak,
}

impl Detector for BusyWait {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        // One slow round among quick ones does not end the streak, but a sleep does.
        let telling =
            findings.each().filter(|(seen, it)| it.is_busy_wait || seen.sleeps || it.exchange_before.is_none());
        self.streak
            .extend(memory.marks.round, telling.map(|(seen, it)| (seen.tool, it.is_busy_wait.then(Id::default))));
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let length = self.streak.length_if_it_covers(proposal.latest.as_ref()?)?;
        (!proposal.attempt.polls_or_sleeps()).then_some(Count::of(length))
    }
}
