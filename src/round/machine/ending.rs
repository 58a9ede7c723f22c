//! Answers the calls that their tools will not answer: one that is given up, and all that are open when the round ends.

use super::events::{as_refusal, as_shared};
use super::{Accepted, Chore, Machine, Phase, Purpose, Slot};
use crate::round::{Decision, PlannedCall, wording};
use crate::{Result, ToolResult};

impl Machine {
    pub(in crate::round) fn abandon(&mut self, index: usize, reason: &str) -> Result<()> {
        self.check_open(index).map(|()| self.give_up(index, reason))
    }

    /// Answers a call that runs or is held, unless it has its result.
    pub(super) fn give_up(&mut self, index: usize, reason: &str) {
        if self.calls[index].is_refused() {
            self.release(index);
            self.tell_if_ended(index);
        } else if self.slots[index].is_open() {
            match self.slots[index].fallback.take() {
                Some(fallback) => self.answer(index, *fallback),
                None => {
                    // The reason may be a tool's error text, so it goes past the rewriter too.
                    let mut arrival = self.arrival(index, self.without_answer(index, reason), Purpose::Answer);
                    // The driver ends a round whose time is up, and a rewriter that hangs must not catch it.
                    arrival.skips_rewriter = self.is_round_timeout(reason);
                    self.chores.push(Chore::Keep(arrival));
                }
            }
        }
    }

    /// The reason is the host's text, which [`Self::finish`] could not pass through the rewriter.
    pub(in crate::round) fn give_up_if_interrupted(&mut self) {
        let Some(reason) = self.interruption.clone() else { return };
        for index in 0..self.slots.len() {
            if matches!(self.calls[index].decision, Decision::Run { .. }) {
                self.give_up(index, &reason);
            }
        }
    }

    fn without_answer(&self, index: usize, reason: &str) -> ToolResult {
        if self.slots[index].may_have_run() {
            wording::given_up(self.calls[index].effect, reason)
        } else {
            wording::never_started(reason)
        }
    }

    /// Ends the round. Returns the slots, and one result for each call. `accept` digests a result with its time.
    pub(in crate::round) fn finish(
        &mut self,
        accept: impl Fn(ToolResult, u64) -> Accepted,
    ) -> (Vec<Slot>, Vec<Accepted>) {
        for index in 0..self.calls.len() {
            let PlannedCall { ref decision, held, .. } = self.calls[index];
            if matches!(decision, Decision::Run { .. }) && self.slots[index].accepted.is_none() {
                let slot = &mut self.slots[index];
                let received = slot.unprepared.take().map(|received| accept(received.0, received.1));
                let accepted =
                    received.or_else(|| slot.fallback.take().map(|fallback| *fallback)).unwrap_or_else(|| {
                        let usual = if held { wording::NOT_APPROVED } else { wording::ENDED_FIRST };
                        let reason = match self.reason_to_start_nothing() {
                            // Nothing passes the rewriter any more, and the host's reason may hold a secret.
                            Some(reason) if self.settings.has_rewriter && !self.is_round_timeout(reason) => {
                                wording::CANCELLED
                            }
                            reason => reason.unwrap_or(usual),
                        };
                        let mut result = self.without_answer(index, reason);
                        let time_ms = self.stamp(index, &mut result);
                        accept(result, time_ms)
                    });
                self.answer(index, accepted);
            } else if held {
                self.give_up(index, wording::NOT_APPROVED);
            }
        }
        self.let_go_of_batches();
        self.phase = Phase::Finished;

        let mut slots = std::mem::take(&mut self.slots);
        let mut results: Vec<Accepted> = Vec::with_capacity(slots.len());
        for (call, slot) in self.calls.iter().zip(&mut slots) {
            results.push(match &call.decision {
                Decision::Run { .. } => slot.accepted.take().expect("every call that runs was just answered"),
                Decision::Refuse { message, .. } => accept(as_refusal(message), self.settings.opened_ms),
                Decision::Share { with } => {
                    let shared = results[*with].clone();
                    Accepted { result: as_shared(shared.result), ..shared }
                }
            });
        }
        (slots, results)
    }
}
