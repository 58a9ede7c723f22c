//! A Bloom filter over a slice of words. A member's three bits share a word, so each question is one load.

/// Adds `hash`, and says whether it seemed to be there already.
#[inline]
pub(super) fn insert<const N: usize>(filter: &mut [u64; N], hash: u64) -> bool {
    let known = contains(filter, hash);
    filter[hash as usize % N] |= bits(hash);
    known
}

#[inline]
pub(super) fn contains<const N: usize>(filter: &[u64; N], hash: u64) -> bool {
    filter[hash as usize % N] & bits(hash) == bits(hash)
}

fn bits(hash: u64) -> u64 {
    1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63)
}
