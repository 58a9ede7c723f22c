//! Patterns in the latest calls: two that waste effort, and two that show progress.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Tuning;
use super::history::{History, Remembered};
use super::options::exceeds;

/// How much of a subject is kept. A pattern outlives the records that it came from, and must not pin their arguments.
const SUBJECT_BYTES: usize = 4096;

/// Which pattern was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PatternKind {
    /// Three or more calls, by any tools, have equal non-empty arguments.
    RedundantSearch,
    /// One tool has five or more scored calls of poor mean quality, and no unscored success.
    LowQualityLoop,
    /// Three or more successes in a row each build on the last.
    SequentialRefinement,
    /// Different tools give the same finding, or the same substantial result.
    ConvergentDiagnosis,
}

/// A pattern in a context's calls. While it goes on, its entry is updated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pattern {
    /// Which pattern it is.
    pub kind: PatternKind,
    /// The tools that take part: in call order for a refinement, otherwise distinct and sorted.
    pub tools: Vec<Arc<str>>,
    /// The canonical arguments of a redundant search, or the finding of a diagnosis; otherwise empty.
    /// Past 4,096 bytes it is cut, and ends in the length and a hash of the whole.
    pub subject: String,
    /// The calls that take part: the attempts of a loop, the steps of a refinement.
    pub count: u32,
}

/// The least recently seen first.
#[derive(Debug, Default)]
pub(super) struct Patterns(pub(super) VecDeque<Pattern>);

impl Patterns {
    /// Looks for patterns that the newest record of `history` is part of.
    pub(super) fn detect(&mut self, history: &History, tuning: &Tuning) {
        let calls = history.latest(tuning.pattern_window as usize + 1).filter(|call| call.record.counts());
        let Some(newest) = calls.clone().next() else { return };
        let window = Window { calls, newest, tuning };

        if let Some(found) = window.redundant_search() {
            self.note(found, tuning, has_same_subject);
        }
        if let Some(found) = window.low_quality_loop() {
            self.note(found, tuning, |old, new| old.tools == new.tools);
        }
        if let Some(found) = window.sequential_refinement() {
            let goes_on = found.count > tuning.refinement_steps;
            self.note(found, tuning, |_, _| goes_on);
        }
        if let Some(found) = window.convergent_diagnosis() {
            self.note(found, tuning, has_same_subject);
        }
    }

    /// Adds `found`, in place of the latest pattern of its kind that it continues.
    fn note(&mut self, found: Pattern, tuning: &Tuning, continues: impl Fn(&Pattern, &Pattern) -> bool) {
        let continued = self.0.iter().rposition(|old| old.kind == found.kind && continues(old, &found));
        let full = self.0.len() >= tuning.max_patterns as usize;
        if let Some(outdated) = continued.or(full.then_some(0)) {
            self.0.remove(outdated);
        }
        self.0.push_back(found);
    }
}

/// The latest calls that ran, newest first.
struct Window<'a, Calls> {
    calls: Calls,
    newest: &'a Remembered,
    tuning: &'a Tuning,
}

impl<'a, Calls: Iterator<Item = &'a Remembered> + Clone> Window<'a, Calls> {
    fn redundant_search(&self) -> Option<Pattern> {
        let args = &*self.newest.comparable;
        if matches!(args, b"{}" | b"[]" | b"null" | b"\"\"") {
            return None;
        }
        let equal = self.calls.clone().filter(|call| *call.comparable == *args);
        let count = equal.clone().count() as u32;
        (count >= self.tuning.search_calls).then(|| Pattern {
            kind: PatternKind::RedundantSearch,
            tools: distinct_tools(equal),
            subject: shortened(&String::from_utf8_lossy(args)),
            count,
        })
    }

    fn low_quality_loop(&self) -> Option<Pattern> {
        let (mut count, mut total) = (0, 0.0);
        for call in self.calls.clone().filter(|call| call.record.tool() == self.newest.record.tool()) {
            // Of the calls that ran, only an unscored success has no quality.
            total += call.record.quality()?;
            count += 1;
        }
        let poor = exceeds(self.tuning.low_quality, total / f64::from(count));
        (count >= self.tuning.low_quality_calls && poor).then(|| Pattern {
            kind: PatternKind::LowQualityLoop,
            tools: vec![self.newest.record.invocation.tool.clone()],
            subject: String::new(),
            count,
        })
    }

    fn sequential_refinement(&self) -> Option<Pattern> {
        let links = self.calls.clone().take_while(|call| call.refines).count();
        let steps = self.calls.clone().take(links + 1);
        let count = steps.clone().count() as u32;
        (links > 0 && count >= self.tuning.refinement_steps).then(|| {
            let mut tools: Vec<_> = steps.map(|call| call.record.invocation.tool.clone()).collect();
            tools.reverse();
            Pattern { kind: PatternKind::SequentialRefinement, tools, subject: String::new(), count }
        })
    }

    fn convergent_diagnosis(&self) -> Option<Pattern> {
        let newest = &self.newest.record;
        let by_finding =
            newest.finding().and_then(|finding| self.agreement(finding, |call| call.record.finding() == Some(finding)));
        by_finding.or_else(|| {
            let same =
                |call: &Remembered| call.substantial && call.record.succeeded() && call.record.digest == newest.digest;
            same(self.newest).then(|| self.agreement(&newest.excerpt, same))?
        })
    }

    fn agreement(&self, subject: &str, agrees: impl Fn(&Remembered) -> bool + Clone) -> Option<Pattern> {
        let agreeing = self.calls.clone().filter(move |call| agrees(call));
        let count = agreeing.clone().count() as u32;
        if count < self.tuning.convergent_tools {
            return None;
        }
        let tools = distinct_tools(agreeing);
        (tools.len() >= self.tuning.convergent_tools as usize).then(|| Pattern {
            kind: PatternKind::ConvergentDiagnosis,
            tools,
            subject: shortened(subject),
            count,
        })
    }
}

/// A short subject as it is. A long one is cut, and its length and hash keep it apart from others that start alike.
fn shortened(subject: &str) -> String {
    if subject.len() <= SUBJECT_BYTES {
        return subject.to_owned();
    }
    let start = &subject[..subject.floor_char_boundary(SUBJECT_BYTES)];
    let hash = twox_hash::XxHash3_64::oneshot(subject.as_bytes());
    format!("{start}{}{hash:016x})", cut_mark(subject))
}

fn cut_mark(subject: &str) -> String {
    format!("... ({} bytes, hash ", subject.len())
}

/// A snapshot of release 0.1.0 holds long subjects whole. One is hashed only if it has the length that `new` states.
fn has_same_subject(old: &Pattern, new: &Pattern) -> bool {
    let (old, new) = (&old.subject, &new.subject);
    old == new || old.len() > SUBJECT_BYTES && new.contains(&cut_mark(old)) && shortened(old) == *new
}

fn distinct_tools<'a>(calls: impl Iterator<Item = &'a Remembered>) -> Vec<Arc<str>> {
    let mut tools: Vec<_> = calls.map(|call| call.record.invocation.tool.clone()).collect();
    tools.sort_unstable();
    tools.dedup();
    tools
}
