//! Tells a result that holds nothing from one that holds something.

use super::vocabulary::{Vocabulary, Word, word_pairs, words};
use super::{Attempt, WordSet};

/// A longer result has something in it.
const LONGEST_EMPTY: usize = 512;

/// The words of the frame that a tool puts around its output.
static WRAPPER: Vocabulary = Vocabulary::of(
    "output stdout stderr result results content exit exited return returncode code status signal error with process \
     group pid pgid pids background wall time duration seconds ms chunk id original token count command directory root \
     completed finished the none empty null no true false ok success data items hits matches total query",
);

/// Whether the result has no words but those of a tool's frame and those of the call.
pub(super) fn is_silent(attempt: &Attempt<'_>, text: &[u8]) -> bool {
    text.len() <= LONGEST_EMPTY && own_words(attempt, text).all(|(before, word)| is_frame(before, word))
}

/// Whether the result is silent, or says that nothing was found.
pub(super) fn finds_nothing(attempt: &Attempt<'_>, text: &[u8]) -> bool {
    static NONE: Vocabulary = Vocabulary::of("no not 0 zero t any");
    static FINDINGS: Vocabulary = Vocabulary::of(
        "result results match matches matching found find hit hits file files item items record records rows \
         documents relevant search",
    );
    let mut words_since_none = usize::MAX;
    let says_so = |word: Word<'_>| {
        // As in "No good search result".
        words_since_none = if NONE.has(word.text) { 0 } else { words_since_none.saturating_add(1) };
        word.is("nothing") || words_since_none <= 3 && word.gap == b" " && FINDINGS.has(word.text)
    };
    let is_empty_list = || {
        let is_plain = |word: Word<'_>| word.is_number() || word.is_in_key() || WRAPPER.has(word.text);
        memchr::memmem::find(text, b"[]").is_some() && own_words(attempt, text).all(|(_, word)| is_plain(word))
    };
    text.len() <= LONGEST_EMPTY && (words(text).any(says_so) || is_empty_list() || is_silent(attempt, text))
}

fn own_words<'a>(attempt: &Attempt<'_>, text: &'a [u8]) -> impl Iterator<Item = (Word<'a>, Word<'a>)> {
    let quoted = WordSet::of_words(words(attempt.args).map(|word| word.text));
    word_pairs(text).filter(move |(_, word)| !quoted.has(word.text))
}

fn is_frame(before: Word<'_>, word: Word<'_>) -> bool {
    static COUNTS: Vocabulary = Vocabulary::of("output stdout result results data items hits matches total");
    let labels_it = WRAPPER.has(before.text) && (!COUNTS.has(before.text) || word.is("0"));
    // A value such as an exit code, or the fraction of a duration.
    let is_value = (word.has_digit() || before.is("id")) && (labels_it || before.is_number() && word.gap == b".");
    is_value || WRAPPER.has(word.text)
}
