use serde_json::{Value, json};

use super::{read, span};

fn with_events(mut span: Value, events: &[(&str, Value)]) -> Value {
    span["events"] = events.iter().map(|(name, attributes)| json!({"name": name, "attributes": attributes})).collect();
    span
}

fn text(value: Value) -> String {
    value.to_string()
}

/// Checks two requests: the user speaks and the model calls a tool, and then the model is given the result.
#[track_caller]
fn assert_exchange([first, second]: [Value; 2]) {
    let log = read(&[first, second]);
    assert_eq!((log.told().concat(), log.arguments().concat()), ("user | find=found".into(), r#"{"n":1}"#.into()));
}

fn in_attributes([first, second]: [Value; 2]) -> [Value; 2] {
    [span("t/1", (0, 5), first), span("t/2", (10, 15), second)]
}

fn in_events([first, second]: [&[(&str, Value)]; 2]) -> [Value; 2] {
    let [one, two] = in_attributes([(); 2].map(|()| json!({"gen_ai.request.model": "m"})));
    [with_events(one, first), with_events(two, second)]
}

fn openai_call() -> Value {
    json!({"id": "a", "type": "function", "function": {"name": "find", "arguments": r#"{"n": 1}"#}})
}

#[test]
fn todays_messages_may_be_structured_and_in_an_event() {
    let parts = json!([
        {"type": "server_tool_call", "id": "s", "name": "web_search"},
        {"type": "tool_call", "id": "a", "name": "find", "arguments": {"n": 1}},
    ]);
    let first = json!({
        "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": "Go."}]}],
        "gen_ai.output.messages": [{"role": "assistant", "parts": parts}],
    });
    let answer = json!({"type": "tool_call_response", "id": "a", "result": "found"});
    let second = json!({"gen_ai.input.messages": [{"role": "user", "parts": [answer]}]});
    let name = "gen_ai.client.inference.operation.details";
    assert_exchange(in_events([&[(name, first)], &[(name, second)]]));
}

#[test]
fn the_older_conventions_have_an_event_for_each_message() {
    let user = ("gen_ai.user.message", json!({"content": "Go."}));
    let choice =
        |index| ("gen_ai.choice", json!({"index": index, "message": text(json!({"tool_calls": [openai_call()]}))}));
    let answer = ("gen_ai.tool.message", json!({"id": "a", "content": "found"}));
    assert_exchange(in_events([&[user, choice(0), choice(1)], &[answer]]));
}

#[test]
fn the_earliest_conventions_have_the_providers_messages() {
    let prompt = |message| ("gen_ai.content.prompt", json!({"gen_ai.prompt": text(json!([message]))}));
    let completion = text(json!([{"role": "assistant", "tool_calls": [openai_call()]}]));
    assert_exchange(in_events([
        &[
            prompt(json!({"role": "user", "content": "Go."})),
            ("gen_ai.content.completion", json!({"gen_ai.completion": completion})),
        ],
        &[prompt(json!({"role": "tool", "tool_call_id": "a", "content": "found"}))],
    ]));
}

#[test]
fn strands_has_bedrocks_blocks_in_events() {
    let call = text(json!([{"toolUse": {"toolUseId": "a", "name": "find", "input": {"n": 1}}}]));
    let answer = text(json!([{"toolResult": {"toolUseId": "a", "content": [{"text": "found"}]}}]));
    assert_exchange(in_events([
        &[
            ("gen_ai.user.message", json!({"content": text(json!([{"text": "Go."}]))})),
            ("gen_ai.choice", json!({"message": call})),
        ],
        &[("gen_ai.tool.message", json!({"content": answer}))],
    ]));
}

#[test]
fn openllmetry_and_openinference_number_their_attributes() {
    assert_exchange(in_attributes([
        json!({
            "llm.request.type": "chat",
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": "Go.",
            "gen_ai.completion.0.tool_calls.0.id": "a",
            "gen_ai.completion.0.tool_calls.0.name": "find",
            "gen_ai.completion.0.tool_calls.0.arguments": r#"{"n": 1}"#,
        }),
        json!({
            // The attribute that says what the span is was dropped, as when there are too many.
            "llm.input_messages.9.message.role": "assistant",
            "llm.input_messages.9.message.tool_calls.0.tool_call.id": "a",
            "llm.input_messages.9.message.tool_calls.0.tool_call.function.name": "find",
            "llm.input_messages.10.message.role": "tool",
            "llm.input_messages.10.message.tool_call_id": "a",
            "llm.input_messages.10.message.contents.0.message_content.text": "found",
        }),
    ]));
}

#[test]
fn google_adk_has_geminis_contents_without_ids() {
    let request = |part| text(json!({"model": "m", "contents": [{"role": "user", "parts": [part]}]}));
    let call = json!({"content": {"role": "model", "parts": [{"function_call": {"name": "find", "args": {"n": 1}}}]}});
    let answer = json!({"function_response": {"name": "find", "response": {"output": "found"}}});
    let (input, output) = ("gcp.vertex.agent.llm_request", "gcp.vertex.agent.llm_response");
    assert_exchange(in_attributes([
        json!({"gen_ai.request.model": "m", input: request(json!({"text": "Go."})), output: text(call)}),
        json!({"gen_ai.request.model": "m", input: request(answer)}),
    ]));
}

#[test]
fn the_ai_sdk_has_its_own_names() {
    let answer = json!({"type": "tool-result", "toolCallId": "a", "output": "found"});
    assert_exchange(in_attributes([
        json!({
            "ai.operationId": "ai.generateText.doGenerate",
            "ai.prompt.messages": text(json!([{"role": "user", "content": [{"type": "text", "text": "Go."}]}])),
            "ai.response.toolCalls": text(json!([{"toolCallId": "a", "toolName": "find", "input": r#"{"n":1}"#}])),
        }),
        json!({
            "ai.operationId": "ai.streamText.doStream",
            "ai.prompt.messages": text(json!([{"role": "tool", "content": [answer]}])),
        }),
    ]));
}

#[test]
fn a_tools_span_is_read_under_each_frameworks_names() {
    let args = r#"{"n": 1}"#;
    let spans = [
        json!({"gen_ai.tool.name": "find", "tool_arguments": args, "tool_response": "found"}),
        json!({"gen_ai.tool.name": "find", "gcp.vertex.agent.tool_call_args": args, "gcp.vertex.agent.tool_response": "found"}),
        json!({"openinference.span.kind": "TOOL", "tool.name": "find", "input.value": args, "output.value": "found"}),
        json!({"ai.operationId": "ai.toolCall", "ai.toolCall.name": "find", "ai.toolCall.args": args, "ai.toolCall.result": "found"}),
    ];
    let mut strands = span("t/1", (0, 1), json!({}));
    strands["name"] = json!("execute_tool find");
    let events = [
        ("gen_ai.tool.message", json!({"content": args})),
        ("gen_ai.choice", json!({"message": r#"[{"text": "found"}]"#})),
    ];
    for span in spans.map(|it| span("t/1", (0, 1), it)).into_iter().chain([with_events(strands, &events)]) {
        let log = read(std::slice::from_ref(&span));
        assert_eq!(
            (log.told().concat(), log.arguments().concat()),
            ("find=found".into(), r#"{"n":1}"#.into()),
            "{span}"
        );
    }
}

#[test]
fn content_that_was_not_recorded_is_no_result() {
    let adk =
        |path, tool| span(path, (0, 1), json!({"gen_ai.tool.name": tool, "gcp.vertex.agent.tool_response": "{}"}));
    let redacted = span("t/3", (2, 3), json!({"gen_ai.tool.name": "find", "gen_ai.tool.call.result": "__REDACTED__"}));
    let failed = span("t/4", (4, 5), json!({"gen_ai.tool.name": "find", "error.type": "KeyError"}));
    let log = read(&[adk("t/1", "find"), adk("t/2", "(merged tools)"), redacted, failed]);
    assert_eq!(log.told(), ["find=? | find=? | find=?"]);
}
