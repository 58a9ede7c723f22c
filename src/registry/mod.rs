//! The registry of tools and sources, and the views that agents get of it.

mod cache;
mod declaration;
mod entry;
mod fault;
mod filter;
mod schema;
mod view;

use std::any::Any;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};

pub(crate) use declaration::FORMAT_NAMES;
pub(crate) use declaration::check_ignored_arguments;
pub use declaration::{Access, Declaration};
pub use entry::Entry;
pub(crate) use entry::Handler;
pub(crate) use fault::ArgumentFault;
pub use filter::{Filter, Mode};
pub use view::View;

use crate::sync::lock;
use crate::{Error, ErrorKind, Result};
use cache::ViewCache;
use entry::Checked;
use schema::Validator;
use view::Tools;

/// How a [`Registry`] behaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegistryOptions {
    /// How many views are cached; the least recently used goes first. The default is 1,024.
    pub view_cache_size: NonZeroUsize,
    /// Refuse calls whose arguments break their tool's schema. Needs the `schema` feature.
    pub validate_arguments: bool,
}

impl Default for RegistryOptions {
    fn default() -> Self {
        Self { view_cache_size: const { NonZeroUsize::new(1024).unwrap() }, validate_arguments: false }
    }
}

/// The tools and sources of a host. It may be shared between threads.
#[derive(Debug)]
pub struct Registry {
    validate_arguments: bool,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    tools: HashMap<String, Entry>,
    sources: HashMap<String, Members>,
    /// The view of all tools, sorted once and then filtered for every other view.
    everything: Option<View>,
    cache: ViewCache,
}

/// A source's tools. It holds the handler itself, because a source may have no tools.
#[derive(Debug)]
struct Members {
    names: Vec<String>,
    handler: Arc<Handler>,
}

