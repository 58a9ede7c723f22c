//! Calls and results without their counters and ids, to tell when only those have moved.

use serde::{Deserialize, Serialize};

use super::vocabulary::{Vocabulary, Word, words};
use super::{Attempt, Id, WordSet, mask};

/// With more random tokens and counters than this, a result is a list of them.
const MOST_DROPPED: usize = 6;
/// With less text than this around them, they are the answer itself.
const LEAST_KEPT_BYTES: usize = 64;
/// A call with this many words has more to it than a number.
const WORDY: usize = 6;

/// A call and its short result, in the forms in which the `counting` rule compares them with the round before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The words of both and the files that the call names, without any number or id.
    pub shape: Id,
    /// The call without its named counters, and with each of its words once.
    pub question: Id,
    /// The result without its counters and ids.
    pub answer: Id,
    /// The sum of the numbers in the result that the call did not supply. One byte shows whether it counts up.
    pub sum: u8,
    pub is_wordy: bool,
}

impl Outline {
    pub(super) fn of(attempt: &Attempt<'_>, text: &[u8]) -> Self {
        let (call_shape, Question { id: question, .. }) = outline_call(attempt);
        let (text, masked_parts) = masked(text);
        let result = ResultOutline::of(&text);
        // An id by itself, or a list of them, is what was asked for.
        let ids_are_content = result.kept_bytes == 0 || masked_parts + result.dropped + result.ids > MOST_DROPPED;
        Self {
            shape: call_shape.and(result.shape),
            question,
            answer: if ids_are_content { Id::of(&text) } else { result.without_ids },
            sum: sum_of_own_numbers(attempt, &text),
            is_wordy: attempt.value_words().filter(|word| !word.has_digit()).count() >= WORDY,
        }
    }
}

/// All that a call asks.
pub(crate) struct Question {
    /// It stays the same when a named counter moves, when a no-op is added again, and when words change places.
    pub id: Id,
    pub has_counter: bool,
    /// What looks like a counter may be the thing that the call acts on, as in `"pull_request_id": 7`.
    pub may_name_a_thing: bool,
}

pub(crate) fn question(attempt: &Attempt<'_>) -> Question {
    outline_call(attempt).1
}

fn outline_call(attempt: &Attempt<'_>) -> (Id, Question) {
    static COUNTERS: Vocabulary = Vocabulary::of("attempt try retry retries iteration revision nonce");
    // In prose, "step 3" is as likely to name a piece of work.
    static COUNTERS_AS_ARGUMENTS: Vocabulary =
        Vocabulary::of("step turn round seq sequence counter request ts timestamp");
    let (mut shape, mut question, mut name) = (WordSet::default(), WordSet::default(), Word::default());
    let (mut has_counter, mut may_name_a_thing) = (false, false);
    for word in words(attempt.args) {
        if !word.has_digit() {
            shape.add(word.text);
            // The name is `request` in `request_id`, and `step` in `stepNumber`.
            if !(word.is("id") || word.is("number") || word.is("count")) {
                name = word;
            }
        }
        let is_assigned = name.gap.ends_with(b"-") || word.gap.iter().any(|byte| b":=-".contains(byte));
        let is_counter = COUNTERS.has(name.text) || is_assigned && COUNTERS_AS_ARGUMENTS.has(name.text);
        if word.has_digit() && is_counter {
            has_counter = true;
            may_name_a_thing |= may_be_a_thing(name, attempt.tool);
        } else {
            question.add(word.text);
        }
    }
    let tool = attempt.tool_id();
    let question = Question { id: tool.and(question.id()), has_counter, may_name_a_thing };
    (tool.and(shape.id()).and(attempt.files().unwrap_or_default()), question)
}

/// Whether a counter's name ends a longer one, is what the tool is named for, or often stands before a thing's id.
fn may_be_a_thing(name: Word<'_>, tool: &str) -> bool {
    static THINGS: Vocabulary = Vocabulary::of("ts timestamp revision request retry");
    let ends_longer_name = matches!(name.gap, b"" | b"_" | b"-");
    ends_longer_name
        || THINGS.has(name.text)
        || words(tool.as_bytes()).any(|word| word.text.eq_ignore_ascii_case(name.text))
}

/// An id for a result without its random tokens and the counters of a footer, if that leaves its substance.
pub(super) fn gist(text: &[u8], is_failure: bool) -> Option<Id> {
    let outline = ResultOutline::of(&masked(text).0);
    let has_substance = is_failure || outline.kept_bytes >= LEAST_KEPT_BYTES;
    (has_substance && (1..=MOST_DROPPED).contains(&outline.dropped)).then_some(outline.gist)
}

#[derive(Default)]
struct ResultOutline {
    /// All but the words that have a digit.
    shape: Id,
    /// All but random tokens and counters.
    gist: Id,
    /// The same, and without the numbers that are labelled as ids.
    without_ids: Id,
    kept_bytes: usize,
    dropped: usize,
    ids: usize,
}

