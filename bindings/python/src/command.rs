//! The `sig` command. Maturin puts no executable beside a module, so a console script calls this.

use std::ffi::OsString;
use std::panic;
use std::path::PathBuf;

use pyo3::prelude::*;

/// What a Rust program exits with after a panic. An exception would give 1, which says that a call was refused.
const EXIT_PANIC: u8 = 101;

/// Runs the command, and returns its exit status. The first argument is the program's name.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>, script: PathBuf) -> u8 {
    py.detach(|| panic::catch_unwind(|| sig::internal::run_command(arguments, Some(&script))).unwrap_or(EXIT_PANIC))
}
