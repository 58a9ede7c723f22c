//! Conversations and sub-agents are kept apart.

use serde_json::{Value, json};

use super::host::*;

#[test]
fn sessions_and_harnesses_do_not_mix() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    agent.run_into_a_stop();
    let other = Agent { session: "other", ..agent.clone() };
    other.prompt("Hello.");
    assert_eq!(other.read_again(3), "..w");
    assert_eq!(home.agent(CODEX).read_again(3), "..w");
    assert!(agent.is_stopped());
}

#[test]
fn a_named_sub_agent_has_a_guard_of_its_own_until_the_user_speaks() {
    for harness in [CLAUDE, CODEX] {
        let home = Home::new();
        let parent = home.agent(harness);
        let [child, sibling] = ["one", "two"].map(|id| Agent { agent_id: Some(id), ..parent.clone() });
        assert_eq!(parent.read_again(2), "..");
        child.run_into_a_stop();
        sibling.prompt("Here is your task.");
        assert_eq!(sibling.read_again(2), "..");
        assert_eq!(parent.read_again(1), "w");
        assert!(child.is_stopped());
        parent.prompt("Let it go on.");
        assert!(!child.is_stopped());
    }
}

#[test]
fn a_sub_agent_may_report_before_it_is_halted() {
    let home = Home::new();
    assert_eq!(Agent { agent_id: Some("child"), ..home.agent(CLAUDE) }.read_again(7), "..wbbsH");
}

fn delegate(agent: &Agent<'_>, task: &str) -> Value {
    let call = agent.call("invoke_agent", json!({"agent_name": "generalist", "prompt": task}));
    assert_eq!(agent.before(&call), json!({}));
    call
}

#[test]
fn in_gemini_cli_a_sub_agent_is_guarded_and_its_parent_is_not_blamed() {
    let home = Home::new();
    let agent = home.agent(GEMINI);
    assert_eq!(agent.read_again(1), ".");
    for task in ["Find the cause.", "Check the docs."] {
        let delegation = delegate(&agent, task);
        assert_eq!(agent.read_again(8), "..wbbbbb");
        agent.after(&delegation, task);
        agent.end_response(&[]);
    }
    assert!(!agent.is_stopped());
    assert_eq!(agent.read_again(2), "..");
}

#[test]
fn in_gemini_cli_sub_agents_that_work_at_once_are_not_taken_for_a_loop() {
    let home = Home::new();
    let agent = home.agent(GEMINI);
    let delegations = ["a", "b", "c", "d", "e"].map(|task| delegate(&agent, task));
    assert_eq!(agent.read_again(5), ".....");
    for (delegation, report) in delegations.iter().zip(["one", "two", "three", "four", "five"]) {
        assert_eq!(agent.after(delegation, report), json!({}));
    }
    agent.end_response(&[]);
    assert_eq!(agent.read_again(4), "..wb");
}

#[test]
fn in_gemini_cli_a_parent_that_delegates_one_task_for_ever_is_blocked() {
    let home = Home::new();
    let agent = home.agent(GEMINI);
    for _ in 0..3 {
        let delegation = delegate(&agent, "Find the cause.");
        assert_eq!(agent.read_again(1), ".");
        agent.after(&delegation, "I could not tell which of the files is meant.");
        agent.end_response(&[]);
    }
    let again = agent.call("invoke_agent", json!({"agent_name": "generalist", "prompt": "Find the cause."}));
    assert_eq!(letter(&agent.before(&again)), 'b');
}

#[test]
fn in_gemini_cli_delegations_that_never_end_do_not_turn_the_guard_off() {
    let home = Home::new();
    let agent = home.agent(GEMINI);
    for task in ["a", "b", "c"] {
        delegate(&agent, task);
        agent.end_response(&[]);
    }
    assert_eq!(agent.read_again(4), "..wb");
}

#[test]
fn the_events_of_real_runs_are_all_understood() {
    let runs = [
        (CODEX, include_str!("../../data/hook/codex-subagents.jsonl"), "wbb"),
        (CODEX, include_str!("../../data/hook/codex-tools.jsonl"), ""),
        (GEMINI, include_str!("../../data/hook/gemini-parallel.jsonl"), ""),
        (GEMINI, include_str!("../../data/hook/gemini-subagent.jsonl"), ""),
    ];
    for (harness, events, expected) in runs {
        let home = Home::new();
        let letters = events.lines().map(|event| letter(&reply_of(start(home.agent(harness).command(), event))));
        // These were recorded with no guard, so the results of refused calls are among them.
        let letters: String = letters.filter(|&letter| letter != '.').collect();
        assert_eq!(letters.replace("bw", "b"), expected);
        assert!(!home.status().contains("failed"));
    }
}
