//! Any text either fails to restore, or gives a context or a guard that works and saves again.
#![no_main]

use libfuzzer_sys::fuzz_target;
use sig::{Call, Context, Guard, GuardCall, RoundOptions, ToolResult};

fuzz_target!(|text: &[u8]| {
    if let Ok(guard) = Guard::restore(text) {
        guard_works(&guard);
    }
    let Ok(context) = Context::restore(text) else { return };
    let saved = context.snapshot().expect("a restored context saves");
    let twin = Context::restore(&saved).expect("what was saved restores");
    assert_eq!(twin.snapshot().as_ref(), Ok(&saved));

    // The snapshot's own calls are the ones that its evidence knows.
    for (record, time_ms) in context.history().iter().rev().take(4).zip([0, 1, u64::MAX, 5]) {
        let calls = [Call::new(&record.invocation.tool, &record.invocation.args).with_effect(record.effect)];
        let [ours, theirs] = [&context, &twin].map(|context| {
            let round = context.plan(None, &calls, &RoundOptions::default().at(time_ms)).expect("no round is open");
            if !round.batches().is_empty() {
                round.complete(0, ToolResult::new(record.status, &record.excerpt)).expect("the call is open");
            }
            (round.finish().rulings().to_vec(), context.patterns(), context.effectiveness_table())
        });
        assert_eq!(ours, theirs);
    }
    Context::restore(context.snapshot().expect("it saves after a round")).expect("and restores again");
});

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
