//! A context's options as version 1 of the snapshot holds them. Users keep these, so the types never change.
//!
//! They are apart from the public option types, so that a change to those cannot change the format by accident. The
//! conversions name every field, so a new option does not compile until it has a place in the format.

use serde::{Deserialize, Serialize};

use crate::guard::snapshot::GuardOptionsV1;
use crate::snapshot::NewerOptions;
use crate::{ContextOptions, Error, Result, Tuning};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ContextOptionsV1 {
    session_id: String,
    task: String,
    unknown_as_read: bool,
    tuning: TuningV1,
    guard: GuardOptionsV1,
    #[serde(flatten, skip_serializing)]
    newer: NewerOptions,
}

impl From<&ContextOptions> for ContextOptionsV1 {
    fn from(options: &ContextOptions) -> Self {
        let ContextOptions { session_id, task, unknown_as_read, tuning, guard } = options.clone();
        let (tuning, guard) = (tuning.into(), (&guard).into());
        Self { session_id, task, unknown_as_read, tuning, guard, newer: NewerOptions::default() }
    }
}

impl TryFrom<ContextOptionsV1> for ContextOptions {
    type Error = Error;

    fn try_from(saved: ContextOptionsV1) -> Result<Self> {
        let ContextOptionsV1 { session_id, task, unknown_as_read, tuning, guard, newer } = saved;
        newer.refuse()?;
        Ok(Self { session_id, task, unknown_as_read, tuning: tuning.try_into()?, guard: guard.try_into()? })
    }
}

/// Defines `TuningV1` with these fields, and its conversions to and from [`Tuning`].
macro_rules! tuning_v1 {
    ($($field:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(default)]
        struct TuningV1 {
            $($field: $type,)*
            #[serde(flatten, skip_serializing)]
            newer: NewerOptions,
        }

        impl From<Tuning> for TuningV1 {
            fn from(Tuning { $($field),* }: Tuning) -> Self {
                Self { $($field,)* newer: NewerOptions::default() }
            }
        }

        impl TryFrom<TuningV1> for Tuning {
            type Error = Error;

            fn try_from(TuningV1 { $($field,)* newer }: TuningV1) -> Result<Self> {
                newer.refuse().map(|()| Self { $($field),* })
            }
        }
    };
}

tuning_v1! {
    history_size: u32,
    excerpt_bytes: u32,
    max_tools: u32,
    max_patterns: u32,
    redundancy_window: u32,
    fallback_window: u32,
    pattern_window: u32,
    reliable_uses: u32,
    search_calls: u32,
    low_quality_calls: u32,
    refinement_steps: u32,
    refinement_bytes: u32,
    convergent_tools: u32,
    reliable_rate: f64,
    high_quality: f64,
    low_quality: f64,
    refinement_gain: f64,
}

impl Default for TuningV1 {
    fn default() -> Self {
        Tuning::default().into()
    }
}
