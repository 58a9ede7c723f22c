//! The guard's options, checked and compiled.

use regex_automata::util::syntax;
use regex_syntax::hir::Hir;

use super::reading::HostMasks;
use super::rules::{ActsAt, Setting};
use super::threshold::RunOptions;
use super::{Digest, GuardOptions, Rule, Threshold, Thresholds};
use crate::glob::Patterns;
use crate::{Error, Result, ToolResult, limits};

/// What the guard needs of its options. It never changes, so it is used without a lock.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    acts_at: [ActsAt; Rule::ALL.len()],
    pub(super) warn_only: bool,
    /// The host has left it to the guard how many blocks make a stop.
    pub(super) has_default_stop: bool,
    exempt: Patterns,
    masks: Option<HostMasks>,
}

impl Policy {
    pub(crate) fn new(options: &GuardOptions) -> Result<Self> {
        let mut acts_at = [ActsAt::default(); _];
        for &rule in Rule::ALL {
            acts_at[rule as usize] = acts_at_for(rule, options)?;
        }
        Ok(Self {
            acts_at,
            warn_only: options.warn_only,
            has_default_stop: options.stop_after == Threshold::Default,
            exempt: Patterns::new(&options.exempt),
            masks: compile(&options.masks)?,
        })
    }

    pub(crate) fn digest(&self, result: &ToolResult) -> Digest {
        Digest::of(result, self.masks.as_ref())
    }

    pub(super) fn digest_text(&self, text: &[u8]) -> Digest {
        Digest::of_text(text, self.masks.as_ref())
    }

    pub(super) fn exempts(&self, tool: &str) -> bool {
        self.exempt.matches(tool)
    }

    pub(super) fn acts_at(&self, rule: Rule) -> ActsAt {
        self.acts_at[rule as usize]
    }
}

fn acts_at_for(rule: Rule, options: &GuardOptions) -> Result<ActsAt> {
    let given = options.thresholds.get(&rule).copied().unwrap_or_default();
    match rule.spec().setting {
        Setting::Thresholds { warn, block, least } => {
            let warn = resolve(given.warn, Some(warn), least, format_args!("the warn threshold of {rule}"))?;
            let refuse = resolve(given.block, block, least, format_args!("the block threshold of {rule}"))?;
            with_warning_first(rule, given, ActsAt { warn, refuse })
        }
        Setting::OwnOption { name, .. } if given != Thresholds::default() => {
            Err(Error::invalid(format!("{rule} takes no warn or block threshold; set the option {name}")))
        }
        Setting::OwnOption { name, default, read, acts_at } => {
            let given = read(&RunOptions { stop_after: options.stop_after, max_rounds: options.max_rounds });
            Ok(resolve(given, default, 1, format_args!("{name}"))?.map(acts_at).unwrap_or_default())
        }
    }
}

/// A rule that can block always warns first. Where the two thresholds cross, the default gives way to the host's.
fn with_warning_first(rule: Rule, given: Thresholds, ActsAt { warn, refuse }: ActsAt) -> Result<ActsAt> {
    match (given.warn, given.block, refuse) {
        (Threshold::At(warn), Threshold::At(block), _) if warn > block => Err(Error::invalid(format!(
            "{rule} would block at {block} and warn at {warn}, but the warning must come first"
        ))),
        (Threshold::At(at), _, Some(block)) => Ok(ActsAt { warn, refuse: Some(block.max(at)) }),
        (_, _, Some(block)) => Ok(ActsAt { warn: Some(warn.map_or(block, |warn| warn.min(block))), refuse }),
        (_, _, None) => Ok(ActsAt { warn, refuse }),
    }
}

fn resolve(given: Threshold, default: Option<u32>, least: u32, what: std::fmt::Arguments<'_>) -> Result<Option<u32>> {
    match given {
        Threshold::Default => Ok(default),
        Threshold::Off => Ok(None),
        Threshold::At(count) if count >= least => Ok(Some(count)),
        Threshold::At(count) => Err(Error::invalid(format!("{what} is {count}, and must be {least} or more, or off"))),
    }
}

/// Masks match bytes, with ASCII classes: Unicode's tables would double the size of the library.
///
/// They become one alternation without groups. A search keeps a slot for each pattern and each group in every state, so
/// its memory would otherwise grow with the square of their number.
fn compile(masks: &[String]) -> Result<Option<HostMasks>> {
    if masks.is_empty() {
        return Ok(None);
    }
    limits::check_masks(masks.iter().map(String::len))?;
    let syntax = syntax::Config::new().unicode(false).utf8(false).multi_line(true).crlf(true);
    let parse = |(index, mask): (usize, &String)| {
        syntax::parse_with(mask, &syntax)
            .map_err(|cause| Error::invalid(format!("mask {index} is not a regular expression: {cause}")))
    };
    let any_mask = Hir::alternation(masks.iter().enumerate().map(parse).collect::<Result<_>>()?);
    HostMasks::new(&any_mask).map(Some)
}
