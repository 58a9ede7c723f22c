use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sig::{
    BatchError, Call, Cancel, Context, Decision, Effect, Filter, InvocationId, Job, Registry, RoundOptions, Status,
    ToolResult, View,
};

use super::support::*;

const TOOLS: [&str; 11] = [
    "read",
    "write",
    "fails",
    "cancels",
    "hidden",
    "missing",
    "short_read",
    "short_write",
    "dead_read",
    "dead_write",
    "",
];

fn label(tool: &str, args: &[u8]) -> String {
    format!("{tool} {}", sig::canonical(args).unwrap())
}

/// Tools that answer with their call's label, and log every invocation that reaches them.
fn troubled_view(cancel: &Cancel, log: &Arc<Mutex<Vec<InvocationId>>>) -> View {
    let registry = Registry::new();
    let effect = |name: &str| if name.ends_with("read") { Effect::Read } else { Effect::Write };
    for name in &TOOLS[..5] {
        let (cancel, log) = (cancel.clone(), log.clone());
        let single = move |job: &Job| {
            log.lock().unwrap().push(job.invocation().id);
            if job.tool() == "cancels" {
                cancel.trip();
            }
            ToolResult::new(
                if job.tool() == "fails" { Status::Error } else { Status::Ok },
                label(job.tool(), job.args()),
            )
        };
        registry.register(tool(name).with_effect(effect(name)), single).unwrap();
    }
    for (name, declared) in [("short", &TOOLS[6..8]), ("dead", &TOOLS[8..10])] {
        let log = log.clone();
        let source = move |jobs: &[Job]| -> Result<(), BatchError> {
            log.lock().unwrap().extend(jobs.iter().map(|job| job.invocation().id));
            jobs.iter().step_by(2).try_for_each(|job| job.complete(ToolResult::ok(label(job.tool(), job.args()))))?;
            if name == "dead" { Err("gone".into()) } else { Ok(()) }
        };
        let declarations = declared.iter().map(|name| tool(name).with_effect(effect(name))).collect();
        registry.register_source(name, declarations, source).unwrap();
    }
    registry.view(&Filter::default().deny("hidden"))
}

#[derive(Clone, Debug)]
enum Step {
    Register(u8),
    Unregister(u8),
    RegisterSource(u8, Vec<u8>),
    ReplaceSource(u8, Vec<u8>),
    UnregisterSource(u8),
    TakeView,
    FreeView(Index),
    FreeRegistry,
}

fn step() -> impl Strategy<Value = Step> {
    let names = || vec(0..8u8, 0..3);
    prop_oneof![
        4 => (0..8u8).prop_map(Step::Register),
        3 => (0..8u8).prop_map(Step::Unregister),
        3 => (0..2u8, names()).prop_map(|(source, names)| Step::RegisterSource(source, names)),
        3 => (0..2u8, names()).prop_map(|(source, names)| Step::ReplaceSource(source, names)),
        2 => (0..2u8).prop_map(Step::UnregisterSource),
        4 => Just(Step::TakeView),
        3 => any::<Index>().prop_map(Step::FreeView),
        1 => Just(Step::FreeRegistry),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_mix_of_calls_gets_exactly_one_result_each_in_order(
        rounds in vec(vec((select(&TOOLS[..]), select(&["1", "1.0", "2", "{}", "{", "\u{0}"][..])), 0..12), 1..5),
        max_parallel in 0..4usize,
    ) {
        let (context, cancel, log) = (Context::default(), Cancel::new(), Arc::default());
        let view = troubled_view(&cancel, &log);
        let options = RoundOptions::default().with_cancel(&cancel).with_max_parallel(max_parallel);
        let mut ids = Vec::new();
        for round in rounds {
            let calls: Vec<_> = round.iter().map(|(tool, args)| Call::new(tool, args)).collect();
            let outcome = context.dispatch(&view, &calls, &options).unwrap();
            prop_assert_eq!(outcome.results().len(), calls.len());
            for ((call, planned), result) in calls.iter().zip(outcome.calls()).zip(outcome.results()) {
                let runs = log.lock().unwrap().iter().filter(|&&id| id == planned.invocation.id).count();
                let may_run = matches!(planned.decision, Decision::Run { .. });
                prop_assert!(runs <= usize::from(may_run));
                let unsound = view.get(&call.tool).is_none() || sig::canonical(&call.args).is_err();
                prop_assert!(!unsound || result.status == Status::Refused);
                match result.status {
                    Status::Ok | Status::Error => prop_assert_eq!(result.text(), label(&call.tool, &call.args)),
                    Status::OutcomeUnknown => prop_assert!(runs == 1 && planned.effect == Effect::Write),
                    _ => prop_assert!(runs == 0 || planned.effect == Effect::Read),
                }
                ids.push(planned.invocation.id);
            }
        }
        prop_assert_eq!(context.history().iter().map(|record| record.invocation.id).collect::<Vec<_>>(), ids);
    }

    #[test]
    fn in_any_order_a_handler_is_dropped_once_and_just_when_nothing_uses_it(steps in vec(step(), 0..40)) {
        let (mut registry, mut handlers) = (Registry::new(), Vec::<Drops>::new());
        // Each handler's number is its tools' description. `held` maps a tool's or source's name to that number.
        let (mut held, mut views) = (BTreeMap::<String, usize>::new(), Vec::<View>::new());
        for step in steps {
            let (number, drops) = (handlers.len(), Drops::default());
            let declare = |name: &u8| sig::Declaration::new(name.to_string(), number.to_string(), "");
            let mut offer = || {
                handlers.push(drops.clone());
                drops.handler()
            };
            let (name, registered) = match &step {
                Step::Register(name) => (name.to_string(), registry.register(declare(name), offer()).is_ok()),
                Step::RegisterSource(source, names) | Step::ReplaceSource(source, names) => {
                    let (name, tools) = (format!("source{source}"), names.iter().map(declare).collect());
                    let done = match step {
                        Step::RegisterSource(..) => registry.register_source(&name, tools, offer()),
                        _ => registry.replace_source(&name, tools, offer()),
                    };
                    (name, done.is_ok())
                }
                _ => Default::default(),
            };
            match step {
                _ if registered => drop(held.insert(name, number)),
                Step::Unregister(name) => {
                    prop_assert_eq!(registry.unregister(&name.to_string()).is_ok(), held.remove(&name.to_string()).is_some());
                }
                Step::UnregisterSource(source) => {
                    let name = format!("source{source}");
                    prop_assert_eq!(registry.unregister_source(&name).is_ok(), held.remove(&name).is_some());
                }
                Step::TakeView => views.push(registry.view(&Filter::default())),
                Step::FreeView(which) if !views.is_empty() => drop(views.remove(which.index(views.len()))),
                Step::FreeRegistry => (registry, held) = Default::default(),
                _ => {}
            }
            let viewed = views.iter().flat_map(View::tools).map(|tool| tool.declaration().description.parse().unwrap());
            let in_use: BTreeSet<usize> = viewed.chain(held.values().copied()).collect();
            for (number, drops) in handlers.iter().enumerate() {
                prop_assert_eq!(drops.count(), usize::from(!in_use.contains(&number)), "handler {}", number);
            }
        }
        drop((registry, views));
        prop_assert!(handlers.iter().all(|drops| drops.count() == 1));
    }
}
