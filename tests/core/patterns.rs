use sig::Effect::Read;
use sig::PatternKind::{ConvergentDiagnosis, LowQualityLoop, RedundantSearch, SequentialRefinement};
use sig::{Context, PatternKind, Status, ToolResult};

use super::support::*;

const SUBSTANTIAL: &str =
    "src/cart.rs:41: the total is rounded before the discount is applied\nsrc/cart.rs:58: and again after it";

fn ok(text: &str) -> ToolResult {
    ToolResult::ok(text)
}

/// The patterns of one kind, each as "tools | subject | count".
fn found(kind: PatternKind, calls: impl IntoIterator<Item = (impl AsRef<str>, ToolResult)>) -> Vec<String> {
    let context = Context::default();
    calls.into_iter().for_each(|(line, result)| record(&context, line.as_ref(), Read, result));
    let patterns = context.patterns().into_iter().filter(|pattern| pattern.kind == kind);
    patterns.map(|pattern| format!("{} | {} | {}", pattern.tools.join(" "), pattern.subject, pattern.count)).collect()
}

#[test]
fn a_redundant_search_is_three_equal_arguments_by_any_tools() {
    let search = |lines: &[&str]| found(RedundantSearch, lines.iter().map(|line| (line, ok(""))));
    let lines =
        [r#"web {"q":"x","n":1}"#, r#"docs {"n":1.0,"q":"x"}"#, r#"web { "q":"x","n":1 }"#, r#"code {"q":"x","n":1}"#];
    assert!(search(&lines[..2]).is_empty());
    assert_eq!(search(&lines[..3]), [r#"docs web | {"n":1,"q":"x"} | 3"#]);
    assert_eq!(search(&lines), [r#"code docs web | {"n":1,"q":"x"} | 4"#]);
    assert!(search(&["a {}", "b ", "c {}", "a null", "a null", "a null"]).is_empty());
}

#[test]
fn patterns_look_at_the_new_record_and_the_ten_before_it() {
    let with_gap = |gap| {
        let others = (0..gap).map(|n| format!("other [{n}]"));
        let lines = ["t 1".to_owned(), "t 1".to_owned()].into_iter().chain(others).chain(["t 1".to_owned()]);
        found(RedundantSearch, lines.map(|line| (line, ok("")))).len()
    };
    assert_eq!((with_gap(8), with_gap(9)), (1, 0));
}

#[test]
fn only_calls_that_ran_make_patterns() {
    let mut cached = ok("");
    cached.from_cache = true;
    let others = [Status::Refused, Status::Cancelled, Status::OutcomeUnknown].map(|status| ToolResult::new(status, ""));
    let results = [ok("")].into_iter().chain(others).chain([cached, ok("")]);
    assert!(found(RedundantSearch, results.map(|result| ("t 1", result))).is_empty());
}

#[test]
fn a_low_quality_loop_is_five_poor_calls_of_one_tool() {
    let poor = |count| vec![("t", ToolResult::error("no")); count];
    assert!(found(LowQualityLoop, poor(4)).is_empty());
    assert_eq!(found(LowQualityLoop, poor(5)), ["t |  | 5"]);
    assert_eq!(
        found(LowQualityLoop, [poor(3), vec![("other", ok("")), ("t", rated(0.5))], poor(2)].concat()),
        ["t |  | 6"]
    );
    assert!(found(LowQualityLoop, [vec![("t", ok(""))], poor(6)].concat()).is_empty());
    assert!(found(LowQualityLoop, vec![("t", rated(0.4)); 6]).is_empty());
}

#[test]
fn a_refinement_is_three_successes_of_rising_quality() {
    let rising = |qualities: &[f64]| {
        found(
            SequentialRefinement,
            qualities.iter().zip('a'..).map(|(&quality, tool)| (tool.to_string(), rated(quality))),
        )
    };
    assert!(rising(&[0.1, 0.2]).is_empty());
    assert!(rising(&[0.1, 0.2, 0.25]).is_empty());
    assert_eq!(rising(&[0.5, 0.1, 0.2, 0.3, 0.4]), ["b c d e |  | 4"]);
    assert_eq!(rising(&[0.1, 0.2, 0.3, 0.1, 0.2, 0.3]), ["a b c |  | 3", "d e f |  | 3"]);
}

#[test]
fn a_refinement_passes_on_a_new_string_from_each_result() {
    let chain = |second: &str, middle: ToolResult| {
        let first = (r#"search {"q":"rounding"}"#, ok(&("x".repeat(5000) + "rounding: src\\cart.rs, lib.rs")));
        found(SequentialRefinement, [first, (second, middle), (r#"define {"names":["apply_discount"]}"#, ok(""))])
    };
    let (read, middle) = (r#"read {"path":"src\\cart.rs"}"#, r#"{"calls":"apply_discount"}"#);
    assert_eq!(chain(read, ok(middle)), ["search read define |  | 3"]);
    assert!(chain(read, ToolResult::error(middle)).is_empty());
    let (short, not_new, a_key) =
        (r#"read {"path":"lib.rs"}"#, r#"read {"path":"rounding"}"#, r#"read {"src\\cart.rs":1}"#);
    for second in [short, not_new, a_key, r#"read {"path":"elsewhere.rs"}"#, r#"read "unclosed \"#] {
        assert!(chain(second, ok(middle)).is_empty(), "{second}");
    }
}

#[test]
fn different_tools_converge_on_a_finding() {
    let finding = |label: &str| ok("").with_metadata(metadata(|it| it.finding = Some(label.into())));
    assert!(
        found(ConvergentDiagnosis, [("a", finding("leak")), ("a", finding("leak")), ("b", finding("race"))]).is_empty()
    );
    let agreeing = ["trace", "lint", "test"].map(|tool| (tool, finding("leak")));
    assert_eq!(found(ConvergentDiagnosis, agreeing), ["lint test trace | leak | 3"]);
}

#[test]
fn different_tools_converge_on_a_substantial_result() {
    let both = |result: ToolResult| found(ConvergentDiagnosis, [("b", result.clone()), ("a", result)]);
    assert_eq!(both(ok(SUBSTANTIAL)), [format!("a b | {SUBSTANTIAL} | 2")]);
    assert!(both(ok("done")).is_empty());
    assert!(both(ToolResult::error(SUBSTANTIAL)).is_empty());
}

#[test]
fn the_list_keeps_the_latest_sixty_four() {
    let patterns = found(RedundantSearch, (0..210).map(|n| (format!("t {}", n / 3), ok(""))));
    assert_eq!((patterns.len(), patterns[0].as_str()), (64, "t | 6 | 3"));
}

#[test]
fn a_pattern_can_be_turned_off() {
    let context = context_with(|options| options.tuning.search_calls = u32::MAX);
    (0..5).for_each(|_| record(&context, "t 1", Read, ok("")));
    assert!(context.patterns().is_empty());
}

#[test]
fn a_long_subject_is_cut_and_stays_apart_from_one_that_starts_alike() {
    let context = context_with(|options| options.tuning.history_size = 11);
    for ending in ["1", "2"] {
        let document = "€".repeat(100_000) + ending;
        let result = ok("").with_metadata(metadata(|it| it.finding = Some(document.clone())));
        for tool in ["a", "b", "c", "d"] {
            record(&context, &format!("{tool} \"{document}\""), Read, result.clone());
        }
    }
    let patterns = context.patterns();
    let seen: Vec<_> = patterns.iter().map(|pattern| (pattern.kind, pattern.count)).collect();
    assert_eq!(seen, [(RedundantSearch, 4), (ConvergentDiagnosis, 4)].repeat(2));
    assert!(patterns[0].subject.starts_with("\"€€€") && patterns[0].subject.contains("€... (300003 bytes, hash "));

    (0..11).for_each(|n| record(&context, &format!("t {n}"), Read, ok("")));
    assert!(context.snapshot().unwrap().len() < 30_000);
}

#[test]
fn a_long_subject_that_was_saved_whole_opens_whole_and_goes_on() {
    let args = format!("\"{}\"", "x".repeat(10_000));
    let search = |context: &Context| record(context, &format!("t {args}"), Read, ok(""));
    let context = Context::default();
    (0..3).for_each(|_| search(&context));
    let mut saved: serde_json::Value = serde_json::from_str(&context.snapshot().unwrap()).unwrap();
    saved["patterns"][0]["subject"] = args.as_str().into();

    let restored = Context::restore(saved.to_string()).unwrap();
    assert_eq!(restored.patterns()[0].subject, args);
    search(&restored);
    assert_eq!(restored.patterns().iter().map(|pattern| pattern.count).collect::<Vec<_>>(), [4]);
}
