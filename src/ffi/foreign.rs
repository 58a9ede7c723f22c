//! Runs a tool or source that is written in C, and owns its user pointer.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use super::base::sig_str;
use super::convert::Growable;
use super::invocation::sig_invocation;
use super::tool::{DeclarationLists, sig_handler, sig_job, sig_source_vtable, sig_tool_vtable};
use crate::registry::Handler;
use crate::round::runner;
use crate::{BatchError, Declaration, HostRun, Job, Result, Source};

#[derive(Clone, Copy)]
pub(super) enum Vtable {
    Tool(sig_tool_vtable),
    Source(sig_source_vtable),
}

/// A tool or source that is written in C, and what C may borrow of it.
pub(super) struct Foreign {
    vtable: Vtable,
    pub(super) handler: sig_handler,
    _source_name: String,
    /// The lists of each tool that has any.
    lists: HashMap<String, DeclarationLists>,
    /// Set once the registration has succeeded; until then the user pointer stays with its caller.
    user: Option<Arc<OwnedUser>>,
}

/// A user pointer, and the function that ends it.
struct OwnedUser(*mut c_void, unsafe extern "C" fn(*mut c_void));

// SAFETY: the header says that deinit runs on any thread.
unsafe impl Send for OwnedUser {}
// SAFETY: it is only read.
unsafe impl Sync for OwnedUser {}

impl Drop for OwnedUser {
    fn drop(&mut self) {
        // SAFETY: the host registered this function for this pointer, and a value is dropped once.
        unsafe { (self.1)(self.0) };
    }
}

// SAFETY: the header says that callbacks run on any thread. The other pointers are to this value's own, fixed strings.
unsafe impl Send for Foreign {}
// SAFETY: as above.
unsafe impl Sync for Foreign {}

impl Foreign {
    pub(super) fn new(vtable: Vtable, user: *mut c_void, source_name: String, declarations: &[Declaration]) -> Self {
        let lists =
            declarations.iter().filter_map(|tool| DeclarationLists::of(tool).map(|lists| (tool.name.clone(), lists)));
        let handler = sig_handler { source: sig_str::of(&source_name), user, ..sig_handler::sized() };
        Self { vtable, handler, _source_name: source_name, lists: lists.collect(), user: None }
    }

    /// Takes on the user pointer. If the source that this one replaces has the same, the two share it.
    pub(super) fn into_owner(self, replaced: Option<&Handler>) -> Self {
        let (Vtable::Tool(sig_tool_vtable { deinit, .. }) | Vtable::Source(sig_source_vtable { deinit, .. })) =
            self.vtable;
        let own = |deinit| match replaced.and_then(|replaced| Self::behind(replaced).user.as_ref()) {
            Some(old) if old.0 == self.handler.user && ptr::fn_addr_eq(old.1, deinit) => old.clone(),
            _ => Arc::new(OwnedUser(self.handler.user, deinit)),
        };
        Self { user: deinit.map(own), ..self }
    }

    pub(super) fn behind(handler: &Handler) -> &Self {
        (runner(handler) as &dyn Any).downcast_ref().expect("a registry made in C holds only handlers made in C")
    }

    pub(super) fn lists(&self, tool: &str) -> Option<&DeclarationLists> {
        self.lists.get(tool)
    }
}

impl Source for Foreign {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError> {
        let failure = OnceLock::new();
        let wrap = |index: usize| {
            let job = jobs[index];
            sig_job { job, invocation: sig_invocation::of(job.invocation()), batch_failure: &failure }
        };
        match self.vtable {
            Vtable::Tool(sig_tool_vtable { invoke: Some(invoke), .. }) => {
                // SAFETY: the host registered this function for this pointer, and the job outlives the callback.
                (0..jobs.len()).for_each(|index| unsafe { invoke(self.handler.user, &wrap(index)) });
            }
            Vtable::Source(sig_source_vtable { invoke_batch: Some(invoke_batch), .. }) => {
                let jobs: Vec<_> = (0..jobs.len()).map(wrap).collect();
                let pointers: Vec<_> = jobs.iter().map(ptr::from_ref).collect();
                // SAFETY: as above.
                unsafe { invoke_batch(self.handler.user, pointers.as_ptr(), pointers.len()) };
            }
            _ => return HostRun.invoke_batch(jobs),
        }
        failure.into_inner().map_or(Ok(()), |message| Err(message.into()))
    }
}
