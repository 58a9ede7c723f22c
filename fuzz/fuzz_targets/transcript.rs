//! Any bytes, read as a log by `sig audit`: nothing panics, and the answer does not depend on how the text was saved.

#![no_main]

#[path = "../../src/bin/sig"]
#[expect(dead_code, reason = "the command's options and reports use the rest")]
mod command {
    pub mod event;
    pub mod fault;
    pub mod printable;
    pub mod read;
    pub mod recent;
    pub mod replay;
    pub mod run;
    pub mod tools;
}

use command::{event, fault, printable, read, recent, replay, run, tools};
use libfuzzer_sys::fuzz_target;
use read::Reading;
use replay::{Replays, Settings};
use run::{Keep, Run};

fuzz_target!(|log: &[u8]| {
    let answer = audit(log, Reading::default());
    match str::from_utf8(log) {
        Ok(text) if log.len().is_multiple_of(4) && !text.starts_with('\u{feff}') => {
            let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(audit(&utf16, Reading::default()), answer);
        }
        _ if log.len() % 4 == 1 => drop(audit(log, Reading { at: "/messages".parse().ok().as_ref(), format: None })),
        _ => {}
    }
});

/// Each run's counts, and the error if there is one.
fn audit(log: &[u8], reading: Reading<'_>) -> Vec<String> {
    let settings = Settings { keep: Keep { verdicts: true, details: true }, ..Settings::default() };
    let mut answer = Vec::new();
    let mut finished = |Run { tally, .. }| {
        assert!(tally.results.max(tally.rounds).max(tally.warned + tally.refused) <= tally.calls);
        answer.push(printable::json(&tally));
    };
    let outcome = reading.read(log, &mut Replays::new(&settings, "log", &mut finished), &mut drop);
    answer.extend(outcome.err().map(|fault| fault.in_file("log")));
    assert!(!answer.is_empty(), "a log gives a run or an error");
    answer
}
