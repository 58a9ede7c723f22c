//! The guard's verdicts, and the counts at which it gives them.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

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
    /// The call is refused, as every call will be until a user message. A round is refused whole. End the run.
    Stop,
}

/// The count at which the guard acts. In JSON it is a number, `"off"` or `"default"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Threshold {
    /// The value that this release recommends.
    #[default]
    Default,
    /// Never.
    Off,
    /// At this count.
    At(u32),
}

/// When one rule warns, and when it blocks.
///
/// A warning always comes first: while the rule can block, it warns at its `block` count at the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map with `warn`, `block` or both")]
#[non_exhaustive]
pub struct Thresholds {
    /// The round that brings the rule's count to this gets a notice.
    pub warn: Threshold,
    /// Once the count has reached this, the next such call is refused.
    pub block: Threshold,
}

impl Thresholds {
    /// Warns at `warn`, and blocks at `block`.
    pub fn new(warn: Threshold, block: Threshold) -> Self {
        Self { warn, block }
    }
}

/// The options that set the rules about the whole run.
pub(crate) struct RunOptions {
    pub stop_after: Threshold,
    pub max_rounds: Threshold,
}

impl Serialize for Threshold {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Default => serializer.serialize_str("default"),
            Self::Off => serializer.serialize_str("off"),
            Self::At(count) => serializer.serialize_u32(count),
        }
    }
}

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ThresholdVisitor)
    }
}

struct ThresholdVisitor;

impl de::Visitor<'_> for ThresholdVisitor {
    type Value = Threshold;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(r#"a count, "off" or "default""#)
    }

    fn visit_u64<E: de::Error>(self, count: u64) -> Result<Threshold, E> {
        count.try_into().map(Threshold::At).map_err(|_| E::invalid_value(de::Unexpected::Unsigned(count), &self))
    }

    fn visit_i64<E: de::Error>(self, count: i64) -> Result<Threshold, E> {
        count.try_into().map(Threshold::At).map_err(|_| E::invalid_value(de::Unexpected::Signed(count), &self))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Threshold, E> {
        match word {
            "default" => Ok(Threshold::Default),
            "off" => Ok(Threshold::Off),
            _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
        }
    }
}
