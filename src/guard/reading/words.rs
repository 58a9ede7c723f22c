//! Texts as words, to tell a rewording from a different approach.

use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::outline::is_random;
use super::{Attempt, Id, Returned, mask, rejection, scan};

/// Only this much of a text is split into words.
const MOST_BYTES: usize = 1024;
/// Two failures need this many letters in common to be called alike.
const LEAST_WORDING: usize = 16;

/// Gives `visit` each run of letters and digits in the first [`MOST_BYTES`] of `text`.
pub(super) fn for_each_word(text: &[u8], mut visit: impl FnMut(&[u8])) {
    let (text, mut start) = (&text[..text.len().min(MOST_BYTES)], None);
    scan::word_edges(text, &mut |edges| {
        for &edge in &*edges {
            match start.take() {
                Some(start) => visit(&text[start..edge]),
                None => start = Some(edge),
            }
        }
    });
    if let Some(start) = start {
        visit(&text[start..]);
    }
}

/// The words of a call, as a Bloom filter.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WordSet(pub [u64; 32]);

impl WordSet {
    pub(super) fn of_call(attempt: &Attempt<'_>) -> Self {
        let mut filter = [0; _];
        for text in [attempt.tool.as_bytes(), attempt.args] {
            for_each_word(text, |word| _ = Member::of(word).add_to(&mut filter));
        }
        Self(filter)
    }

    pub(super) fn of_words<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut set = Self::default();
        words.for_each(|word| set.add(word));
        set
    }

    pub(super) fn add(&mut self, word: &[u8]) {
        Member::of(word).add_to(&mut self.0);
    }

    pub(super) fn has(&self, word: &[u8]) -> bool {
        Member::of(word).is_in(&self.0)
    }

    pub(super) fn id(&self) -> Id {
        self.0.iter().copied().map(Id).fold(Id::default(), Id::and)
    }

    /// Whether at least four in five of the words of `args` are in the set.
    pub(crate) fn covers_most_of(&self, args: &[u8]) -> bool {
        let (mut known, mut all) = (0, 0);
        for_each_word(args, |word| (known, all) = (known + usize::from(self.has(word)), all + 1));
        5 * known >= 4 * all
    }
}

/// An id for the words of a failure, without those that it quotes from the call.
///
/// "No module named foo" after `import foo` has the same wording as "No module named bar" after `import bar`.
/// Of a long rejection, only the opening counts. It is `None` for other long texts, and if too few words are left.
pub(super) fn wording(attempt: &Attempt<'_>, returned: &Returned<'_>) -> Option<Id> {
    let of = |text| own_wording(attempt, text, returned.state_id());
    let of_whole = || (returned.text.len() <= MOST_BYTES).then(|| of(returned.text)).flatten();
    rejection::reason(attempt, returned.text).and_then(of).or_else(of_whole)
}

fn own_wording(attempt: &Attempt<'_>, text: &[u8], state: Id) -> Option<Id> {
    let WordSet(quoted) = WordSet::of_call(attempt);
    let (mut wording, mut letters) = (state, 0);
    mask::stable_pieces(text, &mut |piece| {
        for_each_word(piece, |word| {
            let id = Id::of(word);
            if !Member::from(id).is_in(&quoted) && !is_random(word) {
                (wording, letters) = (wording.and(id), letters + word.len());
            }
        });
    });
    (letters >= LEAST_WORDING).then_some(wording)
}
