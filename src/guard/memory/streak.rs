//! For a rule that counts rounds in a row.

use serde::{Deserialize, Serialize};

use super::{Exchange, Finding, Findings};
use crate::guard::reading::{Id, Observation};

/// Rounds in a row in which every call had one thing in common.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Streak {
    pub length: u32,
    /// What the calls had in common. It is zero for a rule that only asks a yes or no of each call.
    pub common: Id,
    pub first_round: u32,
    /// The latest round of the streak, and the tool of its first call.
    pub round: u32,
    pub tool: Id,
}

impl Streak {
    /// Lengthens, restarts or ends the streak. Each of `calls` is a tool, and what the call has that could be common.
    ///
    /// A round without such calls leaves the streak as it is.
    pub(crate) fn extend(&mut self, round: u32, mut calls: impl Iterator<Item = (Id, Option<Id>)>) {
        let Some((tool, first)) = calls.next() else { return };
        *self = match first.filter(|_| calls.all(|(_, next)| next == first)) {
            Some(common) if common == self.common && self.length > 0 => {
                Self { length: self.length.saturating_add(1), round, tool, ..*self }
            }
            Some(common) => Self { length: 1, common, first_round: round, round, tool },
            None => Self::default(),
        };
    }

    /// [`extend`](Self::extend) with those calls of a round that were new in some way.
    ///
    /// Plain repeats have rules of their own, so they neither lengthen the streak nor end it.
    pub(crate) fn extend_with_new_calls(
        &mut self,
        round: u32,
        findings: &Findings<'_>,
        common: impl Fn(&Observation, &Finding) -> Option<Id>,
    ) {
        self.extend(round, findings.each_new().map(|(seen, finding)| (seen.tool, common(seen, finding))));
        if findings.has_new_overflow {
            *self = Self::default();
        }
    }

    /// Its length, if `exchange` last happened while it went on.
    pub(crate) fn length_if_it_covers(&self, exchange: &Exchange) -> Option<u32> {
        (self.length > 0 && exchange.round >= self.first_round).then_some(self.length)
    }

    /// Its length, if `round` added to it.
    pub(crate) fn length_after(&self, round: u32) -> Option<u32> {
        (self.round == round).then_some(self.length)
    }
}
