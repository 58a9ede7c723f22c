//! Every kernel that this processor supports against the meaning of its operations.

use super::{BLOCK, Block, Kernel, Routine, Vector};

/// Without it, tests could compare the scalar kernel with itself and nobody would know.
#[test]
fn a_vector_kernel_is_chosen_where_there_is_one() {
    #[cfg(target_arch = "x86_64")]
    let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    let has_vectors = cfg!(any(all(target_arch = "aarch64", target_endian = "little"), target_feature = "simd128"));
    assert_eq!(!matches!(Kernel::default(), Kernel::Scalar), has_vectors);
}

struct Check(Block);

impl Routine for Check {
    type Output = ();

    fn run(self, vector: impl Vector) {
        let Self(block) = self;
        let expected =
            |test: &dyn Fn(u8) -> bool| block.iter().rev().fold(0, |bits, &it| bits << 1 | u64::from(test(it)));
        let marks = vector.either(vector.equal(block, b'"'), vector.equal(block, 0xE2));
        assert_eq!(vector.mask(marks), expected(&|byte| byte == b'"' || byte == 0xE2));
        assert_eq!(vector.mask(vector.within(block, b'0', 10)), expected(&|byte| byte.is_ascii_digit()));
        assert_eq!(vector.mask(vector.within(block, 0x80, 0xA0)), expected(&|byte| !(0x20..0x80).contains(&byte)));

        // Over all shifts, each eight bytes get each pattern of bits.
        let bits = u64::from_le_bytes([block[0]; 8]);
        let with_extra =
            |(place, byte): (usize, u8)| [b'+', byte].into_iter().skip(usize::from(bits >> place & 1 == 0));
        let wanted: Vec<u8> = block.into_iter().enumerate().flat_map(with_extra).collect();
        let mut written = [0; 3 * BLOCK];
        vector.insert_before(block, bits, b'+', &mut written);
        assert_eq!(written[..wanted.len()], wanted);
    }
}

#[test]
fn each_kernel_is_right_for_every_byte_in_every_place() {
    for kernel in Kernel::supported() {
        for shift in 0..=u8::MAX {
            kernel.run(Check(std::array::from_fn(|place| shift.wrapping_add(place as u8))));
        }
    }
}
