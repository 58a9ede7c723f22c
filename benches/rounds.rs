//! A whole round beside one step of a typical loop guard: `cargo bench --bench rounds -- CORPUS_DIR`.

mod support;

use std::process::ExitCode;

use support::replay::{self, RecordedRound};
use support::typical::TypicalGuards;
use support::{Result, corpus, race::race};

const PASSES: usize = 20;

fn main() -> ExitCode {
    support::exit_with(compare())
}

fn compare() -> Result<()> {
    let runs = corpus::from_command_line()?;
    let (rounds, view) = (replay::rounds(&runs), replay::view(&runs)?);
    let typical = TypicalGuards::load()?;
    let [mut native, mut portable] = typical.steps()?;
    let mut context = replay::context();
    let mut libsig = |round: &RecordedRound<'_>| {
        if round.begins_run {
            context = replay::context();
        }
        round.play(&context, &view);
    };
    let contenders: &mut [&mut dyn FnMut(&RecordedRound<'_>)] = &mut [&mut libsig, &mut native, &mut portable];
    let times = race(&rounds, PASSES, contenders);

    let calls = rounds.iter().map(|round| round.calls.len()).sum::<usize>();
    println!("{calls} calls in {} rounds", rounds.len());
    let names = ["plan, start, complete and finish"].into_iter().chain(TypicalGuards::NAMES);
    for (name, time) in names.zip(&times) {
        println!("{name:<36}{:>8.0} ns a call", time.as_secs_f64() * 1e9 / calls as f64);
    }
    println!("libsig takes {:.2} times as long as the faster", times[0].div_duration_f64(times[1].min(times[2])));
    Ok(())
}
