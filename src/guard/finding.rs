//! What one observation amounts to, and how it is remembered.

use super::Observation;
use super::digest::{combine, hash};
use super::evidence::{Reply, Role, Shown, Sighting, bump};
use super::reading::Kind;
use super::table::Hex;
use crate::{Effect, Status};

/// A call with longer arguments than this is taken for an edit, whatever it returns, unless it is declared to read.
const LONGEST_QUERY: usize = 160;
/// Asking again after this long about something unfinished is polling, declared or not.
const POLL_INTERVAL_MS: u64 = 5000;

/// How new one observation is, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Novelty {
    /// This call has had this result before, or the result is a transient error.
    #[default]
    Nothing,
    /// Only the call is new, and it failed or only looked.
    Call,
    /// Only the call is new, but it may have changed something.
    Act,
    /// The result is new, or acknowledges new work.
    Content,
}

/// One observation, held against what the model had been shown.
pub(super) struct Finding {
    pub(super) novelty: Novelty,
    pub(super) role: Role,
    /// The call had been made before, whatever it returned then.
    pub(super) tried: bool,
    /// It is an untried call, and returned only lines that had been seen.
    pub(super) reread: bool,
    pub(super) reply_id: Hex,
    pub(super) reply: Reply,
}

impl Observation<'_> {
    /// The masked result, with its status and the outside state.
    fn outcome(&self) -> u64 {
        combine(combine(self.digest.hash, self.result.status as u64), self.result.state.as_deref().map_or(0, hash))
    }

    pub(super) fn sighting_id(&self) -> u64 {
        combine(self.attempt.key.0 as u64, self.outcome())
    }

    pub(super) fn is_transient(&self) -> bool {
        self.result.status == Status::TransientError
    }
}

impl Shown {
    /// Remembers an observation of `round`. Copies within one round count once, so a further copy has no finding.
    pub(super) fn record(&mut self, observation: &Observation<'_>, round: u32, now_ms: u64) -> Option<Finding> {
        let (attempt, id) = (&observation.attempt, observation.sighting_id());
        let tried = std::mem::replace(self.calls.touch(attempt.key.0), Hex(id)) != Hex(0);
        let before = self.sightings.get(id).copied().unwrap_or_default();
        if before.round == round {
            return None;
        }
        let is_new = before.round == 0;
        let waits = self.note_waiting(observation, &before, round, now_ms);
        let kind = observation.kind();
        let has_content = !waits && kind != Kind::Acknowledgement;

        let reply_id = Hex(combine(attempt.tool_id(), observation.outcome()));
        let new_reply = self.replies.get(reply_id.0).is_none();
        let reply = self.record_reply(reply_id, round, is_new && !new_reply, has_content);
        let known_lines = is_new && kind == Kind::Answer && self.lines.absorb(observation.text());
        let reread = known_lines && !tried && !waits && observation.result.state.is_none();

        let novelty = match kind {
            _ if !is_new || observation.is_transient() => Novelty::Nothing,
            _ if new_reply && !reread => Novelty::Content,
            Kind::Acknowledgement if !waits => Novelty::Content,
            Kind::Acknowledgement | Kind::Answer if attempt.may_act() => Novelty::Act,
            _ => Novelty::Call,
        };
        let role = match kind {
            _ if waits => Role::Waiting,
            Kind::Failure => Role::Failure,
            Kind::Acknowledgement if reply.shared && attempt.may_act() => Role::Stock,
            _ => Role::Success,
        };
        if has_content && !is_new {
            self.last_unchanged = round;
        }
        let edits =
            is_new && (kind == Kind::Acknowledgement || kind == Kind::Answer && attempt.args.len() > LONGEST_QUERY);
        let mut sighting = Sighting { round, reply: reply_id, role, ..Sighting::default() };
        if !waits {
            sighting.repeats = self.repeats(&before).saturating_add(1);
            sighting.recurrences = self.recurrences(&before, round).saturating_add(1);
            sighting.unchanged = self.unchanged_failures(&before).saturating_add(1);
        }
        if attempt.may_act() {
            bump(&mut self.acts);
            self.edits = self.edits.saturating_add(edits.into());
        }
        *self.sightings.touch(id) = Sighting { acts: self.acts, edits: self.edits, ..sighting };
        Some(Finding { novelty, role, tried, reread, reply_id, reply })
    }

    /// Whether the call is part of a wait: it sleeps, polls, met a transient error, or asks again after a pause.
    fn note_waiting(&mut self, observation: &Observation<'_>, before: &Sighting, round: u32, now_ms: u64) -> bool {
        if observation.attempt.sleeps() {
            self.last_sleep = round;
            return true;
        }
        let polls = observation.attempt.effect == Effect::Poll && observation.attempt.invalid.is_none();
        let paused = self.last_time_ms > 0 && now_ms.saturating_sub(self.last_time_ms) >= POLL_INTERVAL_MS;
        let asks_again = before.round > 0 && (self.slept_since(before) || paused && observation.is_pending());
        polls || asks_again || observation.is_transient()
    }

    fn record_reply(&mut self, id: Hex, round: u32, to_another_call: bool, counts: bool) -> Reply {
        let before = self.replies.get(id.0).copied().unwrap_or_default();
        let count = match counts {
            true if before.round == round => before.count,
            true => self.times_replied(id, &before).saturating_add(1),
            false => 0,
        };
        let reply = Reply { round, count, shared: before.shared || to_another_call };
        *self.replies.touch(id.0) = reply;
        reply
    }
}
