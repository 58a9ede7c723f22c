//! Turns a finished round into evidence, and warns.

use super::digest::{combine, hash};
use super::evidence::{Guard, REMEMBERED, Reply, Role, Sends, Shown, Sighting, Streak, bump};
use super::reading::{Kind, reads_as_pending};
use super::table::Hex;
use super::wait::Wait;
use super::words::WordSet;
use super::{Observation, Policy, Rule, Ruling, Verdict};
use crate::{Effect, Status};

/// The calls of one round that are remembered one by one. More would push their own round out of the tables.
const WIDEST_ROUND: usize = REMEMBERED / 2;
/// An undeclared call with longer arguments than this is taken for an edit, whatever it returns.
const LONGEST_QUERY: usize = 160;
/// Asking again after this long about something unfinished is polling, declared or not.
const POLL_INTERVAL_MS: u64 = 5000;

/// How new one observation is, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Novelty {
    /// This call has had this result before.
    #[default]
    Nothing,
    /// Only the call is new, and it failed or only looked.
    Call,
    /// Only the call is new, but it may have changed something.
    Act,
    /// The result is new, or acknowledges new work.
    Content,
}

/// What the observations of one round add up to.
#[derive(Default)]
struct Tally {
    novelty: Novelty,
    /// The reply of the call that was a [`Novelty::Act`].
    act: Hex,
    /// Something happened besides waiting for a change that did not come.
    ends_wait: bool,
    waited: bool,
    worked: bool,
    /// Some call's own counts are over one.
    repeated: bool,
    same_answer: Streak,
    similar_failure: Common,
    reread: Common,
    invalid_calls: Common,
}

/// What all the new calls of a round have in common.
#[derive(Clone, Copy, Default)]
enum Common {
    #[default]
    NoCalls,
    All {
        common: Hex,
        tool: Hex,
    },
    Nothing,
}

impl Common {
    fn add(&mut self, found: Option<u64>, tool: u64) {
        *self = match (*self, found.map(Hex)) {
            (Self::NoCalls, Some(common)) => Self::All { common, tool: Hex(tool) },
            (Self::All { common, .. }, Some(found)) if common == found => *self,
            _ => Self::Nothing,
        };
    }

    /// Lengthens, restarts or ends a streak. A round of plain repeats leaves it as it is.
    fn extend(self, streak: &mut Streak) {
        match self {
            Self::NoCalls => {}
            Self::Nothing => *streak = Streak::default(),
            Self::All { common, tool } => {
                let before = if streak.common == common { streak.count } else { 0 };
                *streak = Streak { common, tool, count: before.saturating_add(1) };
            }
        }
    }
}

