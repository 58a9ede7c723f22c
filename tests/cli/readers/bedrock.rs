use serde_json::{Value, json};

use super::Log;

fn tool_use(id: &str, name: &str) -> Value {
    json!({"toolUse": {"toolUseId": id, "name": name, "input": {"z": 1, "a": 2}}})
}

fn tool_result(id: &str, block: Value, status: Option<&str>) -> Value {
    json!({"toolResult": {"toolUseId": id, "content": [block], "status": status}})
}

#[test]
fn a_request_has_rounds_failures_and_the_users_words() {
    let hosted = json!({"toolUse": {"toolUseId": "h", "name": "grounding", "input": {}, "type": "server_tool_use"}});
    let messages = json!([
        {"role": "user", "content": [{"text": "Plan a trip."}]},
        {"role": "assistant", "content": [{"text": "Looking."}, hosted, tool_use("a", "fares"), tool_use("b", "rooms")]},
        {"role": "user", "content": [
            tool_result("b", json!({"text": "full"}), Some("error")),
            tool_result("a", json!({"json": {"eur": 90}}), None),
            {"cachePoint": {"type": "default"}},
        ]},
        {"role": "assistant", "content": [tool_use("c", "rooms")]},
        {"role": "user", "content": [tool_result("c", json!({"text": "two"}), Some("success")), {"text": "Book it."}]},
    ]);
    let log = Log::read("bedrock-converse", format!("{:#}", json!({"modelId": "m", "messages": messages})));
    assert_eq!(log.told(), [r#"fares={"eur":90} rooms=Error:full | rooms=two | user"#]);
    assert_eq!(log.arguments()[0], r#"{"a":2,"z":1}"#);
}

#[test]
fn a_whole_response_is_a_message() {
    let message = json!({"role": "assistant", "content": [tool_use("a", "fares")]});
    let response = json!({"output": {"message": message}, "stopReason": "tool_use"});
    let answer = json!({"role": "user", "content": [tool_result("a", json!({"text": "90"}), None)]});
    assert_eq!(Log::read("bedrock-converse", json!([response, answer])).told(), ["fares=90"]);
}
