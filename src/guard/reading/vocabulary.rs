//! Finds known words in a text. The vocabularies are English, as nearly all that tools say is.

/// A short list of words, in lower case.
pub(super) struct Vocabulary {
    words: &'static str,
    /// For each first letter, a bit for each length that a word with that letter has. It rules out most words at once.
    lengths: [u32; 32],
    /// For each first letter, where the first word with it begins.
    starts: [u16; 32],
}

impl Vocabulary {
    /// `words` has one space between each two.
    pub(super) const fn of(words: &'static str) -> Self {
        let mut vocabulary = Self { words, lengths: [0; _], starts: [0; _] };
        let (bytes, mut start, mut end) = (words.as_bytes(), 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                let letter = bytes[start] as usize % 32;
                if vocabulary.lengths[letter] == 0 {
                    vocabulary.starts[letter] = start as u16;
                }
                vocabulary.lengths[letter] |= 1 << (end - start);
                start = end + 1;
            }
            end += 1;
        }
        vocabulary
    }

    #[inline]
    pub(super) fn has(&self, word: &[u8]) -> bool {
        let could_be = |first: &u8| word.len() < 32 && self.lengths[usize::from(first % 32)] >> word.len() & 1 == 1;
        word.first().is_some_and(could_be) && self.lists(word)
    }

    fn lists(&self, word: &[u8]) -> bool {
        let rest = &self.words.as_bytes()[usize::from(self.starts[usize::from(word[0] % 32)])..];
        rest.split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word))
    }

    pub(super) fn is_in(&self, text: &[u8]) -> bool {
        words(text).any(|word| self.has(word.text))
    }
}

/// A run of letters and digits, with the text on either side of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Word<'a> {
    /// All that lies between the word before and this one.
    pub gap: &'a [u8],
    pub text: &'a [u8],
    pub rest: &'a [u8],
}

impl Word<'_> {
    pub(super) fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word.as_bytes())
    }

    pub(super) fn has_digit(&self) -> bool {
        self.text.iter().any(u8::is_ascii_digit)
    }

    pub(super) fn is_number(&self) -> bool {
        !self.text.is_empty() && self.text.iter().all(u8::is_ascii_digit)
    }

    /// Whether it is a key or a part of one, as `top` is in `"top_k": 5`.
    pub(super) fn is_in_key(&self) -> bool {
        let rest_of_name = self.rest.iter().take(32).take_while(|&&byte| class(byte) != 0 || byte == b'_').count();
        Self { rest: &self.rest[rest_of_name..], ..*self }.ends_key()
    }

    /// Whether it ends a key in JSON, or in a Python dictionary.
    pub(super) fn ends_key(&self) -> bool {
        matches!(self.rest, [b'"' | b'\'', b':', ..] | [b'\\', b'"', b':', ..])
    }
}

/// The words of prose, code or JSON. `exitCode` and `exit_code` are two words, and the `n` of an escaped newline is none.
pub(super) fn words(text: &[u8]) -> Words<'_> {
    Words { rest: text, letters_left: 0 }
}

pub(super) struct Words<'a> {
    rest: &'a [u8],
    /// What is left of a run of letters that is being split at its capitals.
    letters_left: usize,
}

const LOWER: u8 = 1;
const UPPER: u8 = 2;
const DIGIT: u8 = 4;

/// It is 0 for a byte that is no part of a word. All that is not ASCII counts as a letter.
fn class(byte: u8) -> u8 {
    static CLASSES: [u8; 256] = {
        let (mut classes, mut byte) = ([LOWER; 256], 0u8);
        while byte.is_ascii() {
            classes[byte as usize] = match byte {
                b'a'..=b'z' => LOWER,
                b'A'..=b'Z' => UPPER,
                b'0'..=b'9' => DIGIT,
                _ => 0,
            };
            byte += 1;
        }
        classes
    };
    CLASSES[usize::from(byte)]
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline]
    fn next(&mut self) -> Option<Word<'a>> {
        let (text, mut start) = (self.rest, 0);
        while class(*text.get(start)?) == 0 {
            start += if matches!(text[start..], [b'\\', b'n' | b'r' | b't' | b'\\', ..]) { 2 } else { 1 };
        }
        let (gap, run) = text.split_at(start);
        let mut length = self.letters_left;
        if length == 0 {
            let mut later_classes = 0;
            length = 1 + run[1..]
                .iter()
                .map(|&byte| class(byte))
                .take_while(|&it| it != 0)
                .inspect(|it| later_classes |= it)
                .count();
            // With a digit in it, the run is more likely an id than a name.
            if later_classes == LOWER | UPPER && class(run[0]) != DIGIT {
                self.letters_left = length;
            }
        }
        if self.letters_left > 0 {
            length = (1..length).find(|&at| class(run[at - 1]) == LOWER && class(run[at]) == UPPER).unwrap_or(length);
            self.letters_left -= length;
        }
        let (word, rest) = run.split_at(length);
        self.rest = rest;
        Some(Word { gap, text: word, rest })
    }
}

/// Each word together with the one before it. The first comes with an empty word.
pub(super) fn word_pairs(text: &[u8]) -> impl Iterator<Item = (Word<'_>, Word<'_>)> {
    words(text).scan(Word::default(), |before, word| Some((std::mem::replace(before, word), word)))
}

pub(super) fn head(text: &[u8], bytes: usize) -> &[u8] {
    &text[..text.len().min(bytes)]
}

pub(super) fn tail(text: &[u8], bytes: usize) -> &[u8] {
    &text[text.len().saturating_sub(bytes)..]
}
