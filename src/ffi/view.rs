//! Views

use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::Arc;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::call::sig_effect;
use super::convert::{Flag, Growable, Out, array, item, required, strings};
use super::error::{sig_error, sig_status};
use super::foreign::Foreign;
use super::tool::{sig_declaration, sig_handler};
use crate::{Error, ErrorKind, Filter, Mode, Result, View};

/// Which tools a view grants, by their sig_access:
///
/// | mode      | open | read | write | admin       |
/// |-----------|------|------|-------|-------------|
/// | NONE      | yes  | no   | no    | no          |
/// | READ_ONLY | yes  | yes  | no    | if is_admin |
/// | FULL      | yes  | yes  | yes   | if is_admin |
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_mode(pub i32);
pub const LIBSIG_MODE_NONE: sig_mode = sig_mode(0);
pub const LIBSIG_MODE_READ_ONLY: sig_mode = sig_mode(1);
pub const LIBSIG_MODE_FULL: sig_mode = sig_mode(2);

enumeration!(sig_mode <=> Mode { LIBSIG_MODE_NONE: None, LIBSIG_MODE_READ_ONLY: ReadOnly, LIBSIG_MODE_FULL: Full });

/// A request for a view. The whole of it is the key of the registry's cache.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_filter {
    pub struct_size: usize,
    /// Who is asking, so that one agent's cached views can be cleared.
    pub agent_id: sig_str,
    /// Optional: which of the agent's bindings (channels, accounts) is asking. None is a key apart from 0.
    pub binding: u32,
    pub has_binding: Flag,
    pub is_admin: Flag,
    pub mode: sig_mode,
    /// Name patterns, in which `*` matches any run of characters, case-sensitively. None allows everything.
    pub allow: *const sig_str,
    pub allow_count: usize,
    /// Name patterns that are never allowed. They are also matched against a tool's aliases.
    pub deny: *const sig_str,
    pub deny_count: usize,
    /// The declared effects that are permitted. None permits all.
    pub effects: *const sig_effect,
    pub effect_count: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_filter {}

impl sig_filter {
    /// # Safety
    /// It came from C, in this call.
    pub(super) unsafe fn to_rust(self) -> Result<Filter> {
        // SAFETY: C lends the arrays for the call.
        let (allow, deny, effects) = unsafe {
            (
                strings(self.allow, self.allow_count, "allow")?,
                strings(self.deny, self.deny_count, "deny")?,
                array(self.effects, self.effect_count, "effects")?,
            )
        };
        Ok(Filter {
            agent_id: self.agent_id.string("agent_id")?,
            binding: self.has_binding.presence_of(self.binding),
            allow,
            deny,
            effects: effects.iter().map(|&effect| effect.try_into()).collect::<Result<_>>()?,
            mode: self.mode.try_into()?,
            is_admin: self.is_admin.get(),
        })
    }
}

/// The tools that one agent may see and call, sorted by name. A view never changes and keeps its tools alive, whatever
/// happens to the registry. All that is read from it lives as long as it does. Equal requests get the same pointer,
/// which is freed once for each request.
pub struct sig_view {
    _shared_tools: (),
}

impl sig_view {
    pub(super) fn give(out: &mut MaybeUninit<*mut Self>, view: View) {
        out.write(Arc::into_raw(view.0).cast_mut().cast());
    }

    /// The view behind a handle, which stays with C.
    ///
    /// # Safety
    /// `view` is NULL or a live handle.
    pub(super) unsafe fn borrow(view: *const Self) -> Option<ManuallyDrop<View>> {
        // SAFETY: a live handle is a reference that `give` made, and `ManuallyDrop` leaves its count alone.
        (!view.is_null()).then(|| ManuallyDrop::new(View(unsafe { Arc::from_raw(view.cast()) })))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_view_count(view: *const sig_view) -> usize {
    // SAFETY: the header's contract covers the handle.
    getter(unsafe { sig_view::borrow(view) }, |view| view.tools().len())
}

/// The index of the tool with this name, or LIBSIG_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_view_find(
    view: *const sig_view,
    name: sig_str,
    out_index: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the handle.
        let view = required(unsafe { sig_view::borrow(view) }, "view")?;
        let (name, out) = (name.text("name")?, required(out_index, "out_index")?);
        let missing = || Error::new(ErrorKind::NotFound, format!("the view has no tool named {name:?}"));
        out.write(view.find(name).ok_or_else(missing)?.1);
        Ok(())
    })
}

/// What the tool at `index` says about itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_view_declaration(
    view: *const sig_view,
    index: usize,
    out: *mut sig_declaration,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (view, out) = unsafe { (required(sig_view::borrow(view), "view")?, Out::new(out)?) };
        let tool = item(view.tools(), index, "tools")?;
        out.set(sig_declaration::of(tool.declaration(), Foreign::behind(&tool.handler).lists(tool.name())));
        Ok(())
    })
}

/// Who serves the tool at `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_view_handler(
    view: *const sig_view,
    index: usize,
    out: *mut sig_handler,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (view, out) = unsafe { (required(sig_view::borrow(view), "view")?, Out::new(out)?) };
        out.set(Foreign::behind(&item(view.tools(), index, "tools")?.handler).handler);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_view_free(view: *mut sig_view) {
    // SAFETY: the header's contract covers the handle, whose reference C now gives up.
    getter(unsafe { sig_view::borrow(view) }, |view| drop(ManuallyDrop::into_inner(view)));
}
