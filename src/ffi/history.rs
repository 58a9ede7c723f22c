//! History and patterns

use std::mem::MaybeUninit;
use std::ptr;

use super::base::sig_str;
use super::boundary::boundary;
use super::call::{sig_call, sig_effect};
use super::context::sig_context;
use super::convert::{Flag, Frozen, Growable, first_or_null, give, read, required};
use super::error::{sig_error, sig_status};
use super::invocation::sig_invocation;
use super::owned::sig_list;
use super::read_result::GivenResult;
use super::result::{sig_metadata, sig_result, sig_result_status};
use crate::limits::MAX_ARGS_BYTES;
use crate::time::micros;
use crate::{Pattern, PatternKind, Record};

/// One call in a context's history.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_record {
    pub struct_size: usize,
    pub invocation: *const sig_invocation,
    /// The effect that it was planned with.
    pub effect: sig_effect,
    pub status: sig_result_status,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    pub from_cache: Flag,
    pub has_quality: Flag,
    /// See sig_metadata. An unscored failure has 0.26, and an unscored success has none.
    pub quality: f64,
    /// A hash of the result with its volatile parts masked. Masks may change between releases.
    pub digest: u64,
    /// The start of the result's text.
    pub excerpt: sig_str,
    /// When it ended, in milliseconds since the Unix epoch.
    pub time_ms: u64,
    pub duration_us: u64,
    /// NULL if the result had none.
    pub metadata: *const sig_metadata,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_record {}

type ListedRecord = (Frozen<(sig_invocation, Option<sig_metadata>)>, Record);

fn list_record(record: Record) -> ListedRecord {
    (Frozen((sig_invocation::of(&record.invocation), record.metadata.as_ref().map(sig_metadata::of))), record)
}

fn show_record((Frozen((invocation, metadata)), record): &ListedRecord) -> sig_record {
    sig_record {
        invocation,
        effect: record.effect.into(),
        status: record.status.into(),
        from_cache: record.from_cache.into(),
        has_quality: record.quality().is_some().into(),
        quality: record.quality().unwrap_or_default(),
        digest: record.digest,
        excerpt: sig_str::of(&record.excerpt),
        time_ms: record.time_ms,
        duration_us: micros(record.duration),
        metadata: metadata.as_ref().map_or(ptr::null(), ptr::from_ref),
        ..sig_record::sized()
    }
}

/// Records a call that ran outside any round; the guard does not see it. Its time is the invocation's creation plus the
/// result's duration. The invocation's defaults are those of sig_invocation_init.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_context_record(
    context: Option<&sig_context>,
    invocation: *const sig_invocation,
    effect: sig_effect,
    result: *const sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (invocation, result) = unsafe { (read(invocation, "invocation")?, GivenResult::read(result)?.flawless()?) };
        invocation.args.within(MAX_ARGS_BYTES, "bytes of arguments")?;
        required(context, "context")?.0.record(&invocation.to_rust()?, effect.try_into()?, &result)
    })
}

/// The latest records, oldest first. Read the list with sig_list_record.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_history(
    context: Option<&sig_context>,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let records = required(context, "context")?.0.history().into_iter().map(list_record);
        give(required(out, "out")?, sig_list::new(records.collect()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_record(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_record,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "records", out, show_record) })
}

/// Whether an equal call succeeded within the last 5 records, with only reads and polls run since. A poll is never
/// redundant.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_is_redundant(
    context: Option<&sig_context>,
    call: Option<&sig_call>,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let call = required(call, "call")?.lenient()?;
        required(out, "out")?.write(required(context, "context")?.0.is_redundant(&call));
        Ok(())
    })
}

/// The tools of the last `count` records, newest first. Read the list with sig_list_name.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_recent_tools(
    context: Option<&sig_context>,
    count: usize,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_list::new(required(context, "context")?.0.recent_tools(count)));
        Ok(())
    })
}

/// The `count` most recent distinct tools with a record of quality over 0.7, sorted by name. Read the list with
/// sig_list_name.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_high_performing_tools(
    context: Option<&sig_context>,
    count: usize,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_list::new(required(context, "context")?.0.high_performing_tools(count)));
        Ok(())
    })
}

/// Which pattern was seen, among a new record and the 10 before it. Only calls that ran and answered count.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_pattern_kind(pub i32);
/// Three or more calls, by any tools, have equal non-empty arguments.
pub const LIBSIG_PATTERN_REDUNDANT_SEARCH: sig_pattern_kind = sig_pattern_kind(0);
/// One tool has five or more scored calls with a mean quality under 0.4, and no unscored success.
pub const LIBSIG_PATTERN_LOW_QUALITY_LOOP: sig_pattern_kind = sig_pattern_kind(1);
/// Three or more successes in a row each build on the last: quality rises, or a new argument comes from its result.
pub const LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT: sig_pattern_kind = sig_pattern_kind(2);
/// Different tools give the same finding, or the same substantial result.
pub const LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS: sig_pattern_kind = sig_pattern_kind(3);

enumeration!(sig_pattern_kind <=> PatternKind {
    LIBSIG_PATTERN_REDUNDANT_SEARCH: RedundantSearch,
    LIBSIG_PATTERN_LOW_QUALITY_LOOP: LowQualityLoop,
    LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT: SequentialRefinement,
    LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS: ConvergentDiagnosis,
});

/// A pattern in a context's calls. While it goes on, its entry is updated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_pattern {
    pub struct_size: usize,
    pub kind: sig_pattern_kind,
    /// The calls that take part: the attempts of a loop, the steps of a refinement.
    pub count: u32,
    /// In call order for a refinement; otherwise distinct and sorted.
    pub tools: *const sig_str,
    pub tool_count: usize,
    /// The canonical arguments of a redundant search, or the finding of a diagnosis; otherwise empty.
    /// Past 4,096 bytes it is cut, and ends in the length and a hash of the whole.
    pub subject: sig_str,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_pattern {}

type ListedPattern = (Frozen<Vec<sig_str>>, Pattern);

fn list_pattern(pattern: Pattern) -> ListedPattern {
    (Frozen(pattern.tools.iter().map(|tool| sig_str::of(&**tool)).collect()), pattern)
}

fn show_pattern((Frozen(tools), pattern): &ListedPattern) -> sig_pattern {
    sig_pattern {
        kind: pattern.kind.into(),
        count: pattern.count,
        tools: first_or_null(tools),
        tool_count: tools.len(),
        subject: sig_str::of(&pattern.subject),
        ..sig_pattern::sized()
    }
}

/// The patterns seen so far, the most recently seen last. Read the list with sig_list_pattern.
#[unsafe(no_mangle)]
pub extern "C" fn sig_context_patterns(
    context: Option<&sig_context>,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let patterns = required(context, "context")?.0.patterns().into_iter().map(list_pattern);
        give(required(out, "out")?, sig_list::new(patterns.collect()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_pattern(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_pattern,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "patterns", out, show_pattern) })
}
