//! Sequences of calls through the C ABI: every tool call is answered once and ends once, and each deinit runs once.
#![no_main]

use sig as _;

unsafe extern "C" {
    fn play_sequence(bytes: *const u8, count: usize);
}

// SAFETY: tests/c/sequence/play.c reads `count` bytes, and libFuzzer runs one input at a time.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| unsafe { play_sequence(bytes.as_ptr(), bytes.len()) });
