//! A Bloom filter: a small set of hashes that never misses a member, and now and then takes a stranger for one.

use serde::{Deserialize, Serialize};

use super::Id;

/// The bits of a hash that choose a word of a filter. So a filter has at most 512 words.
const WORD_BITS: u32 = 9;

/// The part of a hash that a filter uses: which word, and which three bits of that word.
///
/// With all three bits in one word, a question takes one read of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member(#[serde(with = "postcard::fixint::le")] u32);

impl Member {
    #[inline]
    pub(crate) fn of(text: &[u8]) -> Self {
        Id::of(text).into()
    }

    /// Adds it to `filter`, and says whether it was new there.
    #[inline]
    pub(crate) fn add_to<const WORDS: usize>(self, filter: &mut [u64; WORDS]) -> bool {
        let word = &mut filter[self.0 as usize % WORDS];
        std::mem::replace(word, *word | self.bits()) != *word
    }

    #[inline]
    pub(crate) fn is_in<const WORDS: usize>(self, filter: &[u64; WORDS]) -> bool {
        filter[self.0 as usize % WORDS] & self.bits() == self.bits()
    }

    #[inline]
    fn bits(self) -> u64 {
        let bit = |index: u32| 1 << (self.0 >> (WORD_BITS + 6 * index) & 63);
        bit(0) | bit(1) | bit(2)
    }
}

impl From<Id> for Member {
    /// The hash's lowest bits choose the word, and its highest 18 choose the three bits.
    #[inline]
    fn from(Id(hash): Id) -> Self {
        Self((hash >> 46 << WORD_BITS | hash & ((1 << WORD_BITS) - 1)) as u32)
    }
}
