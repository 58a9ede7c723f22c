//! libsig's own trace format: one call or event to a line.

use serde::Deserialize;
use sig::{Call, Effect, Status, ToolResult};

use super::json::Object;
use super::text::Text;
use super::values::Values;
use crate::event::{Event, Origin, Round};
use crate::fault::{Fault, Result};
use crate::replay::Replays;

#[derive(Deserialize)]
#[serde(expecting = "a call or an event")]
struct Line {
    event: Option<Marker>,
    turn: Option<Text>,
    tool: Option<String>,
    args: Option<Text>,
    result: Option<Text>,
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
    Fault::new(r#"a line of a trace needs "tool" or "event""#)
}

pub fn read(values: &mut Values<'_>, replays: &mut Replays<'_>, origin: Origin) -> Result<()> {
    let mut replay = replays.start(origin)?;
    let mut round = Round::default();
    let mut turn = None;
    while let Some((mut line, number)) = values.next::<Line>()? {
        if line.event.is_some() || line.turn.is_none() || line.turn != turn {
            replay.play(Event::Round(std::mem::take(&mut round)))?;
        }
        turn = line.turn.take();
        match line.event {
            Some(Marker::User) => replay.play(Event::User)?,
            Some(Marker::Compact) => replay.play(Event::Compaction)?,
            None => add_call(&mut round, line).map_err(|fault| fault.at(number))?,
        }
    }
    replay.play(Event::Round(round))?;
    replays.finish(replay);
    Ok(())
}

fn add_call(round: &mut Round, line: Line) -> Result<()> {
    let mut call = Call::default();
    call.tool = line.tool.ok_or_else(not_a_line)?.into();
    call.args = line.args.unwrap_or_default().0.into();
    call.effect = line.effect;
    let status = match (line.transient, line.is_error) {
        (Some(true), _) => Status::TransientError,
        (_, Some(true)) => Status::Error,
        _ => Status::Ok,
    };
    let mut result = line.result.map(|text| ToolResult::new(status, text.0));
    if let Some(state) = line.state {
        result = result.map(|result| result.with_state(state.0));
    }
    round.time_ms = round.time_ms.or(line.time_ms.map(|time| time as u64));
    round.push(call, result)
}
