//! The guard's options, as a host gives them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Rule, Threshold, Thresholds};

/// How the guard behaves. The defaults need no tuning.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GuardOptions {
    /// The thresholds that differ from the defaults.
    pub thresholds: BTreeMap<Rule, Thresholds>,
    /// How many blocked rounds, with no new content since, stop the run. By default it is two, or four in a run that
    /// has had much new content.
    pub stop_after: Threshold,
    /// How many rounds may follow one user message. It is off by default.
    pub max_rounds: Threshold,
    /// Tools that the rules leave alone, as patterns in which `*` matches any run of characters. Their edits still count
    /// as progress.
    pub exempt: Vec<String>,
    /// Regular expressions for further parts of a result that change without meaning anything.
    pub masks: Vec<String>,
    /// Warn wherever the guard would have blocked or stopped, and refuse nothing.
    pub warn_only: bool,
}
