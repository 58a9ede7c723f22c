//! Registering the host's code. The registry itself keeps a handler without knowing its type.

use std::fmt;

use super::handler::catch_panic;
use super::{BatchError, Job, Source, Tool};
use crate::registry::{Handler, Owner};
use crate::{Declaration, Error, Registry, Result, ToolResult};

/// A failed registration, with the tool or source that stays with its caller.
#[derive(thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Rejected<T> {
    /// Why it failed.
    pub error: Error,
    /// The tool or source that was offered.
    pub handler: T,
}

impl<T> fmt::Debug for Rejected<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(formatter)
    }
}

impl<T> From<Rejected<T>> for Error {
    fn from(rejected: Rejected<T>) -> Self {
        rejected.error
    }
}

impl Registry {
    /// Registers a single tool. A duplicate name fails, and leaves the first in place.
    pub fn register<T: Tool>(&self, declaration: Declaration, tool: T) -> Result<(), Rejected<T>> {
        self.adopt(Owner::Tool, vec![declaration], tool, |tool, _| Single(tool))
    }

    /// Registers a source with all of its tools, or with none.
    pub fn register_source<S: Source>(
        &self,
        name: &str,
        tools: Vec<Declaration>,
        source: S,
    ) -> Result<(), Rejected<S>> {
        self.adopt(Owner::NewSource(name), tools, source, |source, _| source)
    }

    /// Replaces a source and its tools in one step. Views already handed out keep the old one.
    pub fn replace_source<S: Source>(&self, name: &str, tools: Vec<Declaration>, source: S) -> Result<(), Rejected<S>> {
        self.adopt(Owner::ReplacedSource(name), tools, source, |source, _| source)
    }

    /// Takes ownership of `handler` only if the registration succeeds. `into_source` also gets the one it replaces.
    pub(crate) fn adopt<T, S: Source>(
        &self,
        owner: Owner<'_>,
        declarations: Vec<Declaration>,
        handler: T,
        into_source: impl FnOnce(T, Option<&Handler>) -> S,
    ) -> Result<(), Rejected<T>> {
        let inserted = self.insert(owner, declarations, handler, |handler, replaced| {
            Box::new(Box::new(into_source(handler, replaced)) as Box<dyn Source>)
        });
        inserted.map_err(|(error, handler)| Rejected { error, handler })
    }
}

/// The code of a registered handler. Dispatch sees every handler as a source.
pub(crate) fn runner(handler: &Handler) -> &dyn Source {
    &**handler.implementation.downcast_ref::<Box<dyn Source>>().expect("only `adopt` makes handlers")
}

/// A single tool, whose batches have one call.
struct Single<T>(T);

impl<T: Tool> Source for Single<T> {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError> {
        for job in jobs {
            job.complete(catch_panic(|| self.0.invoke(job)).unwrap_or_else(ToolResult::error))?;
        }
        Ok(())
    }
}
