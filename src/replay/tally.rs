//! Counts the calls, duplicates and loops of a run, in memory that does not grow with its length.

use std::hash::BuildHasher;
use std::ops::AddAssign;

use hashbrown::DefaultHashBuilder;
use lru::LruCache;
use serde::Serialize;

use super::Step;
use crate::signature::with_canonical;
use crate::{Call, Ruling, ToolResult, Verdict};

/// How many distinct calls are remembered, to count duplicates.
const REMEMBERED_CALLS: usize = 4096;
/// Verdicts at most this many calls apart belong to one loop.
const LOOP_GAP: usize = 10;

/// The counts of one run, or their sums over several. The fields' names are those of the JSON report.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub(crate) calls: usize,
    pub(crate) results: usize,
    pub(crate) rounds: usize,
    pub(crate) duplicates: usize,
    pub(crate) loops: usize,
    pub(crate) warned: usize,
    pub(crate) refused: usize,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.results += other.results;
        self.rounds += other.rounds;
        self.duplicates += other.duplicates;
        self.loops += other.loops;
        self.warned += other.warned;
        self.refused += other.refused;
    }
}

pub(super) struct Tally {
    pub counts: Counts,
    /// Where each call was last made.
    seen: LruCache<u64, usize>,
    hasher: DefaultHashBuilder,
    /// The last call with a verdict since the user spoke.
    last_verdict: Option<usize>,
}

impl Tally {
    pub fn new() -> Self {
        // A bounded cache would allocate all of its room at once, and most runs are short.
        let seen = LruCache::unbounded();
        Self { counts: Counts::default(), seen, hasher: DefaultHashBuilder::default(), last_verdict: None }
    }

    pub fn user_message(&mut self) {
        self.last_verdict = None;
    }

    pub fn add_round(&mut self) {
        self.counts.rounds += 1;
    }

    pub fn add_call<'a>(
        &mut self,
        call: &'a Call<'a>,
        result: Option<&'a ToolResult>,
        verdict: Verdict,
        rulings: &'a [Ruling],
    ) -> Step<'a> {
        let index = self.counts.calls;
        let duplicate_of = self.remember(call, index);
        let starts_loop =
            verdict > Verdict::Proceed && self.last_verdict.replace(index).is_none_or(|last| index - last > LOOP_GAP);
        self.counts += Counts {
            calls: 1,
            results: result.is_some().into(),
            rounds: 0,
            duplicates: duplicate_of.is_some().into(),
            loops: starts_loop.into(),
            warned: (verdict == Verdict::Warn).into(),
            refused: (verdict >= Verdict::Block).into(),
        };
        Step { index, call, result, verdict, rulings, duplicate_of, starts_loop }
    }

    /// Returns the index of the last equal call.
    fn remember(&mut self, call: &Call<'_>, index: usize) -> Option<usize> {
        let hash = |args: &[u8]| self.hasher.hash_one((&call.tool, args));
        let hash = with_canonical(&call.args, hash).unwrap_or_else(|_| hash(&call.args));
        let last = self.seen.put(hash, index);
        if self.seen.len() > REMEMBERED_CALLS {
            self.seen.pop_lru();
        }
        last
    }
}
