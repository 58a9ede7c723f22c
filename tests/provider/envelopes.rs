//! What a call carries from the response to its result: its namespace, what to echo, and whether it was cut off.

use serde_json::{Value, json};
use sig::Format::{Anthropic, BedrockConverse, OpenAiChat, OpenAiResponses};
use sig::{Context, Decision, Declaration, Effect, Envelope, ErrorKind, Format, Refusal, Round, ToolResult};

use super::samples::{reply, wire};
use super::support::{answer, results_in, view_of};

#[test]
fn namesakes_in_two_namespaces_are_two_tools() {
    for (format, name, tools) in [
        (OpenAiResponses, "responses-namespace", ["crm.delete", "billing.delete"]),
        (Anthropic, "anthropic-toolset", ["computer.screenshot", "browser.screenshot"]),
    ] {
        let view = view_of(tools.map(|tool| Declaration::new(tool, "", "").with_effect(Effect::Read)));
        let calls = format.parse_calls(wire(name)).unwrap();
        let outcome = Context::default().plan(Some(&view), &calls, &Default::default()).unwrap().into_outcome();
        let planned: Vec<_> = outcome.calls().iter().map(|call| (&*call.invocation.tool, &call.decision)).collect();
        assert_eq!(planned, tools.map(|tool| (tool, &Decision::Run { wave: 0 })));
    }
}

#[test]
fn a_deferred_tool_that_is_its_own_namespace_keeps_its_name() {
    let item = r#"{"type":"function_call","call_id":"c","name":"weather","namespace":"weather","arguments":"{}"}"#;
    assert_eq!(OpenAiResponses.parse_calls(item).unwrap()[0].tool, "weather");
}

#[test]
fn a_result_echoes_its_toolset_and_its_caller() {
    let results = &reply(Anthropic, &wire("anthropic-toolset"), ToolResult::error("no"))[0]["content"];
    assert_eq!([&results[0]["toolset_name"], &results[1]["toolset_name"]], ["computer", "browser"]);

    let caller = json!({"type": "program", "caller_id": "p1"});
    let output = json!({"type": "function_call_output", "call_id": "c1", "output": "ok", "caller": caller});
    assert_eq!(reply(OpenAiResponses, &wire("responses-caller"), ToolResult::ok("ok")), json!([output]));
    for kind in ["custom_tool_call", "shell_call", "apply_patch_call"] {
        let item = json!({"type": kind, "call_id": "c", "caller": caller}).to_string();
        assert_eq!(reply(OpenAiResponses, &item, ToolResult::ok(""))[0]["caller"], caller);
    }
}

#[test]
fn an_ordinary_call_has_an_empty_envelope() {
    let item = r#"{"type":"function_call","name":"t","status":"completed","caller":{"type":"direct"},"namespace":"n"}"#;
    let block = r#"{"type":"tool_use","name":"a.b","toolset_name":null,"caller":{"type":"direct"}}"#;
    assert_eq!(OpenAiResponses.parse_calls(item).unwrap()[0].envelope, Envelope::default());
    assert_eq!(Anthropic.parse_calls(block).unwrap()[0].envelope, Envelope::default());
    assert_eq!("[]".parse::<Envelope>().unwrap_err().kind(), ErrorKind::InvalidArgument);
}

/// Which calls of `response` are refused as cut off. Each is answered all the same.
fn cut_off(format: Format, response: &Value) -> Vec<bool> {
    let calls = format.parse_calls(response.to_string()).unwrap();
    let outcome = answer(&Context::default(), &calls, &ToolResult::ok("ran"));
    let results = results_in(format, &format.render_results(&outcome));
    let is_cut_off = |(call, result): (&sig::PlannedCall, Value)| {
        let is_refused = matches!(call.decision, Decision::Refuse { reason: Refusal::InvalidArguments, .. });
        assert_eq!(result.to_string().contains("cut off"), is_refused);
        is_refused
    };
    outcome.calls().iter().zip(results).map(is_cut_off).collect()
}

#[test]
fn a_call_that_responses_cut_off_is_refused_and_answered() {
    let cut_off = |response: Value| cut_off(OpenAiResponses, &response);
    assert_eq!(cut_off(serde_json::from_str(&wire("responses-incomplete")).unwrap()), [true]);
    let item = |status, args| json!({"type": "function_call", "name": "t", "arguments": args, "status": status});
    assert_eq!(
        cut_off(json!([item("incomplete", "{}"), item("in_progress", ""), item("in_progress", "{}")])),
        [true, true, false]
    );
    let text = json!({"type": "custom_tool_call", "name": "t", "input": "rm -r /tmp"});
    assert_eq!(cut_off(json!({"status": "incomplete", "output": [text, text]})), [false, true]);
    assert_eq!(cut_off(json!({"status": "incomplete", "output": [item("completed", "{}")]})), [false]);
}

#[test]
fn the_call_that_a_response_stopped_in_is_refused_in_other_formats_too() {
    let call = json!({"function": {"name": "t", "arguments": ""}});
    let chat = |reason| json!({"choices": [{"finish_reason": reason, "message": {"tool_calls": [call, call]}}]});
    assert_eq!(cut_off(OpenAiChat, &chat("length")), [false, true]);
    assert_eq!(cut_off(OpenAiChat, &chat("tool_calls")), [false, false]);

    let call = json!({"toolUse": {"name": "t", "input": {}}});
    let converse =
        |reason| json!({"stopReason": reason, "output": {"message": {"role": "assistant", "content": [call, call]}}});
    assert_eq!(cut_off(BedrockConverse, &converse("max_tokens")), [false, true]);
    assert_eq!(cut_off(BedrockConverse, &converse("tool_use")), [false, false]);

    let call = json!({"type": "tool_use", "name": "t", "input": {}});
    let mut message = json!({"role": "assistant", "stop_reason": "max_tokens", "content": [call, call]});
    assert_eq!(cut_off(Anthropic, &message), [false, true]);
    message["incomplete_content"] = json!([call]);
    assert_eq!(cut_off(Anthropic, &message), [false, false]);
    let then_text = json!({"role": "assistant", "stop_reason": "max_tokens", "content": [call, {"type": "text"}]});
    assert_eq!(cut_off(Anthropic, &then_text), [false]);
}

#[test]
fn a_saved_round_is_answered_as_the_first_would_be() {
    for (format, name) in [
        (Anthropic, "anthropic-toolset"),
        (OpenAiResponses, "responses-caller"),
        (OpenAiResponses, "responses-builtin"),
        (OpenAiResponses, "responses-incomplete"),
    ] {
        let (calls, options) = (format.parse_calls(wire(name)).unwrap(), Default::default());
        let round = Context::default().plan(None, &calls, &options).unwrap();
        let (_, restored) = Round::restore(round.snapshot().unwrap(), None, &options).unwrap();
        assert!(
            restored.finish().calls().iter().map(|call| &call.envelope).eq(calls.iter().map(|call| &call.envelope))
        );
        assert_eq!(format.render_results(restored.finish()), format.render_results(round.finish()));
    }
}
