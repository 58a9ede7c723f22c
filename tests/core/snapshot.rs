use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use sig::{Call, Context, Effect, ErrorKind, Invocation, RoundOptions, Status, Threshold, ToolResult, Verdict, limits};

use super::support::*;

#[derive(Clone, Debug)]
enum Event {
    Round(Vec<(&'static str, &'static [u8], ToolResult)>, u64),
    User,
    Compaction,
}

fn event() -> impl Strategy<Value = Event> {
    const ARGS: &[&[u8]] = &[b"{}", br#"{"path":"src/cart.rs"}"#, br#"{"path":"src/price.rs"}"#, b"\xff"];
    const TEXTS: &[&[u8]] = &[
        b"ok",
        b"see src/cart.rs \xfe",
        b"src/price.rs:1: the total is rounded before the discount is applied, twice",
    ];
    let status = prop_oneof![6 => Just(Status::Ok), 3 => Just(Status::Error), 1 => Just(Status::TransientError)];
    let rating = proptest::option::weighted(0.3, (0.0..=1.0f64, select(&["leak", "race"][..])));
    let result = (status, select(TEXTS), rating, 0..5_000_000u64).prop_map(|(status, text, rating, nanos)| {
        let mut result = ToolResult::new(status, text).with_duration(Duration::from_nanos(nanos));
        result.metadata = rating
            .map(|(score, finding)| metadata(|it| (it.confidence, it.finding) = (Some(score), Some(finding.into()))));
        result
    });
    let call = (select(&["read", "grep", "poll", "send", "missing"][..]), select(ARGS), result);
    let round = (vec(call, 1..3), 0..900_000u64);
    prop_oneof![
        6 => round.clone().prop_map(|(calls, gap)| Event::Round(calls, gap)),
        12 => Just(Event::Round(vec![("read", ARGS[1], ToolResult::ok(TEXTS[2]))], 1)),
        1 => Just(Event::User),
        1 => Just(Event::Compaction),
    ]
}

/// Plays one event, and returns all that a host could then learn, ids aside.
fn play(context: &Context, event: &Event, time_ms: &mut u64) -> String {
    let view = host_view();
    let mut outcome = String::new();
    match event {
        Event::User => context.note_user_message(),
        Event::Compaction => context.note_compaction(),
        Event::Round(played, gap) => {
            *time_ms += gap;
            let calls: Vec<_> = played.iter().map(|(tool, args, _)| Call::new(tool, args)).collect();
            let round = context.plan(Some(&view), &calls, &RoundOptions::default().at(*time_ms)).unwrap();
            for &index in round.batches().iter().flat_map(|batch| &batch.calls) {
                round.complete(index, played[index].2.clone()).unwrap();
            }
            let redundant: Vec<_> = calls.iter().map(|call| context.is_redundant(call)).collect();
            let finished = round.finish();
            outcome =
                format!("{redundant:?} {:?} {:?} {:?}", finished.results(), finished.rulings(), finished.notice());
        }
    }
    let advice = (context.suggest_fallback("send", &view), context.high_performing_tools(3), context.recent_tools(9));
    format!("{outcome} {:?} {:?} {advice:?}", context.patterns(), context.effectiveness_table())
}

fn small_context() -> Context {
    context_with(|options| {
        (options.tuning.history_size, options.tuning.max_tools, options.tuning.high_quality) = (12, 3, 0.5);
        options.guard.stop_after = Threshold::At(3);
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn saving_and_restoring_between_any_two_rounds_changes_nothing(events in vec(event(), 1..40)) {
        let (original, mut moved) = (small_context(), small_context());
        let (mut time, mut moved_time) = (0, 0);
        for event in &events {
            prop_assert_eq!(play(&original, event, &mut time), play(&moved, event, &mut moved_time));
            let snapshot = moved.snapshot().unwrap();
            let restored = Context::restore(&snapshot).unwrap();
            prop_assert_eq!((restored.history(), restored.options()), (moved.history(), moved.options()));
            prop_assert_eq!(restored.snapshot().unwrap(), snapshot);
            moved = restored;
        }
    }
}

fn looping_snapshot() -> Value {
    let context = small_context();
    let same = Event::Round(vec![("read", b"{}", ToolResult::ok("same"))], 1);
    (0..3).for_each(|_| drop(play(&context, &same, &mut 0)));
    serde_json::from_str(&context.snapshot().unwrap()).unwrap()
}

fn next_verdict(snapshot: impl AsRef<[u8]>) -> Verdict {
    plan(&Context::restore(snapshot).unwrap(), &["read"]).verdict()
}

#[test]
fn a_snapshot_survives_being_reformatted() {
    // A JSON tool sorts keys, indents, and may read every number as a double.
    fn fits_a_double(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().all(fits_a_double),
            Value::Object(members) => members.values().all(fits_a_double),
            other => other.as_u64().is_none_or(|number| number < 1 << 53),
        }
    }
    let snapshot = looping_snapshot();
    assert!(fits_a_double(&snapshot));
    assert_eq!(next_verdict(format!("\u{feff}{snapshot:#}\n").replace('\n', "\r\n")), Verdict::Block);
}

#[test]
fn evidence_from_a_later_release_starts_afresh_and_the_history_stays() {
    let mut snapshot = looping_snapshot();
    (snapshot["evidence_version"], snapshot["evidence"]) = (json!(u32::MAX), json!(["of another shape"]));
    assert_eq!(Context::restore(snapshot.to_string()).unwrap().history().len(), 3);
    assert_eq!(next_verdict(snapshot.to_string()), Verdict::Proceed);
}

#[test]
fn a_damaged_or_newer_snapshot_is_a_clear_error() {
    let cases = [
        ("/version", json!(2), ErrorKind::Unsupported, "version 2"),
        ("/version", json!(0), ErrorKind::Format, "not of format"),
        ("/format", json!("other"), ErrorKind::Format, "not of format"),
        ("/history/0/digest", json!("xyz"), ErrorKind::Format, "damaged"),
        ("/history/0/args", json!({"hex": "f"}), ErrorKind::Format, "bad hex"),
        ("/history/0/metadata", json!({"confidence": 9}), ErrorKind::Format, "confidence"),
        ("/options/tuning/history_size", json!(1), ErrorKind::Format, "3 records"),
        ("/options/guard/stop_after", json!(-1), ErrorKind::Format, "a count"),
        ("/effectiveness/0/successes", json!(99), ErrorKind::Format, "99 successes"),
        ("/evidence", json!("nonsense"), ErrorKind::Format, "evidence"),
    ];
    for (pointer, value, kind, cause) in cases {
        let mut snapshot = looping_snapshot();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        let error = Context::restore(snapshot.to_string()).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{pointer}: {error:?}");
    }
    let whole = looping_snapshot().to_string();
    for cut in [0, 1, whole.len() / 2, whole.len() - 1] {
        assert_eq!(Context::restore(&whole[..cut]).unwrap_err().kind(), ErrorKind::Format);
    }
    assert_eq!(Context::restore(vec![0; limits::MAX_SNAPSHOT_BYTES + 1]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_option_of_a_later_release_is_unsupported_and_is_named() {
    let cases = [
        ("/options", json!({"dry_run": true}), "dry_run"),
        ("/options/tuning", json!({"max_bytes": 9}), "max_bytes"),
        ("/options/guard", json!({"patience": {"rounds": 3}}), "patience"),
        ("/options/guard/stop_after", json!("auto"), "auto"),
        ("/options/guard/thresholds", json!({"dawdling": {"warn": 2}}), "dawdling"),
        ("/options/guard/thresholds", json!({"repeat": {"stop": 9}}), "stop"),
    ];
    for (pointer, value, name) in cases {
        let mut snapshot = looping_snapshot();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        let error = Context::restore(snapshot.to_string()).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(name), "{pointer}: {error:?}");
    }
}

#[test]
fn lineage_and_bytes_that_are_not_text_survive() {
    let context = Context::default();
    let invocation = Invocation::new("outer", "", "s").child("inner", b"\xff\x00").retry();
    context.record(&invocation, Effect::Poll, &ToolResult::ok(b"\xfe")).unwrap();
    assert_eq!(Context::restore(context.snapshot().unwrap()).unwrap().history()[0].invocation, invocation);
}
