//! libsig's side of the checks against the providers' SDKs: `sdk-peer FORMAT ACTION`, with JSON in and out.

use std::error::Error;
use std::io;

use serde_json::{Value, json};
use sig::{
    Context, Declaration, Format, HostRun, McpOptions, McpTools, Part, Registry, RenderOptions, ResultOptions,
    ToolResult,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [format, action] = arguments.as_slice() else { return Err("usage: sdk-peer FORMAT ACTION".into()) };
    let format = match format.as_str() {
        "chat" => Format::OpenAiChat,
        "responses" => Format::OpenAiResponses,
        "anthropic" => Format::Anthropic,
        "gemini" => Format::Gemini,
        "mcp" => Format::Mcp,
        "bedrock" => Format::BedrockConverse,
        other => return Err(format!("no format is named {other:?}").into()),
    };
    let input = io::read_to_string(io::stdin())?;
    let output = match action.as_str() {
        "tools" => tools(format, &input)?,
        "declared" => declared(format, &input)?,
        "calls" => calls(format, &input)?.to_string(),
        "results" => results(format, &input)?,
        "answers" => answers(format, &input)?,
        "result" => result(&input)?.to_string(),
        other => return Err(format!("no action is named {other:?}").into()),
    };
    println!("{output}");
    Ok(())
}

/// Renders the tools of an MCP page, and a freeform one where the format has them.
fn tools(format: Format, page: &str) -> Result<String> {
    let mut options = McpOptions::default();
    (options.prefix, options.trust_annotations) = ("s_".into(), true);
    let mut tools = McpTools::new(options)?;
    tools.add_page(page)?;

    let registry = Registry::new();
    for tool in tools.declarations().iter().cloned().chain([Declaration::new("text", "Takes text.", "").freeform()]) {
        registry.register(tool, HostRun)?;
    }
    let mut options = RenderOptions::default();
    options.max_tools = Some(usize::MAX);
    Ok(format.render_tools(&registry.all(), &options).json)
}

/// Renders tools that are given as their names and their provider fields.
fn declared(format: Format, tools: &str) -> Result<String> {
    let registry = Registry::new();
    for (name, fields) in serde_json::from_str::<serde_json::Map<_, _>>(tools)? {
        registry.register(Declaration::new(name, "", "").with_provider_fields(fields.to_string()), HostRun)?;
    }
    Ok(format.render_tools(&registry.all(), &RenderOptions::default()).json)
}

fn calls(format: Format, response: &str) -> Result<Value> {
    let calls = format.parse_calls(response)?;
    Ok(calls.iter().map(|call| json!([call.id, call.tool, String::from_utf8_lossy(&call.args), call.custom])).collect())
}

/// Answers each call as its tool's name says, again and again until the guard has a notice to add.
fn results(format: Format, response: &str) -> Result<String> {
    let (context, calls) = (Context::default(), format.parse_calls(response)?);
    for _ in 0..20 {
        let round = context.plan(None, &calls, &Default::default())?;
        for (index, call) in calls.iter().enumerate() {
            let media = ["image/png", "application/pdf", "audio/wav"].map(|kind| Part::new([0xfb, 0xff], kind));
            let result = match &*call.tool {
                "media" => media.into_iter().fold(ToolResult::ok("see"), ToolResult::with_part),
                "fail" => ToolResult::error(""),
                _ => ToolResult::ok(b"not UTF-8: \xff"),
            };
            round.complete(index, result)?;
        }
        if round.finish().notice().is_some() {
            return Ok(format.render_results(round.finish()));
        }
    }
    Err("the guard gave no notice".into())
}

/// Takes a response, a status and a list of blocks, and answers each call with those. There is a notice to place too.
fn answers(format: Format, input: &str) -> Result<String> {
    let (response, status, blocks): (Value, _, Value) = serde_json::from_str(input)?;
    let calls = format.parse_calls(response.to_string())?;
    let results = vec![ToolResult::new(status, "text").with_part(format.block(blocks.to_string())); calls.len()];
    let mut options = ResultOptions::default();
    options.notice_in_result = true;
    Ok(format.render_results_of_with(&calls, &results, Some("Stop."), &options)?)
}

fn result(json: &str) -> Result<Value> {
    let ToolResult { status, parts, .. } = sig::parse_mcp_result(json)?;
    let parts: Value = parts.iter().map(|part| json!([part.media_type, String::from_utf8_lossy(&part.data)])).collect();
    Ok(json!([status, parts]))
}
