//! The calls of one response. A call may be in the model's output, in a tool's span and in the next request, and each
//! of those may have only some of what there is to know.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::message::SeenCall;
use super::span::{Execution, Span};
use crate::harness::UNKNOWN;
use crate::transcript::event::Response;
use crate::transcript::fault::Result;
use crate::{Call, Status, ToolResult};

#[derive(Default)]
pub struct Round {
    entries: Vec<Entry>,
    /// When the response ended or its first tool started, whichever is earlier.
    time_ns: Option<u64>,
    /// When the last of its tools ended.
    pub busy_until_ns: u64,
    /// For each source, the positions of the calls that a key may mean, in order. Some may have been taken by now.
    candidates: HashMap<(Source, Key), VecDeque<usize>>,
    last_with_id: HashMap<String, usize>,
}

struct Entry {
    call: SeenCall,
    error: Option<String>,
    duration: Option<Duration>,
    /// Whether each source has told of it.
    is_taken: [bool; SOURCES.len()],
}

/// What may tell of a call again, after the model's output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Execution,
    CallInHistory,
    ResultInHistory,
}

const SOURCES: [Source; 3] = [Source::Execution, Source::CallInHistory, Source::ResultInHistory];

/// The ways to name a call, from the surest down.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Arguments(String, Option<String>),
    Tool(String),
    Any,
}

impl Round {
    pub fn at(time_ns: Option<u64>) -> Self {
        Self { time_ns, ..Self::default() }
    }

    pub fn add_call(&mut self, call: SeenCall) -> usize {
        let position = self.entries.len();
        for key in keys(&call).chain([Key::Any]) {
            for source in SOURCES {
                self.candidates.entry((source, key.clone())).or_default().push_back(position);
            }
        }
        if !call.id.is_empty() {
            self.last_with_id.insert(call.id.clone(), position);
        }
        self.entries.push(Entry { call, error: None, duration: None, is_taken: Default::default() });
        position
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.last_with_id.contains_key(id)
    }

    /// Whether it has a call that `call` may be, and which has had no tool's span yet.
    pub fn awaits(&self, call: &SeenCall) -> bool {
        let key = if self.has_id(&call.id) { Key::Id(call.id.clone()) } else { Key::Tool(call.tool.clone()) };
        let mut positions = self.candidates.get(&(Source::Execution, key)).into_iter().flatten().rev();
        positions.any(|&position| !self.entries[position].is_taken[Source::Execution as usize])
    }

    /// Adds a tool's span. If its call has had one, as when a framework tries again, the later one counts.
    pub fn add_execution(&mut self, span: &Span, Execution { mut call, error }: Execution) {
        let by_id = self.take(Source::Execution, keys(&call).take(usize::from(!call.id.is_empty())));
        let known = by_id
            .or_else(|| self.last_with_id.get(&call.id).copied())
            .or_else(|| self.take(Source::Execution, keys(&call)));
        let result = call.result.take();
        let position = known.unwrap_or_else(|| self.add_call(call.clone()));
        let entry = &mut self.entries[position];
        entry.is_taken[Source::Execution as usize] = true;
        entry.call.args = entry.call.args.take().or(call.args);
        entry.call.result = result.or(entry.call.result.take());
        entry.error = error;
        entry.duration = Some(Duration::from_nanos(span.end_ns - span.start_ns));
        self.time_ns = Some(self.time_ns.map_or(span.start_ns, |time_ns| time_ns.min(span.start_ns)));
        self.busy_until_ns = self.busy_until_ns.max(span.end_ns);
    }

    /// Takes a call's arguments from a later request, if they are not known.
    pub fn fill_arguments(&mut self, call: &SeenCall) {
        if let Some(position) = self.take(Source::CallInHistory, keys(call)) {
            let args = &mut self.entries[position].call.args;
            *args = args.take().or_else(|| call.args.clone());
        }
    }

    /// Takes a call's result from a later request, if its tool's span has none.
    pub fn fill_result(&mut self, answer: &SeenCall) {
        // Some logs give an id to the result and none to its call.
        let goes_in_order = answer.id.is_empty() || self.entries.first().is_some_and(|it| it.call.id.is_empty());
        let by_name = [Key::Tool(answer.tool.clone()), Key::Any].into_iter().filter(|_| goes_in_order);
        let keys = std::iter::once(Key::Id(answer.id.clone())).chain(by_name);
        let Some((position, seen)) = self.take(Source::ResultInHistory, keys).zip(answer.result.as_ref()) else {
            return;
        };
        let result = self.entries[position].call.result.get_or_insert_with(|| seen.clone());
        if seen.status == Status::Error {
            result.status = Status::Error;
        }
    }

    pub fn has_results(&self) -> bool {
        self.entries.iter().any(|entry| entry.call.result.is_some())
    }

    pub fn into_response(self) -> Result<Response> {
        let time_ms = self.time_ns.map(|time_ns| time_ns / 1_000_000);
        let mut response = Response { time_ms, harness: Some(&UNKNOWN), ..Response::default() };
        for Entry { call: SeenCall { id, tool, args, result }, error, duration, .. } in self.entries {
            let result = match (result, error) {
                (Some(result), Some(_)) => Some(ToolResult { status: Status::Error, ..result }),
                // With no content at all, different calls that fail would look like one call that is repeated.
                (None, Some(error)) => args.as_ref().map(|_| ToolResult::new(Status::Error, error)),
                (result, None) => result,
            };
            let args = args.unwrap_or_else(|| "{}".to_owned()).into_bytes();
            response.push(Call { id: id.into(), tool: tool.into(), args: args.into(), ..Call::default() }, None)?;
            if let Some(result) = result {
                response.set_result(response.calls.len() - 1, ToolResult { duration, ..result });
            }
        }
        Ok(response)
    }

    /// The first call that one of `keys` means, and of which `source` has not yet told.
    fn take(&mut self, source: Source, mut keys: impl Iterator<Item = Key>) -> Option<usize> {
        keys.find_map(|key| {
            let positions = self.candidates.get_mut(&(source, key))?;
            std::iter::from_fn(|| positions.pop_front())
                .find(|&position| !std::mem::replace(&mut self.entries[position].is_taken[source as usize], true))
        })
    }
}

fn keys(call: &SeenCall) -> impl Iterator<Item = Key> + use<> {
    let id = (!call.id.is_empty()).then(|| Key::Id(call.id.clone()));
    id.into_iter().chain([Key::Arguments(call.tool.clone(), call.args.clone()), Key::Tool(call.tool.clone())])
}
