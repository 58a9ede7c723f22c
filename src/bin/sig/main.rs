//! The `sig` command: signatures, and audits of agents' logs.
//!
//! An audit flows one way: [`read`] turns a log into [`event`]s, [`replay`] takes them through the library's rounds,
//! [`run`] keeps what came of each call, and [`report`] shows it.

mod audit;
mod event;
mod fault;
mod inputs;
mod options;
mod printable;
mod read;
mod recent;
mod replay;
mod report;
mod run;
mod tools;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::Context as _;
use clap::Parser;

use options::Command;

const EXIT_REFUSED: u8 = 1;
const EXIT_ERROR: u8 = 2;

fn main() -> ExitCode {
    let status = match Command::parse() {
        Command::Hash { tool, args } => hash(&tool, &args),
        Command::Audit(options) => audit::run(&options),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        EXIT_ERROR
    }))
}

fn hash(tool: &str, args: &OsStr) -> anyhow::Result<u8> {
    let signature = sig::signature(tool, args.as_encoded_bytes()).context("the arguments have no signature")?;
    unless_closed(writeln!(io::stdout(), "{signature:016x}"))?;
    Ok(0)
}

/// A reader that has seen enough, such as `head`, is no error.
fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}

fn complain(message: &str) {
    say("error", AnsiColor::Red, message);
}

fn warn(message: &str) {
    say("warning", AnsiColor::Yellow, message);
}

fn say(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    // If standard error is closed too, there is no one left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable::line(message));
}
