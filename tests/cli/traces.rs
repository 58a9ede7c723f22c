//! `sig hash`, and what a replay makes of a trace.

use serde_json::json;

use super::support::{Folder, audit, calls_with, counts, lines, looping, progressing};

#[test]
fn hash_prints_the_signature_of_any_spelling() {
    for args in [r#"{"path": "/tmp/test.txt", "offset": 0}"#, r#"{"offset":0.0,"path":"\/tmp\/test.txt"}"#] {
        assert_eq!(Folder::new().sig(&["hash", "read_file", args]).stdout, "9d0eab31d51f3a79\n");
    }
    assert_eq!(Folder::new().sig(&["hash", "t", "-0"]).stdout, format!("{:016x}\n", sig::signature("t", "0").unwrap()));
}

#[test]
fn hash_says_where_arguments_are_broken() {
    Folder::new().sig(&["hash", "t", r#"{"a":}"#]).assert_error("5");
}

#[test]
fn a_loop_climbs_the_ladder_and_is_stopped_once() {
    let output = audit(lines(&looping(30)), &[]);
    let run = output.run();
    let [warns, blocks, stops] = ["warn", "block", "stop"].map(|action| calls_with(&run, action));
    assert!(warns[0] < blocks[0] && blocks[0] < stops[0] && stops.len() == 1, "{run}");
    assert_eq!((output.status, &run["file"], counts(&run)), (1, &json!("-"), [30, 30, 30]));
    assert_eq!([&run["duplicates"], &run["loops"], &run["refused"]], [29, 1, 30 - blocks[0]]);
    assert_eq!(run["verdicts"][0]["rule"], "repeat");
    assert!(run["verdicts"][0]["message"].as_str().unwrap().contains("make"));
}

#[test]
fn progress_draws_no_verdict() {
    let output = audit(lines(&progressing(50)), &[]);
    assert_eq!((output.status, &output.run()["verdicts"], &*output.stderr), (0, &json!([]), ""));
}

#[test]
fn a_warning_alone_is_no_failure() {
    let output = audit(lines(&looping(3)), &["--warn", "repeat=3"]);
    assert_eq!((output.status, calls_with(&output.run(), "warn")), (0, vec![2]));
}

#[test]
fn a_user_message_starts_afresh_even_after_a_stop() {
    let run = audit(lines(&[looping(20), vec![json!({"event": "user"})], looping(20)].concat()), &[]).run();
    let stops = calls_with(&run, "stop");
    assert_eq!((stops.len(), stops[1] - stops[0], &run["loops"]), (2, 20, &json!(2)));
}

#[test]
fn only_neighbours_with_one_turn_are_a_round() {
    let turn = |turn| json!({"turn": turn, "tool": "t", "args": "{}", "result": "r"});
    let (none, event) = (|| turn(json!(null)), json!({"event": "compact"}));
    let log = [turn(json!(1)), turn(json!(1)), turn(json!("b")), turn(json!(1)), event, turn(json!(1)), none(), none()];
    assert_eq!(counts(&audit(lines(&log), &[]).run()), [7, 7, 6]);
}

#[test]
fn calls_without_results_are_no_evidence() {
    let log = [vec![json!({"tool": "t", "args": "{}", "result": null}); 10], vec![json!({"tool": "t"}); 10]].concat();
    let run = audit(lines(&log), &[]).run();
    assert_eq!((counts(&run), &run["verdicts"]), ([20, 0, 20], &json!([])));
}

#[test]
fn calls_that_timed_out_are_evidence() {
    for result in [json!(null), json!(""), json!("Listening on port 80")] {
        let run = audit(lines(&vec![json!({"tool": "t", "result": result, "timed_out": true}); 10]), &[]).run();
        assert_eq!((&run["verdicts"][0]["rule"], calls_with(&run, "block")), (&json!("no_answer"), vec![3, 4]));
    }
}

#[test]
fn a_trace_that_used_timed_out_for_something_else_still_opens() {
    let log = [json!(0), json!("no"), json!({"after": 30})].map(|value| json!({"tool": "t", "timed_out": value}));
    let run = audit(lines(&log), &[]).run();
    assert_eq!((counts(&run), &run["verdicts"]), ([3, 0, 3], &json!([])));
}

#[test]
fn a_send_whose_result_the_log_lacks_may_never_have_run() {
    let run = audit(lines(&vec![json!({"tool": "pay", "effect": "external"}); 10]), &[]).run();
    assert_eq!(run["verdicts"], json!([]));
}

#[test]
fn the_result_of_a_blocked_call_is_ignored() {
    let plain = audit(lines(&looping(20)), &[]).run();
    let mut log = looping(20);
    log[calls_with(&plain, "block")[0] as usize]["result"] = json!("Something quite new.");
    assert_eq!(audit(lines(&log), &[]).run(), plain);
}

#[test]
fn effect_transient_and_state_reach_the_guard() {
    let states = (0..12).map(|state| json!(state)).collect();
    let fields = [("effect", vec![json!("poll"); 12]), ("transient", vec![json!(true); 12]), ("state", states)];
    for (field, values) in fields {
        let mut log = looping(12);
        log.iter_mut().zip(values).for_each(|(line, value)| line[field] = value);
        assert_eq!(audit(lines(&log), &[]).run()["verdicts"], json!([]), "{field}");
    }
}

#[test]
fn time_counts_from_the_first_that_is_given() {
    let polls = |gap_ms: u64| {
        let poll =
            |time_ms| json!({"tool": "status", "args": {}, "result": "busy", "effect": "poll", "time_ms": time_ms});
        let timed = (0..10).map(|index| poll(Some(1_700_000_000_000 + index * gap_ms)));
        let log: Vec<_> = [poll(None)].into_iter().chain(timed).collect();
        audit(lines(&log), &["--warn", "long_wait=60"]).run()["verdicts"].clone()
    };
    assert_eq!(polls(1000), json!([]));
    assert_eq!(polls(30_000)[0]["rule"], "long_wait");
}

#[test]
fn every_verdict_of_a_long_run_is_reported() {
    let run = audit(lines(&looping(4000)), &["--max-rounds", "1", "--warn-only"]).run();
    let warned = calls_with(&run, "warn");
    assert!(warned.is_sorted() && warned.len() > 3000 && warned.last() == Some(&3999), "{}", warned.len());
}

#[test]
fn a_field_that_is_not_read_need_not_be_utf8() {
    let trace =
        |field: &str| [b"{\"tool\": \"a\"}\n{\"tool\": \"b\", \"", field.as_bytes(), b"\": \"caf\xe9\"}\n"].concat();
    assert_eq!(audit(trace("note"), &[]).run()["calls"], 2);
    audit(trace("result"), &[]).assert_error("not UTF-8");
}
