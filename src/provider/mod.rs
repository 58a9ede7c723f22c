//! The wire formats of model providers and of MCP: tool lists out, calls in, results out.

mod anthropic;
mod bedrock_converse;
mod calls;
mod content;
mod gemini;
mod mcp;
mod mcp_fields;
mod mcp_result;
mod mcp_structured;
mod mcp_tools;
mod openai_built_in;
mod openai_chat;
mod openai_responses;
mod read;
mod results;
mod tool_list;
mod tools;
mod wire;
mod write;

use std::fmt;

pub use mcp_result::parse_mcp_result;
pub use mcp_tools::{McpOptions, McpTools};
pub use results::ResultOptions;
pub use tools::{Omitted, RenderOptions, RenderedTools};

use crate::registry::FORMAT_NAMES;
use crate::{Call, Error, Outcome, Part, PlannedCall, Result, ToolResult, View};
use wire::Wire;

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
    /// Amazon Bedrock's Converse. Its list of tools is the value of `toolConfig.tools`.
    BedrockConverse,
}

impl Format {
    const ALL: [Self; FORMAT_NAMES.len()] =
        [Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Mcp, Self::BedrockConverse];

    /// Renders a view's tools, sorted by name. The same tools always give the same bytes.
    ///
    /// A tool for which the provider would reject the whole request is left out, and reported.
    pub fn render_tools(self, view: &View, options: &RenderOptions) -> RenderedTools {
        tools::render(self, view, options)
    }

    /// Reads the calls of one model response, with their argument text untouched.
    ///
    /// `json` is a whole response, one message, its list of blocks, items or parts, or one of those. For MCP it is a
    /// `tools/call` request or its params. A call that is malformed or was cut off is returned too, so that the round
    /// answers it. A tool in a namespace or toolset is named `namespace.name`.
    ///
    /// Fails with `InvalidJson`, with `Limit`, or with `Format` for an API error, a piece of a stream, or JSON of
    /// another provider or shape.
    pub fn parse_calls(self, json: impl AsRef<[u8]>) -> Result<Vec<Call<'static>>> {
        calls::parse(self, json.as_ref())
    }

    /// Renders the JSON array of messages or items to append after the model's own turn: one result for each call, and
    /// the notice. For MCP it holds one `tools/call` result for each call.
    pub fn render_results(self, outcome: &Outcome) -> String {
        self.render_results_with(outcome, &ResultOptions::default())
    }

    /// Like [`render_results`](Self::render_results), with options.
    pub fn render_results_with(self, outcome: &Outcome, options: &ResultOptions) -> String {
        let calls: Vec<_> = outcome.calls().iter().map(as_sent).collect();
        results::render(self, &calls, outcome.results(), outcome.notice(), options)
    }

    /// Like [`render_results`](Self::render_results), for results that the host has stored, shortened or redacted.
    ///
    /// Fails with `InvalidArgument` unless there is one result for each call.
    pub fn render_results_of(self, calls: &[Call<'_>], results: &[ToolResult], notice: Option<&str>) -> Result<String> {
        self.render_results_of_with(calls, results, notice, &ResultOptions::default())
    }

    /// Like [`render_results_of`](Self::render_results_of), with options.
    pub fn render_results_of_with(
        self,
        calls: &[Call<'_>],
        results: &[ToolResult],
        notice: Option<&str>,
        options: &ResultOptions,
    ) -> Result<String> {
        if calls.len() != results.len() {
            return Err(Error::invalid(format!("there are {} results for {} calls", results.len(), calls.len())));
        }
        Ok(results::render(self, calls, results, notice.filter(|notice| !notice.is_empty()), options))
    }

    /// A part that this format sends as it is: the JSON of one of the provider's own blocks, or of a list of them.
    ///
    /// A block `{"result_fields": {…}}` is not sent as content: it sets those fields on the result itself. If the part
    /// is rendered in another format, or is not such JSON, a short text says that it was left out.
    ///
    /// ```
    /// let found = sig::Format::Anthropic.block(r#"{"type":"tool_reference","tool_name":"weather"}"#);
    /// let result = sig::ToolResult::default().with_part(found);
    /// ```
    pub fn block(self, json: impl AsRef<[u8]>) -> Part {
        Part::new(json, self.block_media_type())
    }

    /// None of these ends in `+json`, because cutting a result or editing its text must leave a block whole.
    pub(crate) fn block_media_type(self) -> &'static str {
        match self {
            Self::OpenAiChat => "application/vnd.libsig.openai-chat",
            Self::OpenAiResponses => "application/vnd.libsig.openai-responses",
            Self::Anthropic => "application/vnd.libsig.anthropic",
            Self::Gemini => "application/vnd.libsig.gemini",
            Self::Mcp => "application/vnd.libsig.mcp",
            Self::BedrockConverse => "application/vnd.libsig.bedrock-converse",
        }
    }

    /// Its key in a declaration's `provider_fields`.
    fn name(self) -> &'static str {
        FORMAT_NAMES[self as usize]
    }

    fn wire(self) -> &'static dyn Wire {
        match self {
            Self::OpenAiChat => &openai_chat::OpenAiChat,
            Self::OpenAiResponses => &openai_responses::OpenAiResponses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Mcp => &mcp::Mcp,
            Self::BedrockConverse => &bedrock_converse::BedrockConverse,
        }
    }
}

fn as_sent(call: &PlannedCall) -> Call<'_> {
    let made = Call::new(&call.invocation.tool, &call.invocation.args).with_id(&call.id);
    Call { custom: call.custom, envelope: call.envelope.clone(), ..made }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OpenAiChat => "OpenAI Chat",
            Self::OpenAiResponses => "OpenAI Responses",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
            Self::Mcp => "MCP",
            Self::BedrockConverse => "Bedrock Converse",
        })
    }
}
