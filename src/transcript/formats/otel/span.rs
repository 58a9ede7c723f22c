//! Tells what a span stands for, and keeps no more of it than an audit needs.

use std::collections::{HashMap, HashSet};

use super::attributes::any_of;
use super::exchange::{self, Exchange};
use super::export::{Exported, ExportedSpan, SpanId};
use super::message::{self, Messages, SeenCall};
use crate::transcript::field::{Field, Fields};

// Each list starts with the name in today's conventions. The others are those of older ones, and of frameworks.
const TOOLS: [&str; 4] = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"];
const CALL_IDS: [&str; 4] = ["gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"];
const ARGUMENTS: [&str; 8] = [
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.arguments",
    "gen_ai.tool.input",
    "tool_arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "traceloop.entity.input",
    "input.value",
];
const RESULTS: [&str; 7] = [
    "gen_ai.tool.call.result",
    "gen_ai.tool.result",
    "gen_ai.tool.output",
    "tool_response",
    "ai.toolCall.result",
    "traceloop.entity.output",
    "output.value",
];
const AGENTS: [&str; 3] = ["gen_ai.agent.name", "agent_name", "agent.name"];
const CONVERSATIONS: [&str; 3] = ["gen_ai.conversation.id", "gcp.vertex.agent.session_id", "session.id"];

pub struct Span {
    pub id: SpanId,
    pub parent: String,
    pub line: u64,
    pub start_ns: u64,
    pub end_ns: u64,
    /// The agent's name and the conversation's id are empty if the span has none.
    pub agent: String,
    pub conversation: String,
    pub kind: Kind,
}

pub enum Kind {
    /// One invocation of an agent.
    Agent(Exchange),
    /// One request to a model.
    Model(Exchange),
    Tool(Box<Execution>),
    Other,
}

/// One execution of a tool.
pub struct Execution {
    pub call: SeenCall,
    /// What the span says went wrong, if it failed. It may be empty.
    pub error: Option<String>,
}

/// The spans of a file.
#[derive(Default)]
pub struct Spans {
    list: Vec<Span>,
    /// An exporter that retries sends a span twice.
    seen: HashSet<SpanId>,
    /// The messages that came as log records.
    logged: HashMap<SpanId, Exchange>,
    messages: Messages,
}

impl Spans {
    pub fn add(&mut self, exported: &Exported, line: u64) {
        match exported {
            Exported::Log(id, event) => self.logged.entry(id.clone()).or_default().add_event(event, &mut self.messages),
            Exported::Span(span) if self.seen.insert(span.id.clone()) => {
                let attributes = span.attributes.get().object();
                let kind = kind(span, &attributes, &mut self.messages);
                let agent = match (any_of(&attributes, &AGENTS).string(), &kind) {
                    (agent, Kind::Agent(_)) if agent.is_empty() => subject(&span.name).to_owned(),
                    (agent, _) => agent,
                };
                let conversation = any_of(&attributes, &CONVERSATIONS).string();
                let (id, parent, start_ns, end_ns) = (span.id.clone(), span.parent.clone(), span.start_ns, span.end_ns);
                self.list.push(Span { id, parent, line, start_ns, end_ns, agent, conversation, kind });
            }
            Exported::Span(_) => {}
        }
    }

    pub fn into_list(mut self) -> Vec<Span> {
        for span in &mut self.list {
            if let (Kind::Model(exchange), Some(logged)) = (&mut span.kind, self.logged.remove(&span.id)) {
                exchange.fill(logged);
            }
        }
        self.list
    }
}

fn kind(span: &ExportedSpan, attributes: &Fields<'_>, messages: &mut Messages) -> Kind {
    let mut exchange = || Exchange::of(attributes, &span.events, messages);
    match operation(&span.name, attributes) {
        // Google ADK adds one span for all the calls of a response, beside theirs.
        "execute_tool" if attributes.word(TOOLS[0]) == "(merged tools)" || span.name.ends_with("(merged)") => {
            Kind::Other
        }
        "execute_tool" => Kind::Tool(Box::new(execution(span, attributes, &exchange()))),
        "invoke_agent" => Kind::Agent(exchange()),
        "chat" | "generate_content" | "text_completion" => Kind::Model(exchange()),
        _ => Kind::Other,
    }
}

/// The span's operation, by its name in today's conventions.
fn operation<'a>(name: &'a str, attributes: &Fields<'a>) -> &'a str {
    let marks = ["openinference.span.kind", "traceloop.span.kind", "ai.operationId", "llm.request.type"];
    let first_word = name.split(' ').next().unwrap_or(name);
    // A span with too many attributes loses its first ones, which say what it is.
    let is_model = || attributes.has("gen_ai.request.model") || exchange::has_messages(attributes);
    match (attributes.word("gen_ai.operation.name"), any_of(attributes, &marks).word()) {
        ("chat.completions" | "chat.streaming_completions" | "completion" | "acompletion" | "responses", _) => "chat",
        ("", "TOOL" | "tool" | "ai.toolCall") => "execute_tool",
        ("", "AGENT" | "agent" | "ai.generateText" | "ai.streamText") => "invoke_agent",
        ("", "LLM" | "chat" | "completion" | "ai.generateText.doGenerate" | "ai.streamText.doStream") => "chat",
        ("", "") if attributes.has(TOOLS[0]) => "execute_tool",
        ("", "") if matches!(first_word, "execute_tool" | "invoke_agent") => first_word,
        ("", "") if name == "agent run" => "invoke_agent",
        ("", "") if is_model() || name == "call_llm" => "chat",
        (operation, _) => operation,
    }
}

/// The tool or the agent in a name such as `execute_tool search`.
fn subject(name: &str) -> &str {
    name.strip_prefix("execute_tool ").or_else(|| name.strip_prefix("invoke_agent ")).unwrap_or(name)
}

fn execution(span: &ExportedSpan, attributes: &Fields<'_>, exchange: &Exchange) -> Execution {
    let in_event = |name: &str, key: &str| {
        let event = span.events.iter().find(|event| event.name == name);
        event.map(|event| event.attributes.get().object().get(key)).unwrap_or_default()
    };
    // Google ADK writes an empty object for what it may not record.
    let in_adk = Some(attributes.get("gcp.vertex.agent.tool_response")).filter(|result| result.word() != "{}");
    let result = any_of(attributes, &RESULTS[..1]).or(in_adk.unwrap_or_default()).or(any_of(attributes, &RESULTS));
    // Strands has the arguments and the result in events.
    let args = any_of(attributes, &ARGUMENTS).or(in_event("gen_ai.tool.message", "content"));
    let result = result.or(in_event("gen_ai.choice", "message"));
    let tool = Some(any_of(attributes, &TOOLS)).filter(|tool| tool.exists());
    let call = SeenCall {
        id: any_of(attributes, &CALL_IDS).string(),
        tool: tool.map_or_else(|| subject(&span.name).to_owned(), Field::string),
        args: message::arguments(args).or_else(|| exchange.input.first()?.calls.first()?.args.clone()),
        result: message::result(result, attributes)
            .or_else(|| exchange.output.first()?.results.first()?.result.clone()),
    };
    let error = (span.has_failed || attributes.has("error.type")).then(|| match &*span.status_message {
        "" => in_event("exception", "exception.message").or(attributes.get("error.type")).string(),
        message => message.to_owned(),
    });
    Execution { call, error }
}
