//! Format 1: its published answers, its errors and its limits.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use sig::limits::{MAX_ARGS_BYTES, MAX_ARGS_DEPTH};
use sig::{ErrorKind, canonical, signature};

fn shared_vectors() -> PathBuf {
    PathBuf::from(std::env::var_os("LIBSIG_SHARED").expect("LIBSIG_SHARED names the shared data")).join("vectors")
}

#[test]
fn the_vectors_pass() {
    for line in include_str!("../data/signatures.jsonl").lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let field = |name| vector[name].as_str();
        let (tool, args) = (field("tool").unwrap(), field("args").unwrap());
        assert_eq!(canonical(args).ok().as_deref(), field("canonical"), "{line}");
        let hex = signature(tool, args).map(|signature| format!("{signature:016x}"));
        assert_eq!(hex.ok().as_deref(), field("signature"), "{line}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_rfc_8785_cases_pass() {
    let cases = shared_vectors().join("jcs");
    let names: Vec<_> = fs::read_dir(cases.join("input")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(!names.is_empty());
    for name in names {
        let read = |folder| fs::read_to_string(cases.join(folder).join(&name)).unwrap();
        assert_eq!(canonical(read("input")), Ok(read("output")), "{name:?}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn json_test_suite_passes() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let archive = shared_vectors().join("JSONTestSuite.tar.xz");
    assert!(Command::new("tar").arg("-xf").arg(archive).args(["-C", folder]).status().unwrap().success());
    let mut checked = 0;
    for entry in fs::read_dir(format!("{folder}/JSONTestSuite/test_parsing")).unwrap() {
        let entry = entry.unwrap();
        let (name, text) = (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
        let outcome = canonical(&text);
        match &name[..2] {
            "y_" => assert!(outcome.is_ok(), "{name}: {outcome:?}"),
            "n_" if text.iter().all(|byte| b" \t\r\n".contains(byte)) => assert_eq!(outcome.unwrap(), "{}", "{name}"),
            "n_" => assert!(outcome.is_err(), "{name}: {outcome:?}"),
            _ => continue,
        }
        checked += 1;
    }
    assert!(checked > 250, "only {checked} files");
}

#[test]
fn the_signature_is_seahash_at_every_length() {
    for length in 0..200 {
        // A longer call first, so that stale bytes follow the text in the reused buffer.
        signature(&"#".repeat(300), "{}").unwrap();
        let tool = "t".repeat(length);
        assert_eq!(signature(&tool, "1"), Ok(seahash::hash(format!("{tool}:1").as_bytes())), "{length}");
    }
}

#[test]
fn an_error_gives_the_offset_and_the_cause() {
    let cases: &[(&[u8], usize, &str)] = &[
        (br#"{"a":["x""#, 9, "expected `,` or `]`, found the end of the text"),
        (br#"{"a":"x"#, 7, "expected the rest of a string, found the end of the text"),
        (br#"{"a":1}{"a":2}"#, 7, "expected the end of the text, found `{`"),
        (br#"{"a":1,}"#, 7, "expected a key in double quotes, found `}`"),
        (br#"{"a" 1}"#, 5, "expected `:`"),
        (br#"{"a":1]"#, 6, "expected `,` or `}`"),
        (b"[NaN]", 1, "expected a value, found `N`"),
        (b"[\"a\tb\"]", 3, "raw control character 0x09"),
        (b"{}\0", 2, "raw control character 0x00"),
        (br#""\d""#, 2, "expected an escape"),
        (br#""\"#, 2, "expected an escape"),
        (br#""\u12g4""#, 5, "four hex digits"),
        (b"[01]", 1, "leading zero"),
        (b"[-]", 2, "expected a digit"),
        (b"[1.e2]", 3, "expected a digit"),
        (b"[-1e400]", 1, "overflows"),
        (b"[\"caf\xe9\"]", 5, "not UTF-8"),
        (b"\xff\xfe{\0}\0", 0, "not UTF-8"),
        (b"\xef\xbb\xbf{}", 0, "byte order mark"),
    ];
    for &(args, offset, cause) in cases {
        let error = canonical(args).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (ErrorKind::InvalidJson, Some(offset)), "{error}");
        assert!(error.message().contains(cause) && error.message().ends_with(&format!("byte {offset}")), "{error}");
    }
}

#[test]
fn an_overridden_member_must_still_be_json() {
    assert!(canonical(r#"{"a":1e400,"a":1}"#).is_err());
    assert!(canonical(b"{\"a\":\"\xff\",\"a\":1}").is_err());
}

#[test]
fn lone_surrogates_in_keys_sort_as_units() {
    let sorted = r#"{"\ud83d":1,"\ud83dx":2,"😀":3,"\ud83e":4,"\ude00":5,"ﬁ":6}"#;
    assert_eq!(canonical(r#"{"ﬁ":6,"\uDE00":5,"\uD83E":4,"😀":3,"\uD83Dx":2,"\uD83D":1}"#).unwrap(), sorted);
}

#[test]
fn floats_may_outgrow_their_text() {
    let list = |item| format!("[{}]", vec![item; 100_000].join(","));
    assert!(canonical(list("1e20")).unwrap() == list("100000000000000000000"));
}

#[test]
fn a_float_may_have_any_number_of_digits() {
    let zeros = "0".repeat(700_000);
    assert_eq!(canonical(format!("[1{zeros}e-700000, 0.{zeros}25e700001]")).unwrap(), "[1,2.5]");
}

#[test]
fn depth_is_limited() {
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nest = |depth, core| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(canonical(nest(MAX_ARGS_DEPTH, "1")), Ok(nest(MAX_ARGS_DEPTH, "1")));
        let error = canonical(nest(MAX_ARGS_DEPTH, "[]")).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (ErrorKind::Limit, Some(open.len() * MAX_ARGS_DEPTH)));
    }
}

#[test]
fn size_is_limited() {
    let string = |bytes: usize| format!("\"{}\"", "x".repeat(bytes - 2));
    assert_eq!(canonical(string(MAX_ARGS_BYTES)).unwrap().len(), MAX_ARGS_BYTES);
    assert_eq!(canonical(string(MAX_ARGS_BYTES + 1)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(signature(&string(MAX_ARGS_BYTES + 1), "{}").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_million_reversed_keys_are_sorted() {
    let mut members: Vec<_> = (0..1_000_000).map(|key| format!(r#""{key:06}":0"#)).collect();
    let sorted = format!("{{{}}}", members.join(","));
    members.reverse();
    assert!(canonical(format!("{{{}}}", members.join(","))).unwrap() == sorted);
}

#[test]
fn unsorted_objects_may_nest_around_a_huge_string() {
    let (depth, huge) = (MAX_ARGS_DEPTH, "x".repeat(4 << 20));
    let args = format!(r#"{}"{huge}"{}"#, r#"{"b":"#.repeat(depth), r#","a":0}"#.repeat(depth));
    assert!(canonical(args).unwrap() == format!(r#"{}"{huge}"{}"#, r#"{"a":0,"b":"#.repeat(depth), "}".repeat(depth)));
}
