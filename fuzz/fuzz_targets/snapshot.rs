//! Any text either fails to restore, or gives a context that works and saves again.
#![no_main]

use libfuzzer_sys::fuzz_target;
use sig::{Call, Context, RoundOptions, ToolResult};

fuzz_target!(|text: &[u8]| {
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
