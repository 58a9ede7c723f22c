//! What users stored with a release. The files are never rewritten, and these tests stay for good.

use std::time::Duration;

use sig::{Completeness, Context, Effect, PatternKind, Rule, Status, Threshold, Thresholds};

use super::support::*;

fn version_1() -> Context {
    Context::restore(include_str!("../data/snapshot-v1.json")).unwrap()
}

#[test]
fn version_1_keeps_its_options() {
    let context = version_1();
    let options = context.options();
    assert_eq!((&*options.session_id, &*options.task, options.unknown_as_read), ("session", "task", true));
    assert_eq!((options.tuning.history_size, options.tuning.high_quality), (20, 0.5));
    let guard = &options.guard;
    assert_eq!(guard.thresholds[&Rule::Recurring], Thresholds::new(Threshold::At(5), Threshold::Off));
    assert_eq!((guard.stop_after, guard.max_rounds), (Threshold::At(3), Threshold::Default));
    assert_eq!((&guard.exempt[..], &guard.masks[..]), (&["browser_*".into()][..], &[r"try \d+".into()][..]));
}

#[test]
fn version_1_keeps_its_history() {
    use Status::*;
    let history = version_1().history();
    let summary: Vec<_> =
        history.iter().map(|it| (&*it.invocation.tool, it.effect, it.status, it.from_cache)).collect();
    assert_eq!(
        summary,
        [
            ("read", Effect::Read, Ok, false),
            ("read", Effect::Read, Ok, true),
            ("missing", Effect::Unknown, Refused, false),
            ("poll", Effect::Poll, Cancelled, false),
            ("send", Effect::External, OutcomeUnknown, false),
            ("grep", Effect::Read, Error, false),
            ("write", Effect::Write, TransientError, false),
            ("write", Effect::Write, Ok, false),
            ("shell", Effect::Unknown, Ok, false),
        ]
    );

    let [read, _, _, _, _, child, failed, retried, _] = &history[..] else { unreachable!() };
    assert_eq!((&*read.invocation.args, &*read.excerpt), (&br#"{"path": "caf\u00e9"}"#[..], "café"));
    assert_eq!((read.invocation.created_ms, read.time_ms), (1_700_000_000_000, 1_700_000_000_002));
    assert_eq!(read.duration, Duration::from_micros(2500));
    let rating = read.metadata.as_ref().unwrap();
    assert_eq!((rating.completeness, rating.result_count), (Some(Completeness::Partial), Some(7)));
    assert_near(read.quality().unwrap(), 0.66);

    assert_eq!((&*child.invocation.args, child.invocation.parent), (&b"\xff\x00"[..], Some(failed.invocation.id)));
    assert_eq!((retried.invocation.attempt, retried.invocation.retry_of), (2, Some(failed.invocation.id)));
}

#[test]
fn version_1_keeps_its_statistics_and_patterns() {
    let context = version_1();
    let table = context.effectiveness_table();
    let counts: Vec<_> = table.iter().map(|row| (&*row.tool, row.uses, row.successes, row.scored)).collect();
    assert_eq!(counts, [("grep", 1, 0, 0), ("read", 1, 1, 1), ("shell", 1, 1, 0), ("write", 2, 1, 0)]);
    assert_near(table[1].mean_quality, 0.66);
    assert_eq!(table[1].total_duration, Duration::from_micros(2500));

    let patterns = context.patterns();
    let found: Vec<_> = patterns.iter().map(|it| (it.kind, it.tools.join(" "), &*it.subject, it.count)).collect();
    assert_eq!(
        found,
        [
            (PatternKind::RedundantSearch, "read shell write".into(), r#"{"path":"café"}"#, 4),
            (PatternKind::ConvergentDiagnosis, "read shell".into(), "leak", 2),
        ]
    );
    assert_eq!(plan(&context, &["read"]).finish().results().len(), 1);
}
