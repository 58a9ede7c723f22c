//! Properties of signatures over generated JSON.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRng};
use serde_json::Value;
use sig::Call;

use super::reference;

const MAX_EXACT: i64 = 1 << 53;

/// Few characters, so that keys often tie; and those where the orders of bytes, escapes and UTF-16 units differ.
fn text(length: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let awkward: Vec<_> = "aab n!]/\"\\\n\t\r\u{8}\u{c}\0\u{1a}\u{1f}\u{7f}éÿ\u{d7ff}\u{fb33}😀😁".chars().collect();
    prop::collection::vec(prop_oneof![9 => select(awkward), 1 => any::<char>()], length).prop_map(String::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    let key = || (select(&["", "", "prefix", "a long prefix"][..]), text(0..4)).prop_map(|(a, b)| format!("{a}{b}"));
    let leaf = prop_oneof![
        any::<Option<bool>>().prop_map(Value::from),
        prop_oneof![-9..9_i64, -MAX_EXACT..=MAX_EXACT].prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (-1e6..1e6).prop_map(Value::from),
        text(0..100).prop_map(Value::from),
        (0..200_usize).prop_map(|length| Value::from("x".repeat(length))),
    ];
    leaf.prop_recursive(4, 40, 8, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((key(), inner), 0..8).prop_map(Value::from_iter),
        ]
    })
}

/// Writes values in a random one of their spellings.
struct Speller(TestRng);

impl Speller {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn space(&mut self) -> &'static str {
        ["", "", "", " ", "\t", "\r\n  "][self.below(6)]
    }

    fn string(&mut self, text: &str) -> String {
        let spell = |c: char| match self.below(6) {
            0 => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            1 => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
            2 if c == '/' => r"\/".to_owned(),
            _ => {
                let quoted = Value::from(c.to_string()).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
        };
        format!("\"{}\"", text.chars().map(spell).collect::<String>())
    }

    fn value(&mut self, value: &Value) -> String {
        let spelt = match value {
            Value::String(text) => self.string(text),
            Value::Number(number) => match (self.below(4), number.as_f64().unwrap()) {
                (0, float) => format!("{float:e}"),
                (1, float) => format!("{float:.20E}"),
                (2, _) if number.is_i64() => format!("{number}.000"),
                _ => number.to_string(),
            },
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                format!("[{}{}]", items.join(","), self.space())
            }
            Value::Object(members) => {
                let mut spelt = Vec::new();
                for (key, value) in members {
                    let place = self.below(spelt.len() + 1);
                    spelt.insert(place, format!("{}{}:{}", self.string(key), self.space(), self.value(value)));
                    if self.below(5) == 0 {
                        spelt.insert(
                            self.below(place + 1),
                            format!(r#"{}:{{"over":0,"ridden":0,"":0}}"#, self.string(key)),
                        );
                    }
                }
                format!("{{{}{}}}", self.space(), spelt.join(","))
            }
            other => other.to_string(),
        };
        format!("{}{spelt}{}", self.space(), self.space())
    }
}

fn spelt_value() -> impl Strategy<Value = (Value, String)> {
    value().prop_perturb(|value, rng| {
        let spelt = Speller(rng).value(&value);
        (value, spelt)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(8785),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_spelling_has_the_reference_form_and_one_signature((value, spelt) in spelt_value()) {
        prop_assert_eq!(sig::canonical(&spelt), Ok(reference::canonical(&value)));
        prop_assert_eq!(sig::signature("tool", &spelt), sig::signature("tool", value.to_string()));
    }

    #[test]
    fn damaged_text_fares_as_in_the_reference(
        (_, spelt) in spelt_value(),
        place: Index,
        byte in prop_oneof![any::<u8>(), select(&br#"{}[]",:\-.eu0 "#[..])],
    ) {
        let (before, after) = spelt.as_bytes().split_at(place.index(spelt.len()));
        reference::assert_agrees(before);
        reference::assert_agrees(&[before, &after[1..]].concat());
        reference::assert_agrees(&[before, &[byte], after].concat());
        reference::assert_agrees(&[before, &[byte], &after[1..]].concat());
    }

    #[test]
    fn similarity_is_symmetric_and_one_only_for_equals((_, a) in spelt_value(), (_, b) in spelt_value()) {
        let (first, second) = (Call::new("tool", &a), Call::new("tool", &b));
        let score = sig::similarity(&first, &second);
        prop_assert!((0.0..=1.0).contains(&score));
        prop_assert_eq!(score, sig::similarity(&second, &first));
        prop_assert_eq!(score == 1.0, sig::equivalent(&a, &b));
    }
}
