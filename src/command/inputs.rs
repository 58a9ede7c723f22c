//! The files that the paths on the command line stand for.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::transcript::Fault;
use walkdir::{DirEntry, WalkDir};

pub const STANDARD_INPUT: &str = "-";
const LOG_EXTENSIONS: [&str; 4] = ["json", "jsonl", "ndjson", "traj"];

pub struct Input {
    pub path: PathBuf,
    pub bytes: u64,
    /// Why it cannot be read, if that is known already.
    problem: Option<String>,
}

impl Input {
    fn file(path: PathBuf) -> Self {
        Self { bytes: path.metadata().map_or(0, |metadata| metadata.len()), path, problem: None }
    }

    fn unreadable(path: &Path, problem: String) -> Self {
        Self { path: path.to_owned(), bytes: 0, problem: Some(problem) }
    }

    pub fn open(&self) -> Result<Box<dyn Read>, Fault> {
        match &self.problem {
            Some(problem) => Err(Fault::new(problem)),
            None if self.path == Path::new(STANDARD_INPUT) => Ok(Box::new(io::stdin().lock())),
            None => Ok(Box::new(File::open(&self.path)?)),
        }
    }
}

/// A file stands for itself, and a folder for the logs below it, sorted by name.
pub fn expand(path: &Path) -> Vec<Input> {
    if path == Path::new(STANDARD_INPUT) || !path.is_dir() {
        return vec![Input::file(path.to_owned())];
    }
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    let inputs: Vec<_> = entries
        .filter_map(|entry| match entry {
            Ok(entry) => is_log(&entry).then(|| Input::file(entry.into_path())),
            // An error that is not about I/O is a link back to a folder above. That holds nothing new, and is skipped.
            Err(error) => Some(Input::unreadable(error.path().unwrap_or(path), error.io_error()?.to_string())),
        })
        .collect();
    if inputs.is_empty() {
        let problem = format!("the folder holds no file that ends in .{}", LOG_EXTENSIONS.join(", ."));
        return vec![Input::unreadable(path, problem)];
    }
    inputs
}

pub fn has_log_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| LOG_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_log(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && has_log_extension(entry.path()) && !is_bookkeeping(entry.file_name())
}

/// Claude Code keeps these beside its logs.
fn is_bookkeeping(name: &OsStr) -> bool {
    name == "sessions-index.json" || name.as_encoded_bytes().ends_with(b".meta.json")
}
