//! libsig's own trace format: one call or event to a line.

use serde::Deserialize;

use crate::transcript::event::{Event, Listener, Origin, Response, Runs};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::Fields;
use crate::transcript::text::{StringText, Text};
use crate::transcript::values::Values;
use crate::{Call, Effect, Status, ToolResult};

/// One line of a trace. `R` is the type with which its arguments and its result are read.
#[derive(Deserialize)]
#[serde(expecting = "a call or an event")]
struct Line<R> {
    event: Option<Marker>,
    turn: Option<Text>,
    tool: Option<String>,
    args: Option<R>,
    result: Option<R>,
    is_error: Option<bool>,
    transient: Option<bool>,
    /// Release 0.1.0 ignored this field, so a trace that has any other value in it must still open.
    timed_out: Option<serde_json::Value>,
    effect: Option<Effect>,
    state: Option<Text>,
    time_ms: Option<f64>,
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
    loop {
        // Most lines have strings for arguments and result. Those are read in one pass, and other lines in two.
        if let Some((line, number)) = values.next_line::<Line<StringText>>()? {
            trace.add(line).map_err(|fault| fault.at(number))?;
        } else if let Some((line, number)) = values.next::<Line<Text>>()? {
            trace.add(line).map_err(|fault| fault.at(number))?;
        } else {
            break;
        }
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
    fn add(&mut self, mut line: Line<impl Into<Text>>) -> Result<()> {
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

fn add_call(response: &mut Response, line: Line<impl Into<Text>>) -> Result<()> {
    let tool = line.tool.ok_or_else(not_a_line)?;
    let args = line.args.map(Into::into).unwrap_or_default().0;
    let call = Call { tool: tool.into(), args: args.into(), effect: line.effect, ..Call::default() };
    let status = match (line.timed_out.and_then(|value| value.as_bool()), line.transient, line.is_error) {
        (Some(true), ..) => Status::OutcomeUnknown,
        (_, Some(true), _) => Status::TransientError,
        (.., Some(true)) => Status::Error,
        _ => Status::Ok,
    };
    let mut result = line.result.map(|text| ToolResult::new(status, text.into().0));
    if status == Status::OutcomeUnknown && result.as_ref().is_none_or(|result| result.texts().all(<[u8]>::is_empty)) {
        result = Some(ToolResult::new(status, "The call timed out."));
    }
    if let Some(state) = line.state {
        result = result.map(|result| result.with_state(state.0));
    }
    response.time_ms = response.time_ms.or(line.time_ms.map(|time| time as u64));
    response.push(call, result)
}
