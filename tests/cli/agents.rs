//! Sub-agents are runs of their own: several that each read one file once are no loop.

use serde_json::{Value, json};

use super::support::{audit, lines};

/// A prompt, a call and its result, from each of `count` sub-agents at once, and then a call of the main agent.
fn interleaved(count: usize, identify: impl Fn(&mut Value, usize, usize)) -> String {
    let call = json!({"type": "tool_use", "id": "t", "name": "Read", "input": {"path": "README"}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "Welcome."});
    let steps = [("user", json!("Look around.")), ("assistant", json!([call])), ("user", json!([result]))];
    let line = |step: usize| json!({"type": steps[step].0, "message": {"content": steps[step].1}});
    let mut log = vec![line(0)];
    for (step, agent) in (0..steps.len()).flat_map(|step| (0..count).map(move |agent| (step, agent))) {
        log.push(line(step));
        identify(log.last_mut().unwrap(), agent, step);
    }
    log.push(line(1));
    lines(&log)
}

fn name(line: &mut Value, agent: usize, _step: usize) {
    (line["isSidechain"], line["agentId"]) = (json!(true), json!(format!("a{agent}")));
}

#[track_caller]
fn assert_apart(log: &str, agents: [&str; 3]) {
    let output = audit(log, &[]);
    assert_eq!(output.each("agent"), json!([null, agents[0], agents[1], agents[2]]));
    assert_eq!((output.each("calls"), output.each("results")), (json!([1, 1, 1, 1]), json!([0, 1, 1, 1])));
}

#[test]
fn claude_code_sidechains_by_their_ids() {
    assert_apart(&interleaved(3, name), ["a0", "a1", "a2"]);
}

#[test]
fn claude_code_sidechains_by_their_parents() {
    let log = interleaved(3, |line, agent, step| {
        (line["isSidechain"], line["uuid"]) = (json!(true), json!(format!("{agent}.{step}")));
        line["parentUuid"] = json!(step.checked_sub(1).map(|step| format!("{agent}.{step}")));
    });
    assert_apart(&log, ["sidechain 1", "sidechain 2", "sidechain 3"]);
}

#[test]
fn claude_code_streams_by_the_calls_that_started_them() {
    let log = interleaved(3, |line, agent, _| line["parent_tool_use_id"] = json!(format!("task{agent}")));
    assert_apart(&log, ["task0", "task1", "task2"]);
}

#[test]
fn a_sub_agents_own_log_is_one_run() {
    let own: String = interleaved(1, name).split_inclusive('\n').filter(|line| line.contains("agentId")).collect();
    assert_eq!(audit(own, &[]).run()["agent"], "a0");
}

#[test]
fn no_call_is_lost_among_very_many_agents() {
    let runs = audit(interleaved(400, name), &[]).runs();
    assert_eq!(runs.iter().map(|run| run["calls"].as_u64().unwrap()).sum::<u64>(), 401);
}

#[test]
fn atif_sub_agents_embedded_or_inline() {
    let step = |result: Option<&str>, extra| {
        let call = json!({"tool_call_id": "t", "function_name": "read", "arguments": {}});
        json!({"source": "agent", "tool_calls": [call], "observation": {"results": [{"content": result}]}, "extra": extra})
    };
    let child = |id, children| json!({"trajectory_id": id, "steps": [step(Some("r"), json!({}))], "subagent_trajectories": children});
    let log = json!({
        "schema_version": "ATIF-v1.7",
        "steps": [step(None, json!({})), step(Some("r"), json!({"is_sidechain": true}))],
        "subagent_trajectories": [child("child", json!([child("grandchild", json!([]))]))],
    });
    assert_apart(&log.to_string(), ["sidechain", "child", "grandchild"]);
}
