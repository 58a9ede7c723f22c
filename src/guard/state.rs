//! All that the guard knows of a run, and how a finished round adds to it.

use serde::{Deserialize, Serialize};

use super::memory::{Findings, Marks, Memory};
use super::reading::Observation;
use super::rules::{Rules, Scope};
use super::ruling::Judgement;
use super::{Attempt, Policy, Returned, RoundEnd};
use crate::Status;

/// The guard's evidence since the last user message.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct GuardState {
    /// Why the run is stopped, if it is.
    pub(super) stop: Option<Judgement>,
    pub(super) rules: Rules,
    pub(super) memory: Memory,
}

/// What it takes to go back to an earlier state.
pub(super) struct Checkpoint {
    rules: Rules,
    marks: Marks,
}

impl GuardState {
    pub(crate) fn note_user_message(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn note_compaction(&mut self) {
        self.memory.forget_results();
        self.rules.note_compaction();
    }

    /// The facts about a call and its result, unless it is no evidence.
    pub(crate) fn read(&self, policy: &Policy, attempt: &Attempt<'_>, returned: &Returned<'_>) -> Option<Observation> {
        match returned.status {
            Status::Cancelled => None,
            _ if policy.exempts(attempt.tool) => Observation::read_exempt(attempt, returned, &self.memory),
            _ => Some(Observation::read(attempt, returned, &self.memory)),
        }
    }

    /// Takes in a finished round. Each observation comes with its position in the round, and in that order.
    ///
    /// Follow it with [`Self::keep`] or [`Self::undo`]. While the run is stopped, nothing is taken in.
    pub(crate) fn take_in<'a>(
        &mut self,
        observations: impl Iterator<Item = (usize, &'a Observation)>,
        end: RoundEnd,
    ) -> Option<Findings<'a>> {
        if self.stop.is_some() {
            return None;
        }
        let mut findings = self.memory.begin_round(observations, end);
        let mut is_stuck = false;
        self.rules.for_each_mut(
            #[inline(always)]
            |rule, detector| {
                if !matches!(rule.spec().scope, Scope::WholeRun { .. }) {
                    detector.record(&findings, &self.memory);
                    is_stuck |= detector.is_stuck();
                }
            },
        );
        // The rules about the whole run come last, because they go by what the others make of the round.
        findings.is_stuck = is_stuck;
        self.rules.for_each_mut(
            #[inline(always)]
            |rule, detector| {
                if matches!(rule.spec().scope, Scope::WholeRun { .. }) {
                    detector.record(&findings, &self.memory);
                }
            },
        );
        self.memory.end_round(&findings);
        Some(findings)
    }

    /// Makes the rounds that were taken in final.
    pub(crate) fn keep(&mut self) {
        self.memory.keep();
    }

    /// The state as it is, when all that it has taken in was kept.
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { rules: self.rules.clone(), marks: self.memory.marks }
    }

    /// Takes back the rounds since the checkpoint, none of which was kept.
    pub(super) fn undo(&mut self, Checkpoint { rules, marks }: Checkpoint) {
        self.rules = rules;
        self.memory.undo(marks);
    }
}
