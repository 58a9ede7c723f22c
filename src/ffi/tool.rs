//! Tools and sources

use std::ffi::c_void;
use std::sync::OnceLock;

use super::base::sig_str;
use super::call::sig_effect;
use super::convert::{Flag, Growable, first_or_null, optional_time, strings};
use super::invocation::sig_invocation;
use crate::limits::{MAX_DECLARATION_BYTES, MAX_MESSAGE_BYTES, MAX_NAME_BYTES};
use crate::time::micros;
use crate::{Access, Declaration, Job, Result};

/// The permission that a tool needs. A view's sig_mode grants it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct sig_access(pub i32);
pub const LIBSIG_ACCESS_OPEN: sig_access = sig_access(0);
pub const LIBSIG_ACCESS_READ: sig_access = sig_access(1);
pub const LIBSIG_ACCESS_WRITE: sig_access = sig_access(2);
pub const LIBSIG_ACCESS_ADMIN: sig_access = sig_access(3);

enumeration!(sig_access <=> Access {
    LIBSIG_ACCESS_OPEN: Open,
    LIBSIG_ACCESS_READ: Read,
    LIBSIG_ACCESS_WRITE: Write,
    LIBSIG_ACCESS_ADMIN: Admin,
});

/// A tool as the model sees it, and what libsig needs to know to plan its calls.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_declaration {
    pub struct_size: usize,
    /// Unique within a registry.
    pub name: sig_str,
    pub description: sig_str,
    /// The JSON Schema of its arguments, kept byte for byte. Empty means any object.
    pub schema: sig_str,
    pub effect: sig_effect,
    pub access: sig_access,
    /// Running it twice equals running it once.
    pub idempotent: Flag,
    /// Its input is text, not JSON.
    pub freeform: Flag,
    /// JSON pointers, such as "/reason", that the guard leaves out when it compares calls.
    pub ignored_arguments: *const sig_str,
    pub ignored_argument_count: usize,
    /// Other names that it is known by, such as its MCP server's. A filter that denies one of them denies the tool.
    /// They cannot be called, and allow nothing.
    pub aliases: *const sig_str,
    pub alias_count: usize,
    /// Optional: the microseconds that a call has, in place of its round's `timeout_us`.
    pub timeout_us: u64,
    /// Optional: more fields for its entry in a provider's tool list, as JSON with a key for each format that has any:
    /// {"anthropic": {"defer_loading": true}, "openai_responses": {"strict": true}}.
    pub provider_fields: sig_str,
}

/// A started call, and the sink for its result. It belongs to the library, and is valid on any thread until the
/// callback that got it returns. The section on jobs has its functions.
pub struct sig_job<'a> {
    pub(super) job: Job<'a>,
    pub(super) invocation: sig_invocation,
    pub(super) batch_failure: &'a OnceLock<String>,
}

/// A tool's code. A callback may call back into the library, and must not throw or longjmp.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_tool_vtable {
    pub struct_size: usize,
    /// Runs one call and completes its job. It may run on several threads at once, and within itself.
    /// It may be NULL for a host that runs its tools itself; dispatch then refuses their calls.
    pub invoke: Option<unsafe extern "C" fn(user: *mut c_void, job: *const sig_job)>,
    /// Optional. It runs exactly once, after the registry and the last view or round that uses the tool have let go,
    /// on whichever thread lets go last.
    pub deinit: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// A single tool.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_tool {
    pub struct_size: usize,
    pub declaration: *const sig_declaration,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// NULL is a vtable without callbacks.
    pub vtable: *const sig_tool_vtable,
}

/// A source's code. The rules of sig_tool_vtable hold here too.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_source_vtable {
    pub struct_size: usize,
    /// Completes each job, in order if sig_job_is_ordered, or fails the batch. It gets all the source's calls of a
    /// wave, or its consecutive barrier calls. It may run on several threads at once, and within itself, so a
    /// single-threaded runtime must serialise itself.
    pub invoke_batch: Option<unsafe extern "C" fn(user: *mut c_void, jobs: *const *const sig_job, count: usize)>,
    /// Runs exactly once for the whole source, on whichever thread lets go last.
    pub deinit: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// Many tools that take their calls in batches, such as those of an MCP server or a script runtime.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_source {
    pub struct_size: usize,
    /// Unique among a registry's sources.
    pub name: sig_str,
    pub declarations: *const sig_declaration,
    pub declaration_count: usize,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// NULL is a vtable without callbacks.
    pub vtable: *const sig_source_vtable,
}

