//! What is kept of a replayed run. None of it grows in memory with the run's length.

mod timeline;

use std::sync::Arc;

pub use timeline::{Cell, Detail, Mark, Timeline};

use crate::command::printable;
use crate::command::spool::Spooled;
use crate::replay::{self, Counts, Replayed, Step};
use crate::transcript::{Fault, Origin};
use crate::{Call, Ruling, Verdict};

const EVIDENCE_BYTES: usize = 400;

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
    pub verdicts: Option<Spooled>,
}

impl Run {
    pub fn new(file: &str, Replayed { number, origin, counts, recorder }: Replayed<Recorder>) -> Self {
        let Recorder { timeline, evidence, verdicts, .. } = recorder;
        Self { file: file.to_owned(), number, origin, counts, timeline, evidence, verdicts }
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

/// Gathers the parts of a [`Run`] while it is replayed.
#[derive(Default)]
pub struct Recorder {
    keeps_details: bool,
    timeline: Timeline,
    evidence: Vec<Evidence>,
    verdicts: Option<Spooled>,
    /// The evidence of the latest loop.
    ladder: Vec<Evidence>,
    after_user: bool,
    after_compaction: bool,
}

impl replay::Recorder for Recorder {
    fn step(&mut self, step: &Step<'_>) -> Result<(), Fault> {
        if step.starts_loop {
            self.ladder.clear();
        }
        for ruling in step.rulings {
            self.add_evidence(step.index, step.call, ruling);
        }
        if let Some(verdicts) = &mut self.verdicts {
            for verdict in step.reported_verdicts() {
                let comma = if verdicts.is_empty() { "" } else { "," };
                verdicts.push(format!("{comma}{}", printable::json(&verdict)).as_bytes())?;
            }
        }
        self.timeline.push(Cell {
            mark: Mark::of(step.verdict, step.duplicate_of.is_some()),
            after_user: std::mem::take(&mut self.after_user) && step.index > 0,
            after_compaction: std::mem::take(&mut self.after_compaction),
            detail: self.keeps_details.then(|| Arc::new(Detail::new(step))),
        });
        Ok(())
    }

    fn user_message(&mut self) {
        self.after_user = true;
    }

    fn compaction(&mut self) {
        self.after_compaction = true;
    }
}

impl Recorder {
    /// Only some reports need the costly parts: every verdict, and each call's details.
    pub fn new(verdicts: Option<Spooled>, keeps_details: bool) -> Self {
        Self { verdicts, keeps_details, ..Self::default() }
    }

    fn add_evidence(&mut self, index: usize, call: &Call<'_>, ruling: &Ruling) {
        if ruling.verdict <= strongest(&self.ladder) {
            return;
        }
        let start = |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(EVIDENCE_BYTES)]).into_owned();
        let (tool, args) = (start(call.tool.as_bytes()), start(&call.args));
        self.ladder.push(Evidence { call: index, tool, args, ruling: ruling.clone() });
        if ruling.verdict > strongest(&self.evidence) {
            self.evidence.clone_from(&self.ladder);
        }
    }
}