/// What a set of declarations is registered as.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Tool,
    NewSource(&'a str),
    ReplacedSource(&'a str),
}

impl Default for Registry {
    fn default() -> Self {
        Self::empty(&RegistryOptions::default())
    }
}

impl Registry {
    /// An empty registry with default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty registry. Fails if the options ask for validation in a build without it.
    pub fn with_options(options: &RegistryOptions) -> Result<Self> {
        if options.validate_arguments {
            schema::check_available()?;
        }
        Ok(Self::empty(options))
    }

    fn empty(options: &RegistryOptions) -> Self {
        let cache = ViewCache::new(options.view_cache_size);
        let state = State { tools: HashMap::new(), sources: HashMap::new(), everything: None, cache };
        Self { validate_arguments: options.validate_arguments, state: Mutex::new(state) }
    }

    /// Registers all of `declarations` or none. On an error, `handler` is handed back untouched.
    ///
    /// `erase` gets the handler that this one replaces. It runs under the lock, so no other change can come between.
    pub(crate) fn insert<T>(
        &self,
        owner: Owner<'_>,
        declarations: Vec<Declaration>,
        handler: T,
        erase: impl FnOnce(T, Option<&Handler>) -> Box<dyn Any + Send + Sync>,
    ) -> Result<(), (Error, T)> {
        let checked: Vec<_> = match declarations.into_iter().map(|tool| self.check(tool)).collect() {
            Ok(checked) => checked,
            Err(error) => return Err((error, handler)),
        };
        let names: Vec<String> = checked.iter().map(|tool| tool.declaration.name.clone()).collect();
        self.change(|state| {
            let source = match state.check_vacancy(owner, &names) {
                Ok(source) => source,
                Err(error) => return Err((error, handler)),
            };
            let replaced = source.and_then(|name| state.remove_source(name));
            let implementation = erase(handler, replaced.as_ref().map(|(members, _)| &*members.handler));
            let handler = Arc::new(Handler { source: source.map(str::to_owned), implementation });
            let entries = checked.iter().map(|checked| Entry { checked: checked.clone(), handler: handler.clone() });
            state.tools.extend(names.iter().cloned().zip(entries));
            if let Some(source) = source {
                state.sources.insert(source.to_owned(), Members { names, handler });
            }
            Ok(replaced)
        })
    }

    fn check(&self, declaration: Declaration) -> Result<Arc<Checked>> {
        declaration.check()?;
        let validator = if self.validate_arguments && !declaration.freeform {
            Validator::compile(&declaration.schema)
                .map_err(|error| error.about(&format!("tool {:?}", declaration.name)))?
        } else {
            None
        };
        Ok(Arc::new(Checked { declaration, validator }))
    }

    /// Removes a single tool. Fails with `NotFound`, or with `OwnedBySource` for a tool of a source.
    pub fn unregister(&self, name: &str) -> Result<()> {
        self.change(|state| match state.tools.get(name).map(Entry::source) {
            None => Err(Error::new(ErrorKind::NotFound, format!("no tool is named {name:?}"))),
            Some(Some(source)) => Err(Error::new(
                ErrorKind::OwnedBySource,
                format!("tool {name:?} belongs to source {source:?}, which is removed as a whole"),
            )),
            Some(None) => Ok(state.tools.remove(name)),
        })
    }

    /// Removes a source with all its tools.
    pub fn unregister_source(&self, name: &str) -> Result<()> {
        self.change(|state| state.remove_source(name).ok_or_else(|| no_such_source(name)))
    }

    /// Applies a change and empties the cache.
    ///
    /// `change` returns whatever it removed. That is dropped after the lock, because dropping a handler runs the host's
    /// code, which may call back in, and because freeing many tools would keep other threads waiting.
    fn change<Removed, E>(&self, change: impl FnOnce(&mut State) -> Result<Removed, E>) -> Result<(), E> {
        let mut state = lock(&self.state);
        let removed = change(&mut state)?;
        let views = (state.everything.take(), state.cache.remove_all());
        drop(state);
        drop((views, removed));
        Ok(())
    }

    /// How many tools there are, those of sources included.
    pub fn len(&self) -> usize {
        lock(&self.state).tools.len()
    }

    /// Whether there are no tools.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The tool with this name.
    pub fn get(&self, name: &str) -> Option<Entry> {
        lock(&self.state).tools.get(name).cloned()
    }

    /// A view of every tool, whatever its access.
    pub fn all(&self) -> View {
        let State { tools, everything, .. } = &mut *lock(&self.state);
        everything.get_or_insert_with(|| view_of_all(tools)).clone()
    }

    /// The view that `filter` admits. Equal filters get the same view until the registry changes.
    pub fn view(&self, filter: &Filter) -> View {
        let mut state = lock(&self.state);
        if let Some(view) = state.cache.get(filter) {
            return view;
        }
        let State { tools, everything, cache, .. } = &mut *state;
        let all = everything.get_or_insert_with(|| view_of_all(tools)).tools();
        let (view, evicted) = cache.insert(filter, || Tools::new(filter.select(all)));
        drop(state);
        drop(evicted);
        view
    }

    /// How many views are cached.
    pub fn cached_views(&self) -> usize {
        lock(&self.state).cache.len()
    }

    /// Forgets every cached view.
    pub fn clear_views(&self) {
        let removed = lock(&self.state).cache.remove_all();
        drop(removed);
    }

    /// Forgets the cached views of one agent.
    pub fn clear_agent_views(&self, agent_id: &str) {
        let removed = lock(&self.state).cache.remove_agent(agent_id);
        drop(removed);
    }
}

impl State {
    /// Checks that `owner` may take `names`, and returns its name if it is a source.
    fn check_vacancy<'a>(&self, owner: Owner<'a>, names: &[String]) -> Result<Option<&'a str>> {
        let duplicate = |message: String| Err(Error::new(ErrorKind::Duplicate, message));
        let source = match owner {
            Owner::Tool => None,
            Owner::NewSource(name) if self.sources.contains_key(name) => {
                return duplicate(format!("source {name:?} is already registered"));
            }
            Owner::ReplacedSource(name) if !self.sources.contains_key(name) => return Err(no_such_source(name)),
            Owner::NewSource(name) | Owner::ReplacedSource(name) => {
                declaration::check_name(name, "source")?;
                Some(name)
            }
        };
        let mut seen = HashSet::with_capacity(names.len());
        for name in names {
            if !seen.insert(name) {
                return duplicate(format!("the source declares tool {name:?} twice"));
            }
            match self.tools.get(name).map(Entry::source) {
                Some(None) => return duplicate(format!("tool {name:?} is already registered")),
                Some(Some(holder)) if Some(holder) != source => {
                    return duplicate(format!("tool {name:?} is already registered, by source {holder:?}"));
                }
                _ => {}
            }
        }
        Ok(source)
    }

    fn remove_source(&mut self, name: &str) -> Option<(Members, Vec<Entry>)> {
        let members = self.sources.remove(name)?;
        let entries = members.names.iter().filter_map(|name| self.tools.remove(name)).collect();
        Some((members, entries))
    }
}

fn view_of_all(tools: &HashMap<String, Entry>) -> View {
    let mut tools: Vec<Entry> = tools.values().cloned().collect();
    tools.sort_unstable_by(|a, b| a.name().cmp(b.name()));
    View::new(Tools::new(tools))
}

fn no_such_source(name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("no source is named {name:?}"))
}
