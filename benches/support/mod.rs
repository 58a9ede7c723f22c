//! What the benchmarks share: the corpus, the peers, and a fair race between contenders.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod c_guard;
pub mod corpus;
pub mod heap;
pub mod peers;
pub mod race;
pub mod replay;
pub mod typical;

/// Benchmarks only report their errors.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs a benchmark's `main`, and prints its error as a sentence.
pub fn exit_with(outcome: Result<()>) -> std::process::ExitCode {
    let Err(error) = outcome else { return std::process::ExitCode::SUCCESS };
    eprintln!("error: {error}");
    std::process::ExitCode::FAILURE
}
