//! One agent's conversation, put together from its spans in the order in which they started.

use std::rc::Rc;

use super::exchange::Exchange;
use super::message::{Message, SeenCall};
use super::round::Round;
use super::span::{Execution, Span};
use crate::transcript::content::Speaker;
use crate::transcript::event::Event;
use crate::transcript::fault::Result;

#[derive(Default)]
pub struct Thread {
    pub line: u64,
    pub sub_agent: Option<String>,
    events: Vec<Result<Event>>,
    /// The latest round, which may still get calls and results. Nothing in `events` comes after it.
    round: Option<Round>,
    has_calls: bool,
    has_results: bool,
    latest: Option<LatestRequest>,
    /// The digest of the last message that was taken for the user's.
    last_said: u64,
}

#[derive(Clone, Copy)]
struct LatestRequest {
    end_ns: u64,
    /// How many rounds its history and its output held.
    rounds: usize,
    has_output: bool,
    /// Whether its output holds calls. A framework that parses them out of text has only the tools' spans to show.
    has_logged_calls: bool,
    /// Whether it is known to have called tools. Then `round` is its round.
    has_called: bool,
}

/// A request to a model, with what is known of it from outside its thread.
pub struct Request<'a> {
    pub exchange: &'a Exchange,
    pub span: &'a Span,
    /// Whether it is the first in its agent's invocation, or without one in its trace.
    pub is_first_here: bool,
    pub is_invocation: bool,
    /// Whether the calls in its history have been counted, in this thread or another.
    pub is_history_known: bool,
}

impl Thread {
    pub fn new(line: u64, sub_agent: Option<String>) -> Self {
        Self { line, sub_agent, ..Self::default() }
    }

    pub fn has_calls(&self) -> bool {
        self.has_calls
    }

    pub fn has_results(&self) -> bool {
        self.has_results || self.round.as_ref().is_some_and(Round::has_results)
    }

    pub fn awaits(&self, call: &SeenCall) -> bool {
        self.round.as_ref().is_some_and(|round| round.awaits(call))
    }

    /// Whether the latest round has a call with the id of `call`.
    pub fn knows(&self, call: &SeenCall) -> bool {
        self.round.as_ref().is_some_and(|round| round.has_id(&call.id))
    }

    /// Whether a request started before this thread's latest one ended, and is not the same one seen again.
    pub fn is_busy_with_another(&self, span: &Span, exchange: &Exchange) -> bool {
        self.latest.is_some_and(|latest| span.start_ns < latest.end_ns)
            && first_call(exchange).is_some_and(|call| !self.knows(call))
    }

    /// An invocation whose messages are not known is taken to answer a message of the user's.
    pub fn begin_invocation(&mut self) {
        self.latest = None;
        self.add_event(Event::UserMessage);
    }

    pub fn add_request(&mut self, request: &Request<'_>) {
        let Exchange { input, output } = request.exchange;
        if self.is_aside(request) {
            return;
        }
        let (history, news) = input.split_at(input.iter().rposition(|it| it.is_models).map_or(0, |last| last + 1));
        // The calls of one response may be a message each.
        let last_calls = &history[history.iter().rposition(|it| !it.is_models).map_or(0, |last| last + 1)..];
        let rounds = count_rounds(input);
        match self.latest {
            _ if !self.has_calls && !request.is_history_known => self.replay(history, None),
            // Only this request tells what the one before called, as when a stream's output was not recorded.
            Some(latest) if !latest.has_called && !latest.has_output && rounds > latest.rounds => {
                self.replay(last_calls, Some(latest.end_ns));
            }
            _ => self.fill(last_calls),
        }
        self.fill(news);
        // A window that slides drops about one round each time. That must not count, or it would hide every loop.
        let has_shrunk = self.latest.is_some_and(|latest| latest.rounds > 1 && rounds * 2 < latest.rounds);
        if has_shrunk && !input.is_empty() {
            self.add_event(Event::Compaction);
        }
        self.read_news(request, news);
        self.close_round();
        self.replay(output, Some(request.span.end_ns));
        self.latest = Some(LatestRequest {
            end_ns: request.span.end_ns,
            rounds: rounds + count_rounds(output),
            has_output: !output.is_empty(),
            has_logged_calls: self.round.is_some(),
            has_called: self.round.is_some(),
        });
    }

