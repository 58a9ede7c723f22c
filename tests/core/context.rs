use std::time::Duration;

use sig::Effect::{Poll, Read, Unknown, Write};
use sig::{Call, Context, ContextOptions, ErrorKind, Invocation, Part, Status, ToolResult};

use super::support::*;

fn ok() -> ToolResult {
    ToolResult::ok("ok")
}

#[test]
fn the_history_keeps_the_last_hundred_records() {
    let context = Context::default();
    (0..130).for_each(|n| record(&context, &format!("t{n}"), Read, ok()));
    let history = context.history();
    assert_eq!((history.len(), &*history[0].invocation.tool), (100, "t30"));
    assert_eq!(context.recent_tools(2), ["t129", "t128"]);
    assert_eq!(context.recent_tools(usize::MAX).len(), 100);
}

#[test]
fn a_record_holds_what_the_host_gave() {
    let context = context_with(|_| {});
    assert_eq!((context.options().session_id.as_str(), context.options().task.as_str()), ("session", "task"));
    let mut invocation = Invocation::new("t", "{ }", "other");
    (invocation.created_ms, invocation.attempt) = (0, 0);
    let rating = metadata(|it| (it.result_count, it.finding) = (Some(0), Some("none".into())));
    let mut result = ToolResult::ok("text").with_duration(Duration::from_millis(40)).with_metadata(rating.clone());
    result.from_cache = true;
    context.record(&invocation, Write, &result).unwrap();

    let record = context.history().remove(0);
    invocation.attempt = 1;
    assert_eq!((&record.invocation, record.effect, record.status), (&invocation, Write, Status::Ok));
    assert_eq!((record.time_ms, record.duration, record.from_cache), (40, Duration::from_millis(40), true));
    assert_eq!((record.excerpt.as_str(), record.metadata), ("text", Some(rating)));
}

#[test]
fn an_excerpt_is_bounded_text_and_the_digest_covers_the_rest() {
    let context = Context::default();
    for ending in ["a", "b"] {
        record(&context, "t", Read, ToolResult::ok("€".repeat(500) + ending));
    }
    let mut picture = ToolResult::default().with_part(Part::new("PNG", "image/png"));
    picture.parts.push(Part::text(b"bad \xff byte"));
    record(&context, "t", Read, picture);

    let history = context.history();
    assert_eq!((&history[0].excerpt, &history[1].excerpt), (&"€".repeat(85), &"€".repeat(85)));
    assert_ne!(history[0].digest, history[1].digest);
    assert_eq!(history[2].excerpt, "bad \u{fffd} byte");
}

#[test]
fn quality_follows_the_formula() {
    let scores = |confidence, relevance, false_positive| {
        ok().with_metadata(metadata(|it| {
            (it.confidence, it.relevance, it.false_positive) = (confidence, relevance, false_positive)
        }))
    };
    let cases = [
        (scores(Some(0.9), Some(0.5), Some(0.2)), Some(0.52)),
        (scores(Some(0.0), Some(0.1), Some(1.0)), Some(0.0)),
        (scores(Some(1.0), None, None), Some(0.6)),
        (scores(None, None, None), None),
        (ok(), None),
        (ToolResult::error("no"), Some(0.26)),
        (ToolResult::new(Status::Cancelled, ""), None),
    ];
    for (result, expected) in cases {
        let context = Context::default();
        record(&context, "t", Read, result);
        assert_near(context.history()[0].quality().unwrap_or(-1.0), expected.unwrap_or(-1.0));
    }
}

#[test]
fn a_score_out_of_range_is_refused() {
    let context = Context::default();
    for score in [-0.1, 1.1, f64::NAN] {
        let result = ok().with_metadata(metadata(|it| it.relevance = Some(score)));
        let error = context.record(&Invocation::new("t", "", ""), Read, &result).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.message().contains("relevance"), "{error}");
    }
    assert!(context.history().is_empty());
}

#[test]
fn a_call_is_redundant_while_its_success_is_recent_and_nothing_has_changed() {
    let after = |since: &[(sig::Effect, Status)]| {
        let context = Context::default();
        record(&context, r#"read {"a":1,"b":2}"#, Read, ok());
        since.iter().for_each(|&(effect, status)| record(&context, "other", effect, ToolResult::new(status, "")));
        context.is_redundant(&Call::new("read", r#"{ "b": 2.0, "a": 1 }"#))
    };
    assert!(after(&[]));
    assert!(after(&[(Read, Status::Ok), (Poll, Status::Ok), (Read, Status::Error), (Read, Status::Ok)]));
    assert!(!after(&[(Read, Status::Ok); 5]));
    assert!(after(&[(Write, Status::Refused), (Write, Status::Cancelled)]));
    for status in [Status::Ok, Status::Error, Status::OutcomeUnknown] {
        assert!(!after(&[(Write, status)]) && !after(&[(Unknown, status)]));
    }
}

#[test]
fn failures_polls_and_other_calls_are_not_redundant() {
    let context = Context::default();
    record(&context, "read not json", Read, ok());
    record(&context, "failed", Read, ToolResult::error(""));
    record(&context, "poll", Poll, ok());
    let redundant = |line| context.is_redundant(&calls(&[line])[0]);
    assert_eq!(
        ["read not json", "read not  json", "other not json", "failed", "poll"].map(redundant),
        [true, false, false, false, false]
    );
    assert!(!context.is_redundant(&Call::new("read", "not json").with_effect(Poll)));
}

#[test]
fn unknown_tools_may_count_as_reads_for_redundancy() {
    let context = context_with(|options| options.unknown_as_read = true);
    record(&context, "first", Unknown, ok());
    record(&context, "second", Unknown, ok());
    assert!(context.is_redundant(&Call::new("first", "")));
}

#[test]
fn high_performers_are_the_most_recent_sorted_by_name() {
    let context = Context::default();
    for (tool, quality) in [("a", 0.8), ("z", 0.75), ("m", 0.8), ("edge", 0.7), ("m", 0.71), ("poor", 0.2)] {
        record(&context, tool, Read, rated(quality));
    }
    record(&context, "unscored", Read, ok());
    assert_eq!(context.high_performing_tools(2), ["m", "z"]);
    assert_eq!(context.high_performing_tools(9), ["a", "m", "z"]);
    assert!(context.high_performing_tools(0).is_empty());
}

#[test]
fn the_numbers_are_options_and_are_checked() {
    let context = context_with(|options| (options.tuning.history_size, options.tuning.excerpt_bytes) = (2, 1));
    (0..3).for_each(|_| record(&context, "t", Read, ok()));
    assert_eq!(context.history().iter().map(|record| &record.excerpt).collect::<Vec<_>>(), ["o", "o"]);

    let refused = |change: fn(&mut ContextOptions)| {
        let mut options = ContextOptions::default();
        change(&mut options);
        Context::new(options).unwrap_err().to_string()
    };
    assert_eq!(refused(|options| options.tuning.history_size = 0), "history_size must be at least 1");
    assert!(refused(|options| options.tuning.high_quality = 7.0).contains("high_quality"));
}
