//! Format 1 against its published answers.

use serde_json::Value;

#[test]
fn the_vectors_pass() {
    for line in include_str!("data/signatures.jsonl").lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let field = |name| vector[name].as_str();
        let (tool, args) = (field("tool").unwrap(), field("args").unwrap());
        assert_eq!(sig::canonical(args).ok().as_deref(), field("canonical"), "{line}");
        assert_eq!(
            sig::signature(tool, args).ok().map(|s| format!("{s:016x}")).as_deref(),
            field("signature"),
            "{line}"
        );
    }
}
