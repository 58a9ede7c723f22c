//! The files that the paths on the command line stand for.

mod likeness;
mod names;
mod unpack;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use names::looks_like_log;
pub use unpack::unpacked;
pub use walk::expand;

use crate::transcript::Fault;

pub const STANDARD_INPUT: &str = "-";

pub struct Input {
    pub path: PathBuf,
    bytes: u64,
    kind: Kind,
}

enum Kind {
    /// The user named it, so it must be a log.
    Named,
    /// It lies in a folder, and has a log's name.
    Found,
    Skipped(Skip),
    /// It cannot be read, for this reason.
    Unreadable(String),
}

/// Why something in a folder is left out without an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    OtherName,
    Bookkeeping,
    OtherContent,
    Dangling,
    NoFile,
    Archive,
}

impl Skip {
    pub fn reason(self) -> &'static str {
        match self {
            Self::OtherName => "its name is not that of a log",
            Self::Bookkeeping => "a harness keeps it beside its logs",
            Self::OtherContent => "it holds no call and no message",
            Self::Dangling => "it leads nowhere",
            Self::NoFile => "it is a pipe, a socket or a device",
            Self::Archive => "it is an archive, or compressed in an unknown way; unpack it if it holds logs",
        }
    }
}

impl Input {
    /// The size of what will be read, as far as it is known.
    pub fn bytes(&self) -> u64 {
        if self.skip().is_some() { 0 } else { self.bytes }
    }

    /// Why it is not even opened, if it is not.
    pub fn skip(&self) -> Option<Skip> {
        if let Kind::Skipped(skip) = self.kind { Some(skip) } else { None }
    }

    /// The bytes as they are stored, which may be compressed.
    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        match &self.kind {
            Kind::Unreadable(problem) => Err(io::Error::other(problem.clone())),
            _ if self.path == Path::new(STANDARD_INPUT) => Ok(Box::new(io::stdin().lock())),
            _ => Ok(Box::new(File::open(&self.path)?)),
        }
    }

    /// Says why `fault` is no error, if it is none. The input must have given no run.
    pub fn excuse(&self, fault: &Fault) -> Option<Skip> {
        let Kind::Found = self.kind else { return None };
        match self.open().and_then(unpacked) {
            // Not every kind of compression can be known by its first bytes.
            Ok(_) if names::says_archive(&self.path) => None,
            Ok(content) => {
                let is_other = fault.is_about_content() && likeness::is_plainly_no_log(&self.path, content).ok()?;
                is_other.then_some(Skip::OtherContent)
            }
            // A harness that is at work removes files of its own.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Skip::Dangling),
            Err(error) if error.kind() == io::ErrorKind::Unsupported && !names::says_json(&self.path) => {
                Some(Skip::Archive)
            }
            Err(_) => None,
        }
    }
}
