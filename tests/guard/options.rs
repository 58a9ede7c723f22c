//! Thresholds, the cap on rounds, exempt tools and warn-only mode.

use sig::Threshold::{At, Default as Usual, Off};
use sig::{GuardOptions, Rule, Verdict};

use super::agent::*;

fn from_json(json: &str) -> GuardOptions {
    serde_json::from_str(json).unwrap()
}

#[test]
fn thresholds_move_and_a_warning_still_comes_first() {
    for (warn, block, marks) in [
        (At(2), At(4), ".wwwB"),
        (Usual, At(2), ".wBBS"),
        (At(4), Usual, "...wB"),
        (Off, At(3), "..wBB"),
        (Usual, Off, "..www"),
        (Off, Off, "...."),
    ] {
        let mut agent = Agent::with(thresholds(Rule::Repeat, warn, block));
        assert_eq!(agent.repeat(&list(), marks.len()), marks, "{warn:?} {block:?}");
    }
}

#[test]
fn stop_after_moves_the_stop_or_turns_it_off() {
    assert_eq!(Agent::with(from_json(r#"{"stop_after": 1}"#)).repeat(&list(), 5), "..wBS");
    assert_eq!(Agent::with(from_json(r#"{"stop_after": "off"}"#)).repeat(&list(), 9), "..wBBBBBB");
}

#[test]
fn the_cap_on_rounds_warns_first_and_counts_from_each_user_message() {
    let mut agent = Agent::with(from_json(r#"{"max_rounds": 4}"#));
    assert_eq!(agent.play((0..6).map(read)), "..wwSS");
    assert_eq!(agent.first(Verdict::Stop), Some(Rule::MaxRounds));
    agent.context.note_user_message();
    assert_eq!(agent.play((0..5).map(read)), "..wwS");
}

#[test]
fn an_exempt_tool_is_left_alone_and_shelters_no_other() {
    let agent = || Agent::with(from_json(r#"{"exempt": ["se*", "read"]}"#));
    assert_quiet(&agent().repeat(&send(), 20));
    assert_eq!(agent().play((0..4).flat_map(|n| [read(n), list()])), ".....w.B");
}

#[test]
fn warn_only_refuses_nothing() {
    assert_eq!(Agent::with(from_json(r#"{"warn_only": true, "max_rounds": 6}"#)).repeat(&list(), 9), "..wwwwwww");
}

#[test]
fn nonsense_thresholds_are_errors_that_name_the_cause() {
    for (options, cause) in [
        (thresholds(Rule::Repeat, At(1), Usual), "the warn threshold of repeat is 1, and must be 2 or more"),
        (thresholds(Rule::Repeat, At(5), At(3)), "the warning must come first"),
        (thresholds(Rule::MaxRounds, At(5), Usual), "set the option max_rounds"),
        (from_json(r#"{"stop_after": 0}"#), "stop_after is 0"),
    ] {
        let error = context(options).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn options_go_to_json_and_back_and_a_misspelling_is_an_error() {
    let options = from_json(r#"{"thresholds": {"repeat": {"warn": 5, "block": "off"}}, "max_rounds": "default"}"#);
    assert_eq!(options, thresholds(Rule::Repeat, At(5), Off));
    assert_eq!(from_json(&serde_json::to_string(&options).unwrap()), options);
    for (json, cause) in [
        (r#"{"thresholds": {"repeats": {}}}"#, "its rules are repeat, no_progress"),
        (r#"{"stop_after": -1}"#, r#"a count, "off" or "default""#),
        (r#"{"warnonly": true}"#, "warnonly"),
    ] {
        let error = serde_json::from_str::<GuardOptions>(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_rule_parses_from_its_name_and_is_documented() {
    for &rule in Rule::ALL {
        assert_eq!(rule.to_string().parse(), Ok(rule));
        assert!(include_str!("../../docs/guard.md").contains(&format!("| `{rule}` |")), "{rule}");
    }
}
