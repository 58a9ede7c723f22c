//! OpenTelemetry's spans. A test writes them as the console exporter does, and every other export must read alike.

mod conventions;
mod exports;
mod structure;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{EPOCH_MS, Log};
use crate::cli::support::lines;

/// A span that lasts from one millisecond to another. `path` is its trace, its parent if it has one, and its own id.
fn span(path: &str, (start, end): (u64, u64), attributes: Value) -> Value {
    let names: Vec<_> = path.split('/').collect();
    let time = |ms: u64| format!("2026-01-01T00:00:00.{ms:03}000Z");
    json!({
        "name": "span",
        "context": {"trace_id": names[0], "span_id": names[names.len() - 1]},
        "parent_id": (names.len() == 3).then(|| names[1]),
        "start_time": time(start),
        "end_time": time(end),
        "status": {"status_code": "UNSET"},
        "attributes": attributes,
        "events": [],
    })
}

fn agent(path: &str, name: &str) -> Value {
    span(path, (0, 999), json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}))
}

fn chat(path: &str, at: u64, input: &[Value], output: &[Value]) -> Value {
    let (input, output) = (json!(input).to_string(), json!(output).to_string());
    let attributes =
        json!({"gen_ai.operation.name": "chat", "gen_ai.input.messages": input, "gen_ai.output.messages": output});
    span(path, (at, at + 5), attributes)
}

/// The execution of the call with this id, which is also its one argument.
fn tool(path: &str, at: u64, id: &str, result: &str) -> Value {
    let attributes = json!({
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "find",
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": json!({"what": id}).to_string(),
        "gen_ai.tool.call.result": result,
    });
    span(path, (at, at + 3), attributes)
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "parts": [{"type": "text", "content": text}]})
}

fn calls(ids: &[&str]) -> Value {
    let call = |id| json!({"type": "tool_call", "id": id, "name": "find", "arguments": {"what": id}});
    json!({"role": "assistant", "parts": ids.iter().map(call).collect::<Vec<_>>()})
}

fn answer(id: &str, text: &str) -> Value {
    json!({"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": text}]})
}

fn with(mut span: Value, key: &str, value: impl Into<Value>) -> Value {
    span["attributes"][key] = value.into();
    span
}

/// Requests that each have all the messages before one of the model's as input, and that message as output.
fn requests(messages: &[Value], path: impl Fn(usize) -> String) -> Vec<Value> {
    let positions = (0..messages.len()).filter(|&at| messages[at]["role"] == "assistant");
    positions.map(|at| chat(&path(at), 10 * at as u64, &messages[..at], &messages[at..=at])).collect()
}

/// Reads spans, and checks that neither their order nor their export makes a difference.
#[track_caller]
fn read(spans: &[Value]) -> Log {
    let log = Log::read("otel", lines(spans));
    let mut runner = TestRunner::deterministic();
    for export in exports::ALL {
        let shuffled = Just(spans.to_vec()).prop_shuffle().new_tree(&mut runner).unwrap().current();
        let text = export(&shuffled);
        let other = Log::read("otel", &text);
        assert_eq!(
            (other.told(), other.arguments(), other.times()),
            (log.told(), log.arguments(), log.times()),
            "{text}"
        );
    }
    log
}
