//! libsig's own trace format: one call or event to a line.

use serde::Deserialize;
use sig::{Call, Effect, Status, ToolResult};

use super::json::Object;
use super::text::{Content, Text};
use super::values::Values;
use crate::event::{Event, Origin, Round};
use crate::fault::{Fault, Result};
use crate::replay::{Replay, Replays};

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

pub fn recognises(record: &Object<'_>) -> bool {
    let is_call = record.get("tool").is_string() && !record.has("role");
    is_call || matches!(record.word("event"), "user" | "compact")
}

pub fn not_a_line() -> Fault {
    Fault::new(r#"a line of a trace needs a "tool", or an "event" that is "user" or "compact""#)
}

pub fn read(values: &mut Values<'_>, replays: &mut Replays<'_>, origin: Origin) -> Result<()> {
    let mut trace = Trace { replay: replays.start(origin)?, round: Round::default(), turn: None };
    loop {
        // Most lines have strings for arguments and result. Those are read in one pass, and all else in two.
        if let Some((line, number)) = values.next_line::<Line<Content>>()? {
            trace.add(line).map_err(|fault| fault.at(number))?;
        } else if let Some((line, number)) = values.next::<Line<Text>>()? {
            trace.add(line).map_err(|fault| fault.at(number))?;
        } else {
            break;
        }
    }
    trace.end_round()?;
    replays.finish(trace.replay);
    Ok(())
}

struct Trace<'a> {
    replay: Replay<'a>,
    round: Round,
    turn: Option<Text>,
}

impl Trace<'_> {
    fn add(&mut self, mut line: Line<impl Into<Text>>) -> Result<()> {
        if line.event.is_some() || line.turn.is_none() || line.turn != self.turn {
            self.end_round()?;
        }
        self.turn = line.turn.take();
        match line.event {
            Some(Marker::User) => self.replay.play(Event::User),
            Some(Marker::Compact) => self.replay.play(Event::Compaction),
            None => add_call(&mut self.round, line),
        }
    }

    fn end_round(&mut self) -> Result<()> {
        self.replay.play(Event::Round(std::mem::take(&mut self.round)))
    }
}

fn add_call(round: &mut Round, line: Line<impl Into<Text>>) -> Result<()> {
    let mut call = Call::default();
    call.tool = line.tool.ok_or_else(not_a_line)?.into();
    call.args = line.args.map(Into::into).unwrap_or_default().0.into();
    call.effect = line.effect;
    let status = match (line.transient, line.is_error) {
        (Some(true), _) => Status::TransientError,
        (_, Some(true)) => Status::Error,
        _ => Status::Ok,
    };
    let mut result = line.result.map(|text| ToolResult::new(status, text.into().0));
    if let Some(state) = line.state {
        result = result.map(|result| result.with_state(state.0));
    }
    round.time_ms = round.time_ms.or(line.time_ms.map(|time| time as u64));
    round.push(call, result)
}
