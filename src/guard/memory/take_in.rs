//! Compares a round's results with the memory, and adds them to it.

use super::finding::Observed;
use super::recent_map::REMEMBERED;
use super::{Exchange, Finding, Findings, Memory, Novelty, Output, Role, RoundEnd, increment};
use crate::Effect;
use crate::guard::reading::{Id, Kind, Observation};

/// This many calls of one round are remembered one by one. More would push their own round out of the maps.
pub(crate) const WIDEST_ROUND: usize = REMEMBERED / 2;
/// Asking again after this long about something unfinished is polling, whether or not the tool is declared to poll.
const POLL_INTERVAL_MS: u64 = 5000;

impl Memory {
    /// Begins a round, and takes in its observations, which come with their positions and in that order.
    ///
    /// The rules then update their counts, while the memory still tells when progress was last made before this
    /// round. After that comes [`Self::end_round`].
    pub(crate) fn begin_round<'a>(
        &mut self,
        observations: impl Iterator<Item = (usize, &'a Observation)>,
        end: RoundEnd,
    ) -> Findings<'a> {
        increment(&mut self.marks.round);
        let mut findings = Findings { end, observed: Vec::with_capacity(1), ..Findings::default() };
        let mut overflow = None;
        for (position, observation) in observations {
            let finding = if position < WIDEST_ROUND {
                self.take_in(observation, end.time_ms)
            } else {
                overflow = Some(observation.exchange.0.wrapping_add(overflow.unwrap_or(0)));
                None
            };
            if let Some(finding) = &finding {
                findings.novelty = findings.novelty.max(finding.novelty);
                findings.waited |= finding.is_waiting();
                findings.worked |= !finding.is_waiting();
            }
            findings.observed.push(Observed { position, observation, finding });
        }
        if overflow.is_some_and(|sum| self.take_in_overflow(Id(sum))) {
            (findings.has_new_overflow, findings.novelty) = (true, Novelty::NewContent);
        }
        findings
    }

    pub(crate) fn end_round(&mut self, findings: &Findings<'_>) {
        if findings.novelty > Novelty::Nothing {
            self.marks.last_new_exchange = self.marks.round;
        }
        if findings.novelty >= Novelty::NewAction {
            self.marks.last_progress = self.marks.round;
        }
        // Late results are no new response, so the latest response is still the one that had the block.
        let follows_block = self.marks.last_block > 0 && self.marks.last_block == self.marks.round - 1;
        if findings.end.had_block || findings.end.is_late && follows_block {
            self.marks.last_block = self.marks.round;
        }
        self.marks.time_ms = findings.end.time_ms;
    }

    /// The rest of a very wide round is remembered as one exchange. Says whether that is new.
    fn take_in_overflow(&mut self, id: Id) -> bool {
        let is_new = self.exchange(id).is_none();
        self.exchanges.insert(id, Exchange { round: self.marks.round, ..Exchange::default() });
        is_new
    }

    fn take_in(&mut self, seen: &Observation, time_ms: u64) -> Option<Finding> {
        let was_tried = self.calls.get(seen.call).is_some();
        self.calls.insert(seen.call, seen.exchange);
        let exchange_before = self.exchange(seen.exchange);
        if exchange_before.is_some_and(|before| before.round == self.marks.round) {
            return None;
        }
        let is_new = exchange_before.is_none();
        let waits = self.is_waiting(seen, exchange_before, time_ms);
        let has_content = !waits && seen.kind != Kind::Acknowledgement;
        let (output_before, output) = self.take_in_output(seen.output, is_new, has_content);

        let has_seen_lines = is_new && seen.lines.as_ref().is_some_and(|lines| self.lines.take_in(lines));
        let has_only_seen_lines = has_seen_lines && !was_tried && !waits && !seen.has_state;

        let novelty = match seen.kind {
            _ if !is_new || seen.is_transient => Novelty::Nothing,
            _ if output_before.is_none() && !has_only_seen_lines => Novelty::NewContent,
            Kind::Acknowledgement if !waits => Novelty::NewContent,
            Kind::Acknowledgement | Kind::Answer if seen.is_action => Novelty::NewAction,
            _ => Novelty::NewQuestion,
        };
        let role = match seen.kind {
            _ if waits => Role::Waiting,
            Kind::Failure => Role::Failure,
            Kind::Acknowledgement if output.is_shared && seen.is_action => Role::GenericAcknowledgement,
            _ => Role::Success,
        };

        let changes_before = self.marks.changes;
        self.note_effects(seen, is_new);
        let exchange = Exchange {
            id: seen.exchange,
            round: self.marks.round,
            output: seen.output,
            role,
            changes: self.marks.changes,
        };
        self.exchanges.insert(seen.exchange, exchange);
        Some(Finding {
            novelty,
            was_tried,
            has_only_seen_lines,
            has_content,
            exchange,
            output,
            exchange_before,
            output_before,
            changes_before,
        })
    }

    fn is_waiting(&self, seen: &Observation, before: Option<Exchange>, time_ms: u64) -> bool {
        let polls = seen.effect == Effect::Poll && !seen.is_invalid;
        let has_paused = self.marks.time_ms > 0 && time_ms.saturating_sub(self.marks.time_ms) >= POLL_INTERVAL_MS;
        let asks_again =
            before.is_some_and(|before| self.has_slept_since(&before) || has_paused && seen.says_unfinished);
        seen.sleeps || polls || asks_again || seen.is_transient
    }

    /// Gives the output as it was, and as it is now.
    fn take_in_output(&mut self, id: Id, is_new_exchange: bool, has_content: bool) -> (Option<Output>, Output) {
        let before = self.outputs.get(id).copied();
        let output = Output {
            round: self.marks.round,
            has_content: has_content
                && before.is_none_or(|before| before.round != self.marks.round || before.has_content),
            is_shared: before.is_some_and(|before| before.is_shared || is_new_exchange),
        };
        self.outputs.insert(id, output);
        (before, output)
    }

    fn note_effects(&mut self, seen: &Observation, is_new: bool) {
        if seen.sleeps {
            self.marks.last_sleep = self.marks.round;
        }
        if seen.is_action {
            increment(&mut self.marks.changes.actions);
            let is_like_an_edit =
                seen.kind == Kind::Acknowledgement || seen.kind == Kind::Answer && seen.has_long_arguments;
            if is_new && is_like_an_edit {
                increment(&mut self.marks.changes.edits);
            }
        }
    }
}
