//! How well each tool has worked.

use std::num::NonZeroUsize;
use std::time::Duration;

use lru::LruCache;

use super::options::exceeds;
use super::{Record, Tuning};
use crate::result::check_score;
use crate::time::{micros, whole_micros};
use crate::{Error, Result, limits};

/// The score of a tool, or the quality of its results, when nothing is known.
const NEUTRAL: f64 = 0.5;

/// One tool's statistics, over the calls that ran.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effectiveness {
    /// The tool's name.
    pub tool: String,
    /// Calls that ended in a success or an error.
    pub uses: u64,
    /// Calls that succeeded.
    pub successes: u64,
    /// Successes that had a quality.
    pub scored: u64,
    /// The time that all uses took, in whole microseconds.
    pub total_duration: Duration,
    /// The mean quality of the scored successes, or 0.5 if there is none.
    pub mean_quality: f64,
    /// It has 3 or more uses and a success rate over 0.7, or what [`Tuning`] says. The context sets this.
    pub reliable: bool,
}

impl Effectiveness {
    /// The statistics of a tool that has not been used.
    pub fn new(tool: impl Into<String>) -> Self {
        let (tool, total_duration) = (tool.into(), Duration::ZERO);
        Self { tool, uses: 0, successes: 0, scored: 0, total_duration, mean_quality: NEUTRAL, reliable: false }
    }

    /// The share of uses that succeeded, or 0 if there is none.
    pub fn success_rate(&self) -> f64 {
        self.successes as f64 / self.uses.max(1) as f64
    }

    /// The mean time of a use.
    pub fn mean_duration(&self) -> Duration {
        Duration::from_micros(micros(self.total_duration) / self.uses.max(1))
    }

    /// 0.6·success rate + 0.4·mean quality, or 0.5 if the tool has not been used.
    pub fn score(&self) -> f64 {
        if self.uses == 0 { NEUTRAL } else { 0.6 * self.success_rate() + 0.4 * self.mean_quality }
    }

    fn add(&mut self, record: &Record) {
        self.uses = self.uses.saturating_add(1);
        self.total_duration = self.total_duration.saturating_add(record.duration);
        if !record.succeeded() {
            return;
        }
        self.successes = self.successes.saturating_add(1);
        if let Some(quality) = record.quality() {
            self.scored = self.scored.saturating_add(1);
            let earlier = self.mean_quality * (self.scored - 1) as f64;
            self.mean_quality = ((earlier + quality) / self.scored as f64).min(1.0);
        }
    }

    /// Brings the derived fields in line with the counts.
    fn settle(&mut self, tuning: &Tuning) {
        self.total_duration = whole_micros(self.total_duration);
        if self.scored == 0 {
            self.mean_quality = NEUTRAL;
        }
        self.reliable = self.uses >= tuning.reliable_uses.into() && exceeds(self.success_rate(), tuning.reliable_rate);
    }

    fn check(&self) -> Result<()> {
        let Self { uses, successes, scored, .. } = self;
        if successes > uses || scored > successes {
            return Err(Error::invalid(format!("{uses} uses cannot have {successes} successes with {scored} scored")));
        }
        check_score("mean_quality", self.mean_quality)
    }
}

/// The statistics of the most recently used tools.
#[derive(Debug)]
pub(super) struct Table(LruCache<String, Effectiveness>);

impl Table {
    /// A table of `rows`, of which the first is the least recently used.
    pub(super) fn new(rows: Vec<Effectiveness>, tuning: &Tuning) -> Result<Self> {
        let size = tuning.max_tools as usize;
        limits::check(rows.len(), size, "tools in the effectiveness table")?;
        // Sized afterwards, so that a new context reserves no memory.
        let mut table = LruCache::unbounded();
        table.resize(NonZeroUsize::new(size).unwrap_or(NonZeroUsize::MIN));
        for mut row in rows {
            row.check().map_err(|error| error.about(&format!("tool {:?}", row.tool)))?;
            row.settle(tuning);
            if let Some(twin) = table.put(row.tool.clone(), row) {
                return Err(Error::invalid(format!("tool {:?} is in the effectiveness table twice", twin.tool)));
            }
        }
        Ok(Self(table))
    }

    pub(super) fn add(&mut self, record: &Record, tuning: &Tuning) {
        let row = self.0.get_or_insert_mut_ref(record.tool(), || Effectiveness::new(record.tool()));
        row.add(record);
        row.settle(tuning);
    }

    pub(super) fn get(&self, tool: &str) -> Option<&Effectiveness> {
        self.0.peek(tool)
    }

    /// The least recently used first.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Effectiveness> {
        self.0.iter().rev().map(|(_, row)| row)
    }

    /// The best-scoring tool that mostly succeeds and is `eligible`. Ties go by name.
    pub(super) fn best(&self, tuning: &Tuning, eligible: impl Fn(&str) -> bool) -> Option<&Effectiveness> {
        self.rows()
            .filter(|row| exceeds(row.success_rate(), tuning.reliable_rate) && eligible(&row.tool))
            .min_by(|a, b| b.score().total_cmp(&a.score()).then_with(|| a.tool.cmp(&b.tool)))
    }
}
