//! Compares a round's results with the memory, and adds them to it.

use super::finding::Observed;
use super::recent_map::REMEMBERED;
use super::{Exchange, Finding, Findings, Memory, Novelty, Output, Role, RoundEnd, increment};
use crate::Effect;
use crate::guard::reading::{Id, Kind, Observation};

/// This many calls of one round are remembered one by one. More would push their own round out of the maps.
pub(crate) const WIDEST_ROUND: usize = REMEMBERED / 2;
/// A pause is a sign of polling if it is longer than this.
const LEAST_PAUSE_MS: u64 = 1000;
/// A poll with a shorter pause than this spends many rounds on a little time.
const PATIENT_PAUSE_MS: u64 = 15_000;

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
        let pause_ms = if self.marks.time_ms > 0 { time_ms.saturating_sub(self.marks.time_ms) } else { 0 };
        let waits_plainly = self.waits_plainly(seen, exchange_before);
        let waits = waits_plainly || exchange_before.is_some_and(|before| asks_again(seen, &before, pause_ms));
        let kind = if self.take_in_files(seen) { Kind::Acknowledgement } else { seen.kind };
        let has_content = !waits && kind != Kind::Acknowledgement;
        let (output_before, output) = self.take_in_output(seen.output, is_new, has_content);

        let has_seen_lines = is_new && seen.lines.as_ref().is_some_and(|lines| self.lines.take_in(lines));
        let has_only_seen_lines = has_seen_lines && has_content && !was_tried && !seen.has_state;

        let novelty = match kind {
            _ if !is_new || seen.is_transient => Novelty::Nothing,
            _ if output_before.is_none() && !has_only_seen_lines => Novelty::NewContent,
            Kind::Acknowledgement if !waits => Novelty::NewContent,
            Kind::Acknowledgement | Kind::Answer if seen.is_action => Novelty::NewAction,
            _ => Novelty::NewQuestion,
        };
        let acts = seen.is_action && !seen.only_reads;
        let role = match kind {
            _ if waits => Role::Waiting,
            Kind::Failure => Role::Failure,
            Kind::Acknowledgement if acts && output.is_shared => Role::GenericAcknowledgement,
            Kind::Acknowledgement if acts => Role::Acknowledgement,
            _ => Role::Success,
        };
        let is_like_an_edit = kind == Kind::Acknowledgement || kind == Kind::Answer && seen.has_long_arguments();
        let is_edit = is_new && seen.is_action && is_like_an_edit;
        if was_tried && novelty == Novelty::NewContent && !seen.variation.has_same_content {
            self.marks.last_changed_result = self.marks.round;
        }

        let changes_before = self.marks.changes;
        self.note_effects(seen, is_edit);
        let exchange = Exchange {
            id: seen.exchange,
            round: self.marks.round,
            output: seen.output,
            role,
            has_state: seen.has_state,
            changes: self.marks.changes,
            size: seen.glance.result_size,
            gist: exchange_before.map_or(seen.variation.gist, |before| before.gist),
        };
        self.exchanges.insert(seen.exchange, exchange);
        Some(Finding {
            novelty,
            was_tried,
            has_only_seen_lines,
            has_content,
            is_edit,
            is_busy_wait: waits && !waits_plainly && pause_ms < PATIENT_PAUSE_MS,
            exchange,
            output,
            exchange_before,
            output_before,
            changes_before,
        })
    }

    fn waits_plainly(&self, seen: &Observation, before: Option<Exchange>) -> bool {
        let polls = seen.effect == Effect::Poll && !seen.is_invalid;
        seen.sleeps || polls || seen.is_transient || before.is_some_and(|before| self.has_slept_since(&before))
    }

    /// Says whether a known answer has come for other files than ever before, which makes it an acknowledgement.
    fn take_in_files(&mut self, seen: &Observation) -> bool {
        seen.output_for_files.is_some_and(|id| self.take_in_output(id, false, false).0.is_none())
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

    fn note_effects(&mut self, seen: &Observation, is_edit: bool) {
        self.marks.last_call = (seen.glance, seen.kind == Kind::Failure);
        if seen.is_move {
            self.marks.game = Some(seen.tool);
        }
        if seen.sleeps {
            self.marks.last_sleep = self.marks.round;
        }
        if seen.is_action {
            increment(&mut self.marks.changes.actions);
        }
        if is_edit {
            increment(&mut self.marks.changes.edits);
        }
    }
}

/// Whether a repeat is a poll. It takes two of three signs: the result's words, an empty command, and a pause.
fn asks_again(seen: &Observation, before: &Exchange, pause_ms: u64) -> bool {
    let has_paused = pause_ms > LEAST_PAUSE_MS || before.role == Role::Waiting;
    [seen.says_unfinished, seen.asks_for_more, has_paused].into_iter().filter(|&sign| sign).count() >= 2
}
