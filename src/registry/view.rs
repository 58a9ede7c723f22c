//! An immutable subset of a registry.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Entry;

/// The tools that one agent may see and call, sorted by name.
///
/// A view never changes and keeps its tools alive, whatever happens to the registry. Clones are cheap, and two views
/// are equal when they are the same view.
#[derive(Clone, Debug)]
pub struct View(pub(crate) Arc<Tools>);

#[derive(Debug)]
pub(crate) struct Tools {
    sorted: Vec<Entry>,
    positions: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl View {
    pub(super) fn new(sorted: Vec<Entry>) -> Self {
        let hasher = DefaultHashBuilder::default();
        let hash = |&position: &usize| hasher.hash_one(sorted[position].name());
        let mut positions = HashTable::with_capacity(sorted.len());
        for position in 0..sorted.len() {
            positions.insert_unique(hash(&position), position, hash);
        }
        Self(Arc::new(Tools { sorted, positions, hasher }))
    }

    /// The tools, sorted by name: an unstable order would defeat providers' prompt caches.
    pub fn tools(&self) -> &[Entry] {
        &self.0.sorted
    }

    /// The tool with this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.position(name).map(|position| &self.0.sorted[position])
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        let Tools { sorted, positions, hasher } = &*self.0;
        positions.find(hasher.hash_one(name), |&position| sorted[position].name() == name).copied()
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for View {}
