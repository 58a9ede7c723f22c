//! The guard by itself, one call at a time.

use std::sync::Barrier;
use std::time::Duration;

use sig::{Effect, ErrorKind, Guard, GuardCall, GuardOptions, Rule, Status, Threshold, ToolResult, Verdict, limits};

use super::agent::*;

/// Checks a call and, if it may run, observes its result. Gives the mark of the verdict.
fn run(guard: &Guard, call: GuardCall<'_>, result: &ToolResult) -> char {
    match guard.check(&call).unwrap() {
        Some(ruling) => mark(ruling.verdict),
        None if guard.observe(&call, result).unwrap().is_some() => 'w',
        None => '.',
    }
}

fn repeat(guard: &Guard, step: &Step, times: usize) -> String {
    (0..times).map(|_| run(guard, step.guard_call(), &step.result)).collect()
}

/// Runs the steps one after another, as the calls of one response.
fn respond(guard: &Guard, response: usize, steps: &[Step]) -> String {
    let (ids, response): (Vec<_>, _) = ((0..steps.len()).map(|id| id.to_string()).collect(), response.to_string());
    let run_one =
        |(step, id): (&Step, &String)| run(guard, step.guard_call().with_id(id).with_response(&response), &step.result);
    steps.iter().zip(&ids).map(run_one).collect()
}

#[test]
fn a_loop_is_warned_blocked_and_stopped_until_the_user_speaks() {
    let guard = Guard::default();
    assert_eq!(repeat(&guard, &list(), 4), "..wB");
    assert_eq!(guard.check(&list().guard_call()).unwrap().unwrap().message_for_user(), None);

    let stop = guard.check(&list().guard_call()).unwrap().unwrap();
    assert_eq!((stop.verdict, stop.rule, stop.count), (Verdict::Stop, Rule::IgnoredBlocks, 2));
    assert!(stop.message.contains("Tell the user") && stop.message_for_user().unwrap().contains("agent was stopped"));
    assert_eq!(repeat(&guard, &edit(1), 1), "S");
    guard.note_user_message();
    assert_eq!(repeat(&guard, &list(), 4), "..wB");
}

#[test]
fn one_response_climbs_at_most_one_step_however_wide_it_is() {
    for width in [10, 600] {
        let (guard, steps) = (Guard::default(), vec![list(); width]);
        let first_marks: String = (0..6)
            .map(|response| {
                let marks = respond(&guard, response, &steps);
                assert!(marks.chars().all(|it| marks.starts_with(it) || width > 256 && it == '.'), "{marks}");
                marks.chars().next().unwrap()
            })
            .collect();
        assert_eq!(first_marks, "..wBBS");
    }
}

#[test]
fn a_replayed_response_gets_the_same_answers_and_counts_once() {
    let guard = Guard::default();
    let marks: String = [0, 0, 1, 0, 1, 2, 2, 3, 3, 3, 0, 2, 4, 5].map(|it| respond(&guard, it, &[list()])).concat();
    assert_eq!(marks, ".....wwBBB.wBS");
}

#[test]
fn different_calls_may_share_an_id() {
    let guard = Guard::default();
    let (same, other) = (list(), send());
    let respond = |response: usize| {
        [&same, &other]
            .map(|it| run(&guard, it.guard_call().with_id("0").with_response(&response.to_string()), &it.result))
    };
    assert_eq!([0, 1, 2].map(respond), [['.', '.'], ['.', 'w'], ['w', 'B']]);
}

#[test]
fn threads_may_share_a_response() {
    let (guard, step, together) = (Guard::default(), list(), Barrier::new(8));
    for (response, expected) in "..wBBS".chars().enumerate() {
        std::thread::scope(|scope| {
            for id in 0..8u8 {
                let (guard, step, together) = (&guard, &step, &together);
                scope.spawn(move || {
                    let (id, response) = ([id], response.to_le_bytes());
                    together.wait();
                    assert_eq!(
                        run(guard, step.guard_call().with_id(&id).with_response(&response), &step.result),
                        expected
                    );
                    Guard::restore(guard.snapshot().unwrap()).unwrap();
                });
            }
        });
    }
}

#[test]
fn calls_that_are_never_observed_do_no_harm() {
    let guard = Guard::default();
    assert!((0..2000).all(|_| guard.check(&send().guard_call()).unwrap().is_none()));
    assert_eq!(repeat(&guard, &list(), 6), "..wBBS");
}

#[test]
fn a_call_that_was_never_checked_counts_by_its_result() {
    let (guard, step) = (Guard::default(), list());
    let notices = [(); 3].map(|()| guard.observe(&step.guard_call(), &step.result).unwrap().is_some());
    assert_eq!(notices, [false, false, true]);
    assert_eq!(repeat(&guard, &step, 1), "B");
}

