use serde_json::{Value, json};

use super::{EPOCH_MS, agent, answer, calls, chat, read, requests, said, span, tool, with};
use crate::cli::support::{audit, calls_with, lines};

const CONVERSATION: &str = "gen_ai.conversation.id";

fn go() -> Value {
    said("user", "Go.")
}

/// The user speaks, and the model makes one call in each round. A call's id is also its result.
fn turn(ids: &[&str]) -> Vec<Value> {
    let rounds = ids.iter().flat_map(|id| [calls(&[id]), answer(id, id)]);
    [go()].into_iter().chain(rounds).chain([said("assistant", "Done.")]).collect()
}

fn delayed(mut span: Value) -> Value {
    for key in ["start_time", "end_time"] {
        span[key] = json!(span[key].as_str().unwrap().replace("00.0", "00.5"));
    }
    span
}

#[test]
fn a_call_that_is_in_an_output_a_tools_span_and_every_history_counts_once() {
    let messages =
        [go(), calls(&["a", "b"]), answer("a", "a"), answer("b", "Try again."), calls(&["c"]), answer("c", "c")];
    let mut failed = with(tool("t/main/b", 16, "b", ""), "gen_ai.tool.call.result", Value::Null);
    failed["status"] = json!({"status_code": "ERROR", "description": "KeyError"});
    let mut spans = requests(&[&messages[..], &[said("assistant", "Done.")]].concat(), |at| format!("t/main/{at}"));
    let whole = with(agent("t/main", "main"), "gen_ai.output.messages", json!(messages).to_string());
    spans.extend([whole, failed, tool("t/main/a", 20, "a", "a"), tool("t/main/a", 20, "a", "a")]);
    let log = read(&spans);
    assert_eq!(log.told(), ["user | find=a find=Error:Try again. | find=c"]);
    assert_eq!(log.times(), [(Some(EPOCH_MS + 15), Some(3)), (Some(EPOCH_MS + 45), None)]);
}

#[test]
fn a_loop_shows_though_its_ids_repeat_and_its_window_slides() {
    let messages = turn(&["same"; 5]);
    let request = |at: usize| {
        let window = [&messages[..1], &messages[at.saturating_sub(4).max(1)..at]].concat();
        chat(&format!("t/{at}"), 10 * at as u64, &window, &messages[at..=at])
    };
    let run = audit(lines(&(1..messages.len()).step_by(2).map(request).collect::<Vec<_>>()), &[]).run();
    assert_eq!((&run["calls"], calls_with(&run, "warn"), calls_with(&run, "block")), (&json!(5), vec![2], vec![3, 4]));
}

#[test]
fn histories_join_traces_and_keep_conversations_apart() {
    let long = [turn(&["a", "b"]), turn(&["c"])].concat();
    let mut spans = requests(&long, |at| format!("first{at}/1"));
    spans.extend(requests(&turn(&["x", "y"]), |at| format!("second{at}/1")).into_iter().map(delayed));
    assert_eq!(read(&spans).told(), ["user | find=a | find=b | user | find=c", "user | find=x | find=y"]);
}

#[test]
fn results_alone_join_traces_when_the_provider_keeps_the_history() {
    let spans = [
        chat("first/1", 0, &[go()], &[calls(&["a"])]),
        chat("second/1", 10, &[answer("a", "a")], &[calls(&["b"])]),
        chat("third/1", 20, &[answer("b", "b")], &[said("assistant", "Done.")]),
    ];
    assert_eq!(read(&spans).told(), ["user | find=a | find=b"]);
}

#[test]
fn conversations_that_run_side_by_side_in_one_trace_are_kept_apart() {
    let (one, other) = (turn(&["a", "b"]), turn(&["x", "y"]));
    let spans = [
        chat("t/1", 0, &one[..1], &one[1..2]),
        chat("t/2", 1, &other[..1], &other[1..2]),
        tool("t/a", 10, "a", "first"),
        tool("t/x", 11, "x", "second"),
        chat("t/3", 20, &one[..3], &one[3..4]),
        chat("t/4", 21, &other[..3], &other[3..4]),
    ];
    assert_eq!(read(&spans).told(), ["user | find=first | find=?", "user | find=second | find=?"]);
}

#[test]
fn a_conversations_id_joins_its_invocations() {
    let invocation = |trace: &str, at, conversation| {
        [
            with(agent(&format!("{trace}/main"), "main"), CONVERSATION, conversation),
            tool(&format!("{trace}/main/1"), at, trace, trace),
        ]
    };
    let spans = [invocation("a", 10, "one"), invocation("b", 20, "two"), invocation("c", 30, "one")].concat();
    assert_eq!(read(&spans).told(), ["user | find=a | user | find=c", "user | find=b"]);
}

