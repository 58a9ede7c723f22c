//! What the tests of the wire formats share with their fuzz target.

use serde_json::Value;
use sig::{
    Call, Context, Declaration, Format, HostRun, McpOptions, McpTools, Outcome, Registry, ResultOptions, ToolResult,
    View,
};

pub const FORMATS: [Format; 6] = [
    Format::OpenAiChat,
    Format::OpenAiResponses,
    Format::Anthropic,
    Format::Gemini,
    Format::Mcp,
    Format::BedrockConverse,
];

pub fn view_of(tools: impl IntoIterator<Item = Declaration>) -> View {
    let registry = Registry::new();
    tools.into_iter().for_each(|tool| registry.register(tool, HostRun).unwrap());
    registry.all()
}

/// A round in which every call that may run gets `result`.
pub fn answer(context: &Context, calls: &[Call<'_>], result: &ToolResult) -> Outcome {
    let round = context.plan(None, calls, &Default::default()).unwrap();
    for index in 0..calls.len() {
        // A call that is refused or shared has its answer already.
        let _ = round.complete(index, result.clone());
    }
    round.into_outcome()
}

/// The results in what `render_results` gave, without any text after them.
pub fn results_in(format: Format, rendered: &str) -> Vec<Value> {
    let messages: Value = serde_json::from_str(rendered).unwrap();
    let results = match format {
        Format::Anthropic | Format::BedrockConverse => &messages[0]["content"],
        Format::Gemini => &messages[0]["parts"],
        _ => &messages,
    };
    let is_result = |entry: &&Value| entry["role"] != "user" && entry.get("text").is_none();
    results.as_array().into_iter().flatten().filter(is_result).cloned().collect()
}

/// Takes any bytes as each thing that a provider or a server can send, and checks what is rendered from them.
pub fn assert_sound(bytes: &[u8]) {
    let result = sig::parse_mcp_result(bytes).unwrap_or_else(|_| ToolResult::error(bytes));
    for format in FORMATS {
        let calls = format.parse_calls(bytes).unwrap_or_else(|_| vec![Call::new("t", "{}")]);
        let outcome = answer(&Context::default(), &calls, &result);
        assert_eq!(results_in(format, &format.render_results(&outcome)).len(), calls.len());
        assert!(
            calls.iter().all(|call| call.envelope.as_str().parse().is_ok_and(|it: sig::Envelope| it == call.envelope))
        );
        assert_sound_as_a_block(format, &calls, bytes);
        assert_sound_as_fields(format, bytes);
    }

    let mut options = McpOptions::default();
    (options.prefix, options.trust_annotations) = ("p_".into(), true);
    let mut tools = McpTools::new(options).unwrap();
    if tools.add_page(bytes).is_err() {
        return assert!(tools.declarations().is_empty());
    }
    for Declaration { name, .. } in tools.declarations() {
        assert!(name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)));
        assert!(tools.original_name(name).is_some());
    }
    let view = view_of(tools.declarations().to_vec());
    for format in FORMATS {
        let rendered = format.render_tools(&view, &Default::default());
        serde_json::from_str::<serde::de::IgnoredAny>(&rendered.json).unwrap();
        assert!(!rendered.json.contains('\n'));
        if format == Format::Mcp {
            let mut again = McpTools::new(McpOptions::default()).unwrap();
            again.add_page(&rendered.json).unwrap();
            assert_eq!(again.declarations().len() + rendered.omitted.len(), view.tools().len());
        }
    }
}

/// Whatever a host gives as a block, the results are JSON, and the notice is not lost.
fn assert_sound_as_a_block(format: Format, calls: &[Call<'_>], bytes: &[u8]) {
    let results = vec![ToolResult::ok("text").with_part(format.block(bytes)); calls.len()];
    let mut options = ResultOptions::default();
    options.notice_in_result = true;
    let rendered = format.render_results_of_with(calls, &results, Some("Stop."), &options).unwrap();
    serde_json::from_str::<serde::de::IgnoredAny>(&rendered).unwrap();
    // Such a block may replace the field that holds the notice.
    let sets_fields = String::from_utf8_lossy(bytes).contains("result_fields");
    assert!(rendered.contains(r"<libsig_notice>\nStop.\n") || calls.is_empty() || sets_fields);
}

/// Whatever a host gives as provider fields, it is refused or the list is JSON.
fn assert_sound_as_fields(format: Format, bytes: &[u8]) {
    let (registry, fields) = (Registry::new(), String::from_utf8_lossy(bytes));
    let all = ["openai_chat", "openai_responses", "anthropic", "gemini", "mcp", "bedrock_converse"];
    let all = all.map(|name| format!(r#""{name}":{fields}"#)).join(",");
    for name in ["a", "a.b", "a.c"] {
        let _ = registry.register(Declaration::new(name, "", "").with_provider_fields(format!("{{{all}}}")), HostRun);
    }
    serde_json::from_str::<serde::de::IgnoredAny>(&format.render_tools(&registry.all(), &Default::default()).json)
        .unwrap();
}
