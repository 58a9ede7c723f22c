//! A whole round beside one step of a typical loop guard: `cargo bench --bench rounds -- CORPUS_DIR`.
#![allow(unsafe_code, reason = "it calls a loaded library")]

mod support;

use std::hint::black_box;
use std::process::ExitCode;

use support::replay::{self, RecordedRound};
use support::{Result, corpus, peers, race::race};

const PASSES: usize = 20;

type GuardStep = fn(tool: &str, args: &str, result: &str) -> [[u8; 32]; 2];

fn main() -> ExitCode {
    support::exit_with(compare())
}

fn compare() -> Result<()> {
    let runs = corpus::from_command_line()?;
    let (rounds, view) = (replay::rounds(&runs), replay::view(&runs)?);
    let peers = peers::load()?;
    // SAFETY: the function has this type in benches/peers, and `peers` outlives its use.
    let guard_step = *unsafe { peers.get::<GuardStep>("typical_guard_step") }?;

    let mut context = replay::context();
    let mut libsig = |round: &RecordedRound<'_>| {
        if round.begins_run {
            context = replay::context();
        }
        round.play(&context, &view);
    };
    let mut typical = |round: &RecordedRound<'_>| {
        for call in &round.recorded {
            black_box(guard_step(&call.tool, &call.args, call.result.as_deref().unwrap_or_default()));
        }
    };
    let times = race(&rounds, PASSES, &mut [&mut libsig as &mut dyn FnMut(&RecordedRound<'_>), &mut typical]);

    let calls = rounds.iter().map(|round| round.calls.len()).sum::<usize>();
    println!("{calls} calls in {} rounds", rounds.len());
    for (name, time) in ["plan, start, complete and finish", "sorted JSON and two SHA-256"].iter().zip(&times) {
        println!("{name:<36}{:>8.0} ns a call", time.as_secs_f64() * 1e9 / calls as f64);
    }
    println!("libsig takes {:.2} times as long", times[0].div_duration_f64(times[1]));
    Ok(())
}
