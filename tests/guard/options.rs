//! Thresholds, the cap on rounds, exempt tools, lists of masks and warn-only mode.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use sig::Threshold::{At, Default as Usual, Off};
use sig::limits::{MAX_MASK_BYTES, MAX_MASKS};
use sig::{Context, Effect, ErrorKind, GuardOptions, Invocation, Rule, ToolResult, Verdict};

use super::agent::*;
use crate::heap::LIVE_BYTES;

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

fn masking(masks: impl IntoIterator<Item = String>) -> sig::Result<Context> {
    let mut options = GuardOptions::default();
    options.masks.extend(masks);
    context(options)
}

fn digest(context: &Context, text: impl AsRef<[u8]>) -> u64 {
    context.record(&Invocation::new("t", "", ""), Effect::Read, &ToolResult::ok(text)).unwrap();
    context.history().pop().unwrap().digest
}

#[test]
fn the_most_masks_work_in_little_memory_and_more_are_refused() {
    let masks = |count| (0..count).map(|n| format!(r"(job){n}=(\d+)"));
    let before = LIVE_BYTES.get();
    let context = masking(masks(MAX_MASKS)).unwrap();
    assert_eq!(digest(&context, "job5999=1 done"), digest(&context, "job7=22 done"));
    assert_ne!(digest(&context, "job6000=1 done"), digest(&context, "job7=22 done"));
    assert!(LIVE_BYTES.get() - before < 32 << 20, "{}", LIVE_BYTES.get() - before);

    assert_eq!(masking(masks(MAX_MASKS + 1)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(masking(["a".repeat(MAX_MASK_BYTES), "b".into()]).unwrap_err().kind(), ErrorKind::Limit);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Stored digests come from a search for separate patterns, in which the leftmost match wins, then the first mask.
    #[test]
    fn a_list_of_masks_matches_as_separate_patterns_do(
        masks in prop::collection::vec(r"(\(\?i\))?(a|b|ab|A|\[ab\]|a\*|b\+\?|\(a\|ab\)|\(\?<n>b\)|\^|\$|\\b|\||\.){0,4}", 1..5),
        text in "[abA \n]{0,12}",
    ) {
        let syntax = syntax::Config::new().unicode(false).utf8(false).multi_line(true).crlf(true);
        let separate = Regex::builder().syntax(syntax).configure(Regex::config().utf8_empty(false)).build_many(&masks);
        let context = masking(masks);
        prop_assert_eq!(context.is_ok(), separate.is_ok());
        if let (Ok(context), Ok(separate)) = (context, separate) {
            let kept: String = separate.split(&text).map(|between| &text[between.range()]).collect();
            prop_assert_eq!(digest(&context, &text), digest(&Context::default(), kept));
        }
    }
}

#[test]
fn the_edits_of_an_exempt_tool_are_still_progress() {
    let agent = || Agent::with(from_json(r#"{"exempt": ["edit"]}"#));
    let build = || shell("cargo check", ToolResult::ok("Finished"));
    assert_quiet(&agent().play((0..30).flat_map(|n| [edit(n), build()])));
    let mut in_one_round = agent();
    assert_eq!(in_one_round.repeat(&build(), 4), "..wB");
    assert_eq!(in_one_round.round(&[edit(0), build()]).verdict(), Verdict::Proceed);

    assert_eq!(agent().play((0..4).flat_map(|_| [edit(0), build()])), ".....w.B");
    let failed = |n| Step { result: sig::ToolResult::error("no match"), ..edit(n) };
    assert_eq!(agent().play((0..4).flat_map(|n| [failed(n), build()])), ".....w.B");
}

#[test]
fn a_run_that_has_got_somewhere_is_stopped_later_unless_the_host_says_when() {
    for (options, marks) in [("{}", "..wBBBBS"), (r#"{"stop_after": 2}"#, "..wBBSSS")] {
        let mut agent = Agent::with(from_json(options));
        agent.play((0..7).map(read));
        assert_eq!(agent.repeat(&list(), 8), marks, "{options}");
    }
}
