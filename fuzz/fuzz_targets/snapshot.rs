//! Any text either fails to restore, or gives a context, a guard or a round that works and saves again.
#![no_main]

use std::sync::{Arc, LazyLock, Mutex};

use libfuzzer_sys::fuzz_target;
use sig::{
    Call, Context, Declaration, Effect, EventKind, Filter, GateAnswer, Guard, GuardCall, HostRun, Registry, Round,
    RoundOptions, Status, Step, ToolResult, View,
};

/// Most of the tools that the rounds in `fuzz/seeds/snapshot` call. `fetch` is gone.
static VIEW: LazyLock<View> = LazyLock::new(|| {
    let tools = [("read", Effect::Read), ("find", Effect::Read), ("write", Effect::Write), ("pay", Effect::External)];
    let declarations = tools.map(|(name, effect)| Declaration::new(name, "", "").with_effect(effect));
    let registry = Registry::new();
    registry.register_source("host", declarations.into(), HostRun).expect("the tools are valid");
    registry.view(&Filter::default())
});

fuzz_target!(|text: &[u8]| {
    if let Ok(guard) = Guard::restore(text) {
        guard_works(&guard);
    }
    if let Ok(context) = Context::restore(text) {
        context_works(&context);
    }
    if round_works(text, None, &GateAnswer::override_block()) {
        round_works(text, Some(&VIEW), &GateAnswer::allow().with_args("[6]"));
        round_works(text, Some(&VIEW), &GateAnswer::refuse("no"));
    }
});

/// Returns whether `text` is a round. If so, it must end as its twin does, which was saved and restored once more.
fn round_works(text: &[u8], view: Option<&View>, decision: &GateAnswer) -> bool {
    let ended = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&ended);
    let quiet = RoundOptions::default().at(5);
    let observed = quiet.clone().with_observer(move |event| {
        heard.lock().unwrap().extend((event.kind == EventKind::Ended).then_some(event.index));
    });
    let Ok((context, round)) = Round::restore(text, view, &observed) else { return false };
    let saved = round.snapshot().expect("a restored round saves");
    let (_, twin) = Round::restore(&saved, view, &quiet).expect("what was saved restores");

    let ran = step_to_the_end(&round, decision);
    assert_eq!(step_to_the_end(&twin, decision), ran);
    let (ours, theirs) = (round.finish(), twin.finish());
    assert_eq!(ours.results().len(), ours.calls().len());
    assert_eq!((ours.results(), ours.rulings()), (theirs.results(), theirs.rulings()));

    let mut ended = ended.lock().unwrap();
    ended.sort_unstable();
    assert!(ended.is_sorted_by(|a, b| a < b), "a call ended twice");
    assert!(ran.iter().all(|index| ended.contains(index) && ours.results()[*index].status == Status::Ok));
    Context::restore(context.snapshot().expect("its context saves")).expect("and restores again");
    true
}

/// Returns the calls that ran. Completing one a second time would fail.
fn step_to_the_end(round: &Round, decision: &GateAnswer) -> Vec<usize> {
    let mut ran = Vec::new();
    loop {
        match round.step() {
            Step::Run { batch, .. } => {
                for &index in &batch.calls {
                    round.complete(index, ToolResult::ok("done")).expect("a call that is handed out is open");
                }
                round.end_batch(&batch, None).expect("the batch is running");
                ran.extend(&batch.calls);
            }
            Step::Held { calls, .. } => round.decide(calls[0], decision).expect("the call is held"),
            Step::Done => return ran,
            step => panic!("a sealed round in which nothing runs gave {step:?}"),
        }
    }
}

fn context_works(context: &Context) {
    let saved = context.snapshot().expect("a restored context saves");
    let twin = Context::restore(&saved).expect("what was saved restores");
    assert_eq!(twin.snapshot().as_ref(), Ok(&saved));

    // The snapshot's own calls are the ones that its evidence knows.
    for (record, time_ms) in context.history().iter().rev().take(4).zip([0, 1, u64::MAX, 5]) {
        let calls = [Call::new(&record.invocation.tool, &record.invocation.args).with_effect(record.effect)];
        let [ours, theirs] = [context, &twin].map(|context| {
            let round = context.plan(None, &calls, &RoundOptions::default().at(time_ms)).expect("no round is open");
            if !round.batches().is_empty() {
                round.complete(0, ToolResult::new(record.status, &record.excerpt)).expect("the call is open");
            }
            (round.finish().rulings().to_vec(), context.patterns(), context.effectiveness_table())
        });
        assert_eq!(ours, theirs);
    }
    Context::restore(context.snapshot().expect("it saves after a round")).expect("and restores again");
}

/// The calls are those of `tests/data/guard-snapshot-v1.json`, the seed that this target's guards grow from.
fn guard_works(guard: &Guard) {
    let saved = guard.snapshot().expect("a restored guard saves");
    let twin = Guard::restore(&saved).expect("what was saved restores");
    assert_eq!(twin.snapshot().as_ref(), Ok(&saved));

    for (id, response, time_ms) in
        [("c2", "r3", 0), ("c9", "r3", u64::MAX), ("c9", "r1", 1), ("", "", 5), ("c1", "r4", 9)]
    {
        let call = GuardCall::new("shell", r#"{"command":"ls"}"#).with_id(id).with_response(response).at(time_ms);
        let [ours, theirs] =
            [guard, &twin].map(|guard| (guard.check(&call), guard.observe(&call, &ToolResult::ok("a"))));
        assert_eq!(ours, theirs);
    }
    Guard::restore(guard.snapshot().expect("it saves after some calls")).expect("and restores again");
}
