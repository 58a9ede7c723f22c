//! Texts as sets of words, to tell a rewording from a different approach.

use serde::{Deserialize, Serialize};

use super::bloom;
use super::digest::hash;
use super::table::Hex;

/// The bytes of a text whose words are compared.
pub(super) const BYTES_READ: usize = 1024;
const SIZE: usize = 32;

/// Runs of letters and digits.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn first_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(&text[..text.len().min(BYTES_READ)])
}

/// The words of a call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[Hex; SIZE]", into = "[Hex; SIZE]")]
pub(super) struct WordSet([u64; SIZE]);

impl WordSet {
    pub(super) fn of_call(tool: &str, args: &[u8]) -> Self {
        let mut filter = [0; SIZE];
        for word in first_words(tool.as_bytes()).chain(first_words(args)) {
            bloom::insert(&mut filter, hash(word));
        }
        Self(filter)
    }

    pub(super) fn contains(&self, word_hash: u64) -> bool {
        bloom::contains(&self.0, word_hash)
    }

    /// Whether four in five of the words of `args` are in the set.
    pub(super) fn covers_most_of(&self, args: &[u8]) -> bool {
        let count = |(known, all), word| (known + usize::from(self.contains(hash(word))), all + 1);
        let (known, all) = first_words(args).fold((0, 0), count);
        5 * known >= 4 * all
    }
}

impl From<[Hex; SIZE]> for WordSet {
    fn from(filter: [Hex; SIZE]) -> Self {
        Self(filter.map(|word| word.0))
    }
}

impl From<WordSet> for [Hex; SIZE] {
    fn from(set: WordSet) -> Self {
        set.0.map(Hex)
    }
}
