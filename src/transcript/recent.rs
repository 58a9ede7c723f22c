//! A map that forgets its oldest entries, so that a long log takes no more memory than a short one.

use std::hash::Hash;

use lru::LruCache;

/// The `N` most recently used entries. A bounded `LruCache` would allocate for all `N` at once, and few logs need that.
pub struct Recent<K, V, const N: usize>(LruCache<K, V>);

impl<K: Hash + Eq, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self(LruCache::unbounded())
    }
}

impl<K: Hash + Eq, V, const N: usize> Recent<K, V, N> {
    pub fn get(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key)
    }

    /// Inserts an entry, and returns the value that `key` had before.
    pub fn replace(&mut self, key: K, value: V) -> Option<V> {
        let before = self.0.put(key, value);
        self.drop_excess();
        before
    }

    /// Inserts an entry, and returns the value that was dropped to make room for it.
    pub fn put(&mut self, key: K, value: V) -> Option<V> {
        self.0.put(key, value);
        self.drop_excess()
    }

    /// Takes out the least recently used value.
    pub fn pop(&mut self) -> Option<V> {
        self.0.pop_lru().map(|(_, value)| value)
    }

    fn drop_excess(&mut self) -> Option<V> {
        if self.0.len() > N { self.pop() } else { None }
    }
}
