//! Catches waiting that goes on for hours while nothing changes. It counts seconds, not rounds.
//!
//! For example, the model asks for a job's status and sleeps, all afternoon, and the job stays "queued". Waiting is
//! repetition on purpose, so the other rules leave it alone and this one gives it a budget of time.
//!
//! It is wrong about a job that really takes longer than that and reports no progress. Raise the thresholds for one.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Novelty};
use crate::guard::quote::counted;

const HOUR: u32 = 60 * 60;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: HOUR, block: Some(4 * HOUR), least: 1 },
    survives_compaction: true,
    message: |_, count, call| {
        format!(
            "you have waited {} on {call}, and nothing has changed. \
             Find out whether it is stuck, or tell the user.",
            if count < 120 { counted(count, "second") } else { counted(count / 60, "minute") }
        )
    },
};

/// What a round of waiting costs when the clock stands still, as in a trace with no times. Without it, an endless poll
/// would never use up its budget.
const UNTIMED_ROUND_MS: u64 = 10_000;
/// The most that one round costs, so that a run which is resumed the next day is not blocked for that one long gap.
const LONGEST_ROUND_MS: u64 = 60 * 60 * 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LongWait {
    pub wait: Option<Wait>,
}

/// A stretch of waiting in which nothing has changed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub spent_ms: u64,
    /// When its latest round ended.
    pub last_ms: u64,
}

impl Wait {
    fn until(self, now_ms: u64) -> Self {
        let step = if now_ms > self.last_ms { (now_ms - self.last_ms).min(LONGEST_ROUND_MS) } else { UNTIMED_ROUND_MS };
        Self { spent_ms: self.spent_ms.saturating_add(step), last_ms: now_ms }
    }

    fn seconds(self) -> u32 {
        (self.spent_ms / 1000).try_into().unwrap_or(u32::MAX)
    }
}

impl Detector for LongWait {
    fn record(&mut self, findings: &Findings<'_>, _: &Memory) {
        // A wait ends when what was waited for changes, or when the model does something else that is new.
        let ends_wait = findings.each_new().any(|(_, it)| !it.is_waiting() || it.novelty == Novelty::NewContent);
        if ends_wait || findings.has_new_overflow {
            self.wait = None;
        }
        if findings.waited {
            let now_ms = findings.end.time_ms;
            self.wait = Some(self.wait.map_or(Wait { spent_ms: 0, last_ms: now_ms }, |wait| wait.until(now_ms)));
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.wait.filter(|_| review.findings.waited).map(Wait::seconds)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let wait = self.wait?;
        (proposal.continues_wait() || proposal.attempt.polls_or_sleeps()).then(|| Count::of(wait.seconds()))
    }
}
