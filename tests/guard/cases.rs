//! The scenario traces of `tests/data/cases`, against the verdicts that they must get.

use std::fs;
use std::path::Path;

use serde_json::Value;
use sig::{Status, ToolResult, Verdict};

use super::agent::{Agent, Step, step};

fn to_step(line: &Value) -> Step {
    let status = match (line["transient"] == true, line["is_error"] == true) {
        (true, _) => Status::TransientError,
        (_, true) => Status::Error,
        _ => Status::Ok,
    };
    let mut result = ToolResult::new(status, line["result"].as_str().unwrap());
    result.state = line["state"].as_str().map(|state| state.as_bytes().into());
    let mut step = step(line["tool"].as_str().unwrap(), line["args"].as_str().unwrap(), result);
    step.call.effect = serde_json::from_value(line["effect"].clone()).unwrap();
    step
}

/// Each ruling, as the number of its call and its verdict.
fn replay(trace: &str) -> Vec<(usize, Verdict)> {
    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (mut agent, mut calls, mut found) = (Agent::new(), 0, Vec::new());
    for round in lines.chunk_by(|a, b| a["turn"].is_number() && a["turn"] == b["turn"]) {
        match round[0]["event"].as_str() {
            Some("user") => agent.context.note_user_message(),
            Some(_) => agent.context.note_compaction(),
            None => {
                agent.now_ms = round[0]["time_ms"].as_u64().unwrap_or(0);
                let outcome = agent.round(&round.iter().map(to_step).collect::<Vec<_>>());
                found.extend(outcome.rulings().iter().map(|ruling| (calls + ruling.call, ruling.verdict)));
                calls += round.len();
            }
        }
    }
    found
}

#[test]
fn every_scenario_gets_its_expected_verdicts() {
    check_folder("tests/data/cases", replay);
}

/// Holds the rulings that `replay` finds in each file of a folder against the folder's `expected.tsv`.
pub fn check_folder(folder: &str, replay: impl Fn(&str) -> Vec<(usize, Verdict)>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let expected = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert_eq!(expected.lines().count(), fs::read_dir(&folder).unwrap().count(), "a header, and a row per trace");
    for row in expected.lines().skip(1) {
        let [file, at_most, warn_by, block_by, stop_by, _why] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not a row: {row}");
        };
        let found = replay(&fs::read_to_string(folder.join(file)).unwrap());
        let first = |least: Verdict| found.iter().find(|(_, verdict)| *verdict >= least).map(|(call, _)| *call);
        match at_most {
            "nothing" => assert_eq!(first(Verdict::Warn), None, "{file}"),
            "warn" => assert_eq!(first(Verdict::Block), None, "{file}"),
            _ => assert!(first(Verdict::Block).is_none_or(|block| first(Verdict::Warn) < Some(block)), "{file}"),
        }
        for (verdict, by) in [(Verdict::Warn, warn_by), (Verdict::Block, block_by), (Verdict::Stop, stop_by)] {
            let in_time = by.is_empty() || first(verdict).is_some_and(|call| call <= by.parse().unwrap());
            assert!(in_time, "{file}: no {verdict:?} by call {by}: {found:?}");
        }
    }
}
