//! libsig's own trace format: one call or event to a line.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::json::Json;
use crate::transcript::event::{Event, Listener, Origin, Response, Runs};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::Fields;
use crate::transcript::text::Text;
use crate::transcript::values::{Value, Values, line_breaks};
use crate::{Call, Effect, Status, ToolResult};

/// The fields that hold text. Release 0.1.0 let any other field hold bytes that are not UTF-8, so such traces still open.
const TEXT_KEYS: &[&str] = &["turn", "tool", "args", "result", "state"];

/// One line of a trace.
#[derive(Default)]
struct Line {
    event: Option<Marker>,
    turn: Option<Text>,
    tool: Option<String>,
    args: Option<Text>,
    result: Option<Text>,
    is_error: Option<bool>,
    transient: Option<bool>,
    timed_out: Option<bool>,
    effect: Option<Effect>,
    state: Option<Text>,
    time_ms: Option<f64>,
}

impl Line {
    fn of(record: &Value<'_>) -> Result<Self> {
        let whole = record.json.raw();
        if !whole.starts_with('{') {
            return Err(Fault::new(format!("expected a call or an event, and found {}", record.json.describe())));
        }
        let mut line = Self::default();
        for (key, value) in record.members() {
            let before = &whole.as_bytes()[..value.raw().as_ptr().addr() - whole.as_ptr().addr()];
            line.set(&key.text(), value).map_err(|fault| fault.below(record.line + line_breaks(before)))?;
        }
        Ok(line)
    }

    fn set(&mut self, key: &str, value: Json<'_>) -> Result<()> {
        let text = || (!value.is_null()).then(|| Text::of(value));
        match key {
            "event" => self.event = parse(value)?,
            "turn" => self.turn = text(),
            "tool" => self.tool = parse(value)?,
            "args" => self.args = text(),
            "result" => self.result = text(),
            "is_error" => self.is_error = parse(value)?,
            "transient" => self.transient = parse(value)?,
            // Release 0.1.0 ignored this field, so a trace that has any other value in it must still open.
            "timed_out" => self.timed_out = value.flag(),
            "effect" => self.effect = parse(value)?,
            "state" => self.state = text(),
            "time_ms" => self.time_ms = parse(value)?,
            _ => {}
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(value: Json<'_>) -> Result<T> {
    serde_json::from_str(value.raw()).map_err(|error| Fault::json(&error, value.raw().as_bytes()))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Marker {
    User,
    Compact,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_call = record.get("tool").is_string() && !record.has("role");
    is_call || matches!(record.word("event"), "user" | "compact")
}

pub fn not_a_line() -> Fault {
    Fault::new(r#"a line of a trace needs a "tool", or an "event" that is "user" or "compact""#)
}

pub fn read(values: &mut Values<'_>, runs: &mut Runs<'_>, origin: Origin) -> Result<()> {
    let run = runs.start(origin)?;
    let mut trace = Trace { run, listener: runs.listener(), response: Response::default(), turn: None };
    while let Some(record) = values.next_for(TEXT_KEYS)? {
        Line::of(&record).and_then(|line| trace.add(line)).map_err(|fault| fault.at(record.line))?;
    }
    trace.end_turn()?;
    trace.listener.event(run, Event::End)
}

struct Trace<'a> {
    run: usize,
    listener: &'a mut dyn Listener,
    /// The calls so far of the current turn.
    response: Response,
    turn: Option<Text>,
}

impl Trace<'_> {
    fn add(&mut self, mut line: Line) -> Result<()> {
        if line.event.is_some() || line.turn.is_none() || line.turn != self.turn {
            self.end_turn()?;
        }
        self.turn = line.turn.take();
        match line.event {
            Some(Marker::User) => self.listener.event(self.run, Event::UserMessage),
            Some(Marker::Compact) => self.listener.event(self.run, Event::Compaction),
            None => add_call(&mut self.response, line),
        }
    }

    fn end_turn(&mut self) -> Result<()> {
        if self.response.calls.is_empty() {
            return Ok(());
        }
        self.listener.event(self.run, Event::Response(std::mem::take(&mut self.response)))
    }
}

fn add_call(response: &mut Response, line: Line) -> Result<()> {
    let tool = line.tool.ok_or_else(not_a_line)?;
    let args = line.args.unwrap_or_default().0;
    let call = Call { tool: tool.into(), args: args.into(), effect: line.effect, ..Call::default() };
    let status = match (line.timed_out, line.transient, line.is_error) {
        (Some(true), ..) => Status::OutcomeUnknown,
        (_, Some(true), _) => Status::TransientError,
        (.., Some(true)) => Status::Error,
        _ => Status::Ok,
    };
    let mut result = line.result.map(|text| ToolResult::new(status, text.0));
    if status == Status::OutcomeUnknown && result.as_ref().is_none_or(|result| result.texts().all(<[u8]>::is_empty)) {
        result = Some(ToolResult::new(status, "The call timed out."));
    }
    if let Some(state) = line.state {
        result = result.map(|result| result.with_state(state.0));
    }
    response.time_ms = response.time_ms.or(line.time_ms.map(|time| time as u64));
    response.push(call, result)
}
