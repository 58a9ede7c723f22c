use serde_json::{Value, json};

use super::{EPOCH_MS, Log, calls, chat, read, said, span, tool};
use crate::cli::support::{audit, lines};

pub const ALL: [fn(&[Value]) -> String; 6] = [
    |spans| spans.iter().map(|span| format!("{span:#}\n")).collect(),
    |spans| format!("{:#}", otlp(spans)),
    |spans| lines(&spans.chunks(2).map(otlp).collect::<Vec<_>>()),
    |spans| json!({"batches": otlp(spans)["resourceSpans"]}).to_string(),
    |spans| json!(spans.iter().map(otlp_span).collect::<Vec<_>>()).to_string(),
    |spans| json!({"data": [{"spans": spans.iter().map(jaeger_span).collect::<Vec<_>>()}]}).to_string(),
];

fn microseconds(time: &Value) -> u64 {
    EPOCH_MS * 1000 + time.as_str().unwrap()[20..26].parse::<u64>().unwrap()
}

fn typed(value: &Value) -> Value {
    match value {
        Value::Object(_) => json!({"kvlistValue": {"values": pairs(value, typed)}}),
        Value::Array(items) => json!({"arrayValue": {"values": items.iter().map(typed).collect::<Vec<_>>()}}),
        Value::Number(number) => json!({"intValue": number.to_string()}),
        Value::Bool(flag) => json!({"boolValue": flag}),
        Value::String(text) => json!({"stringValue": text}),
        Value::Null => json!({}),
    }
}

fn pairs(object: &Value, write: fn(&Value) -> Value) -> Vec<Value> {
    object.as_object().unwrap().iter().map(|(key, value)| json!({"key": key, "value": write(value)})).collect()
}

fn events(span: &Value, write: impl Fn(&Value) -> Value) -> Value {
    span["events"].as_array().unwrap().iter().map(write).collect()
}

fn otlp(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans.iter().map(otlp_span).collect::<Vec<_>>()}]}]})
}

fn otlp_span(span: &Value) -> Value {
    let code = if span["status"]["status_code"] == "ERROR" { 2 } else { 0 };
    json!({
        "traceId": span["context"]["trace_id"],
        "spanId": span["context"]["span_id"],
        "parentSpanId": span["parent_id"],
        "name": span["name"],
        "startTimeUnixNano": (microseconds(&span["start_time"]) * 1000).to_string(),
        "endTimeUnixNano": microseconds(&span["end_time"]) * 1000,
        "status": {"code": code, "message": span["status"]["description"]},
        "attributes": pairs(&span["attributes"], typed),
        "events": events(span, |it| json!({"name": it["name"], "attributes": pairs(&it["attributes"], typed)})),
    })
}

fn jaeger_span(span: &Value) -> Value {
    let tagged = |attributes: &Value, more: Value| {
        let flat = |value: &Value| {
            if value.is_array() || value.is_object() { json!(value.to_string()) } else { value.clone() }
        };
        [pairs(attributes, flat), pairs(&more, flat)].concat()
    };
    let (start, status) = (microseconds(&span["start_time"]), &span["status"]);
    let status = json!({"error": status["status_code"] == "ERROR", "otel.status_description": status["description"]});
    json!({
        "traceID": span["context"]["trace_id"],
        "spanID": span["context"]["span_id"],
        "references": [{"refType": "CHILD_OF", "spanID": span["parent_id"]}],
        "operationName": span["name"],
        "startTime": start,
        "duration": microseconds(&span["end_time"]) - start,
        "tags": tagged(&span["attributes"], status),
        "logs": events(span, |it| json!({"fields": tagged(&it["attributes"], json!({"event": it["name"]}))})),
    })
}

#[test]
fn messages_may_come_as_log_records_among_metrics() {
    let record = |span: &str, name: &str, body: Value| json!({"timeUnixNano": "1", "traceId": "t", "spanId": span, "eventName": name, "body": typed(&body)});
    let call = json!({"id": "a", "function": {"name": "find", "arguments": "{}"}});
    let records = [
        record("1", "gen_ai.user.message", json!({"content": "Go."})),
        record("1", "gen_ai.choice", json!({"index": 0, "message": {"tool_calls": [call]}})),
        record("2", "gen_ai.tool.message", json!({"id": "a", "content": "found"})),
    ];
    let bare = |path, at| span(path, (at, at + 5), json!({"gen_ai.operation.name": "chat"}));
    let log = lines(&[
        json!({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}),
        json!({"resourceMetrics": []}),
        otlp(&[bare("t/1", 0), bare("t/2", 10)]),
    ]);
    assert_eq!(Log::read("otel", log).told(), ["user | find=found"]);
}

#[test]
fn spans_without_what_an_audit_needs_say_what_is_missing() {
    let http = span("t/1", (0, 1), json!({"http.request.method": "GET"}));
    audit(otlp(&[http]).to_string(), &[]).assert_error("no span here is a GenAI span");

    let talk = read(&[chat("t/1", 0, &[said("user", "Hi.")], &[said("assistant", "Hi.")])]);
    assert_eq!((talk.told(), talk.warnings), (vec![String::new()], vec!["these spans hold no tool call".to_owned()]));
    assert!(read(&[chat("t/1", 0, &[], &[calls(&["a"])])]).warnings[0].contains("turn on the capture of content"));

    let mut timeless = tool("t/2", 0, "b", "found");
    timeless["start_time"] = json!("soon");
    audit(lines(&[tool("t/1", 0, "a", "found"), timeless]), &[]).assert_error("-:2: a span needs the time");
}
