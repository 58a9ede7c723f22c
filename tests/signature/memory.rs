//! What signatures allocate, seen by an allocator that counts for each thread.
//!
//! It is the allocator of all the tests, which is harmless: each test has a thread, and so counts, of its own.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn reversed_keys(count: usize) -> String {
    let members: Vec<_> = (0..count).rev().map(|key| format!(r#""a long prefix {key:06}":0"#)).collect();
    format!("{{{}}}", members.join(","))
}

#[test]
fn a_warm_thread_allocates_nothing() {
    let texts = [
        String::new(),
        r#"{"b": [1.5e3, {"é": null, "\u00e9": "\ud83d\ude00\/"}], "a": "x\ny"}"#.to_owned(),
        reversed_keys(5000),
        format!("\"{}\"", "x".repeat(400_000)),
    ];
    let padded = texts.clone().map(|text| text + " ");
    let allocations_in_a_pass = || {
        let before = ALLOCATIONS.get();
        for (text, padded) in texts.iter().zip(&padded) {
            sig::signature("tool", text).unwrap();
            assert!(sig::equivalent(text, padded));
        }
        ALLOCATIONS.get() - before
    };
    assert!(allocations_in_a_pass() > 0);
    assert_eq!(allocations_in_a_pass(), 0);
}

#[test]
fn a_huge_call_does_not_pin_its_memory() {
    let valid = reversed_keys(100_000);
    for (args, is_json) in [(&valid[..], true), (&valid[..valid.len() - 1], false)] {
        let before = LIVE_BYTES.get();
        assert_eq!(sig::signature("tool", args).is_ok(), is_json);
        assert!(LIVE_BYTES.get() - before < 4096);
    }
}

#[test]
fn an_exiting_thread_can_still_sign() {
    struct SignsOnDrop;
    impl Drop for SignsOnDrop {
        fn drop(&mut self) {
            assert_eq!(sig::signature("t", "{}"), Ok(0x6b65_66f5_d26b_15d3));
        }
    }
    thread_local! {
        static EARLY: SignsOnDrop = const { SignsOnDrop };
        static LATE: SignsOnDrop = const { SignsOnDrop };
    }
    // One of the two outlives the library's buffers, in whichever order the platform drops them.
    let thread = std::thread::spawn(|| {
        EARLY.with(|_| ());
        sig::signature("t", "{}").unwrap();
        LATE.with(|_| ());
    });
    thread.join().unwrap();
}
