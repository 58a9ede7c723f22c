//! How cost grows with size and with age: `cargo bench --bench scaling -- CORPUS_DIR`.

mod support;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use sig::{Call, Context, Declaration, Effect, Filter, HostRun, Job, Registry, RoundOptions, ToolResult};
use support::replay::{self, RecordedRound};
use support::{Result, corpus, heap, race::race};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

fn main() -> ExitCode {
    support::exit_with(corpus::from_command_line().and_then(|runs| {
        registry_size()?;
        context_age(&runs)?;
        large_inputs()
    }))
}

fn tool_name(number: usize) -> String {
    format!("server_tool_{number:05}")
}

fn registry_of(size: usize) -> Result<Registry> {
    let registry = Registry::new();
    let tools = (0..size).map(|number| Declaration::new(tool_name(number), "", "")).collect();
    registry.register_source("server", tools, HostRun)?;
    Ok(registry)
}

fn registry_size() -> Result<()> {
    const SIZES: [usize; 2] = [100, 10_000];
    let registries = [registry_of(SIZES[0])?, registry_of(SIZES[1])?];
    let filter = Filter::default().for_agent("agent", Some(1)).allow("server_*");
    let views = registries.each_ref().map(|registry| registry.view(&filter));
    // Every tool is asked for equally often, in a scattered order.
    let names: Vec<_> = (0..50_000).map(|turn| SIZES.map(|size| tool_name(turn * 7919 % size))).collect();

    println!("{:<24}{:>12}{:>14}{:>8}", "ns for", "100 tools", "10,000 tools", "ratio");
    let compare = |what: &str, operation: &dyn Fn(usize, &str)| {
        let times =
            race(&names, 30, &mut [0, 1].map(|which| move |names: &[String; 2]| operation(which, &names[which])));
        let [small, large] = [0, 1].map(|which| times[which].as_secs_f64() * 1e9 / names.len() as f64);
        println!("{what:<24}{small:>12.1}{large:>14.1}{:>8.2}", large / small);
    };
    compare("a cached view", &|which, _| drop(black_box(registries[which].view(&filter))));
    compare("a lookup in a view", &|which, name| assert!(black_box(views[which].get(name)).is_some()));
    compare("a lookup in a registry", &|which, name| assert!(black_box(registries[which].get(name)).is_some()));
    Ok(())
}

/// Plays rounds, over and over if need be, until `calls` calls have been made. Returns the most memory that was in use.
fn age(context: &Context, view: &sig::View, rounds: &[RecordedRound<'_>], calls: usize) -> usize {
    let (mut made, mut peak) = (0, 0);
    for round in rounds.iter().cycle() {
        if made >= calls {
            break;
        }
        round.play(context, view);
        made += round.calls.len();
        peak = peak.max(heap::live_bytes());
    }
    peak
}

fn context_age(runs: &[corpus::Run]) -> Result<()> {
    const AGES: [usize; 2] = [1000, 1_000_000];
    let (rounds, view) = (replay::rounds(runs), replay::view(runs)?);
    let before = heap::live_bytes();
    let old = replay::context();
    let peaks = [0; 10].map(|_| age(&old, &view, &rounds, AGES[1] / 10) - before);

    // Both play the same stretch of calls; the young one is made anew for each pass, so that it stays young.
    let (earlier, stretch) = rounds.split_at(rounds.len().saturating_sub(1000));
    let mut best = [Duration::MAX; 2];
    for _ in 0..30 {
        for (context, best) in [&replay::context(), &old].into_iter().zip(&mut best) {
            age(context, &view, earlier, AGES[0]);
            *best = time(|| stretch.iter().for_each(|round| round.play(context, &view))).min(*best);
        }
    }
    println!(
        "\ncall 1,000,000 of a context takes {:.2} times as long as call 1,000",
        best[1].div_duration_f64(best[0])
    );
    println!("its peak memory in each 100,000 calls, in kB: {:?}", peaks.map(|bytes| bytes / 1000));
    Ok(())
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn large_inputs() -> Result<()> {
    let registry = registry_of(1000)?;
    let read = |name: &str| Declaration::new(name, "", "").with_effect(Effect::Read);
    registry.register(read("echo"), |job: &Job<'_>| ToolResult::ok(job.args()))?;
    let view = registry.all();
    let round = |calls: &[Call<'_>]| time(|| drop(Context::default().dispatch(&view, calls, &RoundOptions::default())));
    let numbered = |count: usize| (0..count).map(|number| number.to_string()).collect::<Vec<_>>();

    println!("\n{:<36}{:>8}{:>24}", "", "ms", "over a tenth the size");
    let compare = |what: &str, size: usize, run: &dyn Fn(usize) -> Duration| {
        let [small, large] = [size / 10, size].map(|size| (0..3).map(|_| run(size)).min().unwrap_or_default());
        println!("{what:<36}{:>8.1}{:>24.1}", large.as_secs_f64() * 1e3, large.div_duration_f64(small));
    };
    compare("1,000,000 reversed keys", 1_000_000, &|size| {
        let members: Vec<_> = (0..size).rev().map(|key| format!("\"{key:07}\":0")).collect();
        let args = format!("{{{}}}", members.join(","));
        time(|| assert!(sig::signature("t", &args).is_ok()))
    });
    compare("10,000 calls in a round", 10_000, &|size| {
        round(&numbered(size).iter().map(|args| Call::new("echo", args)).collect::<Vec<_>>())
    });
    compare("10,000 unknown tools in a round", 10_000, &|size| {
        round(&numbered(size).iter().map(|tool| Call::new(tool, "{}")).collect::<Vec<_>>())
    });
    compare("a 100 MB result", 100_000_000, &|size| {
        let line = "2026-01-02T03:04:05Z pid=4100 took 31ms at 0x7ffd12345678: 41 of 42 passed\n";
        let result = ToolResult::ok(line.repeat(size / line.len()));
        let round = Context::default().plan(None, &[Call::new("t", "")], &RoundOptions::default()).expect("it is free");
        time(|| assert!(round.complete(0, result).is_ok() && round.finish().results().len() == 1))
    });
    compare("a pattern of 100,000 stars", 100_000, &|size| {
        registry.clear_views();
        let filter = Filter::default().allow("*".repeat(size / 2) + &"*_".repeat(size / 2));
        time(|| drop(registry.view(&filter)))
    });
    Ok(())
}
