//! `sig audit`. It works on files in parallel, and prints their findings in order.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context as _, ensure};
use file_id::get_file_id;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::console::{EXIT_ERROR, EXIT_REFUSED, complain, fault_in, note, unless_closed, warn};
use super::inputs::{self, Input, STANDARD_INPUT, Skip};
use super::options::Audit;
use super::report::json::Lines;
use super::report::{self, Summary};
use super::run::{Recorder, Run};
use super::spool::Spool;
use crate::replay::Replayer;
use crate::transcript::Fault;

const TERMINAL_RUNS: usize = 5;
const PAGE_RUNS: usize = 100;
/// How many files are audited before their findings are printed, in order.
const BATCH_FILES: usize = 128;

pub fn run(options: &Audit) -> anyhow::Result<u8> {
    let replayer = options.replayer()?;
    let inputs = find_inputs(options)?;
    let page = options.html.as_deref().map(|path| create_page(path, &inputs).map(|file| (file, path))).transpose()?;
    let (terminal_runs, page_runs) = (options.top.unwrap_or(TERMINAL_RUNS), options.top.unwrap_or(PAGE_RUNS));
    let room = match () {
        () if page.is_some() => page_runs,
        () if options.json => 0,
        () => terminal_runs,
    };

    let progress = progress_bar(&inputs);
    let auditor = Auditor { options, replayer, progress, room };
    let summary = auditor.audit_all(&inputs);
    auditor.progress.finish_and_clear();
    let summary = summary?;

    if !options.json && summary.runs > 0 {
        let mut text = Vec::new();
        report::terminal::write(&mut text, &summary, terminal_runs)?;
        unless_closed(anstream::stdout().write_all(&text))?;
    } else if let Some(files) = summary.skipped_files() {
        note(&format!("skipped {files}; to list them: --show-skipped"));
    }
    if let Some((mut file, path)) = page {
        let written = report::html::write(&mut file, &summary, page_runs).and_then(|()| file.flush());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    ensure!(summary.runs > 0 || !summary.errors.is_empty(), "there is nothing to audit: no file is a log");
    Ok(match () {
        () if !summary.errors.is_empty() => EXIT_ERROR,
        () if summary.counts.refused > 0 => EXIT_REFUSED,
        () => 0,
    })
}

fn find_inputs(options: &Audit) -> anyhow::Result<Vec<Input>> {
    if options.paths.is_empty() {
        ensure!(!io::stdin().is_terminal(), "give a file or a folder of logs, or pipe one in; see `sig audit --help`");
        return Ok(inputs::expand(&[STANDARD_INPUT.into()]));
    }
    Ok(inputs::expand(&options.paths))
}

fn create_page(path: &Path, inputs: &[Input]) -> anyhow::Result<BufWriter<File>> {
    // `sig audit --html *.jsonl` must not cost anyone their first log.
    let is_input = |page| {
        let mut logs = inputs.iter().filter(|input| input.skip().is_none());
        logs.any(|log| get_file_id(&log.path).is_ok_and(|log| log == page))
    };
    ensure!(
        !inputs::looks_like_log(path) && !get_file_id(path).is_ok_and(is_input),
        "--html names the page to write, and {} looks like a log",
        path.display()
    );
    File::create(path).map(BufWriter::new).with_context(|| format!("cannot write {}", path.display()))
}

/// It draws only when standard error is a terminal.
fn progress_bar(inputs: &[Input]) -> ProgressBar {
    let (bar, template) = match inputs.iter().map(Input::bytes).sum() {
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
    lines: Lines,
    warnings: Vec<Fault>,
    skip: Option<Skip>,
}

impl Auditor<'_> {
    fn audit_all(&self, inputs: &[Input]) -> anyhow::Result<Summary> {
        let threads = self.options.threads.map_or(0, |threads| threads.get().min(BATCH_FILES));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build()?;
        let mut summary = Summary::new(self.room);
        for batch in inputs.chunks(BATCH_FILES) {
            let spool = Spool::new();
            let audit = |input| self.audit(input, &spool);
            let found = pool.install(|| batch.par_iter().with_max_len(1).map(audit).collect::<io::Result<_>>())?;
            self.progress.suspend(|| self.publish(batch, found, &mut summary))?;
        }
        Ok(summary)
    }

    /// A fault of the input is among the findings. It fails only if the output cannot be kept.
    fn audit(&self, input: &Input, spool: &Spool) -> io::Result<Findings> {
        let (mut summary, mut lines) = (Summary::new(self.room), Lines::new(spool.clone()));
        if let skip @ Some(_) = input.skip() {
            return Ok(Findings { summary, lines, warnings: Vec::new(), skip });
        }
        let file = input.path.to_string_lossy();
        let mut kept = Ok(());
        let finished = |replayed| {
            let mut run = Run::new(&file, replayed);
            if self.options.json && kept.is_ok() {
                kept = lines.add(&mut run);
            }
            summary.count(&run);
            summary.rank(run);
        };
        let new_recorder = || Recorder::new(self.options.json.then(|| spool.text()), self.options.html.is_some());
        let (mut warnings, outcome) = match input.open().and_then(|it| inputs::unpacked(self.progress.wrap_read(it))) {
            Ok(log) => self.replayer.replay(log, new_recorder, finished),
            Err(error) => (Vec::new(), Err(error.into())),
        };
        let skip = outcome.as_ref().err().filter(|_| summary.runs == 0).and_then(|fault| input.excuse(fault));
        match skip {
            Some(_) => warnings.clear(),
            None => summary.errors.extend(outcome.err().map(|fault| fault_in(&file, &fault))),
        }
        kept.map(|()| Findings { summary, lines, warnings, skip })
    }

    fn publish(&self, inputs: &[Input], found: Vec<Findings>, total: &mut Summary) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for (input, Findings { summary, lines, warnings, skip }) in inputs.iter().zip(found) {
            let file = input.path.display();
            match skip {
                // It may well hold logs, so the user must hear of it.
                Some(skip @ Skip::Archive) => warn(&format!("{file}: skipped: {}", skip.reason())),
                Some(skip) if self.options.show_skipped => note(&format!("{file}: skipped: {}", skip.reason())),
                _ => {}
            }
            warnings.iter().for_each(|warning| warn(&fault_in(&file, warning)));
            summary.errors.iter().for_each(|error| complain(error));
            unless_closed(lines.print(&mut out))?;
            total.skipped += usize::from(skip.is_some());
            total.merge(summary);
        }
        unless_closed(out.flush())
    }
}
