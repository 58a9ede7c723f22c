//! The options of a round

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use super::cancel::sig_cancel;
use super::convert::{Flag, Growable, optional_time, read_or_default};
use super::hooks::{sig_event, sig_gate, sig_rewrite};
use super::planned::sig_planned_call;
use super::result::sig_result;
use crate::{Result, RoundOptions};

/// The options of one round. Its child calls inherit them, callbacks included. A time of 2^63 microseconds or more is an
/// error: 0 is the way to set no limit.
///
/// A callback may run on any thread that uses the round, even before the function that makes the round has returned. It
/// may call back into the library, but must not run or free its round, throw or longjmp. What it is shown lives until it
/// returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_round_options {
    pub struct_size: usize,
    /// How many batches of a wave run at once. At 0 or 1, those without a timeout run on the caller's thread.
    pub max_parallel: usize,
    /// Optional: once this is tripped, no further call starts.
    pub cancel: *const sig_cancel,
    pub has_time_ms: Flag,
    /// Optional: the round's time, in milliseconds since the Unix epoch. With it the round measures no time, and a call
    /// takes the duration that its result gives, so that replays are exact.
    pub time_ms: u64,
    /// Optional: for the callbacks below, and for the round's tools, which get it from sig_job_user.
    pub user: *mut c_void,
    /// Optional: the microseconds that each call has, unless its tool declares a timeout.
    pub timeout_us: u64,
    /// Optional: the microseconds that the whole round has, from when it is opened or restored.
    pub total_timeout_us: u64,
    /// The microseconds that a call which was told to stop may take to give its partial output. 0 means
    /// 250,000, so give 1 for none.
    pub grace_us: u64,
    /// Optional: a result with more text than this is cut to its head and tail. The guard judges it whole.
    pub max_result_bytes: usize,
    /// Optional. It is asked about each call that could run, as the call comes into the round and before it has its
    /// wave, and answers with sig_gate_decide. It also sees the calls that the guard blocked. A gate that would have to
    /// wait should hold the call.
    pub gate: Option<unsafe extern "C" fn(user: *mut c_void, call: *const sig_planned_call, gate: *const sig_gate)>,
    /// Optional. It sees all that tools give before anything keeps it: results, failed attempts and errors. It may
    /// replace each with sig_rewrite_replace, and may run on several threads at once.
    pub rewriter: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            call: *const sig_planned_call,
            result: *const sig_result,
            rewrite: *const sig_rewrite,
        ),
    >,
    /// Optional. The events of one round come to it one at a time and in order, and no batch starts meanwhile.
    pub observer: Option<unsafe extern "C" fn(user: *mut c_void, event: *const sig_event)>,
    /// Optional. It runs once for each round that was made with these options, when that round and its children are
    /// freed and their tools have returned. A tool that timed out may hold it back, and then runs it on its own thread.
    pub deinit: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers, raw pointers and optional functions.
unsafe impl Growable for sig_round_options {}

/// A round's user pointer.
pub(super) struct RoundUser {
    pointer: *mut c_void,
    /// Set once there is a round; until then the pointer stays with its caller.
    deinit: OnceLock<unsafe extern "C" fn(*mut c_void)>,
}

// SAFETY: the header says that callbacks run on any thread.
unsafe impl Send for RoundUser {}
// SAFETY: as above.
unsafe impl Sync for RoundUser {}

impl RoundUser {
    pub(super) fn pointer(&self) -> *mut c_void {
        self.pointer
    }
}

impl Drop for RoundUser {
    fn drop(&mut self) {
        if let Some(deinit) = self.deinit.get() {
            // SAFETY: the host gave this function for this pointer, and a value is dropped once.
            unsafe { deinit(self.pointer) };
        }
    }
}

/// Options from C.
pub(super) struct GivenOptions {
    options: RoundOptions,
    user: Arc<RoundUser>,
    deinit: Option<unsafe extern "C" fn(*mut c_void)>,
}

impl GivenOptions {
    /// # Safety
    /// `options` is NULL or valid, and so are its cancel handle and its callbacks.
    pub(super) unsafe fn read(options: *const sig_round_options) -> Result<Self> {
        // SAFETY: the caller vouches for both pointers.
        let (given, cancel) = unsafe {
            let given = read_or_default(options, "options")?;
            (given, given.cancel.as_ref())
        };
        let user = Arc::new(RoundUser { pointer: given.user, deinit: OnceLock::new() });
        let mut options = RoundOptions {
            time_ms: given.has_time_ms.presence_of(given.time_ms),
            max_parallel: given.max_parallel,
            cancel: cancel.map(|cancel| cancel.0.clone()),
            user: Some(user.clone()),
            timeout: optional_time(given.timeout_us, "timeout_us")?,
            total_timeout: optional_time(given.total_timeout_us, "total_timeout_us")?,
            grace: optional_time(given.grace_us, "grace_us")?,
            max_result_bytes: Some(given.max_result_bytes).filter(|&bytes| bytes > 0),
            ..RoundOptions::default()
        };
        if let Some(gate) = given.gate {
            let user = user.clone();
            options = options.with_gate(move |call| {
                // SAFETY: the host gave this function for this pointer, and its other arguments outlive the call.
                sig_gate::ask(call, |call, sink| unsafe { gate(user.pointer(), call, sink) })
            });
        }
        if let Some(rewriter) = given.rewriter {
            let user = user.clone();
            options = options.with_rewriter(move |call, result| {
                // SAFETY: as above.
                sig_rewrite::ask(call, result, |call, result, sink| unsafe {
                    rewriter(user.pointer(), call, result, sink)
                })
            });
        }
        if let Some(observer) = given.observer {
            let user = user.clone();
            options = options.with_observer(move |event| {
                // SAFETY: as above.
                sig_event::tell(event, |event| unsafe { observer(user.pointer(), event) });
            });
        }
        Ok(Self { options, user, deinit: given.deinit })
    }

    /// Makes a round with them. If that succeeds, the round takes on the user pointer.
    pub(super) fn used_by<T>(self, make_round: impl FnOnce(&RoundOptions) -> Result<T>) -> Result<T> {
        let made = make_round(&self.options)?;
        if let Some(deinit) = self.deinit {
            self.user.deinit.get_or_init(|| deinit);
        }
        Ok(made)
    }
}
