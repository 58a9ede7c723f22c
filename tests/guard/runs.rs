//! Random runs for the property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sig::{Effect, GuardOptions, Rule, Ruling, Status, Threshold, Thresholds, ToolResult};

use super::agent::*;

pub const ANY_EFFECT: &[Effect] =
    &[Effect::Unknown, Effect::Unknown, Effect::Read, Effect::Write, Effect::External, Effect::Poll];
pub const ANY_STATUS: &[Status] =
    &[Status::Ok, Status::Ok, Status::Error, Status::TransientError, Status::OutcomeUnknown, Status::Cancelled];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

#[derive(Clone, Debug)]
pub enum Event {
    Round(Vec<Step>),
    Pause(u64),
    User,
    Compaction,
}

/// Calls and results from a small pool, so that runs repeat themselves in every way.
pub fn steps(effects: &'static [Effect], statuses: &'static [Status]) -> impl Strategy<Value = Step> + use<> {
    let texts = select(&["ok", "running", LISTING, FAILURE][..]);
    (select(&["a", "b"][..]), 0..3, select(effects), select(statuses), texts).prop_map(
        |(tool, n, effect, status, text)| step(tool, format!("[{n}]"), ToolResult::new(status, text)).with(effect),
    )
}

/// Runs over a few steps each.
pub fn runs() -> impl Strategy<Value = Vec<Event>> {
    vec(steps(ANY_EFFECT, ANY_STATUS), 1..8).prop_flat_map(|pool| events(vec(select(pool), 1..3)))
}

/// Runs with wider rounds, in which the model also makes calls that it has never made before.
pub fn varied_runs() -> impl Strategy<Value = Vec<Event>> {
    let known = prop_oneof![
        8 => steps(ANY_EFFECT, ANY_STATUS),
        1 => Just(shell("sleep 5", ToolResult::ok(""))),
        1 => Just(read(0)),
        1 => Just(step("a", "[0]", ToolResult::new(Status::Refused, "The user said no."))),
    ];
    (vec(known, 1..6), 0..10usize, 0..12u32, 2..6usize).prop_flat_map(|(pool, kind, weight, width)| {
        let untried = (0..1000usize).prop_map(move |n| untried(kind, n));
        events(vec(prop_oneof![4 => select(pool), weight * weight / 4 + 1 => untried], 1..width))
    })
}

/// A call that differs with `n`. Its `kind` decides which rule it tests.
fn untried(kind: usize, n: usize) -> Step {
    match kind {
        0 => edit(n),
        1 => read(n),
        2 => step("read", format!("[{n}]"), ToolResult::ok(lines(n % 7..8 + n % 5))),
        3 => shell(&format!("import m{n}"), ToolResult::error(format!("There is no module with the name m{n}"))),
        4 => shell("ls", ToolResult::ok(format!("{LISTING}\n[call {n}]"))),
        5 => shell(&format!("echo {n}"), ToolResult::ok(n.to_string())),
        6 => step("sync", format!(r#"{{"attempt": {n}}}"#), ToolResult::ok("ok")),
        7 => step("search", format!(r#"{{"query": "fund list v{n}"}}"#), ToolResult::ok("[]")),
        8 => shell(&format!("serve {n}"), ToolResult::new(Status::OutcomeUnknown, "It timed out.")),
        _ => shell(&format!("run the tests once more {n}"), ToolResult::error(FAILURE)),
    }
}

fn events(round: impl Strategy<Value = Vec<Step>> + 'static) -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        30 => round.prop_map(Event::Round),
        3 => (0..5_000_000u64).prop_map(Event::Pause),
        1 => Just(Event::User),
        1 => Just(Event::Compaction),
    ];
    vec(event, 1..50)
}

/// The defaults, or options under which a short run reaches more of the rules.
pub fn options() -> impl Strategy<Value = GuardOptions> {
    let rules = Rule::ALL.iter().copied().filter(|rule| !matches!(rule, Rule::IgnoredBlocks | Rule::MaxRounds));
    let lowered = vec((select(rules.collect::<Vec<_>>()), 2..5u32), 0..5);
    let limit = |most| prop_oneof![3 => Just(Threshold::Default), 1 => (1..most).prop_map(Threshold::At)];
    (lowered, limit(9u32), limit(40), 0..10).prop_map(|(lowered, stop_after, max_rounds, mode)| {
        let mut options = GuardOptions::default();
        for (rule, at) in lowered {
            options.thresholds.insert(rule, Thresholds::new(Threshold::Default, Threshold::At(at)));
        }
        (options.stop_after, options.max_rounds, options.warn_only) = (stop_after, max_rounds, mode == 0);
        options.exempt.extend((mode == 1).then(|| "b".to_owned()));
        options
    })
}

/// The rulings of each event, in rounds.
pub fn play(agent: &mut Agent, events: &[Event]) -> Vec<Vec<Ruling>> {
    let play_one = |event: &Event| {
        match event {
            Event::Round(steps) => return agent.round(steps).rulings().to_vec(),
            Event::Pause(ms) => agent.now_ms += ms,
            Event::User => agent.context.note_user_message(),
            Event::Compaction => agent.context.note_compaction(),
        }
        Vec::new()
    };
    events.iter().map(play_one).collect()
}
