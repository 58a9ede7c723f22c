//! A map of bounded size, which forgets what has not been written for longest.

use std::sync::Arc;

use hashbrown::HashTable;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::guard::packed;
use crate::guard::reading::{CallKey, Id};

/// A map holds at least this many of the keys that were written last, and at most twice as many.
pub(crate) const REMEMBERED: usize = 512;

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

/// A clone is cheap, so that the guard can try out a round on a copy of itself: it shares the entries of the original,
/// and keeps its own changes in a short list. Such a copy is never saved.
#[derive(Clone, Debug)]
pub(crate) struct RecentMap<K, V> {
    shared: Arc<Generations<K, V>>,
    changes: Vec<(K, V)>,
}

/// Entries go into `young`. When it is full it becomes `old`, and what was in `old` is forgotten all at once.
#[derive(Debug)]
struct Generations<K, V> {
    young: HashTable<(K, V)>,
    old: HashTable<(K, V)>,
}

impl<K, V> Default for RecentMap<K, V> {
    fn default() -> Self {
        Self { shared: Arc::new(Generations { young: HashTable::new(), old: HashTable::new() }), changes: Vec::new() }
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
        Some(Self { shared: Arc::new(Generations { young: young?, old: old? }), changes: Vec::new() })
    }

    #[inline]
    pub(crate) fn get(&self, key: K) -> Option<&V> {
        let is_key = |entry: &(K, V)| entry.0 == key;
        let changed = self.changes.iter().rfind(|entry| is_key(entry));
        let Generations { young, old } = &*self.shared;
        Some(&changed.or_else(|| young.find(key.hash(), is_key)).or_else(|| old.find(key.hash(), is_key))?.1)
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        let Some(Generations { young, old }) = Arc::get_mut(&mut self.shared) else {
            return self.changes.push((key, value));
        };
        if young.len() >= REMEMBERED {
            std::mem::swap(young, old);
            young.clear();
        }
        young.entry(key.hash(), |entry| entry.0 == key, |entry| entry.0.hash()).insert((key, value));
    }
}

/// Entries are saved in the order of their keys, so that equal guards have equal snapshots.
impl<K: Key + Serialize, V: Serialize> Serialize for RecentMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let young_and_old = [&self.shared.young, &self.shared.old].map(|generation| {
            let mut entries: Vec<&(K, V)> = generation.iter().collect();
            entries.sort_unstable_by_key(|entry| entry.0);
            entries
        });
        packed::serialize(&young_and_old, serializer)
    }
}

impl<'de, K: Key + DeserializeOwned, V: DeserializeOwned> Deserialize<'de> for RecentMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::from_generations(packed::deserialize(source)?)
            .ok_or_else(|| de::Error::custom("a list of digests is too long or out of order"))
    }
}
