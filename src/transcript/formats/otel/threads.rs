//! Sorts spans into threads. One trace may hold several conversations, and one conversation several traces.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::exchange::Exchange;
use super::message::SeenCall;
use super::span::{Execution, Kind, Span};
use super::thread::{Request, Thread};
use super::tree::{Owner, Placed};

/// Where in the file's traces a span is: the trace, and the owner in it.
type Place = (String, Option<Owner>);
/// An agent's name and a conversation's id. Either may be empty.
type Names = (String, String);
/// A call's id, tool and arguments.
type CallKey = (String, String, Option<String>);

#[derive(Default)]
struct Threads {
    list: Vec<(Names, Thread)>,
    by_place: HashMap<(Place, Names), usize>,
    latest_at: HashMap<Place, usize>,
    /// The thread of the latest request in each trace.
    latest_in_trace: HashMap<String, usize>,
    /// The threads of the main agents of conversations that have an id.
    by_conversation: HashMap<Names, usize>,
    /// The latest thread that made each call. A request that has the call in its history goes on from there.
    by_call: HashMap<CallKey, usize>,
    /// The latest thread whose model gave a call this id.
    by_call_id: HashMap<String, usize>,
}

/// The threads that made calls, in the order in which they started.
pub fn sort(spans: Vec<Placed>) -> Vec<Thread> {
    let mut threads = Threads::default();
    for Placed { mut span, owner } in spans {
        let place = (span.id.0.clone(), owner);
        match std::mem::replace(&mut span.kind, Kind::Other) {
            Kind::Model(exchange) => threads.add_request(&span, place, &exchange),
            Kind::Tool(execution) => threads.add_execution(&span, place, *execution),
            Kind::Agent(_) | Kind::Other => {}
        }
    }
    threads.list.into_iter().map(|(_, thread)| thread).filter(Thread::has_calls).collect()
}

impl Threads {
    fn add_request(&mut self, span: &Span, place: Place, exchange: &Exchange) {
        let earlier = self.maker_of_history(exchange);
        // An agent that is handed another's history has a thread of its own.
        let continued = earlier.filter(|&earlier| {
            let (names_there, thread) = &self.list[earlier];
            *names_there == names(span) && thread.sub_agent.is_some() == is_nested(&place)
        });
        let is_invocation = place.1.is_some();
        // Conversations that run side by side in one trace may have nothing else to tell them apart.
        if let Entry::Occupied(here) = self.by_place.entry((place.clone(), names(span)))
            && !is_invocation
            && earlier.is_none()
            && self.list[*here.get()].1.is_busy_with_another(span, exchange)
        {
            here.remove();
        }
        let (number, is_first_here) = self.thread(span, place, continued);
        let request = Request { exchange, span, is_first_here, is_invocation, is_history_known: earlier.is_some() };
        let is_new = earlier.is_none() && !self.list[number].1.has_calls();
        self.list[number].1.add_request(&request);
        self.latest_in_trace.insert(span.id.0.clone(), number);
        let history = exchange.input.iter().filter(|_| is_new);
        for call in history.chain(&exchange.output).flat_map(|message| &message.calls) {
            self.note_call(call, number);
            if !call.id.is_empty() {
                self.by_call_id.insert(call.id.clone(), number);
            }
        }
    }

    /// The thread that made the calls in a request's input. If the provider keeps the history, it has only results.
    fn maker_of_history(&self, exchange: &Exchange) -> Option<usize> {
        let mut calls = exchange.input.iter().rev().flat_map(|message| &message.calls).peekable();
        if calls.peek().is_some() {
            return calls.find_map(|call| self.by_call.get(&key(call, &call.id))).copied();
        }
        let mut results = exchange.input.iter().flat_map(|message| &message.results);
        results.find_map(|result| self.by_call_id.get(&result.id)).copied()
    }

    fn add_execution(&mut self, span: &Span, place: Place, execution: Execution) {
        let by_place = self.by_place.get(&(place.clone(), names(span)));
        let by_id = self.by_call_id.get(&execution.call.id);
        // In a graph, the model's node may be an agent's span, and the tools' node lies beside it.
        let beside = self.latest_in_trace.get(&place.0).filter(|_| !place.1.is_some_and(|owner| owner.is_tool));
        let callers = [by_place, by_id, beside].into_iter().flatten().copied();
        // Ids may repeat from one conversation to the next, so of two that know the id, the one in this place is first.
        let caller = callers
            .filter(|&number| self.list[number].1.awaits(&execution.call))
            .min_by_key(|&number| !self.list[number].1.knows(&execution.call));
        let is_nameless = span.agent.is_empty() && span.conversation.is_empty();
        let known = caller.or(by_place.or(self.latest_at.get(&place).filter(|_| is_nameless)).copied());
        let number = match (known, place.1) {
            (Some(number), _) => number,
            // A tool has used another, which no model called.
            (None, Some(Owner { is_tool: true, .. })) => return,
            (None, owner) => {
                let (number, _) = self.thread(span, place, None);
                if owner.is_some() {
                    self.list[number].1.begin_invocation();
                }
                number
            }
        };
        self.note_call(&execution.call, number);
        self.list[number].1.add_execution(span, execution);
    }

    /// The number of a span's thread, which starts now if need be, and whether the span is the first in its place.
    fn thread(&mut self, span: &Span, place: Place, continued: Option<usize>) -> (usize, bool) {
        let (is_nested, here) = (is_nested(&place), (place, names(span)));
        let is_named = !is_nested && !span.conversation.is_empty();
        let by_place = self.by_place.get(&here).copied();
        let by_conversation = self.by_conversation.get(&here.1).copied().filter(|_| is_named);
        // An invocation is one conversation. Without one, only their histories tell conversations apart.
        let known = if here.0.1.is_some() { by_place.or(continued) } else { continued.or(by_place) };
        let number = by_conversation.or(known).unwrap_or_else(|| {
            let name = if span.agent.is_empty() { &span.parent } else { &span.agent };
            self.list.push((names(span), Thread::new(span.line, is_nested.then(|| name.clone()))));
            self.list.len() - 1
        });
        if is_named {
            self.by_conversation.insert(names(span), number);
        }
        self.latest_at.insert(here.0.clone(), number);
        self.by_place.insert(here, number);
        (number, by_place.is_none())
    }

    /// A history may leave out the ids that its calls had.
    fn note_call(&mut self, call: &SeenCall, number: usize) {
        self.by_call.extend([(key(call, &call.id), number), (key(call, ""), number)]);
    }
}

fn names(span: &Span) -> Names {
    (span.agent.clone(), span.conversation.clone())
}

fn key(call: &SeenCall, id: &str) -> CallKey {
    (id.to_owned(), call.tool.clone(), call.args.clone())
}

fn is_nested((_, owner): &Place) -> bool {
    owner.is_some_and(|owner| owner.is_nested)
}
