//! `sig hook status`: whether the guard works, and what it has done.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use clap::ValueEnum;
use indicatif::HumanDuration;

use super::journal::{Entry, Journal, What};
use super::protocol::{HarnessName, Protocol};
use super::run::guard_options;
use super::settings::Settings;
use super::store::{Store, cannot_write, open_private};
use crate::Verdict;
use crate::command::console::unless_closed;
use crate::command::printable;
use crate::guard::Quote;

const MOST_ENTRIES: usize = 12;

pub fn show() -> anyhow::Result<()> {
    let store = Store::locate()?;
    let journal = Journal::of(&store);
    let mut lines = Vec::new();
    for harness in HarnessName::value_variants() {
        lines.extend(describe_harness(harness.protocol(), &journal));
    }
    lines.extend([String::new(), format!("State: {}", store.folder.display())]);
    if let Err(error) = try_writing(&store) {
        lines.push(format!("  problem: {}: {error}; every call goes ahead unguarded", cannot_write(&store.folder)));
    }
    lines.push(String::new());
    match journal.entries() {
        Ok(entries) => lines.extend(describe_entries(&entries)),
        Err(error) => lines.push(format!("The journal cannot be read: {error}")),
    }
    unless_closed(lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", printable::line(line))))
}

fn describe_harness(protocol: &'static Protocol, journal: &Journal<'_>) -> Vec<String> {
    // A folder that cannot be found has no settings.
    let mut paths: Vec<_> = [protocol.user_settings(), protocol.project_settings()].into_iter().flatten().collect();
    paths.dedup();
    let last_change = paths.iter().filter_map(|path| path.metadata().ok()?.modified().ok()).max();
    let mut details: Vec<_> = paths.iter().flat_map(|path| describe_settings(protocol, path.clone())).collect();
    let heard = journal.last_event(protocol.name());
    if details.is_empty() && heard.is_none() {
        return vec![format!("{}: not installed", protocol.name())];
    } else if details.is_empty() {
        details.push("not installed for you or for this folder".to_owned());
    }
    details.push(match (heard, protocol.approval) {
        (None, approval) => format!("no event heard yet. {}", approval.unwrap_or("Start a new session.")),
        (Some(time), Some(approval)) if heard < last_change => {
            format!("last heard an event {}, before the settings changed. {approval}", ago(time))
        }
        (Some(time), _) => format!("last heard an event {}", ago(time)),
    });
    // Claude Code has personal settings beside a project's. Any of the files can turn off the hooks of the others.
    paths.extend(paths.last().map(|path| path.with_extension("local.json")));
    for settings in paths.into_iter().filter_map(|path| Settings::read(protocol, path).ok()) {
        let problem = |cause| format!("problem: no hook runs while {} has {cause}", settings.path.display());
        details.extend(settings.hooks_turned_off_by().map(problem));
    }
    [format!("{}:", protocol.name())].into_iter().chain(details.iter().map(|line| format!("  {line}"))).collect()
}

fn describe_settings(protocol: &'static Protocol, path: PathBuf) -> Vec<String> {
    let settings = match Settings::read(protocol, path) {
        Ok(settings) => settings,
        Err(error) => return vec![format!("problem: {error:#}")],
    };
    let entries = settings.hook_entries();
    let Some((_, command)) = entries.first() else { return Vec::new() };
    let mut lines = vec![format!("installed in {}", settings.path.display())];
    lines.extend(command.config.iter().map(|config| format!("options from {}", config.display())));

    let missing_event = protocol.events.iter().find(|event| entries.iter().all(|(name, _)| name != *event));
    let is_gone = command.program.is_absolute() && !command.program.exists();
    let problems = [
        missing_event.map(|event| format!("it is not set for {event}; install it again")),
        is_gone.then(|| format!("{} is gone; install it again", command.program.display())),
        guard_options(command.config.as_deref()).err().map(|error| format!("{error:#}")),
    ];
    lines.extend(problems.into_iter().flatten().map(|problem| format!("problem: {problem}")));
    lines
}

fn try_writing(store: &Store) -> io::Result<()> {
    let path = store.folder.join(format!("trial-{}", std::process::id()));
    let written = open_private(&path, File::options().write(true))?.write_all(b"trial");
    fs::remove_file(&path).and(written)
}

fn describe_entries(entries: &[Entry]) -> Vec<String> {
    if entries.is_empty() {
        return vec!["Nothing has happened lately that needed the guard.".to_owned()];
    }
    let mut lines = vec!["Lately, the newest first:".to_owned()];
    let repeats = entries.chunk_by(|a, b| (&a.harness, &a.what) == (&b.harness, &b.what));
    for repeated in repeats.rev().take(MOST_ENTRIES) {
        let Some(Entry { time, harness, what }) = repeated.last() else { continue };
        let (heading, reason) = match what {
            What::Failed { cause } => ("failed, and let the agent go ahead".to_owned(), cause.clone()),
            What::Judged { folder, tool, judgement } => {
                let verb = match judgement.verdict {
                    Verdict::Stop => "stopped the agent at",
                    Verdict::Block => "blocked",
                    _ => "warned of",
                };
                let message = judgement.worded(0, &Quote::ThisCall).message;
                (format!("{verb} {tool} by the rule {}, in {folder}", judgement.rule), message)
            }
        };
        let source = if harness.is_empty() { "hook" } else { harness };
        let times = if repeated.len() > 1 { format!(" ({} times)", repeated.len()) } else { String::new() };
        lines.extend([format!("  {}, {source}: {heading}{times}", ago(*time)), format!("    {reason}")]);
    }
    lines
}

fn ago(time: SystemTime) -> String {
    format!("{} ago", HumanDuration(time.elapsed().unwrap_or_default()))
}
