//! Signatures and the loop guard as a WebAssembly module, for bindings that link nothing. `bindings/wasm/build` makes it.
//!
//! The interface is private to this repository: each binding ships with its own copy of the module.
//!
//! # Conventions
//!
//! - **One import**: `libsig.now_ms() -> f64`, the milliseconds since the Unix epoch. It must not call back in.
//! - **One caller at a time.** An instance holds any number of guards, and has no lock.
//! - **Texts go in through one buffer.** Call `input(size)`, and write the texts one after another at the address that
//!   it returns, each as its length in a little-endian `u32` and then its bytes. Pass the bytes used as `size`. Any call
//!   may grow `memory`, and may move the buffer, so ask for it each time. Only `ignored` and a media type must be UTF-8,
//!   and the tool of a signature.
//! - **Answers come out through one record**, whose address `start` returns. It has a `u64` *number* at offset 0, and
//!   the address and the length of a UTF-8 *text* as `u32`s at 8 and 12. They last until the next call that has a status.
//! - **A status** of 0 is success, and any other is the `sig_status` of `sig.h`. The text is then the error's message, and
//!   the number is its offset in the JSON, or `u64::MAX` for none. Effects and results' statuses are numbered as in `sig.h`.
//! - **A trap** is a defect, or memory that ran out. It has no message, and leaves the text empty. The guard that was
//!   in use is lost: pass it to nothing, not even `guard_free`. The others are whole. Move them to a new instance
//!   with `guard_snapshot` and `guard_restore`, since this one never gets back the memory and stack that were in use.
//!
//! # Exports
//!
//! Parameters are `i32`, except that `time_ms` and `duration_us` are `i64`, and negative for none.
//!
//! | function | input | answer |
//! |---|---|---|
//! | `start() -> address` | | The record's address, which never changes. |
//! | `input(size) -> address` | | The address is 0 if memory cannot hold so much. |
//! | `signature(size) -> status` | tool, args | The number. |
//! | `guard_new(size) -> status` | options, as the JSON of `GuardOptions` | The number is the guard, and fits an `i32`. |
//! | `guard_restore(size) -> status` | snapshot | The same. |
//! | `guard_check(guard, size, effect, time_ms, ignored_count) -> status` | a call | The text is empty, or a ruling. |
//! | `guard_observe(guard, size, effect, time_ms, ignored_count, status, duration_us) -> status` | a call, a result | The text is the notice, or empty. |
//! | `guard_note_user_message(guard) -> status` | | |
//! | `guard_note_compaction(guard) -> status` | | |
//! | `guard_snapshot(guard) -> status` | | The text. |
//! | `guard_free(guard)` | | |
//!
//! - A **call** is tool, args, id and response, and then `ignored_count` JSON pointers. An empty id or response is none.
//! - A **result** is its state, which is empty for none, and then a media type and the data for each of its parts. An
//!   empty media type is plain text.
//! - A **ruling** is JSON with `verdict`, `rule`, `count`, `message` and `message_for_user`, which is null unless it is a stop.

mod input;
mod reply;

use std::time::Duration;

use serde::Serialize;
use sig::{Effect, Guard, GuardCall, Part, Rule, Ruling, Status, ToolResult, Verdict};

use crate::input::Texts;
use crate::reply::{Answer, Failure, Record, reply};

const EFFECTS: [Effect; 5] = [Effect::Unknown, Effect::Read, Effect::Write, Effect::External, Effect::Poll];
const STATUSES: [Status; 6] =
    [Status::Ok, Status::Error, Status::TransientError, Status::Cancelled, Status::OutcomeUnknown, Status::Refused];

#[unsafe(no_mangle)]
extern "C" fn start() -> *const Record {
    reply::address()
}

#[unsafe(no_mangle)]
extern "C" fn input(size: usize) -> *mut u8 {
    input::reserve(size)
}

#[unsafe(no_mangle)]
extern "C" fn signature(size: usize) -> u32 {
    with_input(size, |texts| Ok(Answer::number(sig::signature(texts.str("tool")?, texts.bytes()?)?)))
}

