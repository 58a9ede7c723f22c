//! The loop guard: it counts rounds that showed the model nothing new.

#![allow(dead_code)]

mod digest;
mod key;
mod options;
mod policy;
mod rule;
mod table;

use serde::{Deserialize, Serialize};

pub(crate) use self::digest::Digest;
pub(crate) use self::key::CallKey;
pub use self::options::{GuardOptions, Threshold, Thresholds};
pub(crate) use self::policy::Policy;
pub use self::rule::{Rule, Ruling, Verdict};
use self::table::{Hex, Table};
use crate::{Effect, Status, ToolResult};

/// A snapshot with another value starts the evidence afresh.
pub(crate) const EVIDENCE_VERSION: u32 = 0;

/// Why the plan refuses a call, whatever the guard says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Invalid {
    UnknownTool,
    Arguments,
}

/// A call that the model wants to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt<'a> {
    pub(crate) tool: &'a str,
    pub(crate) args: &'a [u8],
    pub(crate) key: CallKey,
    pub(crate) effect: Effect,
    pub(crate) idempotent: bool,
    pub(crate) invalid: Option<Invalid>,
}

/// A call, and what came of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation<'a> {
    pub(crate) attempt: Attempt<'a>,
    pub(crate) result: &'a ToolResult,
    pub(crate) digest: &'a Digest,
    /// The guard refused it.
    pub(crate) blocked: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Seen {
    outcome: Hex,
    round: u32,
    news: u32,
    repeats: u32,
    total: u32,
    sends: u32,
}

/// The evidence since the last user message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Guard {
    calls: Table<u128, Seen, 512>,
    rounds: u32,
    news: u32,
    stale_rounds: u32,
    blocked_rounds: u32,
}

impl Guard {
    pub(crate) fn review(&mut self, policy: &Policy, attempts: &[Attempt<'_>], _now_ms: u64) -> Vec<Ruling> {
        if policy.warn_only || attempts.is_empty() {
            return Vec::new();
        }
        if policy.max_rounds.is_some_and(|most| self.rounds >= most) {
            return vec![ruling(0, Verdict::Stop, Rule::MaxRounds, self.rounds)];
        }
        if policy.stop_after.is_some_and(|most| self.blocked_rounds >= most) {
            return vec![ruling(0, Verdict::Stop, Rule::IgnoredBlocks, self.blocked_rounds)];
        }
        attempts.iter().enumerate().filter_map(|(call, it)| self.judge(policy, call, it, Verdict::Block)).collect()
    }

    fn judge(&self, policy: &Policy, call: usize, attempt: &Attempt<'_>, verdict: Verdict) -> Option<Ruling> {
        let seen = self.calls.get(attempt.key.0)?;
        let repeats = if seen.news == self.news { seen.repeats } else { 0 };
        let counts = [
            (Rule::Resend, seen.sends),
            (Rule::Repeat, repeats),
            (Rule::NoProgress, self.stale_rounds),
            (Rule::Recurring, seen.total),
        ];
        let (rule, count) = counts.into_iter().find(|&(rule, count)| policy.reached(verdict, rule, count))?;
        Some(ruling(call, verdict, rule, count))
    }

    pub(crate) fn observe(&mut self, policy: &Policy, round: &[Observation<'_>], _now_ms: u64) -> Vec<Ruling> {
        self.rounds = self.rounds.saturating_add(1);
        let is_evidence = |it: &&Observation<'_>| {
            !it.blocked
                && matches!(it.result.status, Status::Ok | Status::Error | Status::Refused)
                && it.attempt.effect != Effect::Poll
                && !policy.exempts(it.attempt.tool)
        };
        let outcome = |it: &Observation<'_>| Hex(it.digest.hash ^ it.result.state.as_deref().map_or(0, seahash::hash));
        let is_new =
            |it: &Observation<'_>| self.calls.get(it.attempt.key.0).is_none_or(|seen| seen.outcome != outcome(it));
        if round.iter().filter(is_evidence).any(is_new) {
            (self.news, self.stale_rounds, self.blocked_rounds) = (self.rounds, 0, 0);
        } else if round.iter().any(|it| it.blocked) {
            self.blocked_rounds = self.blocked_rounds.saturating_add(1);
        } else if round.iter().any(|it| is_evidence(&it)) {
            self.stale_rounds = self.stale_rounds.saturating_add(1);
        }
        let mut rulings = Vec::new();
        for (call, it) in round.iter().enumerate().filter(|(_, it)| is_evidence(it)) {
            let seen = self.calls.touch(it.attempt.key.0);
            if std::mem::replace(&mut seen.round, self.rounds) == self.rounds {
                continue;
            }
            if std::mem::replace(&mut seen.outcome, outcome(it)) != outcome(it) {
                seen.total = 0;
            }
            if std::mem::replace(&mut seen.news, self.news) != self.news {
                seen.repeats = 0;
            }
            seen.total = seen.total.saturating_add(1);
            seen.repeats = seen.repeats.saturating_add(1);
            seen.sends = seen.sends.saturating_add((it.attempt.effect == Effect::External).into());
            rulings.extend(self.judge(policy, call, &it.attempt, Verdict::Warn));
        }
        rulings
    }

    pub(crate) fn user_message(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn compaction(&mut self) {
        self.calls = Table::default();
    }
}

fn ruling(call: usize, verdict: Verdict, rule: Rule, count: u32) -> Ruling {
    Ruling { call, verdict, rule, count, message: format!("Nothing new, {count} times over. Try something else.") }
}

/// The round's notice for the model.
pub(crate) fn notice(rulings: &[Ruling]) -> Option<String> {
    rulings.iter().max_by_key(|ruling| ruling.verdict).map(|ruling| ruling.message.clone())
}
