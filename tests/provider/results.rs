//! Rendering a finished round.

use serde_json::{Value, json};
use sig::Format::{Anthropic, BedrockConverse, Gemini, Mcp, OpenAiChat, OpenAiResponses};
use sig::{Call, Context, Format, Part, ResultOptions, Status, ToolResult, Verdict};

use super::support::{FORMATS, answer, results_in};

fn rendered(format: Format, call: Call<'_>, result: ToolResult) -> Value {
    results_in(format, &format.render_results(&answer(&Context::default(), &[call], &result))).remove(0)
}

/// Where a rendered result has its content.
fn content(format: Format, result: ToolResult) -> Value {
    let rendered = rendered(format, Call::new("t", "{}").with_id("a"), result);
    let pointer = match format {
        OpenAiResponses => "/output",
        Gemini => "/functionResponse",
        BedrockConverse => "/toolResult/content",
        _ => "/content",
    };
    rendered.pointer(pointer).unwrap().clone()
}

#[test]
fn each_call_gets_its_result_and_the_notice_comes_last() {
    let (context, calls) = (Context::default(), [Call::new("t", "1").with_id("a"), Call::new("u", "2").with_id("b")]);
    let mut rounds = (0..20).map(|_| answer(&context, &calls, &ToolResult::ok("same")));
    let outcome = rounds.find(|outcome| outcome.notice().is_some()).unwrap();
    let notice = outcome.notice().unwrap();

    let chat = |id| json!({"role": "tool", "tool_call_id": id, "content": "same"});
    let item = |id| json!({"type": "function_call_output", "call_id": id, "output": "same"});
    let block = |id| json!({"type": "tool_result", "tool_use_id": id, "content": "same", "is_error": false});
    let part = |id, name| json!({"functionResponse": {"id": id, "name": name, "response": {"output": "same"}}});
    let text = |text| json!({"type": "text", "text": text});
    let marked = format!("<libsig_notice>\n{notice}\n</libsig_notice>");
    let mut last_block = block("b");
    last_block["content"] = json!([text("same"), text(&marked)]);
    let converse = |id, content| json!({"toolResult": {"toolUseId": id, "content": content}});
    let converse =
        [converse("a", json!([{"text": "same"}])), converse("b", json!([{"text": "same"}, {"text": marked}]))];
    let mcp = |content| json!({"resultType": "complete", "content": content, "isError": false});
    let turn = |parts| json!({"role": "user", "parts": parts});
    for (format, expected) in [
        (OpenAiChat, json!([chat("a"), chat("b"), {"role": "user", "content": notice}])),
        (OpenAiResponses, json!([item("a"), item("b"), {"role": "user", "content": notice}])),
        (Anthropic, json!([{"role": "user", "content": [block("a"), last_block]}])),
        (BedrockConverse, json!([{"role": "user", "content": converse}])),
        (Gemini, json!([turn(json!([part("a", "t"), part("b", "u")])), turn(json!([{"text": notice}]))])),
        (Mcp, json!([mcp(json!([text("same")])), mcp(json!([text("same"), text(notice)]))])),
    ] {
        assert_eq!(serde_json::from_str::<Value>(&format.render_results(&outcome)).unwrap(), expected);
    }
}

#[test]
fn the_message_of_a_block_or_a_stop_is_the_result_and_the_notice() {
    let (context, calls) = (Context::default(), [Call::new("t", "1").with_id("a")]);
    let mut rounds = (0..20).map(|_| answer(&context, &calls, &ToolResult::ok("same")));
    for verdict in [Verdict::Block, Verdict::Stop] {
        let outcome = rounds.find(|outcome| outcome.verdict() == verdict).unwrap();
        let quoted = json!(outcome.rulings()[0].message).to_string();
        let times = FORMATS.map(|format| format.render_results(&outcome).matches(quoted.trim_matches('"')).count());
        assert_eq!(times, [2; 6], "{verdict:?}");
    }
}

#[test]
fn a_round_without_calls_appends_nothing() {
    let outcome = answer(&Context::default(), &[], &ToolResult::ok(""));
    assert_eq!(FORMATS.map(|format| format.render_results(&outcome)), ["[]"; 6]);
}

#[test]
fn every_status_but_ok_is_an_error() {
    for status in [Status::Error, Status::TransientError, Status::Cancelled, Status::OutcomeUnknown, Status::Refused] {
        let rendered = |format| rendered(format, Call::new("t", "{}"), ToolResult::new(status, "no"));
        assert_eq!(rendered(OpenAiChat)["content"], "Error: no");
        assert_eq!(rendered(OpenAiResponses)["output"], "Error: no");
        assert_eq!((&rendered(Anthropic)["is_error"], &rendered(Anthropic)["content"]), (&json!(true), &json!("no")));
        assert_eq!(rendered(Gemini)["functionResponse"]["response"], json!({"error": "no"}));
        assert_eq!(rendered(Mcp)["isError"], true);
        assert_eq!(rendered(BedrockConverse)["toolResult"]["status"], "error");
    }
    assert_eq!(content(OpenAiChat, ToolResult::error("error: no")), "error: no");
}

#[test]
fn an_empty_success_stays_empty_and_an_empty_error_gets_words() {
    for format in [OpenAiChat, OpenAiResponses, Anthropic] {
        assert_eq!(content(format, ToolResult::default()), "");
    }
    for format in FORMATS {
        assert!(content(format, ToolResult::error(" \n")).to_string().contains("failed without a message"));
    }
}