#[test]
fn a_sub_agent_is_a_run_of_its_own_and_its_inherited_history_is_not_counted() {
    let mut spans = requests(&turn(&["a", "ask"]), |at| format!("t/main/{at}"));
    let inherited = [go(), calls(&["a"]), answer("a", "a"), said("user", "Look closer.")];
    spans.extend([
        agent("t/main", "main"),
        tool("t/main/ask", 36, "ask", "report"),
        agent("t/ask/helper", "helper"),
        chat("t/helper/h1", 37, &inherited, &[calls(&["x"])]),
        tool("t/helper/h2", 43, "x", "x"),
    ]);
    assert_eq!(read(&spans).told(), ["user | find=a | find=report", "helper: user | find=x"]);
}

#[test]
fn wrappers_of_one_request_or_one_execution_count_once() {
    let bare = |path, at| span(path, (at, at + 4), json!({"gen_ai.operation.name": "chat"}));
    let other_tool = with(tool("t/outer/used", 11, "u", "inner work"), "gen_ai.tool.name", "fetch");
    let spans = [
        chat("t/1", 0, &[go()], &[calls(&["a"])]),
        bare("t/1/client", 1),
        chat("t/beside", 2, &[go()], &[calls(&["a"])]),
        with(tool("t/outer", 10, "a", ""), "gen_ai.tool.call.result", Value::Null),
        tool("t/outer/server", 10, "7", "found"),
        other_tool,
    ];
    assert_eq!(read(&spans).told(), ["user | find=found"]);
}

#[test]
fn without_messages_the_tools_between_two_requests_are_a_round() {
    let request = |path, at| chat(path, at, &[], &[]);
    let tools =
        [tool("t/a", 10, "a", "a"), tool("t/b", 20, "b", "b"), tool("t/c", 40, "c", "c"), tool("t/d", 41, "d", "d")];
    assert_eq!(read(&tools).told(), ["find=a | find=b | find=c find=d"]);
    let spans = [&tools[..], &[request("t/1", 0), request("t/2", 30)]].concat();
    assert_eq!(read(&spans).told(), ["find=a find=b | find=c find=d"]);
}

#[test]
fn calls_that_only_a_history_holds_count_once() {
    let messages = turn(&["a", "b", "c"]);
    let no_output = |path, at, length| chat(path, at, &messages[..length], &[]);
    // The second request fails, and is sent again.
    let spans = [no_output("t/1", 0, 5), no_output("t/2", 10, 7), no_output("t/3", 20, 7)];
    assert_eq!(read(&spans).told(), ["user | find=a | find=b | find=c"]);
    let remote = with(agent("t/main", "main"), "gen_ai.output.messages", json!(messages[1..]).to_string());
    assert_eq!(read(&[remote]).told(), ["user | find=a | find=b | find=c"]);
}

#[test]
fn a_history_that_shrinks_is_a_compaction() {
    let mut spans = requests(&turn(&["a", "b", "c"])[..6], |at| format!("t/{at}"));
    let shortened = [said("user", "So far: a, b."), calls(&["c"]), answer("c", "c")];
    spans.push(chat("t/last", 70, &shortened, &[calls(&["a"])]));
    assert_eq!(read(&spans).told(), ["user | find=a | find=b | find=c | compaction | find=?"]);
}

#[test]
fn a_frameworks_own_text_and_its_side_questions_are_not_the_users() {
    let mut spans = requests(&turn(&["a", "b"]), |at| format!("t/{at}"));
    spans.push(chat("t/guardrail", 20, &[said("user", "Is this safe?")], &[said("assistant", "Yes.")]));
    assert_eq!(read(&spans).told(), ["user | find=a | find=b"]);

    let in_text =
        [go(), said("assistant", "Action: a"), said("user", "Observation: a"), said("assistant", "Action: b")];
    let mut spans = requests(&in_text, |at| format!("t/{at}"));
    spans.extend([tool("t/a", 20, "a", "a"), tool("t/b", 40, "b", "b")]);
    assert_eq!(read(&spans).told(), ["user | find=a | find=b"]);
}

#[test]
fn a_graphs_tools_may_lie_beside_its_agent() {
    let mut spans = requests(&turn(&["a", "b"]), |at| format!("t/node{at}/{at}"));
    spans.extend([1, 3, 5].map(|at| agent(&format!("t/graph/node{at}"), "agent")));
    spans.extend([tool("t/graph/a", 20, "", "first"), tool("t/graph/b", 40, "", "second")]);
    assert_eq!(read(&spans).told(), ["user | find=first | find=second"]);
}

#[test]
fn a_ring_of_parents_is_read_and_a_deep_chain_too() {
    let plain = |path: &str| span(path, (0, 1), json!({}));
    let ring = [plain("t/2/1"), plain("t/1/2"), tool("t/1/a", 0, "a", "a"), tool("t/b/b", 10, "b", "b")];
    assert_eq!(read(&ring).told(), ["find=a | find=b"]);
    let chain = (0..5000).map(|depth| plain(&format!("t/{}/{depth}", depth + 1))).chain([tool("t/0/a", 0, "a", "a")]);
    assert_eq!(audit(lines(&chain.collect::<Vec<_>>()), &[]).run()["calls"], 1);
}
