//! `sig hook run`: one event in, one reply out. Whatever goes wrong, the call goes ahead and the journal has the cause.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow, ensure};
use clap::Parser;
use serde_json::{Value, json};

use super::event::Event;
use super::journal::Journal;
use super::protocol::HarnessName;
use super::store::Store;
use super::{reply, session};
use crate::command::console::{complain, fault_in};
use crate::command::options::load_config;
use crate::error::panic_message;
use crate::transcript::for_command::decoded;
use crate::{Guard, GuardOptions};

const MAX_EVENT_BYTES: u64 = 64 << 20;

/// Answer one event on standard input; the harness runs this, and it always exits with 0
#[derive(Parser)]
#[command(name = "sig hook run", no_binary_name = true)]
pub struct Run {
    harness: HarnessName,
    /// The guard's options, as for `sig audit --config`
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// Takes the arguments that follow `sig hook run`.
pub fn run_from(arguments: &[OsString]) {
    survive_file_size_limit();
    let run = match Run::try_parse_from(arguments) {
        Err(help) if !help.use_stderr() => return drop(help.print()),
        parsed => parsed.map_err(|usage| anyhow!("bad arguments to `sig hook run`: {}", first_paragraph(&usage))),
    };
    let harness = run.as_ref().map_or("", |run| run.harness.protocol().name());
    let store = Store::locate();
    let answered = panic::catch_unwind(AssertUnwindSafe(|| {
        // The event is read first, so that the harness never finds the pipe closed.
        let text = read_event();
        run?.answer(store.as_ref().map_err(|error| anyhow!("{error:#}"))?, &text?)
    }));
    let reply = answered.unwrap_or_else(|panic| Err(anyhow!("a bug in libsig: {}", panic_message(&*panic))));
    let reply = reply.unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        if let Ok(store) = &store {
            Journal::of(store).add_failure(harness, &error);
        }
        // Without any output, Gemini CLI would take standard error for the reply.
        Some(json!({}))
    });
    if let Some(reply) = reply {
        // If the output is closed, the harness has stopped waiting.
        let _ = writeln!(io::stdout(), "{reply}");
    }
}

impl Run {
    fn answer(&self, store: &Store, text: &str) -> anyhow::Result<Option<Value>> {
        let (protocol, journal) = (self.harness.protocol(), Journal::of(store));
        journal.note_event(protocol.name())?;
        let mut event = Event::read(protocol, text)?;
        let (name, folder) = (event.name, std::mem::take(&mut event.folder));
        let outcome = session::take(protocol, store, event, || guard_options(self.config.as_deref()))?;
        journal.add_judgements(protocol.name(), &folder, &outcome.judgements);
        Ok(reply::reply(protocol, name, &outcome))
    }
}

/// The options in a config file, once they are known to make a guard.
pub fn guard_options(config: Option<&Path>) -> anyhow::Result<GuardOptions> {
    let Some(path) = config else { return Ok(GuardOptions::default()) };
    let options = load_config(path).map_err(|fault| anyhow!(fault_in(path.display(), &fault)))?;
    Guard::new(options.clone()).with_context(|| path.display().to_string())?;
    Ok(options)
}

fn read_event() -> anyhow::Result<String> {
    ensure!(!io::stdin().is_terminal(), "it reads a harness's event from standard input; try `sig hook install`");
    let mut bytes = Vec::new();
    decoded(io::stdin().lock()).take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).context("cannot read the event")?;
    ensure!(bytes.len() as u64 <= MAX_EVENT_BYTES, "the event is over the limit of {} MiB", MAX_EVENT_BYTES >> 20);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Writing past `ulimit -f` kills a process that does not handle this signal, and a harness may take that for a denial.
fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

fn first_paragraph(usage: &clap::Error) -> String {
    let text = usage.to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}
