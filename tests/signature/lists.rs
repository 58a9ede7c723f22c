//! Batches, dedup, loops and similarity.

use sig::{Call, dedup, detect_loops, equivalent, signature, signatures, similarity, unique};

const COLLIDING: [&str; 2] = [
    r#"{"path":"logs/aaaaaaaa/archive/2026/december/xbbbbbbbb"}"#,
    r#"{"path":"logs/hrfqFXZb/archive/2026/december/xMCdzsjOk"}"#,
];

fn calls<'a>(list: &[(&'a str, &'a str)]) -> Vec<Call<'a>> {
    list.iter().map(|&(tool, args)| Call::new(tool, args)).collect()
}

#[test]
fn a_batch_keeps_order_and_names_the_call_at_fault() {
    let list = calls(&[("a", "1"), ("b", "{}"), ("c", "[1,"), ("d", "?")]);
    assert_eq!(signatures(&list[..2]).unwrap(), [signature("a", "1").unwrap(), signature("b", "").unwrap()]);
    assert_eq!(signatures(&[]), Ok(vec![]));
    let error = signatures(&list).unwrap_err();
    assert_eq!((error.index(), error.offset()), (Some(2), Some(3)));
    assert!(error.message().starts_with("call 2: "), "{error}");
}

#[test]
fn equal_calls_have_one_tool_and_equivalent_arguments() {
    let list = calls(&[("a", r#"{"x":1,"y":2}"#), ("b", r#"{"x":1,"y":2}"#), ("a", r#"{"y":2.0, "x":1}"#), ("a", "")]);
    assert_eq!(dedup(&list), [0, 1, 0, 3]);
    assert_eq!(unique(&list), [&list[0], &list[1], &list[3]]);
    assert!(equivalent(&list[0].args, &list[2].args) && !equivalent(&list[0].args, &list[3].args));
}

#[test]
fn a_colon_in_the_tool_does_not_blur_where_it_ends() {
    assert_eq!(dedup(&calls(&[("a:b", "c"), ("a", "b:c")])), [0, 1]);
}

#[test]
fn text_that_is_not_json_compares_as_bytes() {
    assert_eq!(dedup(&calls(&[("a", "{x"), ("a", "{ x"), ("a", "{x"), ("b", "{x")])), [0, 1, 0, 3]);
    assert!(equivalent(b"\xff", b"\xff") && !equivalent("{x", "{ x") && !equivalent("{}", "{"));
}

#[test]
fn calls_with_one_signature_are_never_merged() {
    let [a, b] = COLLIDING.map(|args| Call::new("read_file", args));
    assert_eq!(signature(&a.tool, &a.args), signature(&b.tool, &b.args));
    assert!(!equivalent(&a.args, &b.args) && similarity(&a, &b) < 1.0);
    let list = [a.clone(), b.clone(), a, b];
    assert_eq!(dedup(&list), [0, 1, 0, 1]);
    assert!(detect_loops(&list, 3).is_empty());
}

#[test]
fn a_loop_is_one_call_made_again_and_again() {
    let (a, b, other) = (("a", "1"), ("b", "1"), ("b", "2"));
    let list = calls(&[a, b, other, b, a, other, b, other, ("a", "1.0"), ("c", "1"), ("c", "2"), ("c", "3"), a]);
    assert_eq!(detect_loops(&list, 0), ["b", "a"]);
    assert_eq!(detect_loops(&list, 3), ["b", "a"]);
    assert_eq!(detect_loops(&list, 4), ["a"]);
    assert_eq!(detect_loops(&list, 1), ["a", "b", "c"]);
}

#[test]
fn similarity_is_one_only_for_equal_calls() {
    let score = |a: &str, b: &str| similarity(&Call::new("t", a), &Call::new("t", b));
    assert_eq!(score(r#"{"a":1,"b":2}"#, r#"{"b":2, "a":1.0}"#), 1.0);
    assert_eq!(score("not json", "not json"), 1.0);
    // These have the same trigrams.
    assert!(score(r#""xxaxxbxx""#, r#""xxbxxaxx""#) < 1.0);
    assert_eq!(score("1", "2"), 0.0);
    assert_eq!(similarity(&Call::new("a", "{}"), &Call::new("b", "{}")), 0.0);
}

#[test]
fn similarity_grows_with_shared_content() {
    let base = Call::new("grep", r#"{"pattern":"fn parse_header","path":"src/http/request.rs"}"#);
    let scores = [
        r#"{"glob":"*.md"}"#,
        r#"{"pattern":"TODO","path":"docs"}"#,
        r#"{"pattern":"TODO","path":"src/http/request.rs"}"#,
        r#"{"path":"src/http/request.rs","pattern":"fn parse_headers"}"#,
    ]
    .map(|args| similarity(&base, &Call::new("grep", args)));
    assert!(scores.is_sorted_by(|a, b| a < b) && scores[0] < 0.2 && scores[3] > 0.9, "{scores:?}");
}
