//! Catches a tool that gives one error or one answer to different arguments, with no progress in between.
//!
//! For example, the model tries four spellings of a command, and each time the shell says that the daemon is not
//! running. Acknowledgements are not counted: a hundred different edits may all get "ok".
//!
//! It is wrong about a search through many places of which most give the same result. So it soon refuses a call that
//! has already had that result, but an untried call only much later.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Counts, Findings, Memory, Novelty, Output};
use crate::guard::quote::times;
use crate::guard::reading::{Id, WordSet};

pub(super) const SPEC: Spec = Spec {
    scope: Scope::OneCall,
    setting: Setting::Thresholds { warn: 4, block: Some(4), least: 2 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "{} has given the same result {}, though you varied the arguments. \
             Rewording is unlikely to help: read the result for the cause, and take a different approach.",
            call.tool(),
            times(count)
        )
    },
};

/// How many rounds past the threshold an untried call is refused too.
const GRACE_FOR_UNTRIED_CALL: u32 = 6;
/// The same for a call that only rewords the last one. An error that ignores the arguments is not about them.
const GRACE_FOR_REWORDING: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SameAnswer {
    /// For each output, the rounds that it came in.
    pub rounds: Counts,
    /// A new action is progress, and starts all counts afresh. But if it got a known output, the count of that output
    /// must go on, or a shell that gives one answer to every command would never be caught.
    pub output_of_last_action: Option<Id>,
    /// The shared output with the highest count in the latest round, not counting rounds that only waited.
    pub leader: Option<Leader>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leader {
    pub output: Id,
    pub tool: Id,
    /// The words of the call that got it, if it is an error message.
    #[serde(with = "crate::guard::packed")]
    pub call_words: Option<Box<WordSet>>,
}

impl SameAnswer {
    /// The count as it was stored, whatever has happened since.
    fn stored_count(&self, id: Id, output: &Output) -> u32 {
        if output.has_content { self.rounds.get(id, output.round) } else { 0 }
    }

    fn count(&self, id: Id, output: &Output, memory: &Memory) -> u32 {
        let stored = self.stored_count(id, output);
        if self.output_of_last_action == Some(id) { stored } else { memory.since_progress(output.round, stored) }
    }

    /// The count of an output that different calls have had. With a single call, it is a matter for `repeat`.
    fn count_if_shared(&self, id: Id, memory: &Memory) -> Option<u32> {
        memory.outputs.get(id).filter(|output| output.is_shared).map(|output| self.count(id, output, memory))
    }
}

impl Detector for SameAnswer {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let (mut leader, mut highest, mut output_of_action) = (None, 0, None);
        for (seen, finding) in findings.each() {
            if let Some(before) = finding.output_before.filter(|before| before.round != memory.marks.round) {
                self.rounds.set(
                    seen.output,
                    memory.marks.round,
                    self.count(seen.output, &before, memory).saturating_add(1),
                );
            }
            let count = if finding.output.is_shared { self.stored_count(seen.output, &finding.output) } else { 0 };
            if count > highest {
                let call_words = seen.call_words.clone();
                (leader, highest) = (Some(Leader { output: seen.output, tool: seen.tool, call_words }), count);
            }
            if finding.novelty == Novelty::NewAction {
                output_of_action = Some(seen.output);
            }
        }
        match findings.novelty {
            Novelty::NewContent => self.output_of_last_action = None,
            Novelty::NewAction => self.output_of_last_action = output_of_action,
            Novelty::NewQuestion | Novelty::Nothing => {}
        }
        if findings.worked {
            self.leader = leader;
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.count_if_shared(review.exchange?.output, review.memory)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        if let Some(exchange) = proposal.repeated_unchanged() {
            return self.count_if_shared(exchange.output, proposal.memory).map(Count::of_repeats);
        }
        let leader = self.leader.as_ref().filter(|leader| proposal.is_refusable_new_call_to(leader.tool))?;
        let times = self.count_if_shared(leader.output, proposal.memory)?;
        let is_rewording = leader.call_words.as_ref().is_some_and(|words| words.covers_most_of(proposal.attempt.args));
        Some(if is_rewording {
            Count::of(times).with_grace(GRACE_FOR_REWORDING)
        } else {
            Count::of_repeats(times).with_grace(GRACE_FOR_UNTRIED_CALL)
        })
    }
}
