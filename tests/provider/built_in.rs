//! The tools that OpenAI defines and the host runs.

use serde_json::{Value, json};
use sig::Format::OpenAiResponses;
use sig::{ErrorKind, Part, ToolResult};

use super::samples::{reply, wire};

fn calls(response: &str) -> Vec<(String, String, Value)> {
    let calls = OpenAiResponses.parse_calls(response).unwrap().into_iter();
    calls.map(|call| (call.id.into(), call.tool.into(), serde_json::from_slice(&call.args).unwrap())).collect()
}

fn with_block(json: Value) -> ToolResult {
    ToolResult::default().with_part(OpenAiResponses.block(json.to_string()))
}

#[test]
fn shell_patch_and_search_calls_are_calls() {
    let expected = [
        ("s1", "shell", json!({"commands": ["ls"]})),
        ("a1", "apply_patch", json!({"type": "delete_file", "path": "a"})),
        ("t1", "tool_search", json!({})),
    ];
    assert_eq!(calls(&wire("responses-builtin")), expected.map(|(id, tool, args)| (id.into(), tool.into(), args)));
}

#[test]
fn each_is_answered_with_its_own_kind_of_output() {
    let shell = |stdout, stderr, code| {
        let output = json!({"stdout": stdout, "stderr": stderr, "outcome": {"type": "exit", "exit_code": code}});
        json!({"type": "shell_call_output", "call_id": "s1", "output": [output]})
    };
    let patch =
        |status, text| json!({"type": "apply_patch_call_output", "call_id": "a1", "status": status, "output": text});
    let search = json!({
        "type": "tool_search_output", "call_id": "t1", "execution": "client", "status": "completed", "tools": []
    });
    let reply = |result| reply(OpenAiResponses, &wire("responses-builtin"), result);
    assert_eq!(reply(ToolResult::ok("")), json!([shell("", "", 0), patch("completed", ""), search]));

    // A search's output has no place for the reason of a failure.
    let reason = "<libsig_notice>\nThis is the error of call t1 to tool_search:\nno\n</libsig_notice>";
    let expected = json!([shell("", "no", 1), patch("failed", "no"), search, {"role": "user", "content": reason}]);
    assert_eq!(reply(ToolResult::error("no")), expected);
}

#[test]
fn blocks_are_a_shells_outputs_and_a_searchs_tools() {
    let shell = r#"{"type":"shell_call","call_id":"s","action":{"commands":["a"],"max_output_length":9}}"#;
    let outputs = json!([{"stdout": "", "stderr": "", "outcome": {"type": "timeout"}}]);
    let expected = json!({"type": "shell_call_output", "call_id": "s", "output": outputs, "max_output_length": 9});
    assert_eq!(reply(OpenAiResponses, shell, with_block(outputs)), json!([expected]));

    let search = r#"{"type":"tool_search_call","call_id":"t","execution":"client","arguments":{}}"#;
    let tools = json!([{"type": "function", "name": "a"}, {"type": "function", "name": "b"}]);
    assert_eq!(reply(OpenAiResponses, search, with_block(tools.clone()))[0]["tools"], tools);
}

#[test]
fn a_computer_call_gets_a_picture_and_only_the_host_acknowledges_its_checks() {
    let checks = json!([{"id": "k"}]);
    let item = json!({
        "type": "computer_call", "id": "i", "call_id": "c",
        "action": null, "actions": [], "pending_safety_checks": checks
    });
    let (item, args) = (item.to_string(), json!({"actions": [], "pending_safety_checks": checks}));
    assert_eq!(calls(&item), [("c".into(), "computer".into(), args)]);

    let picture = json!({"type": "computer_screenshot", "image_url": "data:image/png;base64,AP8="});
    let shown = reply(OpenAiResponses, &item, ToolResult::default().with_part(Part::new([0, 255], "image/png")));
    assert_eq!(shown, json!([{"type": "computer_call_output", "call_id": "c", "output": picture}]));
    let acknowledged = with_block(json!({"result_fields": {"acknowledged_safety_checks": checks}}));
    assert_eq!(reply(OpenAiResponses, &item, acknowledged)[0]["acknowledged_safety_checks"], checks);

    let failed = reply(OpenAiResponses, &item, ToolResult::error("No display."));
    assert!(failed[0]["output"]["image_url"].as_str().unwrap().starts_with("data:image/png;base64,iVBOR"));
    assert!(failed[1]["content"].as_str().unwrap().contains("No display."));
}

#[test]
fn only_a_success_approves_a_remote_servers_call() {
    let item = r#"{"type":"mcp_approval_request","id":"r","server_label":"s","name":"pay","arguments":"{}"}"#;
    assert_eq!(calls(item)[0].2, json!({"server_label": "s", "name": "pay", "arguments": "{}"}));
    let mut response = json!({"type": "mcp_approval_response", "approval_request_id": "r", "approve": true});
    assert_eq!(reply(OpenAiResponses, item, ToolResult::ok("")), json!([response]));
    (response["approve"], response["reason"]) = (false.into(), "Too much.".into());
    assert_eq!(reply(OpenAiResponses, item, ToolResult::error("Too much.")), json!([response]));
}

#[test]
fn what_the_provider_runs_itself_is_no_call() {
    let output = json!([
        {"type": "shell_call", "call_id": "a", "action": {}, "environment": {"type": "container_reference"}},
        {"type": "shell_call", "call_id": "b", "action": {}},
        {"type": "shell_call_output", "call_id": "b", "output": []},
        {"type": "tool_search_call", "execution": "server", "arguments": {}},
        {"type": "video_read_call", "call_id": "c", "execution": "server"},
        {"type": "web_search_call"},
    ]);
    assert_eq!(calls(&output.to_string()), []);
}

#[test]
fn a_new_kind_of_call_for_the_host_is_not_dropped_in_silence() {
    let error = OpenAiResponses.parse_calls(r#"{"output":[{"type":"smell_call","execution":"client"}]}"#).unwrap_err();
    assert!(error.kind() == ErrorKind::Format && error.message().contains("smell_call"), "{error}");
}
