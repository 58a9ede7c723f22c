//! When two calls, or two results, are the same.

use sig::{Declaration, Part, ToolResult};

use super::agent::*;

/// Whether the guard takes `a` and `b` for one call: then going back and forth draws a warning in the third round.
fn same_call(mut agent: Agent, a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> bool {
    agent.play([a.as_ref(), b.as_ref(), a.as_ref()].map(|args| step("tool", args, ToolResult::ok("done")))) == "..w"
}

fn ignoring(pointers: &[&str]) -> Agent {
    let tool = Declaration::new("tool", "", "{}");
    Agent::new().knowing(pointers.iter().fold(tool, |tool, pointer| tool.ignoring(*pointer)))
}

#[test]
fn spellings_of_one_call_are_equal() {
    for (a, b) in [
        (r#"{"a":1,"b":"é"}"#, r#"{ "b": "\u00e9", "a": 1.0 }"#),
        ("null", "{}"),
        ("", "{}"),
        (r#""{\"b\": 2, \"a\": 1}""#, r#"{"a":1,"b":2}"#),
        ("{\"text\": \"a\\\\\n\tb\"}", r#"{"text":"a\\\n\tb"}"#),
        (r#"{"cut":"of"#, r#"{"cut":"of"#),
    ] {
        assert!(same_call(Agent::new(), a, b), "{a} and {b}");
    }
    assert!(same_call(Agent::new(), b"\xff\x00{", b"\xff\x00{"));
}

#[test]
fn different_calls_are_not() {
    for (a, b) in [
        (r#"{"id":12345678901234567890123}"#, r#"{"id":12345678901234567890124}"#),
        (r#"{"cut":"of"#, r#"{"cut": "of"#),
        (r#""[1]""#, "[1]"),
        (r#"{"pid":1}"#, r#"{"pid":2}"#),
    ] {
        assert!(!same_call(Agent::new(), a, b), "{a} and {b}");
    }
    let by_two_tools = [("ab", "c"), ("a", "bc"), ("ab", "c")].map(|(tool, args)| step(tool, args, ToolResult::ok("")));
    assert_quiet(&Agent::new().play(by_two_tools));
}

#[test]
fn ignored_arguments_are_left_out_at_any_depth_and_nothing_else_is() {
    let agent = || ignoring(&["/reason", "/a~1b/why", "/steps/0/note", "/tags/0"]);
    for (a, b, same) in [
        (r#"{"q":1,"reason":"x"}"#, r#"{"q":1,"reason":"y"}"#, true),
        (r#"{"q":1,"reason":"x"}"#, r#"{"q":1}"#, true),
        (r#"{"a/b":{"why":1,"k":1}}"#, r#"{"a/b":{"why":2,"k":1}}"#, true),
        (r#"{"steps":[{"note":1}],"tags":[1,5]}"#, r#"{"steps":[{"note":2}],"tags":[2,5]}"#, true),
        (r#"{"tags":[1,5]}"#, r#"{"tags":[1,6]}"#, false),
        (r#"{"q":{"reason":"x"}}"#, r#"{"q":{"reason":"y"}}"#, false),
        (r#"{"id":12345678901234567890123,"reason":""}"#, r#"{"id":12345678901234567890124,"reason":""}"#, false),
    ] {
        assert_eq!(same_call(agent(), a, b), same, "{a} and {b}");
    }
}

#[test]
fn calls_with_one_signature_are_told_apart() {
    let vectors = include_str!("../data/signatures.jsonl").lines();
    let vectors: Vec<serde_json::Value> = vectors.map(|line| serde_json::from_str(line).unwrap()).collect();
    let pairs = vectors.iter().flat_map(|a| vectors.iter().map(move |b| [a, b]));
    let mut collisions = pairs.filter(|[a, b]| a["signature"] == b["signature"] && a["canonical"] != b["canonical"]);
    let [a, b] = collisions
        .next()
        .unwrap()
        .map(|vector| step(vector["tool"].as_str().unwrap(), vector["args"].as_str().unwrap(), ToolResult::ok("done")));
    assert_eq!(Agent::new().play([a.clone(), a.clone(), a, b]), "..w.");
}

#[test]
fn a_result_differs_by_its_state_its_status_or_any_part() {
    let click = |result: ToolResult| step("click", "{}", result);
    let done = || ToolResult::ok("ok");
    assert_quiet(&Agent::new().play((0..20).map(|n| click(done().with_state([n])))));
    assert_quiet(
        &Agent::new().play((0..20).map(|n| click(done().with_part(Part::new(format!("{n}ms"), "image/png"))))),
    );
    assert_quiet(&Agent::new().play([done(), done(), ToolResult::error("ok")].map(click)));
    assert_eq!(Agent::new().repeat(&click(done().with_state("page")), 4), "..wB");
}