    /// The tools that run between two requests are one round. With no requests to go by, those that overlap are.
    pub fn add_execution(&mut self, span: &Span, execution: Execution) {
        match &mut self.latest {
            Some(latest) => latest.has_called = true,
            None if self.round.as_ref().is_some_and(|round| span.start_ns < round.busy_until_ns) => {}
            None => self.close_round(),
        }
        self.has_calls = true;
        self.round.get_or_insert_default().add_execution(span, execution);
    }

    pub fn into_events(mut self) -> impl Iterator<Item = Result<Event>> {
        self.close_round();
        self.events.into_iter().chain([Ok(Event::End)])
    }

    /// Whether a request is no step of the conversation: a second instrumentation's span for the latest request, or a
    /// question on the side while tools are at work, as a guardrail or a summariser asks it.
    fn is_aside(&self, Request { exchange, span, is_first_here, is_invocation, .. }: &Request<'_>) -> bool {
        let Some(latest) = self.latest else { return false };
        let is_plain =
            |messages: &[Rc<Message>]| messages.iter().all(|it| it.calls.is_empty() && it.results.is_empty());
        match first_call(exchange) {
            Some(call) => span.start_ns < latest.end_ns && self.knows(call),
            None => {
                let is_recorded = !exchange.input.is_empty() && !exchange.output.is_empty();
                latest.has_logged_calls
                    && is_recorded
                    && is_plain(&exchange.input)
                    && !(*is_first_here && *is_invocation)
            }
        }
    }

    /// Reads the text in the user's role that follows the model's last message.
    fn read_news(&mut self, request: &Request<'_>, news: &[Rc<Message>]) {
        if request.exchange.input.is_empty() && request.is_first_here && request.is_invocation {
            self.add_event(Event::UserMessage);
        }
        if news.iter().any(|it| it.speaker == Some(Speaker::Summary)) && self.latest.is_some_and(|it| it.rounds > 1) {
            self.add_event(Event::Compaction);
        }
        let Some(said) = news.iter().rfind(|message| message.speaker == Some(Speaker::User)) else { return };
        // Frameworks add the same context to each request, and some give results to the model as the user's text.
        let is_users = if news.iter().any(|message| !message.results.is_empty()) {
            said.digest != self.last_said && said.results.is_empty()
        } else {
            request.is_first_here || !self.latest.is_some_and(|latest| latest.has_called)
        };
        if is_users {
            self.last_said = said.digest;
            self.add_event(Event::UserMessage);
        }
    }

    /// Adds messages of which nothing else has told.
    fn replay(&mut self, messages: &[Rc<Message>], time_ns: Option<u64>) {
        for (position, message) in messages.iter().enumerate() {
            match message.speaker {
                Some(Speaker::Summary) => self.add_event(Event::Compaction),
                Some(Speaker::User) if message.results.is_empty() => self.add_event(Event::UserMessage),
                _ => {}
            }
            if starts_round(messages, position) {
                self.close_round();
            }
            for call in &message.calls {
                self.has_calls = true;
                self.round.get_or_insert_with(|| Round::at(time_ns)).add_call(call.clone());
            }
            self.fill(std::slice::from_ref(message));
        }
    }

    /// Gives the latest round what it lacks of the calls and results in `messages`.
    fn fill(&mut self, messages: &[Rc<Message>]) {
        let Some(round) = &mut self.round else { return };
        for message in messages {
            message.calls.iter().for_each(|call| round.fill_arguments(call));
            message.results.iter().for_each(|result| round.fill_result(result));
        }
    }

    fn add_event(&mut self, event: Event) {
        self.close_round();
        if !matches!(self.events.last(), Some(Ok(last)) if *last == event) {
            self.events.push(Ok(event));
        }
    }

    fn close_round(&mut self) {
        self.has_results = self.has_results();
        self.events.extend(self.round.take().map(|round| round.into_response().map(Event::Response)));
    }
}

fn first_call(exchange: &Exchange) -> Option<&SeenCall> {
    exchange.output.iter().find_map(|message| message.calls.first())
}

fn starts_round(messages: &[Rc<Message>], position: usize) -> bool {
    let goes_on = |before: &Rc<Message>| !before.calls.is_empty() && before.results.is_empty();
    !messages[position].calls.is_empty() && !messages[..position].last().is_some_and(goes_on)
}

fn count_rounds(messages: &[Rc<Message>]) -> usize {
    (0..messages.len()).filter(|&position| starts_round(messages, position)).count()
}
