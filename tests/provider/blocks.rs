//! A provider's own blocks in a result.

use serde_json::{Value, json};
use sig::Format::{Anthropic, BedrockConverse, Gemini, Mcp, OpenAiChat, OpenAiResponses};
use sig::{Call, Context, Format, Part, Round, RoundOptions, ToolResult};

use super::support::results_in;

const REFERENCE: &str = r#"{"type":"tool_reference","tool_name":"weather"}"#;

fn rendered(format: Format, result: ToolResult) -> String {
    format.render_results_of(&[Call::new("t", "{}").with_id("a")], &[result], None).unwrap()
}

fn result_with(format: Format, part: Part) -> Value {
    results_in(format, &rendered(format, ToolResult::default().with_part(part))).remove(0)
}

#[test]
fn blocks_go_as_they_are_and_fields_go_on_the_result() {
    for (format, result, blocks) in [
        (OpenAiChat, "", "content"),
        (OpenAiResponses, "", "output"),
        (Anthropic, "", "content"),
        (Gemini, "/functionResponse", "parts"),
        (Mcp, "", "content"),
        (BedrockConverse, "/toolResult", "content"),
    ] {
        let given = format.block("[{\"a\": 1},\n{\"result_fields\": {\"extra\": [2]}}, {\"b\": 3}]");
        let rendered = result_with(format, given);
        let result = rendered.pointer(result).unwrap();
        assert_eq!((&result[blocks], &result["extra"]), (&json!([{"a": 1}, {"b": 3}]), &json!([2])));
    }
}

#[test]
fn a_block_that_cannot_be_sent_is_named_in_text() {
    for part in [Gemini.block(REFERENCE), Anthropic.block("{"), Anthropic.block("[1]"), Anthropic.block("")] {
        assert!(result_with(Anthropic, part)["content"].as_str().unwrap().ends_with("are not shown]"));
    }
    let failed = rendered(Anthropic, ToolResult::error("no").with_part(Anthropic.block(REFERENCE)));
    assert!(failed.contains("are not shown]") && !failed.contains("tool_reference"));
}

#[test]
fn text_that_may_not_stand_beside_a_reference_follows_the_results() {
    let result = ToolResult::ok("Found one.").with_part(Anthropic.block(REFERENCE));
    let blocks = serde_json::from_str::<Value>(&rendered(Anthropic, result)).unwrap()[0]["content"].take();
    assert_eq!(blocks[0]["content"].to_string(), r#"[{"tool_name":"weather","type":"tool_reference"}]"#);
    assert!(blocks[1]["text"].as_str().unwrap().contains("output of call a to t:\nFound one."));
}

#[test]
fn a_status_takes_the_place_of_anthropics_error_flag() {
    let result = result_with(Anthropic, Anthropic.block(r#"{"result_fields":{"status":"running"}}"#));
    assert_eq!(result, json!({"type": "tool_result", "tool_use_id": "a", "content": "", "status": "running"}));
}

#[test]
fn a_block_survives_a_cut_and_a_saved_round() {
    let mut options = RoundOptions::default();
    options.max_result_bytes = Some(10);
    let round = Context::default().plan(None, &[Call::new("t", "{}")], &options).unwrap();
    round.complete(0, ToolResult::ok("long ".repeat(50)).with_part(Anthropic.block(REFERENCE))).unwrap();
    let (_, restored) = Round::restore(round.snapshot().unwrap(), None, &options).unwrap();
    let rendered = Anthropic.render_results(restored.finish());
    assert!(rendered.contains(REFERENCE) && rendered.contains("left out"), "{rendered}");
}