#[unsafe(no_mangle)]
extern "C" fn guard_new(size: usize) -> u32 {
    with_input(size, |texts| {
        let options = serde_json::from_slice(texts.bytes()?).map_err(|cause| {
            // The position is in a text that the user never saw.
            let cause = cause.to_string();
            Failure::invalid("options", cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause))
        })?;
        Ok(give(Guard::new(options)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn guard_restore(size: usize) -> u32 {
    with_input(size, |texts| Ok(give(Guard::restore(texts.bytes()?)?)))
}

#[unsafe(no_mangle)]
extern "C" fn guard_check(guard: &Guard, size: usize, effect: usize, time_ms: i64, ignored_count: usize) -> u32 {
    with_call(size, effect, time_ms, ignored_count, |call, _| Ok(guard.check(call)?.as_ref().map(ruling_as_json)))
}

#[unsafe(no_mangle)]
extern "C" fn guard_observe(
    guard: &Guard,
    size: usize,
    effect: usize,
    time_ms: i64,
    ignored_count: usize,
    status: usize,
    duration_us: i64,
) -> u32 {
    with_call(size, effect, time_ms, ignored_count, |call, texts| {
        let mut result = ToolResult::default();
        result.status = *STATUSES.get(status).ok_or_else(|| Failure::invalid("status", "it is not known"))?;
        result.duration = duration_us.try_into().ok().map(Duration::from_micros);
        result.state = Some(texts.bytes()?).filter(|state| !state.is_empty()).map(Into::into);
        while !texts.is_empty() {
            result.parts.push(match texts.str("media type")? {
                "" => Part::text(texts.bytes()?),
                media_type => Part::new(texts.bytes()?, media_type.to_owned()),
            });
        }
        Ok(guard.observe(call, &result)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn guard_note_user_message(guard: &Guard) -> u32 {
    reply(|| {
        guard.note_user_message();
        Ok(Answer::default())
    })
}

#[unsafe(no_mangle)]
extern "C" fn guard_note_compaction(guard: &Guard) -> u32 {
    reply(|| {
        guard.note_compaction();
        Ok(Answer::default())
    })
}

#[unsafe(no_mangle)]
extern "C" fn guard_snapshot(guard: &Guard) -> u32 {
    reply(|| Ok(Answer::text(guard.snapshot()?)))
}

#[unsafe(no_mangle)]
extern "C" fn guard_free(guard: Option<Box<Guard>>) {
    drop(guard);
}

fn give(guard: Guard) -> Answer {
    Answer::number(Box::into_raw(Box::new(guard)).expose_provenance() as u64)
}

fn with_input(size: usize, work: impl FnOnce(&mut Texts<'_>) -> Result<Answer, Failure>) -> u32 {
    reply(|| input::read(size, work))
}

/// Shows `work` the call, and the texts that follow it.
fn with_call(
    size: usize,
    effect: usize,
    time_ms: i64,
    ignored_count: usize,
    work: impl FnOnce(&GuardCall<'_>, &mut Texts<'_>) -> Result<Option<String>, Failure>,
) -> u32 {
    with_input(size, |texts| {
        // As in a round, a name in which the model put any bytes at all is still judged.
        let tool = String::from_utf8_lossy(texts.bytes()?);
        let call = GuardCall::new(&tool, texts.bytes()?).with_id(texts.bytes()?).with_response(texts.bytes()?);
        let ignored: Vec<_> = (0..ignored_count).map(|_| texts.str("ignored argument")).collect::<Result<_, _>>()?;
        let effect = *EFFECTS.get(effect).ok_or_else(|| Failure::invalid("effect", "it is not known"))?;
        let mut call = call.with_effect(effect).ignoring(&ignored);
        call.time_ms = time_ms.try_into().ok();
        Ok(Answer::text(work(&call, texts)?.unwrap_or_default()))
    })
}

fn ruling_as_json(ruling: &Ruling) -> String {
    #[derive(Serialize)]
    struct Shown<'a> {
        verdict: Verdict,
        rule: Rule,
        count: u32,
        message: &'a str,
        message_for_user: Option<&'a str>,
    }
    let Ruling { verdict, rule, count, ref message, .. } = *ruling;
    let shown = Shown { verdict, rule, count, message, message_for_user: ruling.message_for_user() };
    serde_json::to_string(&shown).expect("names, numbers and strings are JSON")
}
