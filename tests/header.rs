//! The committed header is the one that the source generates.

const GENERATED: &str = concat!(env!("OUT_DIR"), "/sig.h");

#[test]
fn the_committed_header_has_not_drifted() {
    let generated = std::fs::read_to_string(GENERATED).unwrap();
    assert!(generated == include_str!("../include/sig.h"), "the header is outdated; run: cp {GENERATED} include/sig.h");
}
