//! Catches rounds in a row of searches that reword each other, and that all find nothing.
//!
//! For example, the model looks for one file format on the web, and changes a word or two each time. Each "no results"
//! is short or quotes its query, so the other rules take it for the answer to a new question.
//!
//! It is wrong about a list of things that are each to be looked up. So by default it only warns, and a search counts
//! only if it shares a third of its words with one of the searches before it.

use serde::{Deserialize, Serialize};

use super::{Count, Detector, Proposal, Review, Scope, Setting, Spec};
use crate::guard::memory::{Findings, Memory, Streak};
use crate::guard::quote::rounds;
use crate::guard::reading::Id;
use crate::guard::reading::bloom::Member;

pub(super) const SPEC: Spec = Spec {
    scope: Scope::WholeRound,
    setting: Setting::Thresholds { warn: 4, block: None, least: 1 },
    survives_compaction: false,
    message: |_, count, call| {
        format!(
            "for {} you have reworded a search, the latest with {}, and found nothing. \
             It may not be there: look in another place, or tell the user what you could not find.",
            rounds(count),
            call.tool()
        )
    },
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EmptySearches {
    pub streak: Streak,
    /// The words of the empty searches since the last other new call, as a Bloom filter.
    #[serde(with = "crate::guard::packed")]
    pub words: [u64; 4],
}

impl Detector for EmptySearches {
    fn record(&mut self, findings: &Findings<'_>, memory: &Memory) {
        let is_rewording = |words: &[Member]| {
            let shared = words.iter().filter(|word| word.is_in(&self.words)).count();
            shared > 0 && 3 * shared >= words.len()
        };
        self.streak.extend_with_new_calls(memory.marks.round, findings, |seen, _| {
            seen.empty_search().is_some_and(is_rewording).then(Id::default)
        });
        if self.streak.length == 0 && findings.each_new().next().is_some() {
            self.words = Default::default();
        }
        for word in findings.each_new().filter_map(|(seen, _)| seen.empty_search()).flatten() {
            word.add_to(&mut self.words);
        }
    }

    fn count_for_warning(&self, review: &Review<'_>) -> Option<u32> {
        self.streak.length_after(review.memory.marks.round)
    }

    fn count_for_refusal(&self, proposal: &Proposal<'_>) -> Option<Count> {
        proposal.count_against_untried_call(&self.streak)
    }

    fn is_stuck(&self) -> bool {
        self.streak.length > 1
    }
}
