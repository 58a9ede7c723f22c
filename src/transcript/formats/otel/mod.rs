//! OpenTelemetry's GenAI spans.
//!
//! Spans come in any order, and a parent usually after its children, so all of a file's are read before any run starts.
//! They pass through the files of this folder in this order:
//!
//! 1. `export` takes them out of each exporter's wrapping, and `attributes` makes their attributes a plain object.
//! 2. `span` tells what each stands for. `exchange` finds its messages, and `message` reads each of those.
//! 3. `tree` finds the agent that each belongs to, and drops those that tell of the same thing twice.
//! 4. `threads` sorts them into conversations, `thread` follows each conversation, and `round` joins what is known of each call.

mod attributes;
mod exchange;
mod export;
mod message;
mod round;
mod span;
mod thread;
mod threads;
mod tree;

pub use export::recognises;
use span::{Kind, Spans};

use crate::transcript::event::{Event, Origin, Runs};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::values::{Value, Values};

const NO_CONTENT: &str = "these spans hold no tool's result, so no loop can show: turn on the capture of content";

pub fn read(values: &mut Values<'_>, runs: &mut Runs<'_>, origin: Origin) -> Result<()> {
    let mut spans = Spans::default();
    while let Some(Value { json, line, .. }) = values.next()? {
        export::read(json.into(), &mut |exported| spans.add(&exported, line)).map_err(|fault| fault.at(line))?;
    }
    let spans = spans.into_list();
    if spans.iter().all(|span| matches!(span.kind, Kind::Other)) {
        return Err(
            Fault::new("no span here is a GenAI span: none tells of a model, an agent or a tool").at(origin.line)
        );
    }
    let threads = threads::sort(tree::place(spans));
    if threads.is_empty() {
        runs.listener().warning(Fault::new("these spans hold no tool call"));
        let run = runs.start(origin)?;
        return runs.listener().event(run, Event::End);
    }
    if !threads.iter().any(thread::Thread::has_results) {
        runs.listener().warning(Fault::new(NO_CONTENT));
    }
    for thread in threads {
        let run = runs.start(Origin { line: thread.line, agent: thread.sub_agent.clone(), ..origin })?;
        for event in thread.into_events() {
            runs.listener().event(run, event?)?;
        }
    }
    Ok(())
}
