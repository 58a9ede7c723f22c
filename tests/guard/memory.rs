//! A guard holds as much memory as `docs/limits.md` says.

use sig::{Guard, GuardCall, ToolResult};

use crate::heap::LIVE_BYTES;

/// Every other call fails, because some rules count only failures.
fn result_of(number: usize) -> ToolResult {
    match number % 2 {
        0 => ToolResult::ok(format!("Compiled part {number}, and linked it with the parts that were compiled before.")),
        _ => ToolResult::error(format!("error: part {number} does not compile, because a name in it is not declared.")),
    }
}

/// The most kilobytes that a guard holds between calls, when each of 2,200 different calls is made `times` in a row.
fn most_kilobytes(times: usize) -> isize {
    // The thread's own buffers are no part of the guard.
    Guard::default().observe(&GuardCall::new("shell", "{}"), &result_of(0)).unwrap();
    let before = LIVE_BYTES.get();
    let guard = Guard::default();
    let held_after = |round: usize| {
        let number = round / times;
        let (args, response) = (format!(r#"{{"command":"make part{number}"}}"#), round.to_string());
        let call = GuardCall::new("shell", &args).with_id("c1").with_response(&response);
        guard.observe(&call, &result_of(number)).unwrap();
        LIVE_BYTES.get() - before
    };
    (0..2200 * times).map(held_after).max().unwrap() / 1000
}

#[test]
fn a_long_run_takes_what_the_manual_says() {
    for (times, stated) in [(1, 330), (3, 620)] {
        let held = most_kilobytes(times);
        println!("{times} of each call: {held} KB");
        assert!((held - stated).abs() <= stated / 20, "{held} KB, and not about {stated} KB");
    }
}