impl ResultOutline {
    fn of(text: &[u8]) -> Self {
        let (mut outline, mut is_under_heading) = (Self::default(), false);
        for field in fields(text) {
            let has_digit = field.iter().any(u8::is_ascii_digit);
            let is_bookkeeping = (has_digit || field.starts_with(b"#")) && is_bookkeeping(field);
            // A heading such as "Current cost" has its number on the next line.
            let counts = std::mem::replace(&mut is_under_heading, is_bookkeeping && !has_digit) && field.len() <= 16
                || is_bookkeeping;
            if !has_digit {
                outline.shape = outline.shape.and(Id::of(field));
                outline.keep(field, false);
            } else {
                outline.add_words(field, counts);
                outline.dropped += usize::from(counts);
            }
        }
        outline
    }

    /// Of a field that `counts`, only the words are kept.
    fn add_words(&mut self, field: &[u8], counts: bool) {
        let (mut kept_from, mut is_id) = (0, false);
        for word in words(field) {
            let end = field.len() - word.rest.len();
            is_id |= word.is("id");
            if word.has_digit() {
                let between = &field[kept_from..end - word.text.len()];
                self.shape = self.shape.and(Id::of(between));
                self.keep(between, false);
                if is_random(word.text) {
                    self.dropped += 1;
                } else if !counts {
                    self.keep(word.text, is_id);
                }
                kept_from = end;
            }
        }
        self.shape = self.shape.and(Id::of(&field[kept_from..]));
        self.keep(&field[kept_from..], false);
    }

    fn keep(&mut self, piece: &[u8], is_id: bool) {
        let id = Id::of(piece);
        (self.gist, self.kept_bytes) = (self.gist.and(id), self.kept_bytes + piece.len());
        if is_id {
            self.ids += 1;
        } else {
            self.without_ids = self.without_ids.and(id);
        }
    }
}

/// The lines of a text, and the members of JSON that stands on one line.
pub(super) fn fields(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let separator = |at: usize| match text[at..] {
            [b'\n' | b'{' | b'}', ..] | [b',', b'"' | b'\'', ..] => Some((at, at + 1)),
            [b'\\', b'n', ..] | [b',', b' ', b'"' | b'\'', ..] => Some((at, at + 2)),
            _ => None,
        };
        let (end, next) = (0..text.len()).find_map(separator).unwrap_or((text.len(), text.len()));
        let (field, is_last) = (&text[..end], text.is_empty());
        text = &text[next..];
        (!is_last).then_some(field)
    })
}

/// Whether a line counts what the agent has used, as `Tokens used: 1200` and `[step 7 of 50]` do.
fn is_bookkeeping(field: &[u8]) -> bool {
    static USAGE: Vocabulary = Vocabulary::of(
        "token tokens call calls turn turns attempt attempts budget context credits quota nonce invocation",
    );
    // Outside brackets and headings, these are as likely to tell how far a job has come.
    static STEPS: Vocabulary = Vocabulary::of("step steps iteration round request requests cost used usage");
    let is_bracketed =
        matches!(field.trim_ascii(), [b'[', .., b']'] | [b'(', .., b')'] | [b'<', .., b'>'] | [b'#', ..]);
    field.len() <= 160 && (USAGE.is_in(field) || is_bracketed && STEPS.is_in(field))
}

/// Whether a word looks drawn at random, as `dd65513d` and `x7Kq29Lm` do, and `utf8mb` and `sample0042` do not.
pub(super) fn is_random(word: &[u8]) -> bool {
    if word.len() < 6 {
        return false;
    }
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    let is_hex = word.len() >= 8 && word.iter().all(u8::is_ascii_hexdigit) && changes > 0;
    is_hex || changes >= 3 && word.iter().any(u8::is_ascii_digit)
}

fn sum_of_own_numbers(attempt: &Attempt<'_>, text: &[u8]) -> u8 {
    let mut supplied: Vec<&[u8]> = words(attempt.args).filter(Word::is_number).map(|word| word.text).collect();
    let mut is_own = |number: &[u8]| {
        let place = supplied.iter().position(|supplied| *supplied == number);
        place.map(|place| supplied.swap_remove(place)).is_none()
    };
    // The first group of a UUID is no counter, even if it happens to be all digits.
    let numbers = words(text).filter(|word| word.is_number() && !word.rest.starts_with(b"-"));
    let value =
        |word: Word<'_>| word.text.iter().fold(0u8, |value, digit| value.wrapping_mul(10).wrapping_add(digit - b'0'));
    numbers.filter(|word| is_own(word.text)).map(value).fold(0, u8::wrapping_add)
}

/// The text without its volatile parts, and how many there were.
fn masked(text: &[u8]) -> (Vec<u8>, usize) {
    let mut kept = Vec::with_capacity(text.len());
    let masked_parts = mask::stable_pieces(text, &mut |piece| kept.extend_from_slice(piece));
    (kept, masked_parts)
}
