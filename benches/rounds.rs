//! A whole round beside one step of a typical loop guard: `cargo bench --bench rounds -- CORPUS_DIR`.
#![allow(unsafe_code, reason = "it calls a loaded library")]

mod support;

use std::hint::black_box;
use std::process::ExitCode;

use libloading::Library;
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
    // Some processors run SHA instructions several times slower among AVX ones, so a native build may be the slower.
    let (native, portable) = (peers::load("native")?, peers::load("generic")?);
    let typical = |peers: &Library| -> Result<_> {
        // SAFETY: the function has this type in benches/peers, and both libraries outlive its use.
        let step = *unsafe { peers.get::<GuardStep>("typical_guard_step") }?;
        Ok(move |round: &RecordedRound<'_>| {
            for call in &round.recorded {
                black_box(step(&call.tool, &call.args, call.result.as_deref().unwrap_or_default()));
            }
        })
    };
    let mut context = replay::context();
    let mut libsig = |round: &RecordedRound<'_>| {
        if round.begins_run {
            context = replay::context();
        }
        round.play(&context, &view);
    };
    let contenders: &mut [&mut dyn FnMut(&RecordedRound<'_>)] =
        &mut [&mut libsig, &mut typical(&native)?, &mut typical(&portable)?];
    let times = race(&rounds, PASSES, contenders);

    let calls = rounds.iter().map(|round| round.calls.len()).sum::<usize>();
    println!("{calls} calls in {} rounds", rounds.len());
    let names = ["plan, start, complete and finish", "sorted JSON and two SHA-256, native", "the same, portable"];
    for (name, time) in names.iter().zip(&times) {
        println!("{name:<36}{:>8.0} ns a call", time.as_secs_f64() * 1e9 / calls as f64);
    }
    println!("libsig takes {:.2} times as long as the faster", times[0].div_duration_f64(times[1].min(times[2])));
    Ok(())
}
