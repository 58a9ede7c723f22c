//! libsig's own trace format: one call or event to a line.

use serde::Deserialize;
use sig::limits::MAX_ROUND_CALLS;
use sig::{Call, Effect, Status, ToolResult};

use super::text::Text;
use super::values::Values;
use crate::event::{Event, Round};
use crate::fault::{Fault, Result};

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

pub fn read(values: &mut Values<'_>, emit: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
    let mut round = Round::default();
    let mut turn = None;
    while let Some((mut line, number)) = values.next::<Line>()? {
        let goes_on = line.event.is_none() && line.turn.is_some() && line.turn == turn;
        if !goes_on && !round.calls.is_empty() {
            emit(Event::Round(std::mem::take(&mut round)))?;
        }
        turn = line.turn.take();
        match line.event {
            Some(Marker::User) => emit(Event::User)?,
            Some(Marker::Compact) => emit(Event::Compaction)?,
            None => add_call(&mut round, line).map_err(|fault| fault.at(number))?,
        }
    }
    if round.calls.is_empty() { Ok(()) } else { emit(Event::Round(round)) }
}

fn add_call(round: &mut Round, line: Line) -> Result<()> {
    if round.calls.len() == MAX_ROUND_CALLS {
        return Err(Fault::new(format!("one turn is over the limit of {MAX_ROUND_CALLS} calls")));
    }
    let mut call = Call::default();
    call.tool = line.tool.ok_or_else(|| Fault::new(r#"a line of a trace needs "tool" or "event""#))?.into();
    call.args = line.args.unwrap_or_default().0.into();
    call.effect = line.effect;
    let status = match (line.transient, line.is_error) {
        (Some(true), _) => Status::TransientError,
        (_, Some(true)) => Status::Error,
        _ => Status::Ok,
    };
    let result = line.result.map(|text| ToolResult::new(status, text.0));
    round.results.push(match line.state {
        Some(state) => result.map(|result| result.with_state(state.0)),
        None => result,
    });
    round.calls.push(call);
    round.time_ms = round.time_ms.or(line.time_ms.map(|time| time as u64));
    Ok(())
}
