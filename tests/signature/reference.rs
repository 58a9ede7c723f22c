//! A plain canonicaliser on serde_json, for the tests and the fuzzer to hold the tuned one against.

use serde::de::IgnoredAny;
use serde_json::Value;

/// Sorts keys itself, so it is the same whichever map serde_json was built with.
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => ryu_js::Buffer::new().format(number.as_f64().unwrap()).to_owned(),
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
            let write = |(key, value): (&String, _)| format!("{}:{}", Value::from(key.as_str()), canonical(value));
            format!("{{{}}}", members.into_iter().map(write).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

/// Panics unless libsig and the reference treat `args` alike, outside what format 1 adds to RFC 8785.
pub fn assert_agrees(args: &[u8]) {
    let shown = args.escape_ascii();
    let parsed = serde_json::from_slice::<Value>(args);
    let ours = match sig::canonical(args) {
        Ok(ours) => ours,
        Err(error) => {
            assert!(parsed.is_err(), "refused {shown}: {error}");
            assert!(error.offset().is_some_and(|offset| offset <= args.len()), "{shown}: {error}");
            assert_eq!(sig::signature("tool", args), Err(error), "{shown}");
            return;
        }
    };
    assert_eq!(sig::canonical(&ours).as_ref(), Ok(&ours), "{shown}");
    assert_eq!(sig::signature("tool", args), Ok(seahash::hash(format!("tool:{ours}").as_bytes())), "{shown}");

    let text = str::from_utf8(args).expect("only UTF-8 is accepted");
    if text.trim_matches([' ', '\t', '\r', '\n']).is_empty() {
        return assert_eq!(ours, "{}");
    }
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok(), "accepted {shown}");
    // serde_json rounds integers beyond 64 bits, and gives one key a meaning of its own.
    let long_integer = text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 19);
    if long_integer || ours.contains("$serde_json::private") {
        return;
    }
    match parsed {
        Ok(value) => assert_eq!(ours, canonical(&value), "{shown}"),
        // It also refuses lone surrogates, and stops one level short of our depth.
        Err(error) => assert!(
            ["surrogate", "end of hex escape", "recursion limit"].iter().any(|cause| error.to_string().contains(cause)),
            "accepted {shown}: {error}"
        ),
    }
}
