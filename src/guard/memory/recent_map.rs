//! A map of bounded size, which forgets what has not been written for longest.

use hashbrown::HashTable;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::guard::packed;
use crate::guard::reading::{CallKey, Id};

/// A map holds at least this many of the keys that were written last, and at most twice as many.
pub(crate) const REMEMBERED: usize = 512;

const FIRST_CAPACITY: usize = 56;

/// A key that is already a hash.
pub(crate) trait Key: Copy + Ord {
    fn hash(self) -> u64;
}

impl Key for Id {
    fn hash(self) -> u64 {
        self.0
    }
}

impl Key for CallKey {
    fn hash(self) -> u64 {
        self.short().0
    }
}

/// Entries go into `young`. When it is full it becomes `old`, and what was in `old` is forgotten all at once.
#[derive(Clone, Debug)]
pub(crate) struct RecentMap<K, V> {
    young: HashTable<(K, V)>,
    old: HashTable<(K, V)>,
}

impl<K, V> Default for RecentMap<K, V> {
    fn default() -> Self {
        Self { young: HashTable::new(), old: HashTable::new() }
    }
}

impl<K: Key, V> RecentMap<K, V> {
    /// The map with these entries, or `None` if there are too many or they are not sorted by key.
    pub(crate) fn from_generations(young_and_old: [Vec<(K, V)>; 2]) -> Option<Self> {
        let [young, old] = young_and_old.map(|entries| {
            if entries.len() > REMEMBERED || !entries.is_sorted_by(|a, b| a.0 < b.0) {
                return None;
            }
            let mut generation = HashTable::with_capacity(entries.len());
            for entry in entries {
                generation.insert_unique(entry.0.hash(), entry, |entry: &(K, V)| entry.0.hash());
            }
            Some(generation)
        });
        Some(Self { young: young?, old: old? })
    }

    #[inline]
    pub(crate) fn get(&self, key: K) -> Option<&V> {
        let is_key = |entry: &(K, V)| entry.0 == key;
        self.young.find(key.hash(), is_key).or_else(|| self.old.find(key.hash(), is_key)).map(|entry| &entry.1)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = K> {
        self.young.iter().chain(&self.old).map(|entry| entry.0)
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        let Self { young, old } = self;
        if young.len() >= REMEMBERED {
            std::mem::swap(young, old);
            young.clear();
        }
        if young.is_empty() {
            // Growing from nothing would move every entry several times in a run's first rounds.
            young.reserve(FIRST_CAPACITY, |entry| entry.0.hash());
        }
        young.entry(key.hash(), |entry| entry.0 == key, |entry| entry.0.hash()).insert((key, value));
    }
}

/// Entries are saved in the order of their keys, so that equal guards have equal snapshots.
impl<K: Key + Serialize, V: Serialize> Serialize for RecentMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let young_and_old = [&self.young, &self.old].map(|generation| {
            let mut entries: Vec<&(K, V)> = generation.iter().collect();
            entries.sort_unstable_by_key(|entry| entry.0);
            entries
        });
        match serializer.is_human_readable() {
            true => packed::serialize(&young_and_old, serializer),
            false => young_and_old.serialize(serializer),
        }
    }
}

impl<'de, K: Key + DeserializeOwned, V: DeserializeOwned> Deserialize<'de> for RecentMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let young_and_old =
            if source.is_human_readable() { packed::deserialize(source) } else { Deserialize::deserialize(source) };
        Self::from_generations(young_and_old?)
            .ok_or_else(|| de::Error::custom("a list of digests is too long or out of order"))
    }
}
