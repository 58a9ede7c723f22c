//! Any bytes as a model's response, an MCP tool list and an MCP result.
#![no_main]

#[path = "../../tests/provider/support.rs"]
mod provider_support;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| provider_support::assert_sound(bytes));
