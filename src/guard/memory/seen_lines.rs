//! The lines that the model has seen lately.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::guard::packed;
use crate::guard::reading::Lines;
use crate::guard::reading::bloom::Member;

/// The lines that one filter holds. When it is full, it takes about one new line in a hundred for a known one.
const LINES_IN_A_FILTER: u32 = 2048;

/// Remembers at least the last 2,048 different lines. The latest additions can be taken back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct SeenLines {
    filters: Box<Filters>,
    /// The lines of the latest result wait here. Most rounds have one result, and then there is nothing to take back.
    #[serde(skip)]
    latest: Vec<Member>,
    #[serde(skip)]
    has_latest: bool,
    /// The filters as they were last kept, if they have changed since.
    #[serde(skip)]
    kept: Option<Box<Filters>>,
}

impl From<Filters> for SeenLines {
    fn from(filters: Filters) -> Self {
        Self { filters: Box::new(filters), ..Self::default() }
    }
}

impl SeenLines {
    /// Remembers `lines`. Says whether there are several, and the model had seen every one.
    pub(super) fn take_in(&mut self, lines: &Lines) -> bool {
        if std::mem::replace(&mut self.has_latest, true) {
            self.kept.get_or_insert_with(|| self.filters.clone());
            self.filters.add(&self.latest);
        }
        self.latest.clone_from(&lines.hashes);
        lines.are_all(|line| self.filters.has(line))
    }

    /// Whether a line was seen in a round that has been kept.
    pub(super) fn has(&self, line: Member) -> bool {
        self.kept.as_ref().unwrap_or(&self.filters).has(line)
    }

    pub(super) fn keep(&mut self) {
        self.kept = None;
        if std::mem::take(&mut self.has_latest) {
            self.filters.add(&self.latest);
        }
    }

    pub(super) fn undo(&mut self) {
        self.has_latest = false;
        if let Some(kept) = self.kept.take() {
            self.filters = kept;
        }
    }
}

/// Lines go into `young`. When it is full it becomes `old`, and what was in `old` is forgotten.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Filters {
    pub young: Filter,
    pub old: Filter,
    pub in_young: u32,
}

impl Filters {
    pub(super) fn has(&self, line: Member) -> bool {
        // Adding to a full filter will drop the old one, so that one no longer counts.
        line.is_in(&self.young.0) || self.in_young < LINES_IN_A_FILTER && line.is_in(&self.old.0)
    }

    pub(super) fn add(&mut self, lines: &[Member]) {
        if self.in_young >= LINES_IN_A_FILTER {
            (self.old, self.in_young) = (std::mem::take(&mut self.young), 0);
        }
        self.in_young += lines.iter().map(|line| u32::from(line.add_to(&mut self.young.0))).sum::<u32>();
    }
}

/// A Bloom filter of 4 KB.
#[derive(Clone, Debug)]
pub(crate) struct Filter(pub [u64; 512]);

impl Default for Filter {
    fn default() -> Self {
        Self([0; _])
    }
}

/// It is saved as the distances between the bits that are set, so that a short run has a small snapshot.
impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut distances, mut previous) = (Vec::new(), 0);
        for (first_bit, mut word) in (0u16..).step_by(64).zip(self.0.iter().copied()) {
            while word != 0 {
                let bit = first_bit + word.trailing_zeros() as u16;
                distances.push(bit - previous);
                (previous, word) = (bit, word & (word - 1));
            }
        }
        packed::serialize(&distances, serializer)
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let (mut words, mut bit) = ([0u64; _], 0);
        for distance in packed::deserialize::<Vec<u16>, D>(source)? {
            bit += usize::from(distance);
            let word = words.get_mut(bit / 64).ok_or_else(|| de::Error::custom("the filter of lines is too long"))?;
            *word |= 1 << (bit % 64);
        }
        Ok(Self(words))
    }
}
