//! A bounded map that forgets what has not been touched for longest.

use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A key that is already a hash.
pub(super) trait Key: Copy + Ord + Into<u128> + TryFrom<u128> {
    fn slot(self) -> u64 {
        self.into() as u64
    }
}

impl Key for u64 {}
impl Key for u128 {}

/// Holds at least the `N` keys touched last, and at most twice as many.
///
/// When the young generation is full the old one is dropped whole, so forgetting needs no bookkeeping per entry.
#[derive(Clone, Debug)]
pub(super) struct Table<K, V, const N: usize> {
    young: HashTable<(K, V)>,
    old: HashTable<(K, V)>,
}

impl<K, V, const N: usize> Default for Table<K, V, N> {
    fn default() -> Self {
        Self { young: HashTable::new(), old: HashTable::new() }
    }
}

impl<K: Key, V: Copy + Default, const N: usize> Table<K, V, N> {
    pub(super) fn get(&self, key: K) -> Option<&V> {
        let is_key = |entry: &(K, V)| entry.0 == key;
        self.young.find(key.slot(), is_key).or_else(|| self.old.find(key.slot(), is_key)).map(|entry| &entry.1)
    }

    /// The value of `key`, which is the default if it is not remembered.
    pub(super) fn touch(&mut self, key: K) -> &mut V {
        if self.young.len() >= N {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        let is_key = |entry: &(K, V)| entry.0 == key;
        let recall = || self.old.find(key.slot(), is_key).copied().unwrap_or((key, V::default()));
        &mut self.young.entry(key.slot(), is_key, |entry| entry.0.slot()).or_insert_with(recall).into_mut().1
    }
}

impl<K: Key, V: Serialize, const N: usize> Serialize for Table<K, V, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let generations = [&self.young, &self.old].map(|generation| {
            let mut entries: Vec<(Hex<K>, &V)> = generation.iter().map(|(key, value)| (Hex(*key), value)).collect();
            entries.sort_unstable_by_key(|entry| entry.0.0);
            entries
        });
        generations.serialize(serializer)
    }
}

impl<'de, K: Key, V: Deserialize<'de>, const N: usize> Deserialize<'de> for Table<K, V, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let generations = <[Vec<(Hex<K>, V)>; 2]>::deserialize(deserializer)?;
        if generations.iter().any(|entries| entries.len() > N || !entries.is_sorted_by(|a, b| a.0.0 < b.0.0)) {
            return Err(de::Error::custom("a table of the guard's evidence is too long or out of order"));
        }
        let [young, old] = generations.map(|entries| {
            let mut generation = HashTable::with_capacity(entries.len());
            for (Hex(key), value) in entries {
                generation.insert_unique(key.slot(), (key, value), |entry: &(K, V)| entry.0.slot());
            }
            generation
        });
        Ok(Self { young, old })
    }
}

/// A hash that is saved as hex digits, because many readers of JSON round a number this long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Hex<K = u64>(pub(super) K);

impl<K: Key> Serialize for Hex<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:01$x}", self.0.into(), 2 * size_of::<K>()))
    }
}

impl<'de, K: Key> Deserialize<'de> for Hex<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        let hash = u128::from_str_radix(&digits, 16).ok().and_then(|hash| K::try_from(hash).ok());
        hash.map(Self).ok_or_else(|| de::Error::custom("a digest in the guard's evidence is not in hex digits"))
    }
}
