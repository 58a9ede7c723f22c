//! The native library, for the tests that compare a binding of the WebAssembly core with it.
//!
//! It reads one JSON [`Request`] from each line of its input, and answers each with a line. It has one guard at a time.

use std::error::Error;
use std::io::{BufRead, BufWriter, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use sig::{Effect, Guard, GuardCall, GuardOptions, Status, ToolResult};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Signature {
        tool: String,
        #[serde(with = "hex")]
        args_in_hex: Vec<u8>,
    },
    New(GuardOptions),
    Restore(String),
    Check(Call),
    Observe {
        call: Call,
        text: String,
        status: Status,
        state: Option<String>,
    },
    NoteUserMessage,
    NoteCompaction,
    Snapshot,
}

#[derive(Deserialize)]
struct Call {
    tool: String,
    args: String,
    id: String,
    response: String,
    effect: Effect,
    time_ms: u64,
}

impl Call {
    fn lend(&self) -> GuardCall<'_> {
        let call = GuardCall::new(&self.tool, &self.args).with_id(&self.id).with_response(&self.response);
        call.with_effect(self.effect).at(self.time_ms)
    }
}

fn answer(guard: &mut Guard, request: Request) -> sig::Result<Value> {
    match request {
        Request::Signature { tool, args_in_hex } => return Ok(sig::signature(&tool, args_in_hex)?.to_string().into()),
        Request::New(options) => *guard = Guard::new(options)?,
        Request::Restore(snapshot) => *guard = Guard::restore(snapshot)?,
        Request::Check(call) => {
            let shown = |it: sig::Ruling| json!([it.verdict, it.rule, it.count, it.message, it.message_for_user()]);
            return Ok(guard.check(&call.lend())?.map(shown).into());
        }
        Request::Observe { call, text, status, state } => {
            let mut result = ToolResult::new(status, text);
            result.state = state.map(|state| state.as_bytes().into());
            return Ok(guard.observe(&call.lend(), &result)?.into());
        }
        Request::NoteUserMessage => guard.note_user_message(),
        Request::NoteCompaction => guard.note_compaction(),
        Request::Snapshot => return Ok(guard.snapshot()?.into()),
    }
    Ok(Value::Null)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut guard, mut out) = (Guard::default(), BufWriter::new(std::io::stdout().lock()));
    for line in std::io::stdin().lock().lines() {
        let answered = answer(&mut guard, serde_json::from_str(&line?)?);
        writeln!(out, "{}", answered.unwrap_or_else(|it| json!({"error": it.message(), "offset": it.offset()})))?;
    }
    Ok(out.flush()?)
}
