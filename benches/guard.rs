//! `sig_guard_check` and `sig_guard_observe` beside one step of a typical loop guard:
//! `cargo bench --bench guard -- CORPUS_DIR`.

mod support;

use std::process::ExitCode;

use support::c_guard::{CGuard, NamedCall};
use support::replay::{self, RecordedRound};
use support::typical::TypicalGuards;
use support::{Result, corpus, race::race};

const PASSES: usize = 20;

struct Response<'a> {
    round: RecordedRound<'a>,
    calls: Vec<NamedCall<'a>>,
}

fn main() -> ExitCode {
    support::exit_with(compare())
}

fn compare() -> Result<()> {
    let runs = corpus::from_command_line()?;
    let responses: Vec<_> = replay::rounds(&runs).into_iter().enumerate().map(with_names).collect();
    let typical = TypicalGuards::load()?;
    let [native, portable] = typical.steps()?;
    let contenders: &mut [&mut dyn FnMut(&Response<'_>)] =
        &mut [&mut host(false), &mut host(true), &mut |response| native(&response.round), &mut |response| {
            portable(&response.round)
        }];
    let times = race(&responses, PASSES, contenders);

    let calls = responses.iter().map(|response| response.calls.len()).sum::<usize>();
    println!("{calls} calls in {} responses", responses.len());
    let names =
        ["check and observe every call", "check, and observe what may run"].into_iter().chain(TypicalGuards::NAMES);
    let fastest_typical = times[2].min(times[3]);
    for (name, time) in names.zip(&times) {
        let (nanos, ratio) = (time.as_secs_f64() * 1e9 / calls as f64, time.div_duration_f64(fastest_typical));
        println!("{name:<36}{nanos:>8.0} ns a call{ratio:>8.2}");
    }
    Ok(())
}

fn with_names((number, round): (usize, RecordedRound<'_>)) -> Response<'_> {
    let name = |number: usize| format!("{number:032}").into_bytes().try_into().expect("it has 32 digits");
    let named = |(index, &recorded)| NamedCall { recorded, id: name(index), response: name(number) };
    Response { calls: round.recorded.iter().enumerate().map(named).collect(), round }
}

/// A host with a new guard for each run. It checks all calls of a response, and then observes their results.
///
/// One that obeys is spared the results of refused calls. The other does all the work that the typical guard does.
fn host(obeys: bool) -> impl FnMut(&Response<'_>) {
    let (mut guard, mut may_run) = (CGuard::new(obeys), Vec::new());
    move |response| {
        if response.round.begins_run {
            guard = CGuard::new(obeys);
        }
        may_run.extend(response.calls.iter().map(|call| guard.check(call) || !obeys));
        for (call, may_run) in response.calls.iter().zip(may_run.drain(..)) {
            if may_run {
                guard.observe(call);
            }
        }
    }
}
