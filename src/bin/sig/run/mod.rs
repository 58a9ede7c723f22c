//! What is kept of a replayed run. None of it grows in memory with the run's length.

mod timeline;

use std::hash::BuildHasher;
use std::io::{BufWriter, Write};
use std::ops::AddAssign;
use std::sync::Arc;

use hashbrown::DefaultHashBuilder;
use serde::Serialize;
use sig::{Call, Rule, Ruling, ToolResult, Verdict};
use tempfile::SpooledTempFile;

pub use timeline::{Cell, Detail, Mark, Timeline};

use crate::event::Origin;
use crate::fault::Result;
use crate::printable;
use crate::recent::Recent;

/// How many distinct calls are remembered, to count duplicates.
const REMEMBERED_CALLS: usize = 4096;
/// Verdicts at most this many calls apart belong to one loop.
const LOOP_GAP: usize = 10;
/// Verdicts past this size wait in a temporary file.
const SPOOL_BYTES: usize = 256 << 10;
const EVIDENCE_BYTES: usize = 400;

/// The costly parts of a run that the reports need.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    pub verdicts: bool,
    pub details: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub calls: usize,
    pub results: usize,
    pub rounds: usize,
    pub duplicates: usize,
    pub loops: usize,
    pub warned: usize,
    pub refused: usize,
}

impl AddAssign for Tally {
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
    pub tally: Tally,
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

/// One call, and what the guard made of it.
pub struct Step<'a> {
    pub call: &'a Call<'a>,
    pub result: Option<&'a ToolResult>,
    pub opens_round: bool,
    pub verdict: Verdict,
    pub rulings: &'a [Ruling],
}

pub struct Recorder {
    run: Run,
    keep: Keep,
    /// Where each call was last made.
    seen: Recent<u64, usize, REMEMBERED_CALLS>,
    hasher: DefaultHashBuilder,
    /// The evidence of the latest loop, and its last call with a verdict.
    ladder: Vec<Evidence>,
    last_verdict: Option<usize>,
    after_user: bool,
    after_compaction: bool,
}

impl Recorder {
    pub fn new(file: &str, number: usize, origin: Origin, keep: Keep) -> Self {
        let (tally, timeline, evidence, verdicts) = Default::default();
        Self {
            run: Run { file: file.to_owned(), number, origin, tally, timeline, evidence, verdicts },
            keep,
            seen: Recent::default(),
            hasher: DefaultHashBuilder::default(),
            ladder: Vec::new(),
            last_verdict: None,
            after_user: false,
            after_compaction: false,
        }
    }

    pub fn user_message(&mut self) {
        self.after_user = self.run.tally.calls > 0;
        self.last_verdict = None;
    }

    pub fn compaction(&mut self) {
        self.after_compaction = true;
    }

    pub fn step(&mut self, step: &Step<'_>) -> Result<()> {
        let index = self.run.tally.calls;
        let duplicate_of = self.remember(step.call, index);
        let starts_loop = step.verdict > Verdict::Proceed
            && self.last_verdict.replace(index).is_none_or(|last| index - last > LOOP_GAP);
        self.run.tally += Tally {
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
        self.seen.replace(self.hasher.hash_one((&call.tool, args)), index)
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

    fn spool(&mut self, index: usize, call: &Call<'_>, ruling: &Ruling) -> Result<()> {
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
        Ok(write!(spool, "{comma}{}", printable::json(&entry))?)
    }
}
