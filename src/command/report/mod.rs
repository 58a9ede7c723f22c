//! The reports: JSON for programs, and for people the totals and the worst runs, in a terminal or on a page.

pub mod html;
pub mod json;
pub mod terminal;

use std::cmp::Reverse;

use crate::Verdict;
use crate::command::run::{Mark, Run};
use crate::replay::Counts;

/// The totals of any number of runs, and the worst few.
#[derive(Default)]
pub struct Summary {
    pub counts: Counts,
    pub runs: usize,
    pub looping_runs: usize,
    pub refusing_runs: usize,
    /// The inputs that could not be read, each with its error.
    pub errors: Vec<String>,
    /// How many files in folders were no logs.
    pub skipped: usize,
    /// The worst first.
    pub worst: Vec<Run>,
    room: usize,
}

/// One of the totals, in words.
pub struct Figure {
    pub mark: Mark,
    pub count: String,
    pub label: &'static str,
    pub remark: String,
}

impl Summary {
    pub fn new(room: usize) -> Self {
        Self { room, ..Self::default() }
    }

    pub fn count(&mut self, run: &Run) {
        self.counts += run.counts;
        self.runs += 1;
        self.looping_runs += usize::from(run.counts.loops > 0);
        self.refusing_runs += usize::from(run.counts.refused > 0);
    }

    /// Keeps `run` if it is among the worst. Of equals, the earlier comes first.
    pub fn rank(&mut self, run: Run) {
        let badness = |Run { counts, .. }: &Run| Reverse((counts.refused, counts.warned, counts.duplicates));
        self.worst.insert(self.worst.partition_point(|kept| badness(kept) <= badness(&run)), run);
        self.worst.truncate(self.room);
    }

    pub fn merge(&mut self, other: Self) {
        self.counts += other.counts;
        self.runs += other.runs;
        self.looping_runs += other.looping_runs;
        self.refusing_runs += other.refusing_runs;
        self.errors.extend(other.errors);
        other.worst.into_iter().for_each(|run| self.rank(run));
    }

    /// Says how many files were skipped, if any were.
    pub fn skipped_files(&self) -> Option<String> {
        let what = if self.skipped == 1 { "is no log" } else { "are no logs" };
        (self.skipped > 0).then(|| format!("{} that {what}", counted(self.skipped, "file")))
    }

    pub fn figures(&self) -> [Figure; 4] {
        let Counts { calls, duplicates, loops, refused, .. } = self.counts;
        let figure = |mark, count, one, many, remark| Figure {
            mark,
            count: grouped(count),
            label: if count == 1 { one } else { many },
            remark,
        };
        let share = |count: usize| format!("{:.1}%", 100.0 * count as f64 / calls.max(1) as f64);
        let within = |runs| format!("in {}", counted(runs, "run"));
        let saved = format!("{}, {}", share(refused), within(self.refusing_runs));
        [
            figure(Mark::New, calls, "call", "calls", within(self.runs)),
            figure(Mark::Duplicate, duplicates, "duplicate", "duplicates", share(duplicates) + " of calls"),
            figure(Mark::Warned, loops, "loop", "loops", within(self.looping_runs)),
            figure(Mark::Blocked, refused, "call saved", "calls saved", saved),
        ]
    }
}

/// The file, and which of its runs this is unless it is the first.
pub fn title(run: &Run) -> String {
    match &run.origin.agent {
        Some(agent) => format!("{} (agent {agent})", run.file),
        None if run.number > 0 => format!("{}:{} (run {})", run.file, run.origin.line, run.number),
        None => run.file.clone(),
    }
}

/// A run's counts, in words.
pub fn caption(run: &Run) -> String {
    let Counts { calls, duplicates, loops, refused, .. } = run.counts;
    let mut caption = counted(calls, "call");
    if duplicates > 0 {
        caption += &format!(", {}", counted(duplicates, "duplicate"));
    }
    if loops > 1 {
        caption += &format!(", {}", counted(loops, "loop"));
    }
    if refused > 0 {
        caption += &format!(", {} saved", grouped(refused));
    }
    caption
}

pub fn mark(verdict: Verdict) -> Mark {
    Mark::of(verdict, false)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}
