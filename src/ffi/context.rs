//! Contexts

use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::convert::{Flag, Growable, give, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::guard::{OptionsLayout, sig_guard_options};
use super::owned::{sig_list, sig_text};
use crate::{Context, ContextOptions, Tuning};

/// The sizes and thresholds of a context's history, statistics and patterns, with their defaults. A pattern is turned
/// off by setting its count of calls, steps or tools to LIBSIG_OFF.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_tuning {
    pub struct_size: usize,
    /// Records kept (100).
    pub history_size: u32,
    /// Bytes of a result kept in its record (256).
    pub excerpt_bytes: u32,
    /// Tools in the effectiveness table; the least recently used goes first (1,024).
    pub max_tools: u32,
    /// Patterns kept; the least recently seen goes first (64).
    pub max_patterns: u32,
    /// Records in which an equal call makes a new one redundant (5).
    pub redundancy_window: u32,
    /// Latest uses whose tools are not suggested as a fallback (3).
    pub fallback_window: u32,
    /// Records before the new one that patterns look at (10).
    pub pattern_window: u32,
    /// Uses before a tool can be reliable (3).
    pub reliable_uses: u32,
    /// Calls with equal arguments that make a redundant search (3).
    pub search_calls: u32,
    /// Scored calls that make a low-quality loop (5).
    pub low_quality_calls: u32,
    /// Successes in a row that make a sequential refinement (3).
    pub refinement_steps: u32,
    /// Bytes that a string argument needs to count as taken from the last result (8).
    pub refinement_bytes: u32,
    /// Different tools that make a convergent diagnosis (2).
    pub convergent_tools: u32,
    pub has_reliable_rate: Flag,
    pub has_high_quality: Flag,
    pub has_low_quality: Flag,
    pub has_refinement_gain: Flag,
    /// The success rate that a reliable tool or a fallback exceeds (0.7).
    pub reliable_rate: f64,
    /// The quality that a high-performing tool exceeds (0.7).
    pub high_quality: f64,
    /// The mean quality that a low-quality loop stays under (0.4).
    pub low_quality: f64,
    /// The rise in quality that a refinement's step exceeds (0.05).
    pub refinement_gain: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_context_options {
    pub struct_size: usize,
    /// Copied into every invocation.
    pub session_id: sig_str,
    /// What the agent is trying to do.
    pub task: sig_str,
    /// Treat tools of unknown effect as reads, when planning and for redundancy.
    pub unknown_as_read: Flag,
    /// Optional.
    pub tuning: *const sig_tuning,
    /// Optional.
    pub guard: *const sig_guard_options,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_tuning {}
// SAFETY: as above.
unsafe impl Growable for sig_context_options {}

impl sig_tuning {
    fn to_rust(self) -> Tuning {
        let default = Tuning::default();
        let or = |given: u32, default: u32| if given == 0 { default } else { given };
        Tuning {
            history_size: or(self.history_size, default.history_size),
            excerpt_bytes: or(self.excerpt_bytes, default.excerpt_bytes),
            max_tools: or(self.max_tools, default.max_tools),
            max_patterns: or(self.max_patterns, default.max_patterns),
            redundancy_window: or(self.redundancy_window, default.redundancy_window),
            fallback_window: or(self.fallback_window, default.fallback_window),
            pattern_window: or(self.pattern_window, default.pattern_window),
            reliable_uses: or(self.reliable_uses, default.reliable_uses),
            search_calls: or(self.search_calls, default.search_calls),
            low_quality_calls: or(self.low_quality_calls, default.low_quality_calls),
            refinement_steps: or(self.refinement_steps, default.refinement_steps),
            refinement_bytes: or(self.refinement_bytes, default.refinement_bytes),
            convergent_tools: or(self.convergent_tools, default.convergent_tools),
            reliable_rate: self.has_reliable_rate.presence_of(self.reliable_rate).unwrap_or(default.reliable_rate),
            high_quality: self.has_high_quality.presence_of(self.high_quality).unwrap_or(default.high_quality),
            low_quality: self.has_low_quality.presence_of(self.low_quality).unwrap_or(default.low_quality),
            refinement_gain: self
                .has_refinement_gain
                .presence_of(self.refinement_gain)
                .unwrap_or(default.refinement_gain),
        }
    }
}

/// The memory of one conversation: its history, statistics, patterns and the guard's evidence. It has one open round at
/// a time, child calls aside.
pub struct sig_context(pub(super) Context);

/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_new(
    options: *const sig_context_options,
    out: Option<&mut MaybeUninit<*mut sig_context>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the struct and its pointers.
        let (given, tuning, guard) = unsafe {
            let given = read_or_default(options, "options")?;
            (given, read_or_default(given.tuning, "tuning")?, read_or_default(given.guard, "guard")?.to_rust()?)
        };
        let options = ContextOptions {
            session_id: given.session_id.string("session_id")?,
            task: given.task.string("task")?,
            unknown_as_read: given.unknown_as_read.get(),
            tuning: tuning.to_rust(),
            guard,
        };
        give(required(out, "out")?, sig_context(Context::new(options)?));
        Ok(())
    })
}

/// The context as versioned JSON, with its options. It is LIBSIG_ERROR_BUSY while a round is open: then use
/// sig_round_snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_snapshot(
    context: Option<&sig_context>,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_text::new(required(context, "context")?.0.snapshot()?));
        Ok(())
    })
}

/// The context that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot is
/// LIBSIG_ERROR_FORMAT, and a newer one is LIBSIG_ERROR_UNSUPPORTED.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_restore(
    snapshot: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_context>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_context(Context::restore(snapshot.bytes("snapshot")?)?));
        Ok(())
    })
}

/// It lives as long as the context.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_session_id(context: Option<&sig_context>) -> sig_str {
    getter(context, |context| sig_str::of(&context.0.options().session_id))
}

/// It lives as long as the context.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_task(context: Option<&sig_context>) -> sig_str {
    getter(context, |context| sig_str::of(&context.0.options().task))
}

/// The guard's options as they are now, in a list of one. Read it with sig_list_guard_options.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_guard_options(
    context: Option<&sig_context>,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let layout = OptionsLayout::of(required(context, "context")?.0.guard_options());
        give(required(out, "out")?, sig_list::new(vec![layout]));
        Ok(())
    })
}

/// Replaces the guard's options, from the next round on. The guard keeps what it has counted, and a stop is lifted if the
/// new options would not have given it. `options` may be NULL, for the defaults. On an error nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_set_guard_options(
    context: Option<&sig_context>,
    options: *const sig_guard_options,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the struct and its pointers.
        let options = unsafe { read_or_default(options, "options")?.to_rust() }?;
        required(context, "context")?.0.set_guard_options(options)
    })
}

/// Says that the user has spoken. The guard starts afresh, also after a stop.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_note_user_message(
    context: Option<&sig_context>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(context, "context").map(|context| context.0.note_user_message()))
}

/// Says that the conversation was compacted, so that reading something again counts as new once.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_note_compaction(
    context: Option<&sig_context>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || required(context, "context").map(|context| context.0.note_compaction()))
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_context_free(context: Option<Box<sig_context>>) {
    getter(context, drop);
}
