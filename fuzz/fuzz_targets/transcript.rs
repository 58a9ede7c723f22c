//! Any bytes, read as a log: nothing panics, the events are well formed, and they do not depend on the text's encoding.

#![no_main]

use std::collections::HashMap;

use libfuzzer_sys::fuzz_target;
use sig::internal::transcript::{self, Event, Fault, Listener, ReadOptions, Response};
use sig::{Context, Decision, RoundOptions};

fuzz_target!(|log: &[u8]| {
    let mut options = ReadOptions::default();
    let found = read(log, &options);
    // Each input gets at most one of the further checks, which keeps the fuzzer quick.
    match str::from_utf8(log) {
        Ok(text) if log.len().is_multiple_of(4) && !text.starts_with('\u{feff}') => {
            let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(read(&utf16, &options), found);
        }
        _ if log.len() % 4 == 1 => {
            options.at = Some("/messages".parse().unwrap());
            read(log, &options);
        }
        _ => {}
    }
});

/// The log's events, and then its warnings and its error.
fn read(log: &[u8], options: &ReadOptions) -> (Vec<(usize, Event)>, Vec<Fault>) {
    let mut checker = Checker::default();
    match transcript::read(log, options, &mut checker) {
        Ok(()) => {
            assert!(checker.started > 0, "a log gives a run or an error");
            assert!(checker.open.is_empty(), "every run ends");
        }
        Err(fault) => checker.faults.push(fault),
    }
    (checker.events, checker.faults)
}

#[derive(Default)]
struct Checker {
    started: usize,
    /// A context for each open run, so that the rounds and the guard get whatever the readers can produce.
    open: HashMap<usize, Context>,
    events: Vec<(usize, Event)>,
    faults: Vec<Fault>,
}

impl Listener for Checker {
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault> {
        if matches!(event, Event::Start(_)) {
            assert_eq!(run, self.started, "runs are numbered in the order in which they start");
            self.started += 1;
            self.open.insert(run, Context::default());
        }
        let context = self.open.get(&run).expect("an event comes between its run's start and end");
        match &event {
            Event::Response(response) => replay(context, response)?,
            Event::UserMessage => context.note_user_message(),
            Event::Compaction => context.note_compaction(),
            Event::End => drop(self.open.remove(&run)),
            _ => {}
        }
        self.events.push((run, event));
        Ok(())
    }

    fn warning(&mut self, warning: Fault) {
        self.faults.push(warning);
    }
}

fn replay(context: &Context, response: &Response) -> sig::Result<()> {
    assert!(!response.calls.is_empty());
    assert_eq!(response.results.len(), response.calls.len());
    let round = context.plan(None, &response.calls, &RoundOptions::default().at(response.time_ms.unwrap_or(0)))?;
    for (index, (planned, result)) in round.calls().iter().zip(&response.results).enumerate() {
        if let (Decision::Run { .. }, Some(result)) = (&planned.decision, result) {
            round.complete(index, result.clone())?;
        }
    }
    assert_eq!(round.finish().results().len(), response.calls.len());
    Ok(())
}
