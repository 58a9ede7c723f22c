//! The `sig` command: signatures, and audits of agents' logs.
//!
//! An audit flows one way: [`sig::transcript`] turns a log into events, [`replay`] takes them through the library's
//! rounds, [`run`] keeps what came of each call, and [`report`] shows it.

mod audit;
mod console;
mod inputs;
mod options;
mod printable;
mod replay;
mod report;
mod run;
mod tools;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::Parser;

use console::{EXIT_ERROR, complain, unless_closed};
use options::Command;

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
