//! A map whose latest changes can be taken back.

use serde::{Deserialize, Serialize};

use super::{Key, RecentMap};

/// Changes wait in a short list until they are kept or undone. Only what was kept is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(
    transparent,
    bound(serialize = "RecentMap<K, V>: Serialize", deserialize = "RecentMap<K, V>: Deserialize<'de>")
)]
pub(crate) struct DraftMap<K, V> {
    kept: RecentMap<K, V>,
    #[serde(skip, default = "Vec::new")]
    draft: Vec<(K, V)>,
}

impl<K, V> From<RecentMap<K, V>> for DraftMap<K, V> {
    fn from(kept: RecentMap<K, V>) -> Self {
        Self { kept, draft: Vec::new() }
    }
}

impl<K, V> Default for DraftMap<K, V> {
    fn default() -> Self {
        RecentMap::default().into()
    }
}

impl<K: Key, V> DraftMap<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: K) -> Option<&V> {
        self.draft.iter().rfind(|entry| entry.0 == key).map(|entry| &entry.1).or_else(|| self.kept.get(key))
    }

    #[inline]
    pub(super) fn insert(&mut self, key: K, value: V) {
        self.draft.push((key, value));
    }

    pub(super) fn kept_keys(&self) -> impl Iterator<Item = K> {
        self.kept.keys()
    }

    pub(super) fn keep(&mut self) {
        self.draft.drain(..).for_each(|(key, value)| self.kept.insert(key, value));
    }

    pub(super) fn undo(&mut self) {
        self.draft.clear();
    }
}
