use std::time::Duration;

use sig::Effect::Read;
use sig::{Context, Effectiveness, ErrorKind, HostRun, Registry, Status, ToolResult};

use super::support::*;

fn row(tool: &str, uses: u64, successes: u64) -> Effectiveness {
    let mut row = Effectiveness::new(tool);
    (row.uses, row.successes) = (uses, successes);
    row
}

fn listed(context: &Context) -> Vec<String> {
    context.effectiveness_table().into_iter().map(|row| row.tool).collect()
}

#[test]
fn statistics_cover_the_calls_that_ran() {
    let context = Context::default();
    let mut cached = rated(0.1);
    cached.from_cache = true;
    let ran = [
        rated(0.8),
        rated(0.4),
        ToolResult::ok(""),
        ToolResult::error(""),
        ToolResult::new(Status::TransientError, ""),
    ];
    let others = [Status::Cancelled, Status::OutcomeUnknown, Status::Refused].map(|status| ToolResult::new(status, ""));
    for (result, millis) in ran.into_iter().chain(others).chain([cached]).zip(1..) {
        record(&context, "t", Read, result.with_duration(Duration::from_millis(millis)));
    }
    let row = context.effectiveness("t");
    assert_eq!((row.uses, row.successes, row.scored, row.mean_duration()), (5, 3, 2, Duration::from_millis(3)));
    assert_near(row.mean_quality, 0.6);
    assert_near(row.score(), 0.6 * 0.6 + 0.4 * 0.6);
}

#[test]
fn what_is_not_known_is_neutral() {
    let context = Context::default();
    assert_eq!((context.effectiveness("t").uses, context.effectiveness("t").score()), (0, 0.5));
    record(&context, "t", Read, ToolResult::ok(""));
    assert_near(context.effectiveness("t").mean_quality, 0.5);
    assert_near(context.effectiveness("t").score(), 0.8);
}

#[test]
fn reliable_takes_three_uses_and_a_rate_over_seven_tenths() {
    let context = Context::default();
    context.set_effectiveness_table(vec![row("a", 2, 2), row("b", 3, 3), row("c", 10, 7), row("d", 4, 3)]).unwrap();
    let reliable = || context.effectiveness_table().iter().map(|row| row.reliable).collect::<Vec<_>>();
    assert_eq!(reliable(), [false, true, false, true]);
    record(&context, "a", Read, ToolResult::ok(""));
    record(&context, "d", Read, ToolResult::error(""));
    assert_eq!(reliable(), [true, true, false, false]);
}

#[test]
fn the_table_is_bounded_and_outlives_the_history() {
    let context = context_with(|options| (options.tuning.max_tools, options.tuning.history_size) = (2, 1));
    ["z", "b", "z", "a"].into_iter().for_each(|tool| record(&context, tool, Read, ToolResult::ok("")));
    assert_eq!((listed(&context), context.effectiveness("z").uses), (vec!["a".into(), "z".into()], 2));
}

#[test]
fn a_table_that_makes_no_sense_replaces_nothing() {
    let context = context_with(|options| options.tuning.max_tools = 2);
    context.set_effectiveness_table(vec![row("kept", 1, 1)]).unwrap();
    let cases = [
        (vec![row("a", 1, 2)], ErrorKind::InvalidArgument),
        (vec![row("a", 1, 1), row("a", 1, 1)], ErrorKind::InvalidArgument),
        (vec![row("a", 0, 0), row("b", 0, 0), row("c", 0, 0)], ErrorKind::Limit),
    ];
    for (rows, kind) in cases {
        assert_eq!(context.set_effectiveness_table(rows).unwrap_err().kind(), kind);
        assert_eq!(listed(&context), ["kept"]);
    }
}

#[test]
fn a_fallback_is_the_best_tool_in_view_that_was_not_just_tried() {
    let registry = Registry::new();
    registry.register_source("s", tools(&["failed", "best", "twin_a", "twin_b", "shaky"]), HostRun).unwrap();
    let (context, view) = (Context::default(), registry.all());
    let rows = [("failed", 10), ("hidden", 10), ("best", 9), ("twin_b", 8), ("twin_a", 8), ("shaky", 7)];
    context.set_effectiveness_table(rows.map(|(tool, successes)| row(tool, 10, successes)).into()).unwrap();

    let mut suggested = Vec::new();
    while let Some(tool) = context.suggest_fallback("failed", &view) {
        record(&context, &tool, Read, ToolResult::ok(""));
        suggested.push(tool);
    }
    assert_eq!(suggested, ["best", "twin_a", "twin_b"]);
    record(&context, "failed", Read, ToolResult::error(""));
    assert_eq!(context.suggest_fallback("failed", &view).as_deref(), Some("best"));
}
