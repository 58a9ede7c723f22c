//! Reading calls from providers' responses.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::value::RawValue;
use sig::Format::{Anthropic, BedrockConverse, Gemini, Mcp, OpenAiChat, OpenAiResponses};
use sig::{Context, Declaration, ErrorKind, Format, limits};

use super::samples::wire;
use super::support::{FORMATS, assert_sound, results_in, view_of};

const ARGS: &str = r#"{"z": 1.0, "a": 12345678901234567890123}"#;

/// A response of each format, and the way down to its first call.
const RESPONSES: [(Format, &str, &[&str]); 6] = [
    (OpenAiChat, include_str!("../data/provider/openai-chat.json"), &["choices", "0", "message", "tool_calls", "0"]),
    (OpenAiResponses, include_str!("../data/provider/openai-responses.json"), &["output", "1"]),
    (Anthropic, include_str!("../data/provider/anthropic.json"), &["content", "1"]),
    (Gemini, include_str!("../data/provider/gemini.json"), &["candidates", "0", "content", "parts", "1"]),
    (Mcp, include_str!("../data/provider/mcp-call.json"), &[]),
    (BedrockConverse, include_str!("../data/provider/bedrock-converse.json"), &["output", "message", "content", "1"]),
];

/// The text of a response, and of each thing in it on the way down to its first call, but for lists of alternatives.
fn levels<'a>(response: &'a str, path: &[&str]) -> Vec<&'a str> {
    let (mut levels, mut json) = (vec![response], response);
    for &step in path {
        json = match step.parse::<usize>() {
            Ok(index) => serde_json::from_str::<Vec<&RawValue>>(json).unwrap()[index].get(),
            Err(_) => serde_json::from_str::<std::collections::HashMap<&str, &RawValue>>(json).unwrap()[step].get(),
        };
        levels.extend((step != "choices" && step != "candidates").then_some(json));
    }
    levels
}

fn calls(format: Format, json: &str) -> Vec<[String; 3]> {
    let calls = format.parse_calls(json).unwrap_or_else(|error| panic!("{json}: {error}"));
    calls
        .into_iter()
        .map(|call| [call.id.into(), call.tool.into(), String::from_utf8(call.args.into()).unwrap()])
        .collect()
}

fn assert_refused(format: Format, json: &str, cause: &str) {
    let error = format.parse_calls(json).expect_err(&format!("{format} took {json}"));
    assert!(error.kind() == ErrorKind::Format && error.message().contains(cause), "{format}, {json}: {error}");
}

#[test]
fn a_response_and_each_part_of_it_give_the_untouched_calls() {
    for (format, response, path) in RESPONSES {
        let levels = levels(response, path);
        let (item, holders) = levels.split_last().unwrap();
        assert_eq!(calls(format, item), [["a", "read", ARGS]]);
        for holder in holders {
            assert_eq!(calls(format, holder), [["a", "read", ARGS], ["b", "list", "{}"]]);
        }
        assert_eq!(calls(format, &format!("\u{feff}{}", response.replace('\n', "\r\n"))), calls(format, response));
    }
}

#[test]
fn calls_of_another_provider_are_an_error() {
    for (owner, response, path) in RESPONSES {
        for format in FORMATS.into_iter().filter(|&format| format != owner) {
            assert_refused(format, response, &format!("found one of {owner}"));
            levels(response, path).into_iter().for_each(|json| assert_refused(format, json, "expected"));
        }
    }
}

