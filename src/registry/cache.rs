//! The most recently used views. Those of filters that differ only in who is asking share one list of tools.

use std::hash::BuildHasher;
use std::num::NonZeroUsize;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap};
use lru::LruCache;

use super::view::Tools;
use super::{Filter, View};

/// Both maps are keyed by a hash, so that a lookup copies nothing of its filter. A hit is compared with the filter, so
/// two filters with one hash only displace each other.
///
/// Each method returns what it removed, for the registry to free after its lock.
#[derive(Debug)]
pub(super) struct ViewCache {
    hasher: DefaultHashBuilder,
    views: LruCache<u64, CachedView>,
    /// The selections that the cached views use.
    selections: HashMap<u64, Arc<Selection>>,
}

#[derive(Debug)]
struct CachedView {
    agent_id: String,
    binding: Option<u32>,
    selection: Arc<Selection>,
    view: View,
}

/// The tools that a filter admits, whoever asks.
#[derive(Debug)]
struct Selection {
    key: u64,
    filter: Filter,
    tools: Arc<Tools>,
}

/// A view that has left the cache, with its selection if no other view uses that.
pub(super) struct Removed {
    _view: View,
    _selection: Option<Arc<Selection>>,
}

impl ViewCache {
    pub(super) fn new(size: NonZeroUsize) -> Self {
        // Sized afterwards, so that a large bound reserves no memory.
        let mut views = LruCache::unbounded();
        views.resize(size);
        Self { hasher: DefaultHashBuilder::default(), views, selections: HashMap::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.views.len()
    }

    pub(super) fn get(&mut self, filter: &Filter) -> Option<View> {
        let cached = self.views.get(&self.hasher.hash_one(filter))?;
        let same_asker = cached.agent_id == filter.agent_id && cached.binding == filter.binding;
        (same_asker && cached.selection.filter.criteria() == filter.criteria()).then(|| cached.view.clone())
    }

    /// Caches a new view. `select` is called only if no cached view has the same criteria.
    pub(super) fn insert(&mut self, filter: &Filter, select: impl FnOnce() -> Arc<Tools>) -> (View, Option<Removed>) {
        let key = self.hasher.hash_one(filter.criteria());
        let known = self.selections.get(&key).filter(|known| known.filter.criteria() == filter.criteria());
        let selection =
            known.cloned().unwrap_or_else(|| Arc::new(Selection { key, filter: filter.clone(), tools: select() }));
        self.selections.insert(key, selection.clone());

        let view = View::new(selection.tools.clone());
        let cached =
            CachedView { agent_id: filter.agent_id.clone(), binding: filter.binding, selection, view: view.clone() };
        let evicted = self.views.push(self.hasher.hash_one(filter), cached);
        (view, evicted.map(|(_, evicted)| self.release(evicted)))
    }

    pub(super) fn remove_agent(&mut self, agent_id: &str) -> Vec<Removed> {
        let of_agent = self.views.iter().filter(|(_, cached)| cached.agent_id == agent_id);
        let keys: Vec<u64> = of_agent.map(|(&key, _)| key).collect();
        keys.iter().filter_map(|key| self.views.pop(key).map(|cached| self.release(cached))).collect()
    }

    /// An empty cache is left as it is, because registering comes in bursts.
    pub(super) fn remove_all(&mut self) -> Option<Self> {
        let size = self.views.cap();
        (!self.views.is_empty()).then(|| std::mem::replace(self, Self::new(size)))
    }

    fn release(&mut self, CachedView { selection, view, .. }: CachedView) -> Removed {
        // Only the cache holds selections, so the two references are this view's and the map's.
        let is_last_user = Arc::strong_count(&selection) == 2;
        Removed { _view: view, _selection: is_last_user.then(|| self.selections.remove(&selection.key)).flatten() }
    }
}