impl Observation<'_> {
    fn is_evidence(&self, policy: &Policy) -> bool {
        let has_result = self.result.status.came_from_tool() || self.result.status == Status::Refused;
        has_result && !self.blocked && !policy.exempts(self.attempt.tool)
    }

    /// The masked result, with whether it failed and the outside state.
    fn outcome(&self) -> u64 {
        combine(combine(self.digest.hash, self.result.status as u64), self.result.state.as_deref().map_or(0, hash))
    }

    fn sighting_id(&self) -> u64 {
        combine(self.attempt.key.0 as u64, self.outcome())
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

        let mut tally = Tally::default();
        let mut overflow = None;
        for (call, observation) in evidence() {
            self.record_send(observation, &mut tally);
            if call < WIDEST_ROUND {
                self.record(observation, now_ms, &mut tally);
            } else {
                overflow = Some(observation.sighting_id().wrapping_add(overflow.unwrap_or(0)));
            }
        }
        // The rest of a very wide round is remembered as one sighting.
        if overflow.is_some_and(|id| std::mem::replace(&mut self.shown.sightings.touch(id).round, self.rounds) == 0) {
            (tally.novelty, tally.ends_wait) = (Novelty::Content, true);
            (tally.similar_failure, tally.reread) = (Common::Nothing, Common::Nothing);
        }
        self.settle(&tally, round.iter().any(|observation| observation.blocked), now_ms);

        let mut warnings = Vec::new();
        if tally.repeated {
            warnings.extend(evidence().filter_map(|(call, observation)| self.warn_call(policy, call, observation)));
        }
        if warnings.is_empty() {
            let last = evidence().next_back();
            warnings.extend(last.and_then(|(call, last)| self.warn_round(policy, &tally, call, last)));
        }
        if policy.max_rounds.is_some_and(|most| self.rounds >= most - 1) {
            warnings.push(Ruling::new(0, Verdict::Warn, Rule::MaxRounds, self.rounds, &round[0].attempt));
        }
        warnings
    }

    fn record_send(&mut self, observation: &Observation<'_>, tally: &mut Tally) {
        let attempt = &observation.attempt;
        if !attempt.sends() || observation.result.status == Status::TransientError || attempt.sleeps() {
            return;
        }
        let count = self.times_sent(attempt.key).saturating_add(1);
        let sends = self.sends.touch(attempt.key.0);
        if sends.round != self.rounds {
            *sends = Sends { round: self.rounds, count, writes: self.writes };
        }
        tally.repeated = true;
    }

    fn record(&mut self, observation: &Observation<'_>, now_ms: u64, tally: &mut Tally) {
        let (attempt, round, shown) = (&observation.attempt, self.rounds, &mut self.shown);
        let (id, tool) = (observation.sighting_id(), attempt.tool_id());
        let tried = std::mem::replace(shown.calls.touch(attempt.key.0), Hex(id)) != Hex(0);
        let before = shown.sightings.get(id).copied().unwrap_or_default();
        if before.round == round {
            return;
        }
        let is_new = before.round == 0;
        let transient = observation.result.status == Status::TransientError;
        let sleeps = attempt.sleeps();
        if sleeps {
            shown.last_sleep = round;
        }
        let waits = transient
            || sleeps
            || (attempt.effect == Effect::Poll && attempt.invalid.is_none())
            || (!is_new && shown.asks_again_later(observation, &before, now_ms));

        let kind = observation.kind();
        let reply_id = Hex(combine(tool, observation.outcome()));
        let (reply, known_reply) = shown.record_reply(reply_id, round, is_new, !waits && kind != Kind::Acknowledgement);
        let seen_lines = kind == Kind::Answer && is_new && shown.lines.absorb(observation.text());
        let reread = seen_lines && !tried && !waits && observation.result.state.is_none();
        let novelty = match kind {
            _ if !is_new || transient => Novelty::Nothing,
            Kind::Acknowledgement if !waits => Novelty::Content,
            _ if !known_reply && !reread => Novelty::Content,
            Kind::Answer | Kind::Acknowledgement if attempt.may_act() => Novelty::Act,
            _ => Novelty::Call,
        };

        let role = match kind {
            _ if waits => Role::Waiting,
            Kind::Failure => Role::Failure,
            Kind::Acknowledgement if reply.shared && attempt.may_act() => Role::Stock,
            _ => Role::Success,
        };
        let mut sighting = Sighting { round, reply: reply_id, role, ..Sighting::default() };
        if !waits {
            sighting.repeats = shown.repeats(&before).saturating_add(1);
            sighting.recurrences = shown.recurrences(&before, round).saturating_add(1);
            sighting.unchanged = shown.unchanged_failures(&before).saturating_add(1);
        }
        if !is_new && !waits && kind != Kind::Acknowledgement {
            shown.last_unchanged = round;
        }
        if attempt.may_act() {
            bump(&mut shown.acts);
            if is_new && kind != Kind::Failure {
                if kind == Kind::Acknowledgement || attempt.args.len() > LONGEST_QUERY {
                    bump(&mut shown.edits);
                }
                if attempt.effect == Effect::Write {
                    bump(&mut self.writes);
                }
            }
        }
        *shown.sightings.touch(id) = Sighting { acts: shown.acts, edits: shown.edits, ..sighting };

        if novelty == Novelty::Act {
            tally.act = reply_id;
        }
        tally.novelty = tally.novelty.max(novelty);
        tally.ends_wait |= if waits { novelty == Novelty::Content } else { is_new };
        tally.waited |= waits;
        tally.worked |= !waits;
        tally.repeated |= !is_new || reply.count > 1;
        if reply.shared && reply.count > tally.same_answer.count {
            tally.same_answer = Streak { common: reply_id, tool: Hex(tool), count: reply.count };
            let explained = kind == Kind::Failure && observation.digest.substantial;
            shown.failing_words = explained.then(|| WordSet::of_call(attempt.tool, attempt.args));
        }
        if is_new && !transient {
            let wording = (role == Role::Failure && !tried).then(|| observation.wording()).flatten();
            tally.similar_failure.add(wording, tool);
            tally.reread.add(reread.then_some(0), tool);
        }
        tally.invalid_calls.add(attempt.invalid.map(|_| 0), tool);
    }

    /// Moves the marks, now that the whole round is known.
    fn settle(&mut self, tally: &Tally, blocked: bool, now_ms: u64) {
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

        // An error that only quotes a new call is new text, but no way out.
        let in_a_rut = shown.similar_failure.count > 1 || shown.invalid_calls.count > 1;
        if tally.novelty == Novelty::Content && !in_a_rut {
            self.blocked_rounds = 0;
        } else if blocked {
            bump(&mut self.blocked_rounds);
        }
        if blocked {
            self.last_blocked = round;
        }
    }

    fn warn_call(&self, policy: &Policy, call: usize, observation: &Observation<'_>) -> Option<Ruling> {
        let (attempt, shown) = (&observation.attempt, &self.shown);
        let sighting = shown.latest(attempt.key).copied().unwrap_or_default();
        let sent = attempt.sends() && sighting.role != Role::Waiting;
        let counts = [
            (Rule::Resend, if sent || shown.slept_since(&sighting) { self.times_sent(attempt.key) } else { 0 }),
            (Rule::Repeat, shown.repeats(&sighting)),
            (Rule::UnchangedFailure, shown.unchanged_failures(&sighting)),
            (Rule::Recurring, shown.recurrences(&sighting, self.rounds)),
            (Rule::SameAnswer, shown.same_answers(sighting.reply)),
        ];
        policy.first_reached(Verdict::Warn, counts).map(|(rule, n)| Ruling::new(call, Verdict::Warn, rule, n, attempt))
    }

    /// A warning about the round as a whole, if it added to a count. It is attached to the `last` call.
    fn warn_round(&self, policy: &Policy, tally: &Tally, call: usize, last: &Observation<'_>) -> Option<Ruling> {
        let shown = &self.shown;
        let if_raised = |raised: bool, count: u32| if raised { count } else { 0 };
        let streak = |common: Common, streak: &Streak| if_raised(matches!(common, Common::All { .. }), streak.count);
        let counts = [
            (Rule::InvalidCalls, streak(tally.invalid_calls, &shown.invalid_calls)),
            (Rule::NoProgress, if_raised(tally.worked, shown.stale_rounds)),
            (Rule::SimilarFailure, streak(tally.similar_failure, &shown.similar_failure)),
            (Rule::Reread, streak(tally.reread, &shown.reread)),
            (Rule::LongWait, if_raised(tally.waited, self.seconds_waited())),
        ];
        let (rule, count) = policy.first_reached(Verdict::Warn, counts)?;
        Some(Ruling::new(call, Verdict::Warn, rule, count, &last.attempt))
    }
}

impl Shown {
    /// Whether a repeated call follows a sleep, or asks at a polling pace about something unfinished.
    fn asks_again_later(&self, observation: &Observation<'_>, before: &Sighting, now_ms: u64) -> bool {
        let paced = self.last_time_ms > 0 && now_ms.saturating_sub(self.last_time_ms) >= POLL_INTERVAL_MS;
        let unfinished = || observation.result.status == Status::Ok && reads_as_pending(observation.text());
        self.slept_since(before) || (paced && unfinished())
    }

    /// Notes a reply, and says whether it had come in an earlier round.
    fn record_reply(&mut self, id: Hex, round: u32, from_new_call: bool, counts: bool) -> (Reply, bool) {
        let before = self.replies.get(id.0).copied().unwrap_or_default();
        let count = match counts {
            true if before.round == round => before.count,
            true => self.times_replied(id, &before).saturating_add(1),
            false => 0,
        };
        let known = before.round > 0;
        let reply = Reply { round, count, shared: before.shared || (known && from_new_call) };
        *self.replies.touch(id.0) = reply;
        (reply, known)
    }
}