/// Who serves a tool.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_handler {
    pub struct_size: usize,
    /// The name of the tool's source, or empty for a single tool.
    pub source: sig_str,
    /// The pointer that the tool or source was registered with.
    pub user: *mut c_void,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers, raw pointers and optional functions.
unsafe impl Growable for sig_declaration {}
// SAFETY: as above.
unsafe impl Growable for sig_tool_vtable {}
// SAFETY: as above.
unsafe impl Growable for sig_tool {}
// SAFETY: as above.
unsafe impl Growable for sig_source_vtable {}
// SAFETY: as above.
unsafe impl Growable for sig_source {}
// SAFETY: as above.
unsafe impl Growable for sig_handler {}

/// A declaration's lists of strings, in C's layout.
pub(super) struct DeclarationLists {
    ignored_arguments: Vec<sig_str>,
    aliases: Vec<sig_str>,
    /// What the lists point at.
    _strings: [Vec<String>; 2],
}

impl DeclarationLists {
    /// `None` for the usual declaration, whose lists are empty.
    pub(super) fn of(declaration: &Declaration) -> Option<Self> {
        let strings = [declaration.ignored_arguments.clone(), declaration.aliases.clone()];
        let [ignored_arguments, aliases] = strings.each_ref().map(|list| list.iter().map(sig_str::of).collect());
        let has_any = strings.iter().any(|list| !list.is_empty());
        has_any.then_some(Self { ignored_arguments, aliases, _strings: strings })
    }
}

impl sig_declaration {
    pub(super) fn of(declaration: &Declaration, lists: Option<&DeclarationLists>) -> Self {
        let (ignored, aliases) = lists.map(|it| (&it.ignored_arguments[..], &it.aliases[..])).unwrap_or_default();
        Self {
            name: sig_str::of(&declaration.name),
            description: sig_str::of(&declaration.description),
            schema: sig_str::of(&declaration.schema),
            effect: declaration.effect.into(),
            access: declaration.access.into(),
            idempotent: declaration.idempotent.into(),
            freeform: declaration.freeform.into(),
            ignored_arguments: first_or_null(ignored),
            ignored_argument_count: ignored.len(),
            aliases: first_or_null(aliases),
            alias_count: aliases.len(),
            timeout_us: declaration.timeout.map_or(0, micros),
            provider_fields: sig_str::of(&declaration.provider_fields),
            ..Self::sized()
        }
    }

    /// # Safety
    /// It came from C, in this call.
    pub(super) unsafe fn to_rust(self) -> Result<Declaration> {
        let name = self.name.within(MAX_NAME_BYTES, "bytes of name")?.text("name")?;
        let field = |text: sig_str, field: &str, limit: usize| {
            let copy = text.within(limit, &format!("bytes of {field}")).and_then(|it| it.string(field));
            copy.map_err(|error| error.about(&format!("tool {name:?}")))
        };
        Ok(Declaration {
            name: name.to_owned(),
            description: field(self.description, "description", MAX_DECLARATION_BYTES)?,
            schema: field(self.schema, "schema", MAX_DECLARATION_BYTES)?,
            effect: self.effect.try_into()?,
            idempotent: self.idempotent.get(),
            access: self.access.try_into()?,
            freeform: self.freeform.get(),
            // SAFETY: C lends the array for the call.
            ignored_arguments: unsafe {
                strings(self.ignored_arguments, self.ignored_argument_count, "ignored_arguments")
            }?,
            // SAFETY: as above.
            aliases: unsafe { strings(self.aliases, self.alias_count, "aliases") }?,
            timeout: optional_time(self.timeout_us, "timeout_us")?,
            provider_fields: field(self.provider_fields, "provider_fields", MAX_MESSAGE_BYTES)?,
        })
    }
}
