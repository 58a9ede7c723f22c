//! `sig hook install` and `uninstall`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context as _, ensure};

use super::Target;
use super::run::guard_options;
use super::settings::{HookCommand, Settings};
use crate::command::console::{unless_closed, warn};
use crate::command::printable;

pub fn install(target: &Target, config: Option<&Path>, script: Option<&Path>) -> anyhow::Result<()> {
    let protocol = target.harness.protocol();
    // `python -m` would look for the package in whichever project the harness is working on.
    ensure!(
        script.is_none_or(|script| script.extension().is_none_or(|extension| extension != "py")),
        "a harness needs a program to run, so run this as `sig hook install`, and not through `python -m`"
    );
    guard_options(config)?;
    let program = script.map_or_else(std::env::current_exe, std::path::absolute).context("cannot find this program")?;
    let command = HookCommand { program, config: config.map(std::path::absolute).transpose()? };

    let mut settings = target.settings()?;
    let old_config = settings.hook_entries().into_iter().find_map(|(_, old)| old.config);
    settings.add_hook(&command)?;
    let state = target.finish(&settings, ["Would install", "Installed", "Already installed"])?;
    let mut lines = vec![format!("{state} the guard for {} in {}", protocol.title, settings.path.display())];
    lines.extend(
        target.project.then_some(protocol.project_approval).into_iter().chain(protocol.approval).map(Into::into),
    );
    if !target.dry_run {
        lines.push(format!("Start a new session of {}. `sig hook status` then shows that it works.", protocol.title));
    }
    if let Some(switch) = settings.hooks_turned_off_by() {
        warn(&format!("{} runs no hook while that file has {switch}", protocol.title));
    }
    if let (Some(old), None) = (old_config, config) {
        warn(&format!("the options in {} no longer hold; to keep them, give --config again", old.display()));
    }
    say(&lines)
}

pub fn uninstall(target: &Target) -> anyhow::Result<()> {
    let mut settings = target.settings()?;
    settings.remove_hook()?;
    let state =
        target.finish(&settings, ["Would remove the guard from", "Removed the guard from", "No guard is in"])?;
    let mut lines = vec![format!("{state} {}", settings.path.display())];

    let others = Target { project: !target.project, ..*target }.settings().ok();
    if let Some(others) = others.filter(|others| others.path != settings.path && !others.hook_entries().is_empty()) {
        let (harness, flag) = (target.harness.protocol().name(), if target.project { "" } else { " --project" });
        let path = others.path.display();
        lines.push(format!("It is still installed in {path}. To remove it there: sig hook uninstall {harness}{flag}"));
    }
    say(&lines)
}

impl Target {
    fn settings(&self) -> anyhow::Result<Settings> {
        let protocol = self.harness.protocol();
        let path = if self.project { protocol.project_settings()? } else { protocol.user_settings()? };
        Settings::read(protocol, path).context("nothing was changed")
    }

    /// Writes or prints the settings, and gives the words for what it did.
    fn finish<'a>(&self, settings: &Settings, [shown, written, unchanged]: [&'a str; 3]) -> anyhow::Result<&'a str> {
        if !settings.is_changed() {
            Ok(unchanged)
        } else if self.dry_run {
            unless_closed(writeln!(io::stdout(), "{}", printable::lines(settings.text()).trim_end())).map(|()| shown)
        } else {
            settings.write().map(|()| written)
        }
    }
}

fn say(lines: &[String]) -> anyhow::Result<()> {
    unless_closed(lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", printable::line(line))))
}
