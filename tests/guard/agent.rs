//! A scripted agent: it makes calls, and gives each the result that the test chose.

use sig::{
    Call, Context, ContextOptions, Decision, Declaration, Effect, GuardCall, GuardOptions, HostRun, Outcome, Registry,
    RoundOptions, Rule, Ruling, Status, Threshold, Thresholds, ToolResult, Verdict, View,
};

pub const LISTING: &str = "Cargo.toml\nREADME.md\nsrc/cart.rs\nsrc/lib.rs\nsrc/price.rs\ntests/cart.rs\ntests/price.rs";
pub const FAILURE: &str = "FAILED tests/test_cart.py::test_total - expected 42, got 41\n1 failed, 17 passed";

/// A call, and the result that it gets if it runs.
#[derive(Clone, Debug)]
pub struct Step {
    pub call: Call<'static>,
    pub result: ToolResult,
}

pub fn step(tool: &str, args: impl AsRef<[u8]>, result: ToolResult) -> Step {
    Step { call: Call::new(tool, args.as_ref()).into_owned(), result }
}

impl Step {
    pub fn guard_call(&self) -> GuardCall<'_> {
        GuardCall::new(&self.call.tool, &self.call.args).with_effect(self.call.effect.unwrap_or_default())
    }

    pub fn with(self, effect: Effect) -> Self {
        Self { call: self.call.with_effect(effect), ..self }
    }
}

pub fn shell(command: &str, result: ToolResult) -> Step {
    step("shell", serde_json::json!({ "command": command }).to_string(), result)
}

pub fn list() -> Step {
    shell("ls", ToolResult::ok(LISTING))
}

pub fn failing_test() -> Step {
    shell("pytest", ToolResult::error(FAILURE))
}

/// An undeclared edit that differs with `n`, and its unvarying acknowledgement.
pub fn edit(n: usize) -> Step {
    step("edit", format!(r#"{{"old": "step {n}", "new": "step {}"}}"#, n + 1), ToolResult::ok("Replaced 1 match."))
}

pub fn lines(range: std::ops::Range<usize>) -> String {
    range.map(|n| format!("{n}: let value_{n} = compute({});\n", 7 * n)).collect()
}

/// An undeclared read of a file that differs with `n`.
pub fn read(n: usize) -> Step {
    step("read", format!(r#"{{"path": "part{n}.rs"}}"#), ToolResult::ok(lines(100 * n..100 * n + 8)))
}

pub fn send() -> Step {
    step("send", r#"{"text": "Done."}"#, ToolResult::ok("sent")).with(Effect::External)
}

pub fn thresholds(rule: Rule, warn: Threshold, block: Threshold) -> GuardOptions {
    let mut options = GuardOptions::default();
    options.thresholds.insert(rule, Thresholds::new(warn, block));
    options
}

pub fn context(guard: GuardOptions) -> sig::Result<Context> {
    let mut options = ContextOptions::default();
    options.guard = guard;
    Context::new(options)
}

pub struct Agent {
    pub context: Context,
    pub view: Option<View>,
    pub now_ms: u64,
    /// How far the clock moves after each round.
    pub pace_ms: u64,
    pub rulings: Vec<Ruling>,
}

impl Agent {
    pub fn new() -> Self {
        Self::with(GuardOptions::default())
    }

    pub fn with(guard: GuardOptions) -> Self {
        Self { context: context(guard).unwrap(), view: None, now_ms: 0, pace_ms: 0, rulings: Vec::new() }
    }

    pub fn every(self, seconds: u64) -> Self {
        Self { now_ms: 1_700_000_000_000, pace_ms: 1000 * seconds, ..self }
    }

    pub fn knowing(self, tool: Declaration) -> Self {
        let registry = Registry::new();
        registry.register(tool, HostRun).unwrap();
        Self { view: Some(registry.all()), ..self }
    }

    pub fn round(&mut self, steps: &[Step]) -> Outcome {
        let calls: Vec<_> = steps.iter().map(|step| step.call.clone()).collect();
        let round = self.context.plan(self.view.as_ref(), &calls, &RoundOptions::default().at(self.now_ms)).unwrap();
        for (index, step) in steps.iter().enumerate() {
            if matches!(round.calls()[index].decision, Decision::Run { .. }) {
                round.complete(index, step.result.clone()).unwrap();
            }
        }
        self.now_ms += self.pace_ms;
        let outcome = round.into_outcome();
        self.rulings.extend_from_slice(outcome.rulings());
        outcome
    }

    /// Plays each step as a round, and gives a mark for each verdict: `.`, `w`, `B` or `S`.
    pub fn play(&mut self, steps: impl IntoIterator<Item = Step>) -> String {
        steps.into_iter().map(|step| mark(self.round(&[step]).verdict())).collect()
    }

    pub fn repeat(&mut self, step: &Step, times: usize) -> String {
        self.play(vec![step.clone(); times])
    }

    /// The rule of the first ruling with this verdict.
    pub fn first(&self, verdict: Verdict) -> Option<Rule> {
        self.rulings.iter().find(|ruling| ruling.verdict == verdict).map(|ruling| ruling.rule)
    }
}

pub fn mark(verdict: Verdict) -> char {
    match verdict {
        Verdict::Proceed => '.',
        Verdict::Warn => 'w',
        Verdict::Block => 'B',
        _ => 'S',
    }
}

pub fn statuses(outcome: &Outcome) -> Vec<Status> {
    outcome.results().iter().map(|result| result.status).collect()
}

#[track_caller]
pub fn assert_quiet(marks: &str) {
    assert!(!marks.is_empty() && marks.chars().all(|mark| mark == '.'), "{marks}");
}
