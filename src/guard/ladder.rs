//! Warn, block, stop: compares the rules' counts with their thresholds.
//!
//! Warnings come after a round and refusals before the next, and both go by the same counts. Since a rule's warn
//! threshold is never above its block threshold, the model has always been warned before it is blocked.

use serde::{Deserialize, Serialize};

use super::memory::Findings;
use super::rules::{Proposal, Review, Scope};
use super::ruling::Judgement;
use super::{Attempt, GuardState, Policy, Verdict};

/// What the checks of one round have to remember from call to call.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ChecksSoFar {
    /// A call that may run is an untried action.
    pub(super) has_new_action: bool,
    /// The round has been counted already, so it has had its step up the ladder and cannot lead to a stop.
    pub(super) is_late: bool,
}

/// A warning, and what it is about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Warning {
    pub judgement: Judgement,
    /// The position of the call. For a warning about the round it is that of the last result, and for the run 0.
    pub position: usize,
}

impl GuardState {
    /// The refusal of the next call of a round, if it must not run. It goes by earlier rounds alone.
    pub(crate) fn check(
        &mut self,
        policy: &Policy,
        attempt: &Attempt<'_>,
        checks: &mut ChecksSoFar,
    ) -> Option<Judgement> {
        if policy.warn_only {
            return None;
        }
        if self.stop.is_some() {
            return self.stop;
        }
        let latest = self.memory.latest(attempt.key);
        let mut proposal =
            Proposal { latest, follows_new_action: checks.has_new_action, ..self.proposal(policy, attempt) };
        let is_judged = !policy.exempts(attempt.tool);
        let block = if is_judged { self.first_refusal(policy, Verdict::Block, &proposal) } else { None };
        // Of an exempt tool's calls only the edits are remembered, so any other would seem untried each time.
        let is_action = if is_judged { attempt.is_action() } else { attempt.is_like_an_edit() };
        checks.has_new_action |= is_action && block.is_none() && latest.is_none();

        if !checks.is_late {
            proposal.is_blocked = block.is_some();
            self.stop = self.first_refusal(policy, Verdict::Stop, &proposal);
        }
        self.stop.or(block)
    }

    /// Whether some call could get the next round stopped. `attempt` is its first.
    pub(crate) fn may_stop(&self, policy: &Policy, attempt: &Attempt<'_>) -> bool {
        let blocked = Proposal { is_blocked: true, ..self.proposal(policy, attempt) };
        !policy.warn_only && (self.stop.is_some() || self.first_refusal(policy, Verdict::Stop, &blocked).is_some())
    }

    fn proposal<'a>(&'a self, policy: &Policy, attempt: &'a Attempt<'a>) -> Proposal<'a> {
        let (memory, has_default_stop) = (&self.memory, policy.has_default_stop);
        Proposal { memory, attempt, latest: None, follows_new_action: false, is_blocked: false, has_default_stop }
    }

    /// Lifts a stop that `policy` would not have given.
    pub(crate) fn review_stop(&mut self, policy: &Policy) {
        let would_stop = |stop: &Judgement| policy.acts_at(stop.rule).refuse.is_some_and(|at| stop.count >= at);
        self.stop = self.stop.filter(|stop| !policy.warn_only && would_stop(stop));
    }

    /// The warnings for the round that was just taken in.
    pub(crate) fn warnings(&self, policy: &Policy, findings: &Findings<'_>) -> Vec<Warning> {
        let whole = Review { memory: &self.memory, findings, observation: None, exchange: None };
        let mut warnings = Vec::new();
        let at = |position: usize| move |judgement| Warning { judgement, position };
        for call in &findings.observed {
            let exchange = self.memory.latest(call.observation.call);
            let review = Review { observation: Some(call.observation), exchange, ..whole };
            warnings
                .extend(self.first_warning(policy, |scope| scope == Scope::OneCall, &review).map(at(call.position)));
        }
        if let Some(last) = findings.observed.last().filter(|_| warnings.is_empty()) {
            warnings
                .extend(self.first_warning(policy, |scope| scope == Scope::WholeRound, &whole).map(at(last.position)));
        }
        warnings.extend(self.first_warning(policy, |scope| matches!(scope, Scope::WholeRun { .. }), &whole).map(at(0)));
        warnings
    }

    /// Asks the rules that can give `verdict`, which is a block or a stop.
    #[inline(always)]
    fn first_refusal(&self, policy: &Policy, verdict: Verdict, proposal: &Proposal<'_>) -> Option<Judgement> {
        let mut first: Option<Judgement> = None;
        self.rules.for_each(
            #[inline(always)]
            |rule, detector| {
                if matches!(rule.spec().scope, Scope::WholeRun { .. }) == (verdict == Verdict::Stop)
                    && let Some(threshold) = policy.acts_at(rule).refuse
                    && let Some(count) = detector.count_for_refusal(proposal)
                    && proposal.is_refused_by(count, threshold)
                    && first.is_none_or(|first| rule.refusal_rank() < first.rule.refusal_rank())
                {
                    first = Some(Judgement { verdict, rule, count: count.times });
                }
            },
        );
        first
    }

    #[inline(always)]
    fn first_warning(
        &self,
        policy: &Policy,
        is_asked: impl Fn(Scope) -> bool,
        review: &Review<'_>,
    ) -> Option<Judgement> {
        let mut first: Option<Judgement> = None;
        self.rules.for_each(
            #[inline(always)]
            |rule, detector| {
                if is_asked(rule.spec().scope)
                    && let Some(threshold) = policy.acts_at(rule).warn
                    && let Some(count) = detector.count_for_warning(review)
                    && count >= threshold
                    && first.is_none_or(|first| rule.warn_rank() < first.rule.warn_rank())
                {
                    first = Some(Judgement { verdict: Verdict::Warn, rule, count });
                }
            },
        );
        first
    }
}
