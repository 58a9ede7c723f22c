//! The `sig` command: signatures, audits of agents' logs, and the live `hook`.
//!
//! An audit flows one way: `transcript` turns a log into events, `replay` takes them through the library's rounds,
//! `run` keeps what came of each call, and `report` shows it.

mod audit;
mod console;
mod hook;
mod inputs;
mod options;
mod printable;
mod report;
mod run;
mod spool;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context as _;
use clap::Parser;

use console::{EXIT_ERROR, complain, unless_closed};
use options::Command;

/// Runs the command, and returns its exit status. The first argument is the program's name.
///
/// If an interpreter runs the command, `script` is the file that starts it.
pub fn run(arguments: Vec<OsString>, script: Option<&Path>) -> u8 {
    // A harness takes a failed hook for a denial, so not even bad arguments may give it an error status.
    if let [_, command, verb, rest @ ..] = &arguments[..]
        && command == "hook"
        && verb == "run"
    {
        hook::run_from(rest);
        return 0;
    }
    let status = match Command::try_parse_from(arguments) {
        Ok(Command::Hash { tool, args }) => hash(&tool, &args),
        Ok(Command::Audit(options)) => audit::run(&options),
        Ok(Command::Hook(hook)) => hook.execute(script),
        Err(usage) => Ok(show_usage(&usage)),
    };
    status.unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        EXIT_ERROR
    })
}

/// Prints the help, the version, or what is wrong with the arguments.
fn show_usage(usage: &clap::Error) -> u8 {
    // If the output is closed, there is no one left to tell.
    let _ = usage.print();
    if usage.use_stderr() { EXIT_ERROR } else { 0 }
}

fn hash(tool: &str, args: &OsStr) -> anyhow::Result<u8> {
    let signature = crate::signature(tool, args.as_encoded_bytes()).context("the arguments have no signature")?;
    unless_closed(writeln!(io::stdout(), "{signature:016x}"))?;
    Ok(0)
}
