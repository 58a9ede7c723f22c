//! How a context is set up.

use serde::{Deserialize, Serialize};

use crate::guard::GuardOptions;
use crate::result::check_score;
use crate::{Effect, Error, Result};

/// How a [`Context`](super::Context) is set up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextOptions {
    /// Copied into every invocation.
    pub session_id: String,
    /// What the agent is trying to do.
    pub task: String,
    /// Treat tools of unknown effect as reads, when planning and for redundancy.
    pub unknown_as_read: bool,
    /// The sizes and thresholds of the history, the statistics and the patterns.
    pub tuning: Tuning,
    /// The loop guard's thresholds, masks and exemptions.
    pub guard: GuardOptions,
}

impl ContextOptions {
    /// Default options for a session.
    pub fn new(session_id: impl Into<String>, task: impl Into<String>) -> Self {
        Self { session_id: session_id.into(), task: task.into(), ..Self::default() }
    }

    /// Whether a call of this effect is taken to change nothing.
    pub(crate) fn only_looks(&self, effect: Effect) -> bool {
        effect.only_looks() || (self.unknown_as_read && effect == Effect::Unknown)
    }
}

/// The sizes and thresholds of a context's history, statistics and patterns. Each is above zero.
///
/// A pattern is turned off by setting its count to `u32::MAX`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tuning {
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
    /// The success rate that a reliable tool or a fallback exceeds (0.7).
    pub reliable_rate: f64,
    /// The quality that a high-performing tool exceeds (0.7).
    pub high_quality: f64,
    /// The mean quality that a low-quality loop stays under (0.4).
    pub low_quality: f64,
    /// The rise in quality that a refinement's step exceeds (0.05).
    pub refinement_gain: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            history_size: 100,
            excerpt_bytes: 256,
            max_tools: 1024,
            max_patterns: 64,
            redundancy_window: 5,
            fallback_window: 3,
            pattern_window: 10,
            reliable_uses: 3,
            search_calls: 3,
            low_quality_calls: 5,
            refinement_steps: 3,
            refinement_bytes: 8,
            convergent_tools: 2,
            reliable_rate: 0.7,
            high_quality: 0.7,
            low_quality: 0.4,
            refinement_gain: 0.05,
        }
    }
}

impl Tuning {
    pub(super) fn check(&self) -> Result<()> {
        let counts = [
            ("history_size", self.history_size),
            ("excerpt_bytes", self.excerpt_bytes),
            ("max_tools", self.max_tools),
            ("max_patterns", self.max_patterns),
            ("redundancy_window", self.redundancy_window),
            ("fallback_window", self.fallback_window),
            ("pattern_window", self.pattern_window),
            ("reliable_uses", self.reliable_uses),
            ("search_calls", self.search_calls),
            ("low_quality_calls", self.low_quality_calls),
            ("refinement_steps", self.refinement_steps),
            ("refinement_bytes", self.refinement_bytes),
            ("convergent_tools", self.convergent_tools),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == 0) {
            return Err(Error::invalid(format!("{name} must be at least 1")));
        }
        check_score("reliable_rate", self.reliable_rate)?;
        check_score("high_quality", self.high_quality)?;
        check_score("low_quality", self.low_quality)?;
        check_score("refinement_gain", self.refinement_gain)
    }
}

/// Whether `value` is over `threshold` by more than rounding: 0.4 · 0.9 + 0.4 · 0.85 must not be "over 0.7".
pub(super) fn exceeds(value: f64, threshold: f64) -> bool {
    value - threshold > 1e-9
}
