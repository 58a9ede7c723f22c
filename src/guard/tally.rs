//! What the findings of one round add up to.

use super::Observation;
use super::evidence::{Role, Streak};
use super::finding::{Finding, Novelty};
use super::table::Hex;

#[derive(Default)]
pub(super) struct Tally<'a> {
    /// The greatest of the round.
    pub(super) novelty: Novelty,
    /// The reply to the last call that was a [`Novelty::Act`].
    pub(super) act: Hex,
    /// Some call was part of a wait, and some call was not.
    pub(super) waited: bool,
    pub(super) worked: bool,
    /// What was waited for changed, or the model did something else that was new.
    pub(super) ends_wait: bool,
    /// The reply that has come most often to different calls, and the call that got it if it is an error message.
    pub(super) same_answer: Streak,
    pub(super) failing: Option<&'a Observation<'a>>,
    pub(super) similar_failure: Common,
    pub(super) reread: Common,
    pub(super) invalid_calls: Common,
}

impl<'a> Tally<'a> {
    pub(super) fn add(&mut self, observation: &'a Observation<'a>, finding: &Finding) {
        let (novelty, waits, failed) = (finding.novelty, finding.role == Role::Waiting, finding.role == Role::Failure);
        let tool = Hex(observation.attempt.tool_id());
        self.novelty = self.novelty.max(novelty);
        if novelty == Novelty::Act {
            self.act = finding.reply_id;
        }
        self.waited |= waits;
        self.worked |= !waits;
        self.ends_wait |= novelty >= if waits { Novelty::Content } else { Novelty::Call };

        if finding.reply.shared && finding.reply.count > self.same_answer.count {
            self.same_answer = Streak { common: finding.reply_id, tool, count: finding.reply.count };
            self.failing = (failed && observation.digest.substantial).then_some(observation);
        }
        // Plain repeats have their own rules, and neither lengthen nor end these two streaks.
        if novelty > Novelty::Nothing {
            self.similar_failure.add((failed && !finding.tried).then(|| observation.wording()).flatten(), tool);
            self.reread.add(finding.reread.then_some(0), tool);
        }
        self.invalid_calls.add(observation.attempt.invalid.map(|_| 0), tool);
    }

    /// Adds new content that was not looked at call by call.
    pub(super) fn add_news(&mut self) {
        (self.novelty, self.ends_wait) = (Novelty::Content, true);
        (self.similar_failure, self.reread) = (Common::Nothing, Common::Nothing);
    }
}

/// What all the calls of a round have in common.
#[derive(Clone, Copy, Default)]
pub(super) enum Common {
    #[default]
    NoCalls,
    All {
        common: Hex,
        tool: Hex,
    },
    Nothing,
}

impl Common {
    fn add(&mut self, found: Option<u64>, tool: Hex) {
        *self = match (*self, found.map(Hex)) {
            (Self::NoCalls, Some(common)) => Self::All { common, tool },
            (Self::All { common, .. }, Some(found)) if common == found => *self,
            _ => Self::Nothing,
        };
    }

    /// Lengthens, restarts or ends a streak.
    pub(super) fn extend(self, streak: &mut Streak) {
        match self {
            Self::NoCalls => {}
            Self::Nothing => *streak = Streak::default(),
            Self::All { common, tool } => {
                let before = if streak.common == common { streak.count } else { 0 };
                *streak = Streak { common, tool, count: before.saturating_add(1) };
            }
        }
    }

    /// The length of the streak, if this round added to it.
    pub(super) fn count(self, streak: &Streak) -> u32 {
        if matches!(self, Self::All { .. }) { streak.count } else { 0 }
    }
}
