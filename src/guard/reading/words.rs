//! Texts as words, to tell a rewording from a different approach.

use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::{Attempt, Id, Returned, mask};

/// Only this much of a text is split into words.
const MOST_BYTES: usize = 1024;
/// Two failures need this many letters in common to be called alike.
const LEAST_WORDING: usize = 16;

/// The runs of letters and digits in `text`.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn first_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(&text[..text.len().min(MOST_BYTES)])
}

/// The words of a call, as a Bloom filter.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct WordSet(pub [u64; 32]);

impl WordSet {
    pub(super) fn of_call(attempt: &Attempt<'_>) -> Self {
        let mut filter = [0; _];
        for word in first_words(attempt.tool.as_bytes()).chain(first_words(attempt.args)) {
            Member::of(word).add_to(&mut filter);
        }
        Self(filter)
    }

    /// Whether at least four in five of the words of `args` are in the set.
    pub(crate) fn covers_most_of(&self, args: &[u8]) -> bool {
        let count = |(known, all), word| (known + usize::from(Member::of(word).is_in(&self.0)), all + 1);
        let (known, all) = first_words(args).fold((0, 0), count);
        5 * known >= 4 * all
    }
}

/// An id for the words of a failure, without those that it quotes from the call.
///
/// "No module named foo" after `import foo` has the same wording as "No module named bar" after `import bar`.
/// It is `None` if the text is long, or if too few words are left to go by.
pub(super) fn wording(attempt: &Attempt<'_>, failure: &Returned<'_>) -> Option<Id> {
    if failure.text.len() > MOST_BYTES {
        return None;
    }
    let WordSet(quoted) = WordSet::of_call(attempt);
    let (mut wording, mut letters) = (failure.state_id(), 0);
    mask::stable_pieces(failure.text, |piece| {
        for word in words(piece) {
            let id = Id::of(word);
            if !Member::from(id).is_in(&quoted) {
                (wording, letters) = (wording.and(id), letters + word.len());
            }
        }
    });
    (letters >= LEAST_WORDING).then_some(wording)
}
