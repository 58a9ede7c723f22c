//! Holds a planned round against the evidence, and blocks or stops.

use super::evidence::{Guard, Role, Sighting, Streak};
use super::{Attempt, Policy, Rule, Ruling, Verdict};
use crate::Effect;

/// The further repeats allowed to a call whose stock acknowledgement hides what it did, such as a key press.
const STOCK_GRACE: u32 = 2;
/// The further rounds of one answer before even a call that has not been tried is refused.
const UNTRIED_GRACE: u32 = 6;
/// The same for a mere rewording, when the answer is an error: one that ignores the arguments is not about them.
const REWORDING_GRACE: u32 = 1;

impl Guard {
    /// The blocks for a planned round, or its one stop. It goes by the past alone.
    pub(crate) fn review(&mut self, policy: &Policy, round: &[Attempt<'_>]) -> Vec<Ruling> {
        if round.is_empty() || policy.warn_only {
            return Vec::new();
        }
        let blocks = self.blocks(policy, round);
        self.stopped = self.stopped.or_else(|| self.reason_to_stop(policy, !blocks.is_empty()));
        match self.stopped {
            Some((rule, count)) => vec![Ruling::new(0, Verdict::Stop, rule, count, &round[0])],
            None => blocks,
        }
    }

    /// A model that changes course after its blocks is not stopped: only one that earns another.
    fn reason_to_stop(&self, policy: &Policy, blocks_again: bool) -> Option<(Rule, u32)> {
        if policy.max_rounds.is_some_and(|most| self.rounds >= most) {
            return Some((Rule::MaxRounds, self.rounds));
        }
        let ignores_blocks = blocks_again && policy.stop_after.is_some_and(|most| self.blocked_rounds >= most);
        ignores_blocks.then_some((Rule::IgnoredBlocks, self.blocked_rounds))
    }

    fn blocks(&self, policy: &Policy, round: &[Attempt<'_>]) -> Vec<Ruling> {
        let mut blocks = Vec::new();
        // After a new call that may change things, such as an edit, the past says little about the calls behind it.
        let mut after_new_act = false;
        for (call, attempt) in round.iter().enumerate().filter(|(_, attempt)| !policy.exempts(attempt.tool)) {
            let latest = self.shown.latest(attempt.key);
            let reason = self.by_declaration(policy, attempt).or_else(|| match latest {
                Some(sighting) => self.against_tried(policy, sighting, after_new_act),
                None => self.against_untried(policy, attempt),
            });
            match reason {
                Some((rule, count)) => blocks.push(Ruling::new(call, Verdict::Block, rule, count, attempt)),
                None => after_new_act |= latest.is_none() && attempt.may_act(),
            }
        }
        blocks
    }

    /// The rules that go by what the call is, tried or not.
    fn by_declaration(&self, policy: &Policy, attempt: &Attempt<'_>) -> Option<(Rule, u32)> {
        let waits = self.wait.is_some() && (attempt.effect == Effect::Poll || attempt.sleeps());
        let counts = [
            (Rule::Resend, if attempt.sends() { self.times_sent(attempt.key) } else { 0 }),
            (Rule::InvalidCalls, attempt.invalid.map_or(0, |_| self.shown.invalid_calls.count)),
            (Rule::LongWait, if waits { self.seconds_waited() } else { 0 }),
        ];
        policy.first_reached(Verdict::Block, counts)
    }

    fn against_tried(&self, policy: &Policy, sighting: &Sighting, after_new_act: bool) -> Option<(Rule, u32)> {
        let shown = &self.shown;
        if sighting.role == Role::Waiting || shown.slept_since(sighting) {
            return policy.first_reached(Verdict::Block, [(Rule::LongWait, self.seconds_waited())]);
        }
        // A model that took a block and did something new may look once more.
        let heeded = sighting.round < self.last_blocked && self.last_blocked <= shown.last_news;
        let recurring = (Rule::Recurring, if heeded { 0 } else { shown.recurrences(sighting, self.rounds) });
        if after_new_act {
            return policy.first_reached(Verdict::Block, [recurring]);
        }
        let repeats = shown.repeats(sighting);
        let hidden = sighting.role == Role::Stock && shown.last_unchanged <= shown.last_fresh;
        let grace = if hidden { STOCK_GRACE } else { 0 };
        if policy.reached(Verdict::Block, Rule::Repeat, repeats.saturating_sub(grace)) {
            return Some((Rule::Repeat, repeats));
        }
        let counts = [
            // A call last made before the latest news may well return something else now.
            (Rule::NoProgress, if sighting.round >= shown.last_news { shown.stale_rounds } else { 0 }),
            (Rule::UnchangedFailure, shown.unchanged_failures(sighting)),
            (Rule::SameAnswer, shown.same_answers(sighting.reply)),
            recurring,
        ];
        policy.first_reached(Verdict::Block, counts)
    }

    /// An untried call may be the way out, so these rules never block two rounds running: a shell is often the only
    /// tool there is.
    fn against_untried(&self, policy: &Policy, attempt: &Attempt<'_>) -> Option<(Rule, u32)> {
        let shown = &self.shown;
        let on_this_tool = |streak: &Streak| streak.count > 0 && streak.tool.0 == attempt.tool_id();
        let count_of = |streak: &Streak| if on_this_tool(streak) { streak.count } else { 0 };
        let answers = if on_this_tool(&shown.same_answer) { shown.same_answers(shown.same_answer.common) } else { 0 };
        let rewords =
            answers > 0 && shown.failing_words.as_ref().is_some_and(|words| words.covers_most_of(attempt.args));
        let grace = if rewords { REWORDING_GRACE } else { UNTRIED_GRACE };
        let reason = if policy.reached(Verdict::Block, Rule::SameAnswer, answers.saturating_sub(grace)) {
            (Rule::SameAnswer, answers)
        } else {
            let counts =
                [(Rule::SimilarFailure, count_of(&shown.similar_failure)), (Rule::Reread, count_of(&shown.reread))];
            policy.first_reached(Verdict::Block, counts)?
        };
        let waits = attempt.effect == Effect::Poll || attempt.sleeps();
        (self.last_blocked < self.rounds && !waits).then_some(reason)
    }
}
