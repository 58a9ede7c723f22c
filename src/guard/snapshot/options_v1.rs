//! The guard's options as version 1 of either snapshot holds them. Users keep these, so the types never change.
//!
//! They are apart from the public option types, so that a change to those cannot change the format by accident.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::snapshot::{NewerOptions, newer};
use crate::{Error, GuardOptions, Result, Threshold, Thresholds};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GuardOptionsV1 {
    thresholds: BTreeMap<String, ThresholdsV1>,
    stop_after: ThresholdV1,
    max_rounds: ThresholdV1,
    exempt: Vec<String>,
    masks: Vec<String>,
    warn_only: bool,
    #[serde(flatten, skip_serializing)]
    newer: NewerOptions,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ThresholdsV1 {
    warn: ThresholdV1,
    block: ThresholdV1,
    #[serde(flatten, skip_serializing)]
    newer: NewerOptions,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = r#"expected a count, "off" or "default""#)]
enum ThresholdV1 {
    Count(u32),
    Word(String),
}

impl Default for ThresholdV1 {
    fn default() -> Self {
        Threshold::Default.into()
    }
}

impl From<Threshold> for ThresholdV1 {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::At(count) => Self::Count(count),
            Threshold::Off => Self::Word("off".into()),
            Threshold::Default => Self::Word("default".into()),
        }
    }
}

impl TryFrom<ThresholdV1> for Threshold {
    type Error = Error;

    fn try_from(saved: ThresholdV1) -> Result<Self> {
        match saved {
            ThresholdV1::Count(count) => Ok(Self::At(count)),
            ThresholdV1::Word(word) if word == "off" => Ok(Self::Off),
            ThresholdV1::Word(word) if word == "default" => Ok(Self::Default),
            ThresholdV1::Word(word) => Err(newer("threshold", &word)),
        }
    }
}

impl From<&GuardOptions> for GuardOptionsV1 {
    fn from(options: &GuardOptions) -> Self {
        // Every field is named, so that a new option does not compile until it has a place in the format.
        let GuardOptions { thresholds, stop_after, max_rounds, exempt, masks, warn_only } = options.clone();
        let thresholds = thresholds.into_iter().map(|(rule, Thresholds { warn, block })| {
            (rule.to_string(), ThresholdsV1 { warn: warn.into(), block: block.into(), newer: NewerOptions::default() })
        });
        Self {
            thresholds: thresholds.collect(),
            stop_after: stop_after.into(),
            max_rounds: max_rounds.into(),
            exempt,
            masks,
            warn_only,
            newer: NewerOptions::default(),
        }
    }
}

impl TryFrom<GuardOptionsV1> for GuardOptions {
    type Error = Error;

    fn try_from(saved: GuardOptionsV1) -> Result<Self> {
        saved.newer.refuse()?;
        let thresholds = saved.thresholds.into_iter().map(|(name, saved)| {
            saved.newer.refuse()?;
            let rule = name.parse().map_err(|_| newer("rule", &name))?;
            Ok((rule, Thresholds::new(saved.warn.try_into()?, saved.block.try_into()?)))
        });
        Ok(Self {
            thresholds: thresholds.collect::<Result<_>>()?,
            stop_after: saved.stop_after.try_into()?,
            max_rounds: saved.max_rounds.try_into()?,
            exempt: saved.exempt,
            masks: saved.masks,
            warn_only: saved.warn_only,
        })
    }
}
