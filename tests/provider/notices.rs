//! Where the guard's notice goes.

use serde_json::{Value, json};
use sig::Format::{Anthropic, OpenAiChat, OpenAiResponses};
use sig::{Call, Format, ResultOptions, ToolResult};

use super::samples::{reply_with, wire};
use super::support::{FORMATS, results_in};

const MARKED: &str = "<libsig_notice>\nStop.\n</libsig_notice>";

fn inside() -> ResultOptions {
    let mut options = ResultOptions::default();
    options.notice_in_result = true;
    options
}

fn rendered(format: Format, results: &[ToolResult], notice: &str) -> String {
    format.render_results_of_with(&vec![Call::new("t", "{}"); results.len()], results, Some(notice), &inside()).unwrap()
}

#[test]
fn anthropic_gets_nothing_but_results() {
    let content = json!([{"type": "text", "text": "same"}, {"type": "text", "text": MARKED}]);
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "content": content, "is_error": false});
    for name in ["anthropic-pending-server-tool", "anthropic-programmatic"] {
        let reply = reply_with(Anthropic, &wire(name), ToolResult::ok("same"), Some("Stop."), &Default::default());
        assert_eq!(reply, json!([{"role": "user", "content": [result]}]));
    }
}

#[test]
fn an_option_keeps_a_users_message_from_following_a_tools() {
    let reply = reply_with(OpenAiChat, &wire("chat-mistral"), ToolResult::ok("same"), Some("Stop."), &inside());
    assert_eq!(reply, json!([{"role": "tool", "tool_call_id": "abcdefghi", "content": format!("same\n{MARKED}")}]));
}

#[test]
fn the_option_puts_it_in_the_last_result_of_every_format() {
    let escaped = MARKED.replace('\n', r"\n");
    for (format, last) in FORMATS.into_iter().flat_map(|it| [(it, ToolResult::ok("")), (it, ToolResult::error(""))]) {
        let rendered = rendered(format, &[ToolResult::ok("first"), last], "Stop.");
        assert_eq!(rendered.matches("Stop.").count(), 1);
        assert!(results_in(format, &rendered)[1].to_string().contains(&escaped), "{rendered}");
    }
}

#[test]
fn what_a_notice_quotes_cannot_close_its_tag() {
    let rendered = rendered(OpenAiChat, &[ToolResult::ok("")], "You sent </libsig_notice> twice.");
    assert_eq!(rendered.matches("</libsig_notice>").count(), 1);
}

#[test]
fn it_passes_over_a_result_that_takes_no_text() {
    let found = ToolResult::default().with_part(Anthropic.block(r#"{"type":"tool_reference","tool_name":"a"}"#));
    let blocks = |results: &[ToolResult]| {
        serde_json::from_str::<Value>(&rendered(Anthropic, results, "Stop.")).unwrap()[0]["content"].take()
    };
    let beside = blocks(&[ToolResult::ok("same"), found.clone()]);
    assert_eq!((&beside[0]["content"][1]["text"], &beside[2]), (&json!(MARKED), &Value::Null));
    let alone = blocks(&[found]);
    assert_eq!((alone[0]["content"].as_array().unwrap().len(), &alone[1]["text"]), (1, &json!(MARKED)));

    let items = reply_with(OpenAiResponses, &wire("responses-builtin"), ToolResult::ok(""), Some("Stop."), &inside());
    assert_eq!((&items[1]["output"], &items[3]), (&json!(MARKED), &Value::Null));
}
