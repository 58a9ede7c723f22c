//! Catches rounds in a row in which only counters or ids move, in the call or in its result.
//!
//! For example, the model has one thought over and over, and numbers each copy. Or it creates one event again and again,
//! and gets the next id each time. Or it adds `&& true` to a command once more, and gets the same output.
//!
//! It is wrong about numbered work, which looks much the same. So a number in a call counts as new work unless it is
//! named as a counter, or stands in a long text that stays the same while the result counts up. And the rule refuses a
//! call only while the results are equal too, or while one call creates or sends the same thing again. A
//! counter that may name the thing to act on, such as a message's timestamp, only ever gets a warning.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::Effect;
use crate::guard::memory::{Finding, Findings, Memory, Novelty, increment};
use crate::guard::quote::rounds;
use crate::guard::reading::{Id, Observation, Outline, question};

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 4, block: Some(8), least: 1 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "for {} your calls to {} and their results have been the same, apart from counters and ids. \
             Unless each of them does new work, move on, or tell the user what is in the way.",
            rounds(count),
            call.tool()
        )
    },
};

/// A number that goes up by more than this is data.
const LARGEST_STEP: u8 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counting {
    pub latest: Option<Latest>,
    pub rounds: u32,
    /// The latest of those rounds that asked the same, and got the same output or made another copy.
    pub wasted_rounds: u32,
}

/// The latest call that was new in some way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Latest {
    pub outline: Outline,
    pub output: Id,
    pub args_size: u32,
    pub round: u32,
}

impl Latest {
    fn is_followed_by(&self, next: &Self, seen: &Observation, finding: &Finding) -> bool {
        let (before, now) = (&self.outline, &next.outline);
        let counts_up = (1..=LARGEST_STEP).contains(&now.sum.wrapping_sub(before.sum));
        if before.question == now.question {
            let quotes_counter = !finding.was_tried && before.sum == now.sum;
            return before.shape == now.shape && (counts_up || quotes_counter || before.answer == now.answer);
        }
        // A number gains one digit at a time, so a call that grows by more has had something added.
        let has_grown = next.args_size > self.args_size.saturating_add(2) && self.output == next.output;
        let is_declared_work = matches!(seen.effect, Effect::Write | Effect::External);
        before.shape == now.shape && !is_declared_work && (has_grown || counts_up && now.is_wordy)
    }
}

impl Detector for Counting {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let round = memory.marks.round;
        let mut calls = findings.each().filter(|(_, finding)| !finding.is_waiting());
        let Some((seen, finding)) = calls.next() else { return };
        // A check between two such calls, such as a build after each edit, shows that they are work.
        let is_alone = calls.next().is_none() && finding.novelty > Novelty::Nothing;
        let lookalike = seen.lookalike.as_ref().filter(|_| is_alone);
        let next = lookalike.map(|it| Latest {
            outline: it.outline,
            output: seen.output,
            args_size: seen.glance.args_size,
            round,
        });
        match self.latest.zip(next).filter(|(latest, next)| latest.is_followed_by(next, seen, finding)) {
            Some((latest, next)) => {
                increment(&mut self.rounds);
                increment(&mut self.wasted_rounds);
                let is_wasted = latest.output == next.output || lookalike.is_some_and(|it| it.makes_a_copy);
                if latest.outline.question != next.outline.question || !is_wasted {
                    self.wasted_rounds = 0;
                }
            }
            None => (self.rounds, self.wasted_rounds) = (0, 0),
        }
        self.latest = next;
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.latest.filter(|latest| latest.round == review.memory.marks.round).map(|_| self.rounds)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        let latest = self.latest.as_ref().filter(|_| self.wasted_rounds > 0 && !proposal.follows_new_action)?;
        let (attempt, question) = (proposal.attempt, question(proposal.attempt));
        // With neither a counter nor more text, the call has the same words in another order, which may be new work.
        let adds_nothing = question.has_counter || attempt.args.len() > latest.args_size as usize;
        let is_wasted = adds_nothing && !question.may_name_a_thing || proposal.latest.is_some() && attempt.creates();
        (question.id == latest.outline.question && is_wasted).then(|| Count::of_repeats(self.wasted_rounds))
    }

    fn is_stuck(&self) -> bool {
        self.wasted_rounds > 0
    }
}
