//! The lines that the model has seen lately.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::digest::hash;
use super::table::Hex;
use super::{bloom, scan};

const WORDS: usize = 512;
/// The lines in one generation. A full one takes about one new line in a hundred for a known one.
const GENERATION: u32 = 2048;
/// Fewer lines than this are known by chance too often.
const LEAST_LINES: u32 = 4;
/// Only this much of a result is remembered, and a longer one is always new.
const BYTES_READ: usize = 64 * 1024;

/// Remembers at least the last [`GENERATION`] different lines, in 8 KB.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lines {
    young: Filter,
    old: Filter,
    in_young: u32,
}

impl Lines {
    /// Remembers the lines of `text`, and says whether it has several and all were known.
    pub(super) fn absorb(&mut self, text: &[u8]) -> bool {
        if self.in_young >= GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.0.fill(0);
            self.in_young = 0;
        }
        let head = &text[..text.len().min(BYTES_READ)];
        let (mut start, mut lines, mut added, mut all_known) = (0, 0, 0, head.len() == text.len());
        let (young, old) = (&mut *self.young.0, &*self.old.0);
        let mut end_line = |end: usize| {
            if end > start && lines < GENERATION {
                let line = hash(&head[start..end]);
                let recent = bloom::insert(young, line);
                all_known &= recent | bloom::contains(old, line);
                added += u32::from(!recent);
                lines += 1;
            }
            start = end + 1;
        };
        scan::newlines(head, &mut end_line);
        end_line(head.len());
        self.in_young += added;
        all_known && (LEAST_LINES..GENERATION).contains(&lines)
    }
}

#[derive(Clone, Debug)]
struct Filter(Box<[u64; WORDS]>);

impl Default for Filter {
    fn default() -> Self {
        Self(Box::new([0; WORDS]))
    }
}

/// Saved as the words that are not zero, with their places, so that a short run has a small snapshot.
impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|&word| Hex(word)).enumerate().filter(|(_, word)| word.0 != 0))
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut filter = Self::default();
        for (place, Hex(word)) in Vec::<(usize, Hex)>::deserialize(deserializer)? {
            *filter.0.get_mut(place).ok_or_else(|| de::Error::custom("the guard's filter of lines is too long"))? =
                word;
        }
        Ok(filter)
    }
}
