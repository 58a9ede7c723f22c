//! A map that forgets.

use std::hash::Hash;

use lru::LruCache;

/// The `N` most recently used entries. Unlike a bounded `LruCache` it starts small, as most runs stay.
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

    /// Returns the value that `key` had.
    pub fn replace(&mut self, key: K, value: V) -> Option<V> {
        let before = self.0.put(key, value);
        self.shed();
        before
    }

    /// Returns the value that had to make room.
    pub fn put(&mut self, key: K, value: V) -> Option<V> {
        self.0.put(key, value);
        self.shed()
    }

    /// Takes out the least recently used value.
    pub fn pop(&mut self) -> Option<V> {
        self.0.pop_lru().map(|(_, value)| value)
    }

    fn shed(&mut self) -> Option<V> {
        if self.0.len() > N { self.pop() } else { None }
    }
}
