//! Finds the messages that went to a model and came from it, in whichever attributes or events a span has them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::attributes::{Built, any_of};
use super::export::SpanEvent;
use super::message::{Message, Messages};
use crate::transcript::content;
use crate::transcript::field::{Field, Fields};

/// The attributes with a list of messages: today's conventions, the earliest, the AI SDK's and Google ADK's.
const INPUTS: [&str; 4] =
    ["gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages", "gcp.vertex.agent.llm_request"];
const OUTPUTS: [&str; 3] = ["gen_ai.output.messages", "gen_ai.completion", "gcp.vertex.agent.llm_response"];
/// OpenLLMetry and OpenInference give each member of each message an attribute, whose name starts in these ways.
const NUMBERED_INPUTS: [&str; 2] = ["gen_ai.prompt.", "llm.input_messages."];
const NUMBERED_OUTPUTS: [&str; 2] = ["gen_ai.completion.", "llm.output_messages."];

#[derive(Default)]
pub struct Exchange {
    pub input: Vec<Rc<Message>>,
    pub output: Vec<Rc<Message>>,
}

impl Exchange {
    pub fn of(attributes: &Fields<'_>, events: &[SpanEvent], messages: &mut Messages) -> Self {
        let mut exchange = Self::in_attributes(attributes, messages);
        let mut in_events = Self::default();
        events.iter().for_each(|event| in_events.add_event(event, messages));
        // Early releases of Pydantic AI keep the events in an attribute.
        for event in Built::decoded(attributes.get("events")).get().items() {
            in_events.add_message(event.object().word("event.name"), event, messages);
        }
        exchange.fill(in_events);
        exchange
    }

    /// Takes from `other` the side that this lacks. An instrumentation may write the same messages in two ways.
    pub fn fill(&mut self, other: Self) {
        for (own, others) in [(&mut self.input, other.input), (&mut self.output, other.output)] {
            if own.is_empty() {
                *own = others;
            }
        }
    }

    pub fn add_event(&mut self, event: &SpanEvent, messages: &mut Messages) {
        let attributes = event.attributes.get().object();
        self.fill(Self::in_attributes(&attributes, messages));
        let body =
            Built::decoded(event.body.get().or(attributes.get("gen_ai.event.content")).or(event.attributes.get()));
        self.add_message(&event.name, body.get(), messages);
    }

    /// Adds the body of an event, if it is one of those that the older conventions have for each message.
    fn add_message(&mut self, event: &str, body: Field<'_>, messages: &mut Messages) {
        if let Some(role) = event.strip_prefix("gen_ai.").and_then(|rest| rest.strip_suffix(".message")) {
            self.input.push(messages.read(body, role));
        } else if event == "gen_ai.choice" && matches!(body.object().get("index").raw(), "" | "0") {
            let choice = Built::decoded(body.object().get("message").or(body));
            // Strands logs only the message's content.
            let whole = Built::parse(format!(r#"{{"content":{}}}"#, choice.get().raw()));
            self.output
                .push(messages.read(if choice.get().is_object() { choice.get() } else { whole.get() }, "assistant"));
        }
    }

    fn in_attributes(attributes: &Fields<'_>, messages: &mut Messages) -> Self {
        let mut side = |lists: &[&str], prefixes: &[&str], usual_role| {
            let list = Built::decoded(any_of(attributes, lists));
            let inner = any_of(&list.get().object(), &["contents", "messages"]).or(list.get());
            // A list that was cut at the limit of an attribute's length is no JSON, and stays a string.
            let listed = content::blocks(inner).into_iter().filter(|it| it.object().members().next().is_some());
            let mut read: Vec<_> = listed.map(|message| messages.read(message, usual_role)).collect();
            if read.is_empty() {
                read.extend(numbered(attributes, prefixes).map(|message| messages.read(message.get(), usual_role)));
            }
            read
        };
        let input = side(&INPUTS, &NUMBERED_INPUTS, "");
        let mut output = side(&OUTPUTS, &NUMBERED_OUTPUTS, "assistant");
        if output.is_empty() && attributes.has("ai.response.toolCalls") {
            let message =
                Built::parse(format!(r#"{{"tool_calls":{}}}"#, attributes.get("ai.response.toolCalls").raw()));
            output.push(messages.read(message.get(), "assistant"));
        }
        Self { input, output }
    }
}

pub fn has_messages(attributes: &Fields<'_>) -> bool {
    let is_numbered = |key: &str| NUMBERED_INPUTS.iter().chain(&NUMBERED_OUTPUTS).any(|prefix| key.starts_with(prefix));
    any_of(attributes, &INPUTS).or(any_of(attributes, &OUTPUTS)).exists()
        || attributes.members().any(|(key, _)| is_numbered(&key.text()))
}

/// The members of a message, and those of each of its calls.
#[derive(Default)]
struct Numbered {
    members: BTreeMap<String, String>,
    calls: BTreeMap<usize, BTreeMap<String, String>>,
}

/// Puts messages together from attributes such as `gen_ai.prompt.1.tool_calls.0.name`.
fn numbered(attributes: &Fields<'_>, prefixes: &[&str]) -> impl Iterator<Item = Built> {
    let mut messages = BTreeMap::<usize, Numbered>::new();
    for (key, value) in attributes.members() {
        let key = key.text();
        let Some((number, path)) = prefixes.iter().find_map(|prefix| after_number(&key, prefix)) else { continue };
        let (message, path) = (messages.entry(number).or_default(), path.trim_start_matches("message."));
        let last = path.rsplit('.').next().unwrap_or(path).to_owned();
        if let Some((number, _)) = after_number(path, "tool_calls.") {
            message.calls.entry(number).or_default().insert(last, value.string());
        } else if path.starts_with("function_call") {
            let member = last.trim_start_matches("function_call_").trim_end_matches("_json");
            message.calls.entry(0).or_default().insert(member.to_owned(), value.string());
        } else if path.ends_with("message_content.text") {
            message.members.entry("content".to_owned()).or_default().push_str(&value.string());
        } else if path == last {
            message.members.insert(last, value.string());
        }
    }
    messages.into_values().map(|Numbered { members, calls }| {
        let mut message = json!(members);
        message["tool_calls"] = calls.into_values().map(|call| json!(call)).collect::<Value>();
        Built::parse(message.to_string())
    })
}

/// Splits `PREFIX12.rest` into the number and the rest.
fn after_number<'a>(key: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    let (number, rest) = key.strip_prefix(prefix)?.split_once('.')?;
    Some((number.parse().ok()?, rest))
}
