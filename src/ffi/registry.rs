//! Registries

use std::mem::MaybeUninit;
use std::num::NonZeroUsize;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::convert::{Flag, Growable, give, read, read_all, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::foreign::{Foreign, Vtable};
use super::tool::{sig_source, sig_tool};
use super::view::{sig_filter, sig_view};
use crate::limits::MAX_NAME_BYTES;
use crate::registry::Owner;
use crate::{Registry, RegistryOptions, Result};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_registry_options {
    pub struct_size: usize,
    /// Refuse calls whose arguments break their tool's schema. In a build without the `schema` option, this is
    /// LIBSIG_ERROR_UNSUPPORTED.
    pub validate_arguments: Flag,
    /// How many views are cached; the least recently used goes first. The default is 1,024.
    pub view_cache_size: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growable for sig_registry_options {}

/// The tools and sources of a host. Any change to it empties its cache of views.
pub struct sig_registry(pub(super) Registry);

/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_registry_new(
    options: *const sig_registry_options,
    out: Option<&mut MaybeUninit<*mut sig_registry>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let given = unsafe { read_or_default(options, "options") }?;
        let options = RegistryOptions {
            view_cache_size: NonZeroUsize::new(given.view_cache_size)
                .unwrap_or(RegistryOptions::default().view_cache_size),
            validate_arguments: given.validate_arguments.get(),
        };
        give(required(out, "out")?, sig_registry(Registry::with_options(&options)?));
        Ok(())
    })
}

/// Registers a single tool. Only on success does the registry take the user pointer, and later run deinit. A duplicate
/// name is LIBSIG_ERROR_DUPLICATE, and leaves the first in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_registry_register(
    registry: Option<&sig_registry>,
    tool: *const sig_tool,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the struct and its pointers.
        let (user, declaration, vtable) = unsafe {
            let tool = read(tool, "tool")?;
            (tool.user, read(tool.declaration, "declaration")?.to_rust()?, read_or_default(tool.vtable, "vtable")?)
        };
        let declarations = vec![declaration];
        let tool = Foreign::new(Vtable::Tool(vtable), user, String::new(), &declarations);
        Ok(required(registry, "registry")?.0.adopt(Owner::Tool, declarations, tool, Foreign::into_owner)?)
    })
}

/// Registers a source with all of its tools, or with none. It takes the user pointer only on success.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_registry_register_source(
    registry: Option<&sig_registry>,
    source: *const sig_source,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { adopt_source(registry, source, |name| Owner::NewSource(name)) })
}

/// Replaces the source of that name and its tools in one step. Views already handed out keep the old one, whose deinit
/// runs when they are gone. To change only the tools, pass the same user pointer and deinit, which runs once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_registry_replace_source(
    registry: Option<&sig_registry>,
    source: *const sig_source,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { adopt_source(registry, source, |name| Owner::ReplacedSource(name)) })
}

/// # Safety
/// `source` is NULL or valid, and so is all that it points at.
unsafe fn adopt_source(
    registry: Option<&sig_registry>,
    source: *const sig_source,
    owner: fn(&str) -> Owner<'_>,
) -> Result<()> {
    // SAFETY: the caller vouches for the struct and its pointers.
    let (source, declarations, vtable) = unsafe {
        let source = read(source, "source")?;
        let declarations = read_all(source.declarations, source.declaration_count, "declarations")?;
        let declarations: Vec<_> = declarations.into_iter().map(|tool| tool.to_rust()).collect::<Result<_>>()?;
        (source, declarations, read_or_default(source.vtable, "vtable")?)
    };
    let name = source.name.within(MAX_NAME_BYTES, "bytes of name")?.text("name")?;
    let foreign = Foreign::new(Vtable::Source(vtable), source.user, name.to_owned(), &declarations);
    Ok(required(registry, "registry")?.0.adopt(owner(name), declarations, foreign, Foreign::into_owner)?)
}

/// Removes a single tool, or changes nothing: LIBSIG_ERROR_NOT_FOUND and LIBSIG_ERROR_OWNED_BY_SOURCE say why.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_unregister(
    registry: Option<&sig_registry>,
    name: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(registry, "registry")?.0.unregister(name.text("name")?))
}

/// Removes a source with all its tools.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_unregister_source(
    registry: Option<&sig_registry>,
    name: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(registry, "registry")?.0.unregister_source(name.text("name")?))
}

/// How many tools there are, those of sources included.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_count(registry: Option<&sig_registry>) -> usize {
    getter(registry, |registry| registry.0.len())
}

/// A view of every tool, whatever its access. Use it to look tools up and to list them.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_all(
    registry: Option<&sig_registry>,
    out: Option<&mut MaybeUninit<*mut sig_view>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        sig_view::give(required(out, "out")?, required(registry, "registry")?.0.all());
        Ok(())
    })
}

/// The view that `filter` admits. NULL is the default filter, which admits the open tools.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_registry_view(
    registry: Option<&sig_registry>,
    filter: *const sig_filter,
    out: Option<&mut MaybeUninit<*mut sig_view>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the struct and its pointers.
        let filter = unsafe { read_or_default(filter, "filter")?.to_rust() }?;
        sig_view::give(required(out, "out")?, required(registry, "registry")?.0.view(&filter));
        Ok(())
    })
}

/// How many views are cached.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_cached_views(registry: Option<&sig_registry>) -> usize {
    getter(registry, |registry| registry.0.cached_views())
}

/// Forgets every cached view. Views already handed out are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_clear_views(
    registry: Option<&sig_registry>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(registry, "registry").map(|registry| registry.0.clear_views()))
}

/// Forgets the cached views of one agent.
#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_clear_agent_views(
    registry: Option<&sig_registry>,
    agent_id: sig_str,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(registry, "registry")?.0.clear_agent_views(agent_id.text("agent_id")?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_registry_free(registry: Option<Box<sig_registry>>) {
    getter(registry, drop);
}
