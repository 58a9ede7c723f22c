//! What each harness does in its own way: its tools, the frames of its results, and its text in the user's role.

mod failures;
mod guarded;
mod logs;
mod pairing;
mod speakers;
mod tools;

use serde_json::{Value, json};
use sig::{Guard, GuardCall, ToolResult};

use super::support::{audit, calls_with};
use crate::guard::cases::check_folder;

/// The calls that were warned of, blocked and stopped.
fn verdicts(log: impl AsRef<[u8]>) -> [Vec<u64>; 3] {
    let run = audit(log, &[]).run();
    ["warn", "block", "stop"].map(|action| calls_with(&run, action))
}

/// What one call with one result gets.
fn of_a_plain_loop() -> [Vec<u64>; 3] {
    [vec![2], vec![3, 4], vec![5]]
}

/// What the library says to a loop: a warning, a block and a stop.
fn messages() -> [String; 3] {
    let (guard, call) = (Guard::default(), GuardCall::new("Bash", "{}"));
    let say = |_| match guard.check(&call).unwrap() {
        Some(ruling) => Some(ruling.message),
        None => guard.observe(&call, &ToolResult::ok("Nothing to do.")).unwrap(),
    };
    let said: Vec<_> = (0..6).filter_map(say).collect();
    [0, 1, 3].map(|index| said[index].clone())
}

#[test]
fn the_logs_of_real_harnesses_get_their_expected_verdicts() {
    check_folder("tests/data/harnesses", |log| {
        let run = audit(log, &[]).run();
        let ruling = |it: &Value| serde_json::from_value(json!([it["call"], it["action"]])).unwrap();
        run["verdicts"].as_array().unwrap().iter().map(ruling).collect()
    });
}
