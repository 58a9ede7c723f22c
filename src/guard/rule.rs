//! What the guard says: verdicts, and the rules behind them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Result};

/// How far the guard steps in, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing is wrong.
    #[default]
    Proceed,
    /// The model gets a notice.
    Warn,
    /// The call is refused.
    Block,
    /// The whole round is refused, and so is every round until a user message.
    Stop,
}

/// One finding of the guard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ruling {
    /// The call's position in its round.
    pub call: usize,
    /// What the guard did.
    pub verdict: Verdict,
    /// The rule that fired.
    pub rule: Rule,
    /// How often the evidence was seen. For [`Rule::LongWait`], the seconds waited.
    pub count: u32,
    /// For the model: what it repeated, and what to try.
    pub message: String,
}

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident = $name:literal,)*) => {
        /// A way of going in circles. Each rule counts something, and its [`Thresholds`](crate::Thresholds) apply to
        /// that count.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            /// Every rule of this release.
            pub const ALL: &'static [Self] = &[$(Self::$rule),*];

            /// The rule's name in options, reports and other languages. It never changes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }
        }
    };
}

rules! {
    /// One call gives one result again and again, with nothing new in between.
    Repeat = "repeat",
    /// Round after round shows nothing new.
    NoProgress = "no_progress",
    /// One call keeps coming back to one result, though other things happen in between.
    Recurring = "recurring",
    /// One call keeps failing in one way, with only reads in between.
    UnchangedFailure = "unchanged_failure",
    /// One `external` call is made again, whatever it returns.
    Resend = "resend",
    /// One tool gives one error or substantial result to different arguments.
    SameAnswer = "same_answer",
    /// Different calls keep failing with an error that differs only where it quotes them.
    SimilarFailure = "similar_failure",
    /// Different calls keep returning only lines that the model has already seen.
    Reread = "reread",
    /// Round after round holds only calls to unknown tools, or with invalid arguments.
    InvalidCalls = "invalid_calls",
    /// A poll, a sleep or a transient error goes on without change. It counts seconds.
    LongWait = "long_wait",
    /// The model goes on making refused calls. Its threshold is [`stop_after`](crate::GuardOptions::stop_after).
    IgnoredBlocks = "ignored_blocks",
    /// The run has used up its rounds. Its threshold is [`max_rounds`](crate::GuardOptions::max_rounds).
    MaxRounds = "max_rounds",
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
            let known: Vec<&str> = Self::ALL.iter().map(|rule| rule.name()).collect();
            Error::invalid(format!("the guard has no rule {name:?}; its rules are {}", known.join(", ")))
        })
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
