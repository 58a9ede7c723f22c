//! The loop guard

use std::mem::MaybeUninit;

use super::base::{LIBSIG_OFF, sig_str};
use super::boundary::boundary;
use super::convert::{Flag, Frozen, Growable, array, first_or_null, give, required, strings};
use super::error::{sig_error, sig_status};
use super::owned::sig_list;
use crate::{GuardOptions, Result, Rule, Ruling, Threshold, Thresholds, Verdict, limits};

/// The guard's ladder. It counts rounds that showed the model nothing new; docs/guard.md has its rules.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct sig_verdict(pub i32);
pub const LIBSIG_VERDICT_PROCEED: sig_verdict = sig_verdict(0);
/// Nothing was refused. Send the round's notice to the model.
pub const LIBSIG_VERDICT_WARN: sig_verdict = sig_verdict(1);
/// A call was refused.
pub const LIBSIG_VERDICT_BLOCK: sig_verdict = sig_verdict(2);
/// The call was refused, as every call will be until a user message. A round is refused whole. End the run.
pub const LIBSIG_VERDICT_STOP: sig_verdict = sig_verdict(3);

enumeration!(sig_verdict <=> Verdict {
    LIBSIG_VERDICT_PROCEED: Proceed,
    LIBSIG_VERDICT_WARN: Warn,
    LIBSIG_VERDICT_BLOCK: Block,
    LIBSIG_VERDICT_STOP: Stop,
});

/// A verdict on one call, with its rule and its evidence.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_ruling {
    pub struct_size: usize,
    /// The call's index in its round. It is 0 from sig_guard_check.
    pub call: usize,
    pub verdict: sig_verdict,
    /// How often the evidence was seen.
    pub count: u32,
    /// One of the names of sig_guard_rules.
    pub rule: sig_str,
    /// For the model: what it repeated, and what to try.
    pub message: sig_str,
    /// For a stop: what to show the user. It is empty otherwise.
    pub message_for_user: sig_str,
}

/// When one rule warns and blocks: 0 is its default, and LIBSIG_OFF is never. It travels in arrays, and never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_thresholds {
    /// One of the names of sig_guard_rules, but not ignored_blocks or max_rounds, which have options of their own.
    pub rule: sig_str,
    pub warn: u32,
    pub block: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_guard_options {
    pub struct_size: usize,
    /// Blocked rounds after which the run is stopped (2, or 4 once it has had much new content), or LIBSIG_OFF.
    pub stop_after: u32,
    /// Rounds since the last user message after which the run is stopped. It is off by default.
    pub max_rounds: u32,
    /// Never refuse a call.
    pub warn_only: Flag,
    pub thresholds: *const sig_thresholds,
    pub threshold_count: usize,
    /// Name patterns of tools that the guard leaves alone.
    pub exempt: *const sig_str,
    pub exempt_count: usize,
    /// Regular expressions for the volatile parts of results, beside those that are built in.
    pub masks: *const sig_str,
    pub mask_count: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_ruling {}
// SAFETY: as above.
unsafe impl Growable for sig_guard_options {}

impl sig_ruling {
    pub(super) fn of(ruling: &Ruling) -> Self {
        Self {
            call: ruling.call,
            verdict: ruling.verdict.into(),
            count: ruling.count,
            rule: sig_str::of(ruling.rule.name()),
            message: sig_str::of(&ruling.message),
            message_for_user: sig_str::of_optional(ruling.fixed_message_for_user()),
            ..Self::sized()
        }
    }
}

impl sig_guard_options {
    /// # Safety
    /// It came from C, in this call.
    pub(super) unsafe fn to_rust(self) -> Result<GuardOptions> {
        // SAFETY: C lends the arrays for the call.
        let (thresholds, exempt, masks) = unsafe {
            limits::check_masks(array(self.masks, self.mask_count, "masks")?.iter().map(|mask| mask.len))?;
            (
                array(self.thresholds, self.threshold_count, "thresholds")?,
                strings(self.exempt, self.exempt_count, "exempt")?,
                strings(self.masks, self.mask_count, "masks")?,
            )
        };
        let by_rule = thresholds.iter().map(|given| {
            let thresholds = Thresholds::new(threshold(given.warn), threshold(given.block));
            Ok((given.rule.text("rule")?.parse()?, thresholds))
        });
        Ok(GuardOptions {
            thresholds: by_rule.collect::<Result<_>>()?,
            stop_after: threshold(self.stop_after),
            max_rounds: threshold(self.max_rounds),
            exempt,
            masks,
            warn_only: self.warn_only.get(),
        })
    }
}

fn threshold(value: u32) -> Threshold {
    match value {
        0 => Threshold::Default,
        LIBSIG_OFF => Threshold::Off,
        count => Threshold::At(count),
    }
}

fn threshold_value(threshold: Threshold) -> u32 {
    match threshold {
        Threshold::Default => 0,
        Threshold::Off => LIBSIG_OFF,
        Threshold::At(count) => count,
    }
}

/// The guard's options, with their arrays in C's layout.
pub(super) struct OptionsLayout {
    thresholds: Vec<sig_thresholds>,
    exempt: Vec<sig_str>,
    masks: Vec<sig_str>,
    options: GuardOptions,
}

impl OptionsLayout {
    pub(super) fn of(options: GuardOptions) -> Frozen<Self> {
        let row = |(rule, given): (&Rule, &Thresholds)| sig_thresholds {
            rule: sig_str::of(rule.name()),
            warn: threshold_value(given.warn),
            block: threshold_value(given.block),
        };
        let [exempt, masks] = [&options.exempt, &options.masks].map(|list| list.iter().map(sig_str::of).collect());
        Frozen(Self { thresholds: options.thresholds.iter().map(row).collect(), exempt, masks, options })
    }

    fn show(&self) -> sig_guard_options {
        sig_guard_options {
            stop_after: threshold_value(self.options.stop_after),
            max_rounds: threshold_value(self.options.max_rounds),
            warn_only: self.options.warn_only.into(),
            thresholds: first_or_null(&self.thresholds),
            threshold_count: self.thresholds.len(),
            exempt: first_or_null(&self.exempt),
            exempt_count: self.exempt.len(),
            masks: first_or_null(&self.masks),
            mask_count: self.masks.len(),
            ..sig_guard_options::sized()
        }
    }
}

/// Reads the list of sig_context_guard_options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_guard_options(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_guard_options,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    let show = |Frozen(layout): &Frozen<OptionsLayout>| layout.show();
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "guard options", out, show) })
}

/// The names of the guard's rules. A later release may add rules. Read the list with sig_list_name.
#[unsafe(no_mangle)]
pub extern "C" fn sig_guard_rules(
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        give(required(out, "out")?, sig_list::new(Rule::ALL.iter().map(Rule::to_string).collect()));
        Ok(())
    })
}