#[test]
fn a_response_without_calls_is_an_empty_list() {
    for (format, json) in [
        (OpenAiChat, r#"{"choices":[{"message":{"role":"assistant","content":"Hi","tool_calls":null}}]}"#),
        (OpenAiChat, r#"{"role":"assistant","content":[{"type":"text","text":"tool_use"}],"tool_calls":[]}"#),
        (OpenAiChat, r#"{"role":"tool","tool_call_id":"a","content":"ok"}"#),
        (OpenAiResponses, r#"{"object":"response","output":[{"type":"of_the_future"}]}"#),
        (OpenAiResponses, r#"{"type":"function_call_output","call_id":"a","output":"ok"}"#),
        (OpenAiResponses, r#"{"type":"mcp_call","name":"remote","error":"timed out"}"#),
        (OpenAiResponses, "[]"),
        (Anthropic, r#"{"role":"assistant","content":"Hi"}"#),
        (Anthropic, r#"[{"type":"text","text":"Hi"},{"type":"of_the_future"}]"#),
        (
            BedrockConverse,
            r#"{"output":{"message":{"role":"assistant","content":[{"text":"toolUse"},{"future":{}}]}}}"#,
        ),
        (BedrockConverse, r#"[{"text":"Hi"}]"#),
        (Gemini, r#"{"candidates":[{"finishReason":"SAFETY"}]}"#),
        (Gemini, r#"{"candidates":[{"content":{"role":"model"}},{"content":{}}]}"#),
        (Gemini, r#"{"candidates":null,"prompt_feedback":{"block_reason":"OTHER"}}"#),
    ] {
        assert_eq!(calls(format, json).len(), 0, "{json}");
    }
}

#[test]
fn errors_streams_and_other_shapes_say_what_they_are() {
    for format in FORMATS {
        assert_refused(format, r#"{"error":{"message":"Slow down","code":429}}"#, "an error: Slow down");
        assert_refused(format, r#"{"type":"error","error":{"type":"x","message":"Busy"}}"#, "an error: Busy");
        assert_refused(format, r#"[{"error":"Busy"}]"#, "an error: Busy");
        assert_refused(format, r#"{"model":"m","messages":[]}"#, r#"an object with "model", "messages""#);
        for other in ["{}", "null", "7", r#""Hi""#, "[1]", "[[]]", r#"[{"type":"of_the_future"}]"#] {
            assert_refused(format, other, "expected");
        }
    }
    assert_refused(OpenAiResponses, r#"{"output":[],"error":{"message":"Failed"}}"#, "an error: Failed");
    assert_refused(OpenAiChat, r#"{"choices":[{"delta":{"tool_calls":[]}}]}"#, "stream");
    assert_refused(OpenAiResponses, r#"{"type":"response.output_item.done","item":{}}"#, "stream");
    assert_refused(Anthropic, r#"[{"type":"content_block_start"}]"#, "stream");
    assert_refused(Gemini, r#"{"parts":[{"functionCall":{"name":"t","willContinue":true}}]}"#, "stream");
    assert_refused(OpenAiChat, r#"{"role":"assistant","tool_calls":"[]"}"#, "in place of a list");
    assert_refused(OpenAiChat, r#"[{"role":"user","content":"Hi"},{"role":"assistant","tool_calls":[]}]"#, "latest");
    assert_refused(Anthropic, r#"{"role":"assistant","content":[{"toolUse":{"name":"t"}}]}"#, "toolUse");
    assert_refused(BedrockConverse, r#"{"contentBlockStart":{"start":{"toolUse":{"name":"t"}}}}"#, "stream");
    assert_refused(BedrockConverse, r#"{"message":"Too many tokens"}"#, "an error: Too many tokens");
    assert_refused(BedrockConverse, r#"{"Error":{"Code":"Throttling","Message":"Wait"}}"#, "an error: Wait");
    assert_refused(Mcp, r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#, "tools/call");
}

#[test]
fn a_format_is_called_by_its_name() {
    let dumped = r#"{"tool_call":{"function_calls":[{"name":"t"}]},"server_content":null,"usage_metadata":{}}"#;
    for format in FORMATS {
        assert_refused(format, &wire("gemini-live"), "Gemini Live");
        assert_refused(format, dumped, "Gemini Live");
        assert_refused(format, &wire("gemini-interactions"), "Gemini Interactions");
    }
    assert_refused(OpenAiResponses, &wire("bedrock-converse"), "Bedrock Converse");
    assert_eq!(calls(BedrockConverse, &wire("bedrock-converse")), [["t1", "read", "{}"]]);
}

#[test]
fn only_the_calls_after_the_last_fallback_count() {
    assert_eq!(calls(Anthropic, &wire("anthropic-fallback")), [["t2", "read", "{}"]]);
    let hop = r#"{"type":"tool_use","id":"t","name":"read","input":{}},{"type":"fallback"}"#;
    assert_eq!(calls(Anthropic, &format!("[{hop},{hop}]")).len(), 0);
}

#[test]
fn calls_in_a_later_alternative_are_not_dropped() {
    let (text, call) = (r#"{"message":{"role":"assistant"}}"#, r#"{"message":{"tool_calls":[{}]}}"#);
    assert_refused(OpenAiChat, &format!(r#"{{"choices":[{text},{call}]}}"#), "2 alternatives");
    assert_eq!(calls(OpenAiChat, &format!(r#"{{"choices":[{call},{text}]}}"#)).len(), 1);
}

#[test]
fn text_that_is_not_json_or_is_too_large_is_refused() {
    let kind = |json: &[u8]| OpenAiChat.parse_calls(json).unwrap_err().kind();
    for broken in [&b""[..], b"{\"role\":", b"data: {}", b"{} {}", b"{\"role\":\"\xff\"}"] {
        assert_eq!(kind(broken), ErrorKind::InvalidJson);
    }
    assert_eq!(kind(&vec![b' '; limits::MAX_MESSAGE_BYTES + 1]), ErrorKind::Limit);
    assert_eq!(
        kind(format!(r#"{{"tool_calls":[{}0]}}"#, "0,".repeat(limits::MAX_ROUND_CALLS)).as_bytes()),
        ErrorKind::Limit
    );
    assert_eq!(
        kind(format!("{}1{}", r#"{"message":"#.repeat(50_000), "}".repeat(50_000)).as_bytes()),
        ErrorKind::Format
    );
}

#[test]
fn a_malformed_call_is_answered_beside_the_others() {
    let message = r#"{"tool_calls":[
        {"id":"a","function":{"name":"t","arguments":"{\"cut"}}, null, {"id":7,"type":"function"},
        {"function":{"name":"t","arguments":{"b": 1}}}, {"id":"e","function":{"name":"t"}}]}"#;
    let expected = [["a", "t", r#"{"cut"#], ["", "", ""], ["7", "", ""], ["", "t", r#"{"b": 1}"#], ["e", "t", ""]];
    assert_eq!(calls(OpenAiChat, message), expected);

    let (view, calls) = (view_of([Declaration::new("t", "", "")]), OpenAiChat.parse_calls(message).unwrap());
    let round = Context::default().plan(Some(&view), &calls, &Default::default()).unwrap();
    let ran: Vec<_> = (0..5).map(|index| round.complete(index, sig::ToolResult::ok("ran")).is_ok()).collect();
    assert_eq!(ran, [false, false, false, true, true]);
    assert_eq!(results_in(OpenAiChat, &OpenAiChat.render_results(round.finish())).len(), 5);
}

#[test]
fn free_text_calls_are_marked() {
    for (format, json) in [
        (OpenAiChat, r#"{"id":"a","type":"custom","custom":{"name":"patch","input":"+ \"x\"\n\ud83d"}}"#),
        (OpenAiResponses, r#"{"call_id":"a","type":"custom_tool_call","name":"patch","input":"+ \"x\"\n\ud83d"}"#),
    ] {
        assert_eq!(calls(format, json), [["a", "patch", "+ \"x\"\n\u{fffd}"]]);
        assert!(format.parse_calls(json).unwrap()[0].custom);
    }
    assert!(RESPONSES.iter().all(|(format, json, _)| !format.parse_calls(json).unwrap()[0].custom));
}

#[test]
fn a_lone_surrogate_in_arguments_stays_an_escape() {
    let item = r#"{"type":"function_call","name":"t\udc00","arguments":"[\"\ud83d\ud83d\ude00 \\ud83d \\\\\"]"}"#;
    assert_eq!(calls(OpenAiResponses, item), [["", "t\u{fffd}", r#"["\ud83d😀 \ud83d \\"]"#]]);
    let block = r#"{"\ud83d":0,"t\u0079pe":"tool_use","name":"t","input":{"a":"\udE00"}}"#;
    assert_eq!(calls(Anthropic, block), [["", "t", r#"{"a":"\udE00"}"#]]);
}

#[test]
fn older_and_shorter_spellings_are_read() {
    let deprecated = r#"{"role":"assistant","function_call":{"name":"t","arguments":"{}"},"tool_calls":[]}"#;
    assert_eq!(calls(OpenAiChat, deprecated), [["", "t", "{}"]]);
    assert_eq!(calls(Gemini, r#"{"functionCall":{"name":"t"}}"#), [["", "t", ""]]);
    assert_eq!(calls(Mcp, r#"{"name":"t","arguments":{ }}"#), [["", "t", "{ }"]]);
    assert_eq!(calls(Mcp, r#"{"id":7,"method":"tools/call","params":{"name":"t"}}"#), [["7", "t", ""]]);
}

fn samples() -> Vec<Vec<u8>> {
    let folder = |name| std::fs::read_dir(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let files = folder("provider").chain(folder("wire"));
    let mut samples: Vec<_> = files.map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    samples.sort();
    samples
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 500, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_message_is_refused_or_answered_in_full(
        mut message in prop::sample::select(samples()),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..3),
    ) {
        for (place, byte) in damage {
            *place.get_mut(&mut message) = byte;
        }
        assert_sound(&message);
    }
}
