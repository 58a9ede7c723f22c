//! Every kernel that this processor supports against the scalar one.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::signature::canonicalise::Canonicalise;
use crate::signature::scratch::Scratch;
use crate::simd::{BLOCK, Kernel};

fn assert_kernels_agree(args: &[u8]) {
    let run = |kernel: Kernel| {
        let scratch = &mut Scratch::default();
        kernel.run(Canonicalise { scratch, tool: None, args }).map(|text| text.bytes().to_vec())
    };
    let expected = run(Kernel::Scalar);
    for kernel in Kernel::supported() {
        assert_eq!(run(kernel), expected, "{kernel:?} on {}", args.escape_ascii());
    }
}

#[test]
fn they_agree_on_every_byte_at_the_edges_of_blocks() {
    for place in [0, 15, 16, 31, 32, 47, 48, 62, 63, 64, 126, 127, 128] {
        for byte in 0..=u8::MAX {
            for lead in [&b""[..], b"\\"] {
                assert_kernels_agree(&[b"\"", &b"x".repeat(place)[..], lead, &[byte], b"\""].concat());
            }
        }
    }
}

#[test]
fn they_agree_on_rows_of_backslashes_across_blocks() {
    for place in 0..=BLOCK {
        for row in (1..6).chain(BLOCK - 1..BLOCK + 3) {
            for end in ["", "\"", "\"\"", "n\"", "/\"", "u0041\""] {
                assert_kernels_agree(format!("\"{}{}{end}", "x".repeat(place), "\\".repeat(row)).as_bytes());
            }
        }
    }
}

fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let valid =
        &["n", "é", "😀", r"\\", r#"\""#, r"\n", r"\t", r"\r", r"\/", r"\u0022", r"\ud83d", r"\ude00", r#"":"",""#];
    prop_oneof![
        30 => select(&valid[..]).prop_map(Vec::from),
        10 => (0..70_usize).prop_map(|length| b"x".repeat(length)),
        1 => prop_oneof![any::<u8>(), Just(b'\\'), Just(b'"')].prop_map(|byte| vec![byte]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(64),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn they_agree_on_any_text(fragments in prop::collection::vec(fragment(), 0..60)) {
        assert_kernels_agree(&[br#"{""#, &fragments.concat()[..], br#"":0}"#].concat());
    }
}
