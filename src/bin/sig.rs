//! The `sig` command. Its code is in the library, so that the Python package can run it too.

use std::process::ExitCode;

fn main() -> ExitCode {
    sig::internal::run_command(std::env::args_os().collect(), None).into()
}
