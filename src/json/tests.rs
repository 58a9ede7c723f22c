//! Every kernel that this processor supports against serde_json.

use std::fmt;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde::de::{Deserializer, IgnoredAny, Visitor};
use serde_json::value::RawValue;

use super::scan::{Extent, Flaw, Scan, Span};
use super::string::Unescape;
use crate::simd::{BLOCK, Kernel};

fn scanned(kernel: Kernel, text: &[u8]) -> (Result<Extent, Flaw>, Vec<Span>) {
    let mut spans = Vec::new();
    (kernel.run(Scan { text, visit: &mut |span| spans.push(span) }), spans)
}

/// `text` starts with a bracket.
fn assert_scans_as_serde_does(text: &[u8]) {
    let mut stream = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let expected = stream.next().unwrap().ok().map(|_| {
        let bytes = stream.byte_offset();
        Extent { bytes, line_breaks: memchr::memchr_iter(b'\n', &text[..bytes]).count() as u64 }
    });
    for kernel in Kernel::supported() {
        assert_eq!(scanned(kernel, text).0.ok(), expected, "{kernel:?} on {}", text.escape_ascii());
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}

fn content() -> impl Strategy<Value = String> {
    let pieces = &[
        "n", "é", "😀", "]", r"\\", r#"\""#, r"\n", r"\t", r"\r", r"\b", r"\f", r"\/", r"\u0000", r"\u20aC", r"\ud83d",
        r"\ude00",
    ];
    let piece =
        prop_oneof![4 => select(&pieces[..]).prop_map(String::from), 1 => (0..70_usize).prop_map(|it| "x".repeat(it))];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = String> {
    let words = &["true", "false", "null", "0", "-0", "10", "-1.50", "2e9", "0.1E-2", "3e+0"];
    let string = || content().prop_map(|content| format!("\"{content}\""));
    let space = || select(&["", "", " ", "\r\n\t"][..]);
    prop_oneof![select(&words[..]).prop_map(String::from), string()].prop_recursive(3, 12, 3, move |value| {
        let member =
            (string(), space(), value.clone()).prop_map(|(key, gap, value)| format!("{key}{gap}:{gap}{value}"));
        let list = |brackets: &'static str| {
            move |(parts, gap): (Vec<String>, &str)| {
                format!("{}{gap}{}{gap}{}", &brackets[..1], parts.join(&format!("{gap},{gap}")), &brackets[1..])
            }
        };
        prop_oneof![
            (prop::collection::vec(value, 0..3), space()).prop_map(list("[]")),
            (prop::collection::vec(member, 0..3), space()).prop_map(list("{}")),
        ]
    })
}

#[test]
fn every_byte_at_the_edges_of_blocks_is_judged_alike() {
    for place in [0, 31, 32, BLOCK - 2, BLOCK - 1, BLOCK, 2 * BLOCK - 1] {
        for byte in 0..=u8::MAX {
            for lead in ["", r"\", r"\\", r"\u00a"] {
                assert_scans_as_serde_does(
                    &[b"[\"", &b"x".repeat(place)[..], lead.as_bytes(), &[byte], b"\"]"].concat(),
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_parts_are_found_and_every_beginning_is_cut(first in value(), second in value()) {
        let text = format!(r#"{{"a" :{first}, "\"": [ {second} ]}}"#);
        let list: &RawValue = serde_json::from_str::<std::collections::HashMap<String, _>>(&text).unwrap()["\""];
        assert_scans_as_serde_does(text.as_bytes());
        for kernel in Kernel::supported() {
            let spans = scanned(kernel, text.as_bytes()).1;
            let parts: Vec<_> = spans.into_iter().flat_map(|span| [&text[span.key], &text[span.value]]).collect();
            prop_assert_eq!(parts, [r#""a""#, &first, r#""\"""#, list.get()]);
            for length in 0..text.len() {
                prop_assert_eq!(scanned(kernel, &text.as_bytes()[..length]).0, Err(Flaw::Cut));
            }
        }
    }

    #[test]
    fn damage_is_judged_alike(value in value(), byte in select(&b"\"\\,:[]{}0-.eu \n\x0c"[..])) {
        let text = format!("[{value}]").into_bytes();
        for at in 1..text.len().min(100) {
            assert_scans_as_serde_does(&[&text[..at], &[byte], &text[at..]].concat());
            assert_scans_as_serde_does(&[&text[..at], &text[at + 1..]].concat());
        }
    }

    #[test]
    fn strings_are_unescaped_alike(content in content()) {
        let expected = serde_json::Deserializer::from_str(&format!("\"{content}\"")).deserialize_bytes(Bytes).unwrap();
        for kernel in Kernel::supported() {
            prop_assert_eq!(&kernel.run(Unescape(content.as_bytes())), &expected);
        }
    }
}
