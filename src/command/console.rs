//! How the command speaks to its caller: exit statuses, errors and warnings.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::AnsiColor;
use anyhow::Context as _;

use super::printable;
use crate::transcript::Fault;

pub const EXIT_REFUSED: u8 = 1;
pub const EXIT_ERROR: u8 = 2;

/// Writes a fault as `file:line: message`, which is the form that editors expect.
pub fn fault_in(file: impl Display, fault: &Fault) -> String {
    match fault.line() {
        Some(line) => format!("{file}:{line}: {}", fault.message()),
        None => format!("{file}: {}", fault.message()),
    }
}

/// Passes on an error in writing, unless the cause is that a reader such as `head` has closed the pipe.
pub fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}

pub fn complain(message: &str) {
    say("error", AnsiColor::Red, message);
}

pub fn warn(message: &str) {
    say("warning", AnsiColor::Yellow, message);
}

pub fn note(message: &str) {
    say("note", AnsiColor::Cyan, message);
}

fn say(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    // If standard error is closed too, there is no one left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable::line(message));
}
