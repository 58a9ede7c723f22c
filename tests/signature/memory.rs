//! What signatures allocate.

use crate::heap::{ALLOCATIONS, LIVE_BYTES};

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
