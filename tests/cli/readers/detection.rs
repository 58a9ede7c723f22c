use serde_json::json;

use crate::cli::support::{Folder, audit, lines};

#[test]
fn files_that_only_resemble_a_format_are_not_taken_for_it() {
    let tool_use = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "t", "input": {}}]});
    let others = [
        json!({"type": "session", "id": "s", "timestamp": 1, "user": "ann"}),
        json!({"type": "message", "id": "a", "parentId": "b", "message": tool_use}),
        json!({"info": {"id": "api", "version": "1"}, "paths": {}, "parts": []}),
        json!({"sessionID": "s", "part": 3}),
        json!({"uuid": "u", "sessionId": "s", "message": "Signed in."}),
        json!({"environment": "maze", "trajectory": [{"action": 2, "observation": [0, 1], "state": {}}]}),
        json!({"trajectory": [{"thought": "Look.", "action": "search", "observation": "Found."}]}),
        json!({"attempts": [{"status": 500}]}),
        json!({"text": "Ann left.", "spans": [{"span_id": 1, "start": 0, "end": 3}]}),
        json!({"data": [{"id": 1}], "result": {"batches": []}}),
        json!({"metric": "load", "timeUnixNano": "1"}),
        json!({"level": "info", "trace_id": "t", "span_id": "s", "message": "Started."}),
    ];
    for other in others {
        let output = audit(other.to_string(), &[]);
        assert!(output.status == 2 && output.stderr.contains("unknown format"), "{other}: {}", output.stderr);
    }
}

#[test]
fn in_a_folder_other_spans_are_skipped_and_damaged_ones_of_an_agent_are_an_error() {
    let span = |key: &str| json!({"trace_id": "t", "span_id": "s", "start_time": 1, "attributes": {key: "TOOL"}});
    let folder = Folder::new().with("calls.jsonl", lines(&[span("gen_ai.tool.name")]));
    let folder = folder.with("http.jsonl", lines(&[span("http.route")]));
    assert_eq!(folder.sig(&["audit", "--json", "."]).run()["calls"], 1);
    let folder = folder.with("damaged.jsonl", lines(&[span("openinference.span.kind")]) + "{oops}\n");
    folder.sig(&["audit", "--json", "."]).assert_error("damaged.jsonl:2: not JSON");
}

#[test]
fn a_trace_that_carries_span_ids_is_still_a_trace() {
    let call = json!({"tool": "t", "result": "r", "trace_id": "t", "span_id": "s", "start_time": 1, "attributes": {}});
    assert_eq!(audit(lines(&[call]), &[]).run()["format"], "trace");
}
