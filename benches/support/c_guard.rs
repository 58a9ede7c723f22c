//! The standalone guard through the C ABI, declared here as `sig.h` declares it.
#![allow(unsafe_code, reason = "it calls the C ABI")]

use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::{null, null_mut};

// Links the library, which is reached only through its exported symbols.
use sig as _;

/// `sig_str`.
#[repr(C)]
pub struct Str(*const u8, usize);

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Self(text.as_ptr(), text.len())
    }
}

// A struct may end early: the fields that it leaves out have their defaults.
#[repr(C)]
struct Options {
    struct_size: usize,
    stop_after: u32,
    max_rounds: u32,
}

#[repr(C)]
struct GuardCall {
    struct_size: usize,
    tool: Str,
    args: Str,
    id: Str,
    response: Str,
    /// The fields from `effect` on, which stay at their defaults.
    rest: [u64; 4],
}

#[repr(C)]
struct ToolResult {
    struct_size: usize,
    status: i32,
    flags: u32,
    text: Str,
    /// The fields from `parts` on.
    rest: [u64; 7],
}

type Handle = *mut c_void;

unsafe extern "C" {
    fn sig_guard_new(options: *const Options, out: *mut Handle, error: *mut Handle) -> i32;
    fn sig_guard_check(
        guard: Handle,
        call: *const GuardCall,
        refusal: *mut Handle,
        ruling: Handle,
        error: *mut Handle,
    ) -> i32;
    fn sig_guard_observe(
        guard: Handle,
        call: *const GuardCall,
        result: *const ToolResult,
        notice: *mut Handle,
        error: *mut Handle,
    ) -> i32;
    fn sig_guard_free(guard: Handle);
    fn sig_text_free(text: Handle);
}

/// A call with the names that a framework would give it.
pub struct NamedCall<'a> {
    pub recorded: &'a super::corpus::RecordedCall,
    /// They are as long as a provider's, and lie here, so that fetching them is not timed as the guard's work.
    pub id: [u8; 32],
    pub response: [u8; 32],
}

pub struct CGuard(Handle);

impl CGuard {
    /// With `may_stop` false, the guard warns and blocks, but never stops a run.
    pub fn new(may_stop: bool) -> Self {
        const OFF: u32 = u32::MAX;
        let never_stop = Options { struct_size: size_of::<Options>(), stop_after: OFF, max_rounds: 0 };
        let (options, mut guard) = (if may_stop { null() } else { &raw const never_stop }, null_mut());
        // SAFETY: the options and `guard` outlive the call, and the options and `error` may be NULL.
        let status = unsafe { sig_guard_new(options, &raw mut guard, null_mut()) };
        assert_eq!(status, 0);
        Self(guard)
    }

    /// Whether the call may run.
    pub fn check(&self, call: &NamedCall<'_>) -> bool {
        // Hidden from the optimiser, which could otherwise inline it as no C caller can.
        let check = black_box(sig_guard_check as unsafe extern "C" fn(_, _, _, _, _) -> _);
        let (call, mut refusal) = (GuardCall::from(call), null_mut());
        // SAFETY: the guard is alive, the call's texts outlive this, and `ruling` and `error` may be NULL.
        unsafe {
            assert_eq!(check(self.0, &raw const call, &raw mut refusal, null_mut(), null_mut()), 0);
            sig_text_free(refusal);
        }
        refusal.is_null()
    }

    pub fn observe(&self, call: &NamedCall<'_>) {
        let Some(text) = call.recorded.result.as_deref() else { return };
        let status = i32::from(call.recorded.is_error == Some(true));
        let result =
            ToolResult { struct_size: size_of::<ToolResult>(), status, flags: 0, text: text.into(), rest: [0; _] };
        let observe = black_box(sig_guard_observe as unsafe extern "C" fn(_, _, _, _, _) -> _);
        let (call, mut notice) = (GuardCall::from(call), null_mut());
        // SAFETY: the guard is alive, the texts outlive this, and `error` may be NULL.
        unsafe {
            assert_eq!(observe(self.0, &raw const call, &raw const result, &raw mut notice, null_mut()), 0);
            sig_text_free(notice);
        }
    }
}

impl Drop for CGuard {
    fn drop(&mut self) {
        // SAFETY: it came from `sig_guard_new`, and is freed once.
        unsafe { sig_guard_free(self.0) }
    }
}

impl From<&NamedCall<'_>> for GuardCall {
    fn from(NamedCall { recorded, id, response }: &NamedCall<'_>) -> Self {
        let [id, response] = [id, response].map(|name| Str(name.as_ptr(), name.len()));
        let (tool, args) = (recorded.tool.as_str().into(), recorded.args.as_str().into());
        Self { struct_size: size_of::<Self>(), tool, args, id, response, rest: [0; _] }
    }
}
