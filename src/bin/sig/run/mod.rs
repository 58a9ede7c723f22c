//! What is kept of a replayed run. None of it grows in memory with the run's length.

mod step;
mod timeline;

use std::hash::BuildHasher;
use std::io::{self, BufWriter, Write};
use std::ops::AddAssign;
use std::sync::Arc;

use hashbrown::DefaultHashBuilder;
use lru::LruCache;
use serde::Serialize;
use sig::transcript::Origin;
use sig::{Call, Rule, Ruling, Verdict};
use tempfile::SpooledTempFile;

pub use step::Step;
pub use timeline::{Cell, Detail, Mark, Timeline};

use crate::printable;

/// How many distinct calls are remembered, to count duplicates.
const REMEMBERED_CALLS: usize = 4096;
/// Verdicts at most this many calls apart belong to one loop.
const LOOP_GAP: usize = 10;
/// Verdicts past this size wait in a temporary file.
const SPOOL_BYTES: usize = 256 << 10;
const EVIDENCE_BYTES: usize = 400;

/// Which costly parts of a run to keep. Only some reports need them.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    pub verdicts: bool,
    pub details: bool,
}

/// The counts of one run, or their sums over several. The fields' names are those of the JSON report.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub calls: usize,
    pub results: usize,
    pub rounds: usize,
    pub duplicates: usize,
    pub loops: usize,
    pub warned: usize,
    pub refused: usize,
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

pub struct Run {
    pub file: String,
    /// Counts the runs of its file from 0.
    pub number: usize,
    pub origin: Origin,
    pub counts: Counts,
    pub timeline: Timeline,
    /// The first warning, block and stop of the loop that went furthest.
    pub evidence: Vec<Evidence>,
    /// Every verdict as JSON, with commas between.
    pub verdicts: Option<BufWriter<SpooledTempFile>>,
}

impl Run {
    pub fn verdict(&self) -> Verdict {
        strongest(&self.evidence)
    }
}

#[derive(Clone)]
pub struct Evidence {
    pub call: usize,
    pub tool: String,
    pub args: String,
    pub ruling: Ruling,
}

fn strongest(evidence: &[Evidence]) -> Verdict {
    evidence.last().map_or(Verdict::Proceed, |last| last.ruling.verdict)
}

pub struct Recorder {
    run: Run,
    keep: Keep,
    /// Where each call was last made.
    seen: LruCache<u64, usize>,
    hasher: DefaultHashBuilder,
    /// The evidence of the latest loop, and its last call with a verdict.
    ladder: Vec<Evidence>,
    last_verdict: Option<usize>,
    after_user: bool,
    after_compaction: bool,
}

impl Recorder {
    pub fn new(file: &str, number: usize, origin: Origin, keep: Keep) -> Self {
        let (counts, timeline, evidence, verdicts) = Default::default();
        Self {
            run: Run { file: file.to_owned(), number, origin, counts, timeline, evidence, verdicts },
            keep,
            // A bounded cache would allocate all of its room at once, and most runs are short.
            seen: LruCache::unbounded(),
            hasher: DefaultHashBuilder::default(),
            ladder: Vec::new(),
            last_verdict: None,
            after_user: false,
            after_compaction: false,
        }
    }

    pub fn user_message(&mut self) {
        self.after_user = self.run.counts.calls > 0;
        self.last_verdict = None;
    }

    pub fn compaction(&mut self) {
        self.after_compaction = true;
    }

    pub fn step(&mut self, step: &Step<'_>) -> io::Result<()> {
        let index = self.run.counts.calls;
        let duplicate_of = self.remember(step.call, index);
        let starts_loop = step.verdict > Verdict::Proceed
            && self.last_verdict.replace(index).is_none_or(|last| index - last > LOOP_GAP);
        self.run.counts += Counts {
            calls: 1,
            results: step.result.is_some().into(),
            rounds: step.opens_round.into(),
            duplicates: duplicate_of.is_some().into(),
            loops: starts_loop.into(),
            warned: (step.verdict == Verdict::Warn).into(),
            refused: (step.verdict >= Verdict::Block).into(),
        };

        if starts_loop {
            self.ladder.clear();
        }
        for ruling in step.rulings {
            self.add_evidence(index, step.call, ruling);
            if self.keep.verdicts {
                self.spool(index, step.call, ruling)?;
            }
        }
        self.run.timeline.push(Cell {
            mark: Mark::of(step.verdict, duplicate_of.is_some()),
            after_user: std::mem::take(&mut self.after_user),
            after_compaction: std::mem::take(&mut self.after_compaction),
            detail: self.keep.details.then(|| Arc::new(Detail::new(step, duplicate_of))),
        });
        Ok(())
    }

    pub fn finish(self) -> Run {
        self.run
    }

    /// Returns the index of the last equal call.
    fn remember(&mut self, call: &Call<'_>, index: usize) -> Option<usize> {
        let canonical = sig::canonical(&call.args);
        let args = canonical.as_ref().map_or(&*call.args, String::as_bytes);
        let last = self.seen.put(self.hasher.hash_one((&call.tool, args)), index);
        if self.seen.len() > REMEMBERED_CALLS {
            self.seen.pop_lru();
        }
        last
    }

    fn add_evidence(&mut self, index: usize, call: &Call<'_>, ruling: &Ruling) {
        if ruling.verdict <= strongest(&self.ladder) {
            return;
        }
        let start = |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(EVIDENCE_BYTES)]).into_owned();
        let (tool, args) = (start(call.tool.as_bytes()), start(&call.args));
        self.ladder.push(Evidence { call: index, tool, args, ruling: ruling.clone() });
        if ruling.verdict > self.run.verdict() {
            self.run.evidence.clone_from(&self.ladder);
        }
    }

    fn spool(&mut self, index: usize, call: &Call<'_>, ruling: &Ruling) -> io::Result<()> {
        #[derive(Serialize)]
        struct Entry<'a> {
            call: usize,
            action: Verdict,
            rule: Rule,
            message: &'a str,
            tool: &'a str,
            count: u32,
        }
        let Ruling { verdict, rule, count, ref message, .. } = *ruling;
        let entry = Entry { call: index, action: verdict, rule, message, tool: &call.tool, count };
        let comma = if self.run.verdicts.is_some() { "," } else { "" };
        let spool = self.run.verdicts.get_or_insert_with(|| BufWriter::new(SpooledTempFile::new(SPOOL_BYTES)));
        write!(spool, "{comma}{}", printable::json(&entry))
    }
}
