//! SeaHash of text that has padding after it.
//!
//! It gives what `seahash::hash` gives. That function ends in two jumps on the length of the text, which are
//! mispredicted on most calls; with padding to read from, the last words can be masked instead.

use std::hint::select_unpredictable;

use super::scratch::Padded;

const SEEDS: [u64; 4] = [0x16f1_1fe8_9b0d_677c, 0xb480_a793_d8e6_c86c, 0x6fe2_e5aa_f078_ebc9, 0x14f9_94a4_c525_9381];
const ROW: usize = 32;
const MASKS: [[u8; ROW]; 2] = [[0xFF; ROW], [0; ROW]];

/// Keep this out of the kernels' routines: there the compiler vectorises it, and 64-bit vector products take twice as long.
#[inline]
pub(super) fn seahash(Padded { buffer, length }: Padded<'_>) -> u64 {
    let (last, rows) = buffer[..length + ROW].as_chunks::<ROW>().0.split_last().expect("the padding makes a row");
    let word = |row: &[u8; ROW], lane: usize| u64::from_le_bytes(row.as_chunks().0[lane]);
    let mut lanes = SEEDS;
    for row in rows {
        for (lane, state) in lanes.iter_mut().enumerate() {
            *state = diffuse(*state ^ word(row, lane));
        }
    }
    let mut sum = length as u64;
    let masks = MASKS.as_flattened()[ROW - length % ROW..].first_chunk().expect("a row of zeros follows");
    for (lane, state) in lanes.into_iter().enumerate() {
        let mask = word(masks, lane);
        sum ^= select_unpredictable(mask != 0, diffuse(state ^ word(last, lane) & mask), state);
    }
    diffuse(sum)
}

#[inline(always)]
fn diffuse(word: u64) -> u64 {
    const MULTIPLIER: u64 = 0x6eed_0e9d_a4d9_4a4f;
    let word = word.wrapping_mul(MULTIPLIER);
    (word ^ (word >> 32 >> (word >> 60))).wrapping_mul(MULTIPLIER)
}
