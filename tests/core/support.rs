use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::test_runner::{Config, RngSeed};
use sig::{
    BatchError, Call, Context, ContextOptions, Declaration, Effect, HostRun, Invocation, Job, Metadata, Outcome,
    Registry, Round, RoundOptions, Source, Status, Tool, ToolResult, View,
};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn tool(name: &str) -> Declaration {
    Declaration::new(name, "", "")
}

pub fn tools(names: &[&str]) -> Vec<Declaration> {
    names.iter().map(|name| tool(name)).collect()
}

pub fn echo(job: &Job) -> ToolResult {
    ToolResult::ok(job.args())
}

pub fn names(view: &View) -> Vec<&str> {
    view.tools().iter().map(|tool| tool.name()).collect()
}

pub fn statuses(outcome: &Outcome) -> Vec<Status> {
    outcome.results().iter().map(|result| result.status).collect()
}

pub fn texts(outcome: &Outcome) -> Vec<String> {
    outcome.results().iter().map(|result| result.text().into_owned()).collect()
}

/// Calls written as "tool" or "tool arguments".
pub fn calls<'a>(lines: &[&'a str]) -> Vec<Call<'a>> {
    let call = |line: &&'a str| {
        let (tool, args) = line.split_once(' ').unwrap_or((line, "{}"));
        Call::new(tool, args)
    };
    lines.iter().map(call).collect()
}

/// One tool of each kind, and two sources, none with any code.
pub fn host_view() -> View {
    let registry = Registry::new();
    let singles = [
        tool("read").with_effect(Effect::Read),
        tool("poll").with_effect(Effect::Poll),
        tool("write").with_effect(Effect::Write),
        tool("put").with_effect(Effect::Write).idempotent(),
        tool("send").with_effect(Effect::External),
        tool("subscribe").with_effect(Effect::External).idempotent(),
        tool("shell"),
        tool("grep").with_effect(Effect::Read).freeform(),
    ];
    singles.into_iter().for_each(|tool| registry.register(tool, HostRun).unwrap());
    for source in ["a", "b"] {
        let read = tool(&format!("{source}_read")).with_effect(Effect::Read);
        let write = tool(&format!("{source}_write")).with_effect(Effect::Write);
        registry.register_source(source, vec![read, write], HostRun).unwrap();
    }
    registry.all()
}

pub fn plan(context: &Context, lines: &[&str]) -> Round {
    context.plan(Some(&host_view()), &calls(lines), &RoundOptions::default()).unwrap()
}

pub fn dispatch(registry: &Registry, lines: &[&str]) -> Outcome {
    Context::default().dispatch(&registry.all(), &calls(lines), &RoundOptions::default()).unwrap()
}

pub fn context_with(change: impl FnOnce(&mut ContextOptions)) -> Context {
    let mut options = ContextOptions::new("session", "task");
    change(&mut options);
    Context::new(options).unwrap()
}

pub fn record(context: &Context, line: &str, effect: Effect, result: ToolResult) {
    let call = calls(&[line]).remove(0);
    context.record(&Invocation::new(&call.tool, &call.args, "session"), effect, &result).unwrap();
}

pub fn metadata(change: impl FnOnce(&mut Metadata)) -> Metadata {
    let mut metadata = Metadata::default();
    change(&mut metadata);
    metadata
}

/// A success of the given quality, which is at most 0.8.
pub fn rated(quality: f64) -> ToolResult {
    let score = Some(quality / 0.8);
    ToolResult::ok("rated").with_metadata(metadata(|it| (it.confidence, it.relevance) = (score, score)))
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}

/// Counts how often its handlers were dropped.
#[derive(Clone, Default)]
pub struct Drops(Arc<AtomicUsize>);

impl Drops {
    pub fn handler(&self) -> Counted {
        Counted(self.clone())
    }

    pub fn count(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// A tool or source that echoes its arguments.
pub struct Counted(Drops);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::SeqCst);
    }
}

impl Tool for Counted {
    fn invoke(&self, job: &Job) -> ToolResult {
        echo(job)
    }
}

impl Source for Counted {
    fn invoke_batch(&self, jobs: &[Job]) -> Result<(), BatchError> {
        Ok(jobs.iter().try_for_each(|job| job.complete(echo(job)))?)
    }
}
