//! Facts about a new result that is much like an earlier one. They are slow to read, so sizes are compared first.

use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::outline::{self, Outline};
use super::unfinished::says_unfinished;
use super::vocabulary::head;
use super::{Attempt, Familiar, Id, Kind, Lines, Returned, empty};

/// Two calls or results are worth comparing if their sizes differ by no more than this.
const SIMILAR_SIZE: usize = 48;
/// A longer call or result is not compared with that of another call.
const LONGEST_OUTLINED: usize = 1024;
/// The same, for two results of one call.
const LONGEST_GIST: usize = 32 * 1024;
/// Calls are compared closely from this one on, in a row of calls that are about as long as each other.
const FIRST_COMPARED: u8 = 4;
/// Two results open alike if this many bytes are equal.
const OPENING_BYTES: usize = 16;

/// What a glance at a call and its result shows. It decides whether a closer look is worth its time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Glance {
    pub args_size: u32,
    pub result_size: u32,
    /// A short hash of the result's first bytes.
    pub opening: u16,
    /// The rounds in a row, up to this one, whose calls and results were about as long as those before them.
    pub alike_in_size: u8,
}

impl Glance {
    pub(super) fn after(before: Self, attempt: &Attempt<'_>, returned: &Returned<'_>) -> Self {
        let size = |bytes: &[u8]| bytes.len().try_into().unwrap_or(u32::MAX);
        let (args_size, result_size) = (size(attempt.args), size(returned.text));
        let is_alike = is_similar(args_size, before.args_size) && is_similar(result_size, before.result_size);
        Self {
            args_size,
            result_size,
            opening: Id::of(head(returned.text, OPENING_BYTES)).0 as u16,
            alike_in_size: if is_alike { before.alike_in_size.saturating_add(1) } else { 1 },
        }
    }
}

fn is_similar(size: u32, other: u32) -> bool {
    size.abs_diff(other) as usize <= SIMILAR_SIZE
}

/// What is read of a call and its result when both are about as long as those before them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lookalike {
    pub outline: Outline,
    /// The call only prints a text of its own.
    pub only_prints: bool,
    /// The call had been made before, and each time it makes or sends something.
    pub makes_a_copy: bool,
    /// If the call is a search that found nothing, its first words.
    pub empty_search: Option<Vec<Member>>,
}

impl Lookalike {
    pub(super) fn read(
        attempt: &Attempt<'_>,
        returned: &Returned<'_>,
        is_tried: bool,
        glance: Glance,
    ) -> Option<Box<Self>> {
        const MOST_WORDS: usize = 32;
        let longest_result = if is_tried { LONGEST_GIST } else { LONGEST_OUTLINED };
        let is_short = attempt.args.len() <= LONGEST_OUTLINED && returned.text.len() <= longest_result;
        let is_alike = glance.alike_in_size >= FIRST_COMPARED;
        (is_short && is_alike && shows_all(returned)).then(|| {
            let words = || attempt.value_words().filter(|word| !word.is_number()).map(|word| Member::of(word.text));
            let is_empty_search = attempt.searches() && empty::finds_nothing(attempt, returned.text);
            Box::new(Self {
                outline: Outline::of(attempt, returned.text),
                only_prints: attempt.only_prints(),
                makes_a_copy: is_tried && attempt.creates(),
                empty_search: is_empty_search.then(|| words().take(MOST_WORDS).collect()),
            })
        })
    }
}

/// A call's latest result, if the model has made no edit since.
#[derive(Clone, Copy)]
pub(crate) struct LastResult {
    pub size: u32,
    pub gist: u32,
    pub rounds_ago: u32,
}

/// How a new result differs from the one that the same call had last.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Variation {
    /// A hash of the result without its nonces and the counters of its footer. It is 0 if that was not worked out.
    pub gist: u32,
    /// The gist is the same as last time, or every line has been seen.
    pub has_same_content: bool,
    pub is_shorter: bool,
}

impl Variation {
    pub(super) fn read(
        attempt: &Attempt<'_>,
        returned: &Returned<'_>,
        kind: Kind,
        lines: Option<&Lines>,
        last: LastResult,
        past: &impl Familiar,
    ) -> Self {
        let (text, size) = (returned.text, returned.text.len() as u32);
        let is_worth_a_gist = is_similar(size, last.size) && text.len() <= LONGEST_GIST;
        let gist = is_worth_a_gist.then(|| outline::gist(text, kind == Kind::Failure)).flatten();
        let gist = gist.map_or(0, |gist| gist.0 as u32);
        // The rows of a board or a map come back in ever new orders, and each order is a new position.
        let is_prose =
            || 3 * text.iter().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count() >= text.len();
        let is_reordered = || lines.is_some_and(|lines| lines.are_all(|line| past.has_line(line))) && is_prose();
        let has_same_content = (gist != 0 && gist == last.gist || is_reordered())
            && shows_all(returned)
            && (kind == Kind::Failure || !attempt.is_input() && !says_unfinished(returned));
        Self { gist, has_same_content, is_shorter: size < last.size }
    }
}

/// Whether the text is all there is to compare.
fn shows_all(returned: &Returned<'_>) -> bool {
    returned.state.is_none() && !returned.has_other_parts
}
