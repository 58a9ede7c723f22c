//! The wire formats of model providers and of MCP: tool lists out, calls in, results out.

mod anthropic;
mod calls;
mod content;
mod gemini;
mod mcp;
mod mcp_result;
mod mcp_tools;
mod openai_chat;
mod openai_responses;
mod read;
mod tools;
mod write;

use std::fmt;

pub use mcp_result::parse_mcp_result;
pub use mcp_tools::{McpOptions, McpTools};
pub use tools::{Omitted, RenderOptions, RenderedTools};

use crate::json::Object;
use crate::{Call, Declaration, Error, Outcome, PlannedCall, Result, ToolResult, View};
use calls::Shape;
use content::OutgoingResults;
use tools::Rules;
use write::Value;

/// The JSON in which a provider's API speaks of tools.
///
/// ```
/// use sig::{Context, Declaration, Format, Job, Registry, RenderOptions, RoundOptions, ToolResult};
///
/// let registry = Registry::new();
/// registry.register(Declaration::new("time", "Tells the time.", ""), |_: &Job| ToolResult::ok("noon"))?;
/// let (view, context, format) = (registry.all(), Context::default(), Format::Anthropic);
///
/// let tools = format.render_tools(&view, &RenderOptions::default());
/// assert!(tools.json.starts_with(r#"[{"name":"time","#) && tools.omitted.is_empty());
///
/// let response = r#"{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"time","input":{}}]}"#;
/// let outcome = context.dispatch(&view, &format.parse_calls(response)?, &RoundOptions::default())?;
/// assert!(format.render_results(&outcome).contains(r#""tool_use_id":"t1","content":"noon""#));
/// # Ok::<(), sig::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// OpenAI's Chat Completions, and the servers that copy it.
    OpenAiChat,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// The Model Context Protocol, as a server speaks it. A client uses [`McpTools`] and [`parse_mcp_result`].
    Mcp,
}

impl Format {
    const ALL: [Self; 5] = [Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Mcp];

    /// Renders a view's tools, sorted by name. The same tools always give the same bytes.
    ///
    /// A tool for which the provider would reject the whole request is left out, and reported.
    pub fn render_tools(self, view: &View, options: &RenderOptions) -> RenderedTools {
        tools::render(self, view, options)
    }

    /// Reads the calls of one model response, with their argument text untouched.
    ///
    /// `json` is a whole response, one message, its list of blocks, items or parts, or one of those. For MCP it is a
    /// `tools/call` request or its params. A malformed call is returned too, so that the round answers it.
    ///
    /// Fails with `InvalidJson`, with `Limit`, or with `Format` for an API error, a piece of a stream, or JSON of
    /// another provider or shape.
    pub fn parse_calls(self, json: impl AsRef<[u8]>) -> Result<Vec<Call<'static>>> {
        calls::parse(self, json.as_ref())
    }

    /// Renders the JSON array of messages or items to append after the model's own turn: one result for each call, and
    /// then the notice. For MCP it holds one `tools/call` result for each call.
    pub fn render_results(self, outcome: &Outcome) -> String {
        let calls: Vec<_> = outcome.calls().iter().map(as_sent).collect();
        self.render(OutgoingResults { calls: &calls, results: outcome.results(), notice: outcome.notice() })
    }

    /// Like [`render_results`](Self::render_results), for results that the host has stored, shortened or redacted.
    ///
    /// Fails with `InvalidArgument` unless there is one result for each call.
    pub fn render_results_of(self, calls: &[Call<'_>], results: &[ToolResult], notice: Option<&str>) -> Result<String> {
        if calls.len() != results.len() {
            return Err(Error::invalid(format!("there are {} results for {} calls", results.len(), calls.len())));
        }
        Ok(self.render(OutgoingResults { calls, results, notice: notice.filter(|notice| !notice.is_empty()) }))
    }

    fn render(self, outgoing: OutgoingResults<'_>) -> String {
        Value::Array(self.wire().results(outgoing)).into_json()
    }

    fn wire(self) -> &'static dyn Wire {
        match self {
            Self::OpenAiChat => &openai_chat::OpenAiChat,
            Self::OpenAiResponses => &openai_responses::OpenAiResponses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Mcp => &mcp::Mcp,
        }
    }
}

fn as_sent(call: &PlannedCall) -> Call<'_> {
    Call { id: call.id.as_str().into(), custom: call.custom, ..Call::new(&call.invocation.tool, &call.invocation.args) }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OpenAiChat => "OpenAI Chat",
            Self::OpenAiResponses => "OpenAI Responses",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
            Self::Mcp => "MCP",
        })
    }
}

/// What is particular to one format.
trait Wire {
    /// Which tools the provider takes.
    fn rules(&self) -> Rules;

    /// One tool that has passed the rules.
    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a>;

    /// The list of all tools.
    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        Value::Array(tools)
    }

    /// Whether `object` bears a mark that no other format has.
    fn claims(&self, object: &Object<'_>) -> bool;

    /// What `object` is in this format.
    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a>;

    /// The messages that answer a round.
    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>>;
}
