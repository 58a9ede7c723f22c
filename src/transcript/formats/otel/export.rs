//! Takes spans and log records out of their wrapping: OTLP's, Jaeger's, or that of the Python SDK's console exporter.

use super::attributes::{Built, any_of};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};

/// The lists that hold spans or log records, or further such lists. Tempo calls the outermost one `batches`.
const LISTS: [&str; 13] = [
    "resourceSpans",
    "resource_spans",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "spans",
    "resourceLogs",
    "resource_logs",
    "scopeLogs",
    "scope_logs",
    "logRecords",
    "log_records",
    "batches",
];
/// The members in which the query APIs of Jaeger and Tempo answer.
const ANSWERS: [&str; 3] = ["data", "result", "trace"];
/// An answer holds resources, which hold scopes, which hold spans.
const MAX_DEPTH: usize = 4;
const SPAN_IDS: [&str; 3] = ["spanId", "spanID", "span_id"];
const STARTS: [&str; 4] = ["startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"];

/// A trace's id and a span's.
pub type SpanId = (String, String);

pub enum Exported {
    Span(ExportedSpan),
    /// Some instrumentations write a span's events as log records.
    Log(SpanId, SpanEvent),
}

pub struct ExportedSpan {
    pub id: SpanId,
    pub parent: String,
    pub name: String,
    pub start_ns: u64,
    pub end_ns: u64,
    pub has_failed: bool,
    pub status_message: String,
    pub attributes: Built,
    pub events: Vec<SpanEvent>,
}

pub struct SpanEvent {
    pub name: String,
    pub attributes: Built,
    /// Only a log record has one.
    pub body: Built,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let mut inner = None;
    for _ in 0..=MAX_DEPTH {
        let object = inner.as_ref().unwrap_or(record);
        if is_span(object) || is_log(object) || object.has("resourceSpans") || object.has("resourceLogs") {
            return true;
        }
        let Some(first) = contents(object).first().copied() else { break };
        inner = Some(first.object());
    }
    false
}

/// Gives `found` each span and log record in `record`. A collector may write metrics between them, which are left out.
pub fn read(record: Field<'_>, found: &mut dyn FnMut(Exported)) -> Result<()> {
    if !record.is_object() {
        return Err(Fault::new("a record of otel must be an object"));
    }
    read_object(&record.object(), 0, found)
}

fn read_object(object: &Fields<'_>, depth: usize, found: &mut dyn FnMut(Exported)) -> Result<()> {
    if is_log(object) {
        found(Exported::Log(id(object), event(object)));
    } else if has_id(object) {
        found(Exported::Span(span(object)?));
    } else if depth < MAX_DEPTH {
        contents(object).into_iter().try_for_each(|inner| read_object(&inner.object(), depth + 1, found))?;
    }
    Ok(())
}

fn contents<'a>(object: &Fields<'a>) -> Vec<Field<'a>> {
    let members = LISTS.iter().chain(&ANSWERS).map(|key| object.get(key));
    members.flat_map(|member| if member.is_object() { vec![member] } else { member.items() }).collect()
}

fn has_id(object: &Fields<'_>) -> bool {
    any_of(object, &SPAN_IDS).exists() || object.object("context").has("span_id")
}

fn is_span(object: &Fields<'_>) -> bool {
    let has_own_marks = || any_of(object, &["attributes", "tags", "startTimeUnixNano", "operationName"]).exists();
    has_id(object) && any_of(object, &STARTS).exists() && has_own_marks()
}

fn is_log(object: &Fields<'_>) -> bool {
    let times =
        ["timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano", "observed_timestamp"];
    has_id(object) && any_of(object, &times).exists()
}

fn id(object: &Fields<'_>) -> SpanId {
    let context = object.object("context");
    let trace = any_of(object, &["traceId", "traceID", "trace_id"]).or(context.get("trace_id"));
    (trace.string(), any_of(object, &SPAN_IDS).or(context.get("span_id")).string())
}

fn span(span: &Fields<'_>) -> Result<ExportedSpan> {
    let start = any_of(span, &STARTS);
    // Jaeger counts in microseconds.
    let unit = if span.has("operationName") { 1000 } else { 1 };
    let start_ns = nanoseconds(start, unit).ok_or_else(|| Fault::new("a span needs the time at which it started"))?;
    let end = any_of(span, &["endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"]);
    let by_duration = || start_ns.saturating_add(nanoseconds(span.get("duration"), unit).unwrap_or_default());

    let references = span.get("references").items().into_iter().map(Field::object);
    let reference = references.min_by_key(|it| it.word("refType") != "CHILD_OF").map(|it| it.get("spanID"));
    let parent = any_of(span, &["parentSpanId", "parentSpanID", "parent_span_id", "parent_id"]);

    let attributes = Built::attributes(any_of(span, &["attributes", "tags"]));
    let (status, tags) = (span.object("status"), attributes.get().object());
    let code = any_of(&status, &["code", "status_code"]).or(tags.get("otel.status_code"));
    let has_failed = code.raw() == "2" || code.word().ends_with("ERROR") || tags.get("error").is_true();
    let status_message = any_of(&status, &["message", "description"]).or(tags.get("otel.status_description")).string();
    Ok(ExportedSpan {
        id: id(span),
        parent: reference.unwrap_or(parent).string(),
        name: any_of(span, &["name", "operationName"]).string(),
        start_ns,
        end_ns: nanoseconds(end, unit).unwrap_or_else(by_duration).max(start_ns),
        has_failed,
        status_message,
        attributes,
        events: any_of(span, &["events", "logs"]).items().into_iter().map(|it| event(&it.object())).collect(),
    })
}

fn event(event: &Fields<'_>) -> SpanEvent {
    let attributes = Built::attributes(any_of(event, &["attributes", "fields"]));
    let name = any_of(event, &["name", "eventName", "event_name"]).string();
    let name =
        if name.is_empty() { any_of(&attributes.get().object(), &["event.name", "event"]).string() } else { name };
    SpanEvent { name, attributes, body: Built::value(event.get("body")) }
}

/// Reads a count of `unit` nanoseconds, which may be in a string, or an ISO 8601 time.
fn nanoseconds(time: Field<'_>, unit: u64) -> Option<u64> {
    let text = time.raw().trim_matches('"');
    // A tool that reads every number as a double may have saved it with an exponent.
    let count = text.parse::<u64>().ok().or_else(|| text.parse::<f64>().ok().map(|count| count as u64));
    let precise = || text.parse::<jiff::Timestamp>().ok()?.as_nanosecond().try_into().ok();
    count.map(|count| count.saturating_mul(unit)).or_else(precise).or_else(|| time.time_ms()?.checked_mul(1_000_000))
}