#[test]
fn a_refused_call_that_ran_all_the_same_counts_by_its_result() {
    let (guard, step) = (Guard::default(), list());
    assert_eq!(repeat(&guard, &step, 4), "..wB");
    assert_eq!(guard.observe(&step.guard_call(), &ToolResult::ok(lines(0..9))).unwrap(), None);
    assert_eq!(repeat(&guard, &step, 1), ".");
}

#[test]
fn observing_the_guards_own_refusal_is_no_progress() {
    let echoes: [fn(&str) -> ToolResult; 3] = [
        |message| ToolResult::ok(format!("Tool failed: {message}")),
        |message| ToolResult::error(serde_json::json!({ "error": message }).to_string()),
        |_| ToolResult::new(Status::Refused, "denied"),
    ];
    for echo in echoes {
        let guard = Guard::default();
        repeat(&guard, &list(), 3);
        let verdicts = [(); 3].map(|()| {
            let refusal = guard.check(&list().guard_call()).unwrap().unwrap();
            // Another call is checked in between, and the arguments come back with other spacing.
            guard.check(&GuardCall::new("pwd", "")).unwrap();
            guard.observe(&GuardCall::new("shell", r#"{ "command": "ls" }"#), &echo(&refusal.message)).unwrap();
            refusal.verdict
        });
        assert_eq!(verdicts, [Verdict::Block, Verdict::Block, Verdict::Stop]);
    }
}

#[test]
fn calls_that_a_user_message_interrupted_use_no_round_of_the_next_turn() {
    let mut options = GuardOptions::default();
    options.max_rounds = Threshold::At(3);
    let (guard, step) = (Guard::new(options).unwrap(), list());
    let calls = ["a", "b", "c"].map(|id| step.guard_call().with_id(id));
    assert!(calls.iter().all(|call| guard.check(call).unwrap().is_none()));
    guard.note_user_message();
    assert!(calls.iter().all(|call| guard.observe(call, &ToolResult::new(Status::Cancelled, "")).unwrap().is_none()));
    assert_eq!(repeat(&guard, &edit(1), 1), ".");
}

#[test]
fn a_late_result_does_not_take_away_the_free_try_after_a_block() {
    let reworded = |n| shell(&format!("run the tests once more {n}"), ToolResult::error(FAILURE));
    let (guard, slow) = (Guard::default(), step("status", "", ToolResult::new(Status::TransientError, "busy")));
    guard.check(&slow.guard_call().with_id("slow")).unwrap();
    assert_eq!((0..6).map(|n| repeat(&guard, &reworded(n), 1)).collect::<String>(), "...wwB");
    guard.observe(&slow.guard_call().with_id("slow"), &slow.result).unwrap();
    assert_eq!(repeat(&guard, &reworded(6), 1), "w");
}

#[test]
fn a_call_without_a_result_or_a_time_does_not_hide_a_pause() {
    let (guard, poll) = (Guard::default(), step("status", "", ToolResult::ok("running")));
    for minute in 1..9 {
        assert_eq!(run(&guard, poll.guard_call().at(minute * 60_000), &poll.result), '.');
        guard.check(&GuardCall::new("notify", "")).unwrap();
    }
}

#[test]
fn results_that_come_after_the_next_response_has_begun_count_once_for_their_own() {
    let (guard, step) = (Guard::default(), list());
    let (ids, responses) = (["a", "b", "c"], ["r0", "r1", "r2"]);
    let calls = responses.map(|response| ids.map(|id| step.guard_call().with_id(id).with_response(response)));
    assert!(calls.as_flattened().iter().all(|call| guard.check(call).unwrap().is_none()));
    let warned = calls.map(|calls| calls.map(|call| guard.observe(&call, &step.result).unwrap().is_some()));
    assert_eq!(warned, [[false; 3], [false; 3], [true; 3]]);
    assert_eq!(respond(&guard, 3, &[step]), "B");
}

#[test]
fn parallel_calls_without_a_response_use_one_round_each() {
    for ids in [["", "", ""], ["a", "b", "c"]] {
        let mut options = GuardOptions::default();
        options.max_rounds = Threshold::At(5);
        let (guard, steps) = (Guard::new(options).unwrap(), [read(1), read(2), read(3)]);
        let calls: Vec<_> = steps.iter().zip(ids).map(|(step, id)| step.guard_call().with_id(id)).collect();
        assert!(calls.iter().all(|call| guard.check(call).unwrap().is_none()));
        assert!(calls.iter().zip(&steps).all(|(call, step)| guard.observe(call, &step.result).unwrap().is_none()));
        assert_eq!([4, 5, 6].map(|n| repeat(&guard, &read(n), 1)).concat(), "wwS");
    }
}

#[test]
fn compaction_makes_results_new_but_does_not_stop_a_response_half_way() {
    let guard = Guard::default();
    assert_eq!(repeat(&guard, &list(), 3), "..w");
    guard.note_compaction();
    assert_eq!(repeat(&guard, &list(), 2) + &repeat(&guard, &send(), 3), "...wB");

    let send = send();
    let check = |id| guard.check(&send.guard_call().with_id(id).with_response("r")).unwrap().unwrap().verdict;
    assert_eq!(check("a"), Verdict::Block);
    guard.note_compaction();
    assert_eq!(check("b"), Verdict::Block);
    assert_eq!(repeat(&guard, &send, 1), "S");
}

#[test]
fn a_real_result_takes_the_place_of_one_that_left_the_call_undone() {
    for status in [Status::Cancelled, Status::TransientError, Status::Refused] {
        let (guard, undone) = (Guard::default(), ToolResult::new(status, "not now"));
        for page in 0..8 {
            let (id, next) = (page.to_string(), GuardCall::new("next_page", ""));
            assert_eq!(run(&guard, next.with_id(&id), &undone), '.');
            assert_eq!(run(&guard, next.with_id(&id), &read(page).result), '.');
        }
        let payment = send();
        for id in ["a", "b"] {
            run(&guard, payment.guard_call().with_id(id), &undone);
            guard.observe(&payment.guard_call().with_id(id), &payment.result).unwrap();
        }
        assert_eq!(repeat(&guard, &payment, 1), "B");
    }
}

#[test]
fn a_call_that_the_host_keeps_refusing_is_a_loop() {
    let refused = shell("rm -r /srv", ToolResult::new(Status::Refused, "The user denied it."));
    assert_eq!(repeat(&Guard::default(), &refused, 6), "..wBBS");
}

#[test]
fn a_host_may_give_ignored_arguments_state_and_time() {
    let marks = |call: &dyn Fn(&Guard, u64) -> char| {
        let guard = Guard::default();
        (0..6).map(|n| call(&guard, n)).collect::<String>()
    };
    let ok = ToolResult::ok("ok");
    let reworded = |n| format!(r#"{{"path": "a", "why": "reason {n}"}}"#);
    assert_eq!(marks(&|guard, n| run(guard, GuardCall::new("t", &reworded(n)), &ok)), "......");
    assert_eq!(marks(&|guard, n| run(guard, GuardCall::new("t", &reworded(n)).ignoring(&["/why"]), &ok)), "..wBBS");

    let next_page = |n: u64| ok.clone().with_state(n.to_le_bytes());
    assert_eq!(marks(&|guard, n| run(guard, GuardCall::new("next", ""), &next_page(n))), "......");

    let poll = GuardCall::new("status", "").with_effect(Effect::Poll);
    assert_eq!(marks(&|guard, n| run(guard, poll.at(n * 60_000), &ok)), "......");
    assert_eq!(marks(&|guard, n| run(guard, poll.at(n * 3_600_000), &ok)), ".wwwwB");
    let slow = |n: u64| ok.clone().with_duration(Duration::from_secs(n * 3600));
    assert_eq!(marks(&|guard, n| run(guard, poll.at(0), &slow(n))), ".wwwwB");
}

#[test]
fn bad_input_is_an_error_that_leaves_the_guard_as_it_was() {
    let guard = Guard::default();
    repeat(&guard, &list(), 2);
    let (before, huge) = (guard.snapshot().unwrap(), vec![b' '; limits::MAX_ARGS_BYTES + 1]);
    let cases = [
        (GuardCall::new("t", &huge), ErrorKind::Limit, "bytes of arguments"),
        (GuardCall::new("t", "{}").ignoring(&["why"]), ErrorKind::InvalidArgument, "not a JSON pointer"),
    ];
    for (call, kind, cause) in cases {
        for error in [guard.check(&call).unwrap_err(), guard.observe(&call, &ToolResult::ok("")).unwrap_err()] {
            assert!(error.kind() == kind && error.message().contains(cause), "{error:?}");
        }
    }
    assert_eq!(guard.snapshot().unwrap(), before);
}

#[test]
fn a_response_that_never_ends_is_refused_at_the_limit_of_a_round() {
    let (guard, cancelled) = (Guard::default(), ToolResult::new(Status::Cancelled, ""));
    let observe =
        |id: usize| guard.observe(&GuardCall::new("t", "").with_id(&id.to_le_bytes()).with_response("r"), &cancelled);
    guard.check(&GuardCall::new("t", "").with_response("r")).unwrap();
    assert!((0..limits::MAX_ROUND_CALLS).all(|id| observe(id).is_ok()));
    assert_eq!(observe(limits::MAX_ROUND_CALLS).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(repeat(&guard, &list(), 4), "..wB");
}
