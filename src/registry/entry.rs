//! A registered tool, and the handler that serves it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Declaration;
use super::fault::ArgumentFault;
use super::schema::Validator;

/// The code behind one tool or one source. It is dropped when the last entry, view or round that uses it is.
pub(crate) struct Handler {
    pub(crate) source: Option<String>,
    /// The registry only keeps this alive; `round` knows how to run it.
    pub(crate) implementation: Box<dyn Any + Send + Sync>,
}

impl fmt::Debug for Handler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Handler").field("source", &self.source).finish_non_exhaustive()
    }
}

/// A declaration that has passed its checks.
#[derive(Debug)]
pub(super) struct Checked {
    pub(super) declaration: Declaration,
    pub(super) validator: Option<Validator>,
}

/// A registered tool, single or from a source. It keeps its handler alive.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(super) checked: Arc<Checked>,
    pub(crate) handler: Arc<Handler>,
}

impl Entry {
    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    /// What the tool says about itself.
    pub fn declaration(&self) -> &Declaration {
        &self.checked.declaration
    }

    /// The name of the source that it belongs to, or `None` for a single tool.
    pub fn source(&self) -> Option<&str> {
        self.handler.source.as_deref()
    }

    /// What to mend in these JSON arguments, if the registry validates and they break the tool's schema.
    pub(crate) fn schema_faults(&self, args: &[u8]) -> Option<ArgumentFault> {
        self.checked.validator.as_ref()?.faults(args)
    }
}