#[test]
fn a_result_is_of_its_calls_kind_and_invents_no_id() {
    let mut custom = Call::new("patch", "+ x");
    custom.custom = true;
    assert_eq!(rendered(OpenAiResponses, custom, ToolResult::ok(""))["type"], "custom_tool_call_output");
    let response = json!({"functionResponse": {"name": "t", "response": {"output": ""}}});
    assert_eq!(rendered(Gemini, Call::new("t", ""), ToolResult::ok("")), response);
}

#[test]
fn text_parts_are_joined_and_invalid_utf8_is_replaced() {
    let result = ToolResult::ok(b"a\xff\0\"").with_part(Part::new("[1]", "application/json"));
    assert_eq!(content(Anthropic, result), "a\u{fffd}\0\"\n[1]");
}

#[test]
fn an_image_goes_through_where_it_is_taken() {
    let content = |format| content(format, ToolResult::ok("see").with_part(Part::new([0, 255], "Image/PNG; x=1")));
    assert_eq!(content(OpenAiChat), "see\n[2 bytes of image/png are not shown]");
    let image = json!({"type": "input_image", "image_url": "data:image/png;base64,AP8=", "detail": "auto"});
    assert_eq!(content(OpenAiResponses), json!([{"type": "input_text", "text": "see"}, image]));
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AP8="}});
    assert_eq!(content(Anthropic), json!([{"type": "text", "text": "see"}, image]));
    assert_eq!(content(Gemini)["parts"], json!([{"inlineData": {"mimeType": "image/png", "data": "AP8="}}]));
    assert_eq!(content(BedrockConverse)[1], json!({"image": {"format": "png", "source": {"bytes": "AP8="}}}));
    assert_eq!(content(Mcp)[1], json!({"type": "image", "data": "AP8=", "mimeType": "image/png"}));
}

#[test]
fn media_that_would_fail_the_request_is_named_in_text() {
    let taking = |result: ToolResult| {
        let shows = |&format: &Format| !content(format, result.clone()).to_string().contains("are not shown]");
        FORMATS.into_iter().filter(shows).collect::<Vec<_>>()
    };
    let with = |data: &[u8], media_type| ToolResult::ok("").with_part(Part::new(data, media_type));
    assert_eq!(taking(with(b"x", "application/pdf")), [OpenAiResponses, Anthropic, Gemini, Mcp, BedrockConverse]);
    assert_eq!(taking(with(b"x", "image/gif")), [OpenAiResponses, Anthropic, Mcp, BedrockConverse]);
    assert_eq!(taking(with(b"x", "application/msword")), [Mcp, BedrockConverse]);
    assert_eq!(taking(with(b"x", "image/tiff")), [Mcp]);
    assert_eq!(taking(with(b"", "image/png")), []);
    assert_eq!(taking(ToolResult::error("no").with_part(Part::new("x", "image/png"))), [OpenAiResponses, Gemini, Mcp]);
    // Anthropic refuses a blank text block.
    assert_eq!(content(Anthropic, with(b"x", "image/png")).as_array().unwrap().len(), 1);
}

#[test]
fn an_image_may_be_as_large_as_its_provider_or_the_host_says() {
    let shows = |format: Format, bytes: usize, limit| {
        let (result, mut options) =
            (ToolResult::ok("").with_part(Part::new(vec![0; bytes], "image/png")), ResultOptions::default());
        options.max_image_bytes = limit;
        !format.render_results_of_with(&[Call::new("t", "")], &[result], None, &options).unwrap().contains("not shown")
    };
    assert!(shows(Anthropic, 7_500_000, None) && !shows(Anthropic, 7_500_001, None));
    assert!(!shows(BedrockConverse, 3_750_001, None) && shows(BedrockConverse, 3_750_001, Some(usize::MAX)));
    assert!(shows(Gemini, 5, Some(5)) && !shows(Gemini, 6, Some(5)));
}

#[test]
fn bedrock_gets_five_documents_in_a_message_each_with_a_name_of_its_own() {
    let pdf = Part::new("x", "application/pdf");
    let result = ToolResult::default().with_part(pdf.clone()).with_part(pdf);
    let calls = ["a", "b:1", "b.1"].map(|id| Call::new("t", id).with_id(id));
    let results =
        results_in(BedrockConverse, &BedrockConverse.render_results(&answer(&Context::default(), &calls, &result)));
    let blocks: Vec<_> = results.iter().flat_map(|it| it["toolResult"]["content"].as_array().unwrap()).collect();
    let names: std::collections::HashSet<_> = blocks.iter().filter_map(|it| it["document"]["name"].as_str()).collect();
    assert_eq!((names.len(), blocks[5]), (5, &json!({"text": "[1 bytes of application/pdf are not shown]"})));
    assert!(names.iter().all(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')));
}

#[test]
fn results_that_the_host_changed_render_as_a_round_of_them_would() {
    let calls = [Call::new("read", "{}").with_id("c1")];
    let redacted = [ToolResult::ok("[redacted]")];
    let outcome = answer(&Context::default(), &calls, &redacted[0]);
    for format in FORMATS {
        assert_eq!(format.render_results_of(&calls, &redacted, None).unwrap(), format.render_results(&outcome));
        assert!(format.render_results_of(&calls, &redacted, Some("Try another way.")).unwrap().contains("another way"));
        assert_eq!(format.render_results_of(&calls, &[], None).unwrap_err().kind(), sig::ErrorKind::InvalidArgument);
    }
}
