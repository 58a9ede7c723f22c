//! `sig audit`. It works on files in parallel, and prints their findings in order.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context as _, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::console::{EXIT_ERROR, EXIT_REFUSED, complain, fault_in, unless_closed, warn};
use super::inputs::{self, Input, STANDARD_INPUT};
use super::options::Audit;
use super::report::{self, Summary};
use super::run::{Recorder, Run};
use crate::replay::Replayer;

const TERMINAL_RUNS: usize = 5;
const PAGE_RUNS: usize = 100;
/// How many files are audited before their findings are printed, in order.
const BATCH_FILES: usize = 128;

pub fn run(options: &Audit) -> anyhow::Result<u8> {
    let replayer = options.replayer()?;
    let inputs = find_inputs(options)?;
    let page = options.html.as_deref().map(|path| create_page(path, &inputs).map(|file| (file, path))).transpose()?;
    let (terminal_runs, page_runs) = (options.top.unwrap_or(TERMINAL_RUNS), options.top.unwrap_or(PAGE_RUNS));
    let room = if page.is_some() { page_runs } else { terminal_runs };

    let progress = progress_bar(&inputs);
    let auditor = Auditor { options, replayer, progress, room };
    let summary = auditor.audit_all(&inputs);
    auditor.progress.finish_and_clear();
    let summary = summary?;

    if !options.json && summary.runs > 0 {
        let mut text = Vec::new();
        report::terminal::write(&mut text, &summary, terminal_runs)?;
        unless_closed(anstream::stdout().write_all(&text))?;
    }
    if let Some((mut file, path)) = page {
        let written = report::html::write(&mut file, &summary, page_runs).and_then(|()| file.flush());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(match () {
        () if !summary.errors.is_empty() => EXIT_ERROR,
        () if summary.counts.refused > 0 => EXIT_REFUSED,
        () => 0,
    })
}

fn find_inputs(options: &Audit) -> anyhow::Result<Vec<Input>> {
    if options.paths.is_empty() {
        ensure!(!io::stdin().is_terminal(), "give a file or a folder of logs, or pipe one in; see `sig audit --help`");
        return Ok(inputs::expand(Path::new(STANDARD_INPUT)));
    }
    Ok(options.paths.iter().flat_map(|path| inputs::expand(path)).collect())
}

fn create_page(path: &Path, inputs: &[Input]) -> anyhow::Result<BufWriter<File>> {
    // `sig audit --html *.jsonl` must not cost anyone their first log.
    let is_input = |page| inputs.iter().any(|input| input.path.canonicalize().is_ok_and(|input| input == page));
    ensure!(
        !inputs::has_log_extension(path) && !path.canonicalize().is_ok_and(is_input),
        "--html names the page to write, and {} looks like a log",
        path.display()
    );
    File::create(path).map(BufWriter::new).with_context(|| format!("cannot write {}", path.display()))
}

/// It draws only when standard error is a terminal.
fn progress_bar(inputs: &[Input]) -> ProgressBar {
    let (bar, template) = match inputs.iter().map(|input| input.bytes).sum() {
        0 => (ProgressBar::no_length(), "{spinner} {bytes}"),
        bytes => (ProgressBar::new(bytes), "{bar:30.cyan/dim} {bytes} of {total_bytes}, {eta} left"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid").progress_chars("━━─"))
}

struct Auditor<'a> {
    options: &'a Audit,
    replayer: Replayer,
    progress: ProgressBar,
    /// How many of the worst runs the reports show.
    room: usize,
}

/// What one file gave.
struct Findings {
    summary: Summary,
    /// Runs that wait to be printed as JSON. They are counted, and not yet ranked.
    unprinted: Vec<Run>,
    warnings: Vec<String>,
}

impl Auditor<'_> {
    fn audit_all(&self, inputs: &[Input]) -> anyhow::Result<Summary> {
        let threads = self.options.threads.map_or(0, |threads| threads.get().min(BATCH_FILES));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build()?;
        let mut summary = Summary::new(self.room);
        for batch in inputs.chunks(BATCH_FILES) {
            let found: Vec<_> = pool.install(|| batch.par_iter().with_max_len(1).map(|it| self.audit(it)).collect());
            self.progress.suspend(|| publish(found, &mut summary))?;
        }
        Ok(summary)
    }

    fn audit(&self, input: &Input) -> Findings {
        let file = input.path.to_string_lossy();
        let (mut summary, mut unprinted) = (Summary::new(self.room), Vec::new());
        let finished = |replayed| {
            let run = Run::new(&file, replayed);
            summary.count(&run);
            if self.options.json { unprinted.push(run) } else { summary.rank(run) }
        };
        let new_recorder = || Recorder::new(self.options.keep());
        let (warnings, outcome) = match input.open() {
            Ok(source) => self.replayer.replay(self.progress.wrap_read(source), new_recorder, finished),
            Err(fault) => (Vec::new(), Err(fault)),
        };
        let warnings = warnings.iter().map(|warning| fault_in(&file, warning)).collect();
        summary.errors.extend(outcome.err().map(|fault| fault_in(&file, &fault)));
        unprinted.sort_by_key(|run| run.number);
        Findings { summary, unprinted, warnings }
    }
}

fn publish(found: Vec<Findings>, total: &mut Summary) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for Findings { mut summary, unprinted, warnings } in found {
        warnings.iter().for_each(|warning| warn(warning));
        summary.errors.iter().for_each(|error| complain(error));
        for mut run in unprinted {
            unless_closed(report::json::write(&mut out, &mut run))?;
            summary.rank(run);
        }
        total.merge(summary);
    }
    unless_closed(out.flush())
}
