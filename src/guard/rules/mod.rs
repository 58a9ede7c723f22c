//! The rules, one to a file.
//!
//! To add a rule, write a file with a [`Spec`] and a [`Detector`], and add its line to the end of the list below.
//! The file's name becomes the rule's public name, and its struct has the name of its variant of [`Rule`].

mod detector;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(super) use self::detector::{ActsAt, Count, Detector, Proposal, Review, Scope, Setting, Spec, way_out};
use crate::{Error, Result};

const fn are_distinct(mut ranks: &[u8]) -> bool {
    let mut taken = [false; 256];
    while let [rank, rest @ ..] = ranks {
        if taken[*rank as usize] {
            return false;
        }
        (taken[*rank as usize], ranks) = (true, rest);
    }
    true
}

/// Makes the public [`Rule`], and [`Rules`], which holds the state of each.
macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident in $file:ident, warn_rank $warn:literal, refusal_rank $refusal:literal;)*) => {
        $(pub(super) mod $file;)*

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
                match self { $(Self::$rule => stringify!($file),)* }
            }

            #[inline]
            pub(super) fn spec(self) -> &'static Spec {
                match self { $(Self::$rule => &$file::SPEC,)* }
            }

            /// When several rules warn of one thing, the one with the lowest rank is heard.
            pub(super) fn warn_rank(self) -> u8 {
                match self { $(Self::$rule => $warn,)* }
            }

            /// The same, for when several rules refuse one call.
            pub(super) fn refusal_rank(self) -> u8 {
                match self { $(Self::$rule => $refusal,)* }
            }
        }

        const _: () = assert!(are_distinct(&[$($warn),*]) && are_distinct(&[$($refusal),*]));

        /// Every rule's state, saved under its name. A rule that an older snapshot lacks starts with nothing counted.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct Rules {
            $(pub $file: $file::$rule,)*
        }

        // The loops over the rules are written out, so that the compiler can inline each rule's code.
        impl Rules {
            #[inline(always)]
            pub(super) fn for_each(&self, mut visit: impl FnMut(Rule, &dyn Detector)) {
                $(visit(Rule::$rule, &self.$file);)*
            }

            #[inline(always)]
            pub(super) fn for_each_mut(&mut self, mut visit: impl FnMut(Rule, &mut dyn Detector)) {
                $(visit(Rule::$rule, &mut self.$file);)*
            }

            pub(super) fn note_compaction(&mut self) {
                $(if $file::SPEC.survives_compaction { self.$file.note_compaction() } else { self.$file = Default::default() })*
            }
        }
    };
}

// The order of this list is public. The two ranks say which rule is heard when several apply: the lowest.
rules! {
    /// One call gives one result again and again, with nothing new in between.
    Repeat in repeat, warn_rank 20, refusal_rank 40;
    /// Round after round shows nothing new.
    NoProgress in no_progress, warn_rank 70, refusal_rank 50;
    /// One call keeps coming back to one result, though other things happen in between.
    Recurring in recurring, warn_rank 40, refusal_rank 80;
    /// One call keeps failing in one way, with only reads in between.
    UnchangedFailure in unchanged_failure, warn_rank 30, refusal_rank 60;
    /// One `external` call is made again, whatever it returns.
    Resend in resend, warn_rank 10, refusal_rank 10;
    /// One tool gives one error or substantial result to different arguments.
    SameAnswer in same_answer, warn_rank 50, refusal_rank 70;
    /// Different calls keep failing with an error that differs only where it quotes them.
    SimilarFailure in similar_failure, warn_rank 80, refusal_rank 90;
    /// Different calls keep returning only lines that the model has already seen.
    Reread in reread, warn_rank 90, refusal_rank 100;
    /// Round after round holds only calls to unknown tools, or with invalid arguments.
    InvalidCalls in invalid_calls, warn_rank 60, refusal_rank 20;
    /// A poll, a sleep or a transient error goes on without change. It counts seconds.
    LongWait in long_wait, warn_rank 100, refusal_rank 30;
    /// The model goes on making refused calls. Its threshold is [`stop_after`](crate::GuardOptions::stop_after).
    IgnoredBlocks in ignored_blocks, warn_rank 120, refusal_rank 120;
    /// The run has used up its rounds. Its threshold is [`max_rounds`](crate::GuardOptions::max_rounds).
    MaxRounds in max_rounds, warn_rank 110, refusal_rank 110;
    /// Calls keep timing out, or their tool is lost.
    NoAnswer in no_answer, warn_rank 15, refusal_rank 85;
    /// Calls keep meeting transient errors.
    TransientErrors in transient_errors, warn_rank 101, refusal_rank 31;
    /// The model keeps asking about something unfinished, with hardly a pause.
    BusyWait in busy_wait, warn_rank 102, refusal_rank 32;
    /// One call's results differ only in a nonce, a footer that counts, or their order.
    SameContent in same_content, warn_rank 71, refusal_rank 86;
    /// Calls and results differ only in counters, ids or no-ops.
    Counting in counting, warn_rank 93, refusal_rank 102;
    /// Command after command only prints a text of its own.
    Echo in echo, warn_rank 91, refusal_rank 101;
    /// Reworded searches keep finding nothing.
    EmptySearches in empty_searches, warn_rank 92, refusal_rank 103;
    /// After each compaction the model reads the same things again, and gets no further.
    CompactionLoop in compaction_loop, warn_rank 72, refusal_rank 104;
    /// Every call fails, and the model goes back to calls that have failed.
    OnlyFailures in only_failures, warn_rank 94, refusal_rank 105;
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
