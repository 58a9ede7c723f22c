//! An immutable subset of a registry.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Entry;

/// The tools that one agent may see and call, sorted by name.
///
/// A view never changes and keeps its tools alive, whatever happens to the registry. Clones are cheap, and two views
/// are equal when they are the same view.
#[derive(Clone, Debug)]
pub struct View(pub(crate) Arc<Identity>);

/// Its address tells one view from another that shares its tools.
#[derive(Debug)]
pub(crate) struct Identity {
    tools: Arc<Tools>,
}

#[derive(Debug)]
pub(super) struct Tools {
    sorted: Vec<Entry>,
    /// It has its own copies of the names, so that a lookup follows one pointer and not three.
    positions: HashMap<Arc<str>, usize>,
}

impl Tools {
    pub(super) fn new(sorted: Vec<Entry>) -> Arc<Self> {
        let positions = sorted.iter().enumerate().map(|(position, entry)| (entry.name().into(), position)).collect();
        Arc::new(Self { sorted, positions })
    }
}

impl View {
    pub(super) fn new(tools: Arc<Tools>) -> Self {
        Self(Arc::new(Identity { tools }))
    }

    /// The tools, sorted by name: an unstable order would defeat providers' prompt caches.
    pub fn tools(&self) -> &[Entry] {
        &self.0.tools.sorted
    }

    /// The tool with this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.find(name).map(|(_, position)| &self.0.tools.sorted[position])
    }

    /// The tool's name, to share, and its position.
    pub(crate) fn find(&self, name: &str) -> Option<(&Arc<str>, usize)> {
        self.0.tools.positions.get_key_value(name).map(|(name, &position)| (name, position))
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for View {}
