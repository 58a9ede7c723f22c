//! The guard's options, checked and compiled.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::{Digest, GuardOptions, Rule, Threshold, Thresholds, Verdict};
use crate::{Error, Result, ToolResult, glob};

const STOP_AFTER: u32 = 2;
const HOUR: u32 = 60 * 60;

/// The counts at which one rule acts; `None` is never.
#[derive(Clone, Copy, Debug)]
struct Steps {
    warn: Option<u32>,
    block: Option<u32>,
}

impl Steps {
    fn default_for(rule: Rule) -> Self {
        let (warn, block) = match rule {
            Rule::Repeat => (3, Some(3)),
            Rule::NoProgress => (4, Some(6)),
            Rule::Recurring => (8, Some(11)),
            Rule::UnchangedFailure => (4, None),
            Rule::Resend => (2, Some(2)),
            Rule::SameAnswer => (4, Some(4)),
            Rule::SimilarFailure => (6, Some(20)),
            Rule::Reread => (5, Some(10)),
            Rule::InvalidCalls => (3, Some(5)),
            Rule::LongWait => (HOUR, Some(4 * HOUR)),
            Rule::IgnoredBlocks | Rule::MaxRounds => return Self { warn: None, block: None },
        };
        Self { warn: Some(warn), block }
    }

    fn new(rule: Rule, given: Thresholds) -> Result<Self> {
        let least = match rule {
            Rule::IgnoredBlocks => return Self::unless_given(rule, given, "stop_after"),
            Rule::MaxRounds => return Self::unless_given(rule, given, "max_rounds"),
            Rule::NoProgress | Rule::Reread | Rule::InvalidCalls | Rule::LongWait | Rule::Resend => 1,
            // These count the first sighting too, which is no repeat.
            _ => 2,
        };
        let default = Self::default_for(rule);
        let warn = resolve(given.warn, default.warn, least, &format!("the warn threshold of {rule}"))?;
        let block = resolve(given.block, default.block, least, &format!("the block threshold of {rule}"))?;
        match (given.warn, given.block, block) {
            (Threshold::At(warn), Threshold::At(block), _) if warn > block => Err(Error::invalid(format!(
                "{rule} would block at {block} and warn at {warn}, but the warning must come first"
            ))),
            (Threshold::At(at), _, Some(block)) => Ok(Self { warn, block: Some(block.max(at)) }),
            (_, _, Some(at)) => Ok(Self { warn: Some(warn.map_or(at, |warn| warn.min(at))), block }),
            (_, _, None) => Ok(Self { warn, block }),
        }
    }

    /// For a rule that is set by an `option` of its own.
    fn unless_given(rule: Rule, given: Thresholds, option: &str) -> Result<Self> {
        if given != Thresholds::default() {
            return Err(Error::invalid(format!("{rule} takes no warn or block threshold; set the option {option}")));
        }
        Ok(Self::default_for(rule))
    }
}

fn resolve(given: Threshold, default: Option<u32>, least: u32, what: &str) -> Result<Option<u32>> {
    match given {
        Threshold::Default => Ok(default),
        Threshold::Off => Ok(None),
        Threshold::At(count) if count >= least => Ok(Some(count)),
        Threshold::At(count) => Err(Error::invalid(format!("{what} is {count}, and must be {least} or more, or off"))),
    }
}

/// What the guard needs of its options. It never changes, so it is used outside the context's lock.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    steps: [Steps; Rule::ALL.len()],
    pub(super) stop_after: Option<u32>,
    pub(super) max_rounds: Option<u32>,
    pub(super) warn_only: bool,
    exempt: Vec<String>,
    masks: Option<Regex>,
}

impl Policy {
    pub(crate) fn new(options: &GuardOptions) -> Result<Self> {
        let mut steps = std::array::from_fn(|index| Steps::default_for(Rule::ALL[index]));
        for (&rule, &given) in &options.thresholds {
            steps[rule as usize] = Steps::new(rule, given)?;
        }
        Ok(Self {
            steps,
            stop_after: resolve(options.stop_after, Some(STOP_AFTER), 1, "stop_after")?,
            max_rounds: resolve(options.max_rounds, None, 1, "max_rounds")?,
            warn_only: options.warn_only,
            exempt: options.exempt.clone(),
            masks: compile(&options.masks)?,
        })
    }

    pub(crate) fn digest(&self, result: &ToolResult) -> Digest {
        Digest::new(result, self.masks.as_ref())
    }

    pub(super) fn exempts(&self, tool: &str) -> bool {
        glob::matches_any(&self.exempt, tool)
    }

    /// Whether `count` has reached the threshold of `rule` for `verdict`.
    pub(super) fn reached(&self, verdict: Verdict, rule: Rule, count: u32) -> bool {
        let steps = self.steps[rule as usize];
        let threshold = if verdict == Verdict::Warn { steps.warn } else { steps.block };
        threshold.is_some_and(|threshold| count >= threshold)
    }

    /// The first of `counts` to have reached its threshold for `verdict`.
    pub(super) fn first_reached<const N: usize>(
        &self,
        verdict: Verdict,
        counts: [(Rule, u32); N],
    ) -> Option<(Rule, u32)> {
        counts.into_iter().find(|&(rule, count)| self.reached(verdict, rule, count))
    }
}

/// Masks match bytes, with ASCII classes: Unicode's tables would double the size of the library.
fn compile(masks: &[String]) -> Result<Option<Regex>> {
    if masks.is_empty() {
        return Ok(None);
    }
    let syntax = syntax::Config::new().unicode(false).utf8(false).multi_line(true).crlf(true);
    let built = Regex::builder().syntax(syntax).configure(Regex::config().utf8_empty(false)).build_many(masks);
    built.map(Some).map_err(|error| match (error.pattern(), error.syntax_error()) {
        (Some(index), Some(cause)) => {
            Error::invalid(format!("mask {} is not a regular expression: {cause}", index.as_usize()))
        }
        _ => Error::invalid(format!("the masks are too large to compile: {error}")),
    })
}
