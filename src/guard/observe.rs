//! Turns a finished round into evidence, and warns.

use super::evidence::{Guard, REMEMBERED, Role, Sends, bump};
use super::finding::Novelty;
use super::table::Hex;
use super::tally::Tally;
use super::wait::Wait;
use super::words::WordSet;
use super::{Observation, Policy, Rule, Ruling, Verdict};
use crate::{Effect, Status};

/// The calls of one round that are remembered one by one. More would push their own round out of the tables.
const WIDEST_ROUND: usize = REMEMBERED / 2;

impl Observation<'_> {
    fn is_evidence(&self, policy: &Policy) -> bool {
        let has_result = self.result.status.came_from_tool() || self.result.status == Status::Refused;
        has_result && !self.blocked && !policy.exempts(self.attempt.tool)
    }

    fn has_sent(&self) -> bool {
        self.attempt.sends() && !self.is_transient() && !self.attempt.sleeps()
    }
}

impl Guard {
    /// Takes in a round that was reviewed, and returns its warnings.
    pub(crate) fn observe(&mut self, policy: &Policy, round: &[Observation<'_>], now_ms: u64) -> Vec<Ruling> {
        if round.is_empty() || self.stopped.is_some() {
            return Vec::new();
        }
        bump(&mut self.rounds);
        let evidence = || round.iter().enumerate().filter(|(_, observation)| observation.is_evidence(policy));
        let tally = self.record(evidence(), now_ms);
        self.move_marks(&tally, now_ms);
        self.climb_ladder(&tally, round.iter().any(|observation| observation.blocked));

        let warn = |call: usize, (rule, count)| Ruling::new(call, Verdict::Warn, rule, count, &round[call].attempt);
        let mut warnings: Vec<Ruling> = evidence()
            .filter_map(|(call, observation)| Some(warn(call, self.warn_call(policy, observation)?)))
            .collect();
        if warnings.is_empty() {
            let reason = self.warn_round(policy, &tally);
            warnings.extend(reason.and_then(|reason| Some(warn(evidence().next_back()?.0, reason))));
        }
        if policy.max_rounds.is_some_and(|most| self.rounds >= most - 1) {
            warnings.push(warn(0, (Rule::MaxRounds, self.rounds)));
        }
        warnings
    }

    fn record<'a>(&mut self, evidence: impl Iterator<Item = (usize, &'a Observation<'a>)>, now_ms: u64) -> Tally<'a> {
        let mut tally = Tally::default();
        let mut overflow = None;
        for (call, observation) in evidence {
            if observation.has_sent() {
                self.record_send(observation);
            }
            if call >= WIDEST_ROUND {
                overflow = Some(observation.sighting_id().wrapping_add(overflow.unwrap_or(0)));
            } else if let Some(finding) = self.shown.record(observation, self.rounds, now_ms) {
                let wrote = observation.attempt.effect == Effect::Write && finding.role != Role::Failure;
                if wrote && finding.novelty > Novelty::Nothing {
                    bump(&mut self.writes);
                }
                tally.add(observation, &finding);
            }
        }
        // The rest of a very wide round is remembered as one sighting.
        if overflow.is_some_and(|id| std::mem::replace(&mut self.shown.sightings.touch(id).round, self.rounds) == 0) {
            tally.add_news();
        }
        tally
    }

    fn record_send(&mut self, observation: &Observation<'_>) {
        let count = self.times_sent(observation.attempt.key).saturating_add(1);
        let sends = self.sends.touch(observation.attempt.key.0);
        if sends.round != self.rounds {
            *sends = Sends { round: self.rounds, count, writes: self.writes };
        }
    }

    fn move_marks(&mut self, tally: &Tally<'_>, now_ms: u64) {
        let (round, shown) = (self.rounds, &mut self.shown);
        if tally.novelty > Novelty::Nothing {
            (shown.last_news, shown.stale_rounds) = (round, 0);
        } else if tally.worked {
            bump(&mut shown.stale_rounds);
        }
        match tally.novelty {
            Novelty::Content => (shown.last_fresh, shown.spared) = (round, Hex(0)),
            Novelty::Act => (shown.last_fresh, shown.spared) = (round, tally.act),
            Novelty::Call | Novelty::Nothing => {}
        }
        if tally.worked {
            shown.same_answer = tally.same_answer;
            shown.failing_words = tally.failing.map(|it| WordSet::of_call(it.attempt.tool, it.attempt.args));
        }
        tally.similar_failure.extend(&mut shown.similar_failure);
        tally.reread.extend(&mut shown.reread);
        tally.invalid_calls.extend(&mut shown.invalid_calls);
        shown.last_time_ms = now_ms;

        if tally.ends_wait {
            self.wait = None;
        }
        if tally.waited {
            self.wait = Some(self.wait.map_or(Wait::begin(now_ms), |wait| wait.extend(now_ms)));
        }
    }

    /// A blocked round is a step towards a stop, and real progress is the way back down.
    fn climb_ladder(&mut self, tally: &Tally<'_>, blocked: bool) {
        // An error that only quotes a new call is new text, but no progress.
        let in_a_rut = self.shown.similar_failure.count > 1 || self.shown.invalid_calls.count > 1;
        if tally.novelty == Novelty::Content && !in_a_rut {
            self.blocked_rounds = 0;
        } else if blocked {
            bump(&mut self.blocked_rounds);
        }
        if blocked {
            self.last_blocked = self.rounds;
        }
    }

    fn warn_call(&self, policy: &Policy, observation: &Observation<'_>) -> Option<(Rule, u32)> {
        let (key, shown) = (observation.attempt.key, &self.shown);
        let sighting = shown.latest(key).copied().unwrap_or_default();
        let counts = [
            (Rule::Resend, if observation.has_sent() { self.times_sent(key) } else { 0 }),
            (Rule::Repeat, shown.repeats(&sighting)),
            (Rule::UnchangedFailure, shown.unchanged_failures(&sighting)),
            (Rule::Recurring, shown.recurrences(&sighting, self.rounds)),
            (Rule::SameAnswer, shown.same_answers(sighting.reply)),
        ];
        policy.first_reached(Verdict::Warn, counts)
    }

    /// The rules about rounds as a whole. Each warns only of a round that added to its count.
    fn warn_round(&self, policy: &Policy, tally: &Tally<'_>) -> Option<(Rule, u32)> {
        let shown = &self.shown;
        let counts = [
            (Rule::InvalidCalls, tally.invalid_calls.count(&shown.invalid_calls)),
            (Rule::NoProgress, if tally.worked { shown.stale_rounds } else { 0 }),
            (Rule::SimilarFailure, tally.similar_failure.count(&shown.similar_failure)),
            (Rule::Reread, tally.reread.count(&shown.reread)),
            (Rule::LongWait, if tally.waited { self.seconds_waited() } else { 0 }),
        ];
        policy.first_reached(Verdict::Warn, counts)
    }
}
