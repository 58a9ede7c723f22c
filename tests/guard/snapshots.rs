//! The guard's own snapshot.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sig::{ErrorKind, Guard, GuardCall, Rule, Status, Threshold, ToolResult, Verdict};

use super::agent::*;

/// A guard in the middle of its third equal response. The next response would be blocked.
fn warned() -> Guard {
    let (guard, step) = (Guard::new(thresholds(Rule::Resend, Threshold::At(1), Threshold::At(1))).unwrap(), list());
    for response in ["r1", "r2", "r3"] {
        let call = step.guard_call().with_id("c1").with_response(response);
        assert_eq!(guard.check(&call).unwrap(), None);
        guard.observe(&call, &step.result).unwrap();
    }
    guard
}

fn verdict_on(guard: &Guard, step: &Step) -> Verdict {
    guard.check(&step.guard_call()).unwrap().map_or(Verdict::Proceed, |ruling| ruling.verdict)
}

#[test]
fn it_keeps_the_options_and_survives_being_reformatted() {
    let snapshot: Value = serde_json::from_str(&warned().snapshot().unwrap()).unwrap();
    let guard = Guard::restore(format!("\u{feff}{snapshot:#}\n").replace('\n', "\r\n")).unwrap();
    assert_eq!(verdict_on(&guard, &list()), Verdict::Block);
    guard.observe(&send().guard_call(), &send().result).unwrap();
    assert_eq!(verdict_on(&guard, &send()), Verdict::Block);
}

/// The file was saved in the third of three equal responses, each of a payment and a listing, before the last result.
#[test]
fn version_1_opens_in_the_middle_of_a_response() {
    let guard = Guard::restore(include_str!("../data/guard-snapshot-v1.json")).unwrap();
    let (list, send) = (list(), send());
    let (listing, payment) = (list.guard_call().with_id("c2"), send.guard_call().with_id("c1"));
    assert_eq!(guard.check(&payment.with_response("r2")).unwrap(), None);
    assert_eq!(guard.check(&payment.with_response("r3")).unwrap().unwrap().rule, Rule::Resend);
    assert!(guard.observe(&listing.with_response("r3"), &list.result).unwrap().unwrap().contains("3 times"));
    assert_eq!([(); 2].map(|()| verdict_on(&guard, &list)), [Verdict::Block, Verdict::Stop]);
}

#[test]
fn it_holds_no_text_of_a_call_or_result() {
    /// The text, and whatever its strings hold in base64.
    fn unpacked(snapshot: &str) -> String {
        let decoded = snapshot.split('"').flat_map(|piece| BASE64_STANDARD.decode(piece));
        decoded.fold(snapshot.to_owned(), |all, bytes| all + &String::from_utf8_lossy(&bytes))
    }
    let guard = Guard::default();
    let results =
        [ToolResult::error(format!("SECRET {FAILURE}")), ToolResult::ok("SECRET\n".repeat(99)).with_state("SECRET")];
    for number in 0..20 {
        let (args, response) = (format!(r#"{{"SECRET": {}}}"#, number % 3), format!("SECRET{number}"));
        let call = GuardCall::new("SECRET", &args).with_id("SECRET").with_response(&response);
        guard.check(&call).unwrap();
        guard.observe(&call, &results[number % 2]).unwrap();
        assert!(!unpacked(&guard.snapshot().unwrap()).contains("SECRET"));
    }
}

#[test]
fn a_damaged_or_newer_one_is_a_clear_error() {
    let cases = [
        ("/version", json!(2), ErrorKind::Unsupported, "version 2"),
        ("/options", json!({"patience": 3}), ErrorKind::Unsupported, "patience"),
        ("/options", json!({"masks": ["("]}), ErrorKind::Format, "mask 0"),
        ("/evidence/rules", json!({"dawdling": {}}), ErrorKind::Unsupported, "dawdling"),
        ("/evidence/memory/calls", json!("AQ=="), ErrorKind::Format, "evidence"),
        ("/responses/open", json!("not base64"), ErrorKind::Format, "responses"),
    ];
    for (pointer, value, kind, cause) in cases {
        let mut snapshot: Value = serde_json::from_str(&warned().snapshot().unwrap()).unwrap();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        let error = Guard::restore(snapshot.to_string()).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{pointer}: {error:?}");
    }
}

#[test]
fn it_stays_bounded_in_a_long_run() {
    let guard = Guard::default();
    for number in 0..3000 {
        let (step, name) = (read(number), number.to_string());
        guard.observe(&step.guard_call().with_id(&name).with_response(&name), &step.result).unwrap();
    }
    assert!(guard.snapshot().unwrap().len() < 140_000);
}

#[test]
#[ignore = "needs the shared data"]
fn it_has_at_most_16_kb_at_the_median_of_long_real_runs() {
    let folder = tempfile::tempdir().unwrap();
    let shared = std::env::var_os("LIBSIG_SHARED").expect("LIBSIG_SHARED names the shared data");
    let mut tar = std::process::Command::new("tar");
    tar.arg("xf").arg(Path::new(&shared).join("corpus/runs.tar.xz")).current_dir(&folder);
    assert!(tar.status().unwrap().success());

    let index = std::fs::read_to_string(folder.path().join("index.tsv")).unwrap();
    let rows = index.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let long_runs = rows.filter(|row| row[2].parse::<usize>().unwrap() >= 50);
    let mut sizes: Vec<_> = long_runs.map(|row| size_after(&folder.path().join(row[0]))).collect();
    sizes.sort_unstable();
    let median = sizes[sizes.len() / 2];
    println!("{} runs: median {median} bytes, largest {}", sizes.len(), sizes[sizes.len() - 1]);
    assert!(median <= 16_000, "{median}");
}

/// The size of the snapshot after a whole trace. The guard only warns, so that it is spared no result.
fn size_after(trace: &Path) -> usize {
    let mut options = sig::GuardOptions::default();
    options.warn_only = true;
    let guard = Guard::new(options).unwrap();
    for (number, line) in std::fs::read_to_string(trace).unwrap().lines().enumerate() {
        let line: Value = serde_json::from_str(line).unwrap();
        let args = line["args"].as_str().map_or_else(|| line["args"].to_string(), str::to_owned);
        let (id, response) = (number.to_string(), line["turn"].to_string());
        let call = GuardCall::new(line["tool"].as_str().unwrap(), &args).with_id(&id).with_response(&response);
        guard.check(&call).unwrap();
        if let Some(text) = line["result"].as_str() {
            let status = if line["is_error"] == true { Status::Error } else { Status::Ok };
            guard.observe(&call, &ToolResult::new(status, text)).unwrap();
        }
    }
    guard.snapshot().unwrap().len()
}
