//! Canonical JSON and its hash against the serde_json reference.
#![no_main]

#[path = "../../tests/signature/reference.rs"]
mod reference;

libfuzzer_sys::fuzz_target!(|args: &[u8]| reference::assert_agrees(args));
