//! Eight threads play a million rounds while their sources are swapped: `cargo bench --bench soak [-- ROUNDS]`.
//!
//! It fails unless every call gets its own result, every source is dropped once, and memory stays flat.

mod rounds;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use sig::{BatchError, Context, Declaration, Effect, Filter, Job, Registry, Source, ToolResult};
use support::{Result, heap};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

const THREADS: usize = 8;
const DEFAULT_ROUNDS: usize = 1_000_000;
const STAGES: usize = 10;
const ROUNDS_BETWEEN_SWAPS: usize = 50;

static MADE: AtomicUsize = AtomicUsize::new(0);
static DROPPED: AtomicUsize = AtomicUsize::new(0);

struct Echo;

impl Echo {
    fn new() -> Self {
        MADE.fetch_add(1, Relaxed);
        Self
    }

    fn tools() -> Vec<Declaration> {
        vec![Declaration::new("read", "", "").with_effect(Effect::Read), Declaration::new("write", "", "")]
    }
}

impl Source for Echo {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> std::result::Result<(), BatchError> {
        Ok(jobs.iter().try_for_each(|job| job.complete(ToolResult::ok(job.args())))?)
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Relaxed);
    }
}

fn main() -> ExitCode {
    support::exit_with(soak())
}

fn soak() -> Result<()> {
    let rounds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(DEFAULT_ROUNDS);
    let registry = Registry::new();
    registry.register_source("echo", Echo::tools(), Echo::new())?;
    let contexts = [(); THREADS].map(|()| Context::default());
    let per_stage = rounds / STAGES / THREADS;

    let mut memory = Vec::with_capacity(STAGES);
    for stage in 0..STAGES {
        let start = Barrier::new(THREADS);
        thread::scope(|scope| {
            for context in &contexts {
                scope.spawn(|| {
                    start.wait();
                    (stage * per_stage..(stage + 1) * per_stage).for_each(|number| play(&registry, context, number));
                });
            }
        });
        memory.push(heap::live_bytes());
    }
    drop(registry);

    let (made, dropped) = (MADE.load(Relaxed), DROPPED.load(Relaxed));
    println!("{rounds} rounds on {THREADS} threads; {made} sources made and {dropped} dropped");
    println!("memory after each tenth, in kB: {:?}", memory.iter().map(|bytes| bytes / 1000).collect::<Vec<_>>());
    if made != dropped {
        return Err("a source was not dropped exactly once".into());
    }
    if memory[STAGES - 1] > memory[0] + memory[0] / 10 {
        return Err("memory grew by more than a tenth".into());
    }
    Ok(())
}

fn play(registry: &Registry, context: &Context, number: usize) {
    let view = registry.view(&Filter::default());
    if number.is_multiple_of(ROUNDS_BETWEEN_SWAPS) {
        registry.replace_source("echo", Echo::tools(), Echo::new()).expect("the source is there");
    }
    rounds::play(context, &view, number);
}
