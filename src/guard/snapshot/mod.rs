//! The guard's saved forms: its own snapshot, and its evidence inside a context's. `docs/snapshots.md` describes them.

mod evidence_v1;
mod options_v1;

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use self::options_v1::GuardOptionsV1;
use super::responses::Responses;
use super::{GuardOptions, GuardState, Rule};
use crate::Result;
use crate::snapshot::{self, damaged, newer, unwritable};

const FORMAT: &str = snapshot::GUARD_FORMAT;
const VERSION: u64 = 1;

/// The version of [`GuardState`] as it is saved.
///
/// Once a version is released, a change to a packed type or to the meaning of a field needs the next, and a migration
/// like `evidence_v1`. It then needs the next `VERSION` too. A new rule needs neither: it starts with nothing counted.
pub(crate) const EVIDENCE_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Snapshot<'a> {
    format: String,
    version: u64,
    options: GuardOptionsV1,
    // These two are read after the options, so that a newer option is reported before the state that comes with it.
    #[serde(borrow)]
    evidence: &'a RawValue,
    #[serde(borrow)]
    responses: &'a RawValue,
}

pub(super) fn write(options: &GuardOptions, past: &GuardState, responses: &Responses) -> Result<String> {
    let (evidence, responses) =
        (&write_evidence(past)?, &serde_json::value::to_raw_value(responses).map_err(unwritable)?);
    snapshot::write(&Snapshot {
        format: FORMAT.to_owned(),
        version: VERSION,
        options: options.into(),
        evidence,
        responses,
    })
}

pub(super) fn read(text: &[u8]) -> Result<(GuardOptions, GuardState, Responses)> {
    let saved: Snapshot<'_> = snapshot::read(text, FORMAT, VERSION)?;
    let options = saved.options.try_into()?;
    let past = read_evidence(EVIDENCE_VERSION, saved.evidence)?;
    let responses = serde_json::from_str(saved.responses.get());
    Ok((options, past, responses.map_err(|cause| damaged(format_args!("in the guard's responses: {cause}")))?))
}

pub(crate) fn write_evidence(state: &GuardState) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(state).map_err(unwritable)
}

/// Evidence of any released version. That of a later release cannot be understood, so the guard starts afresh.
pub(crate) fn read_evidence(version: u32, evidence: &RawValue) -> Result<GuardState> {
    let state = match version {
        1 => evidence_v1::migrate(evidence),
        EVIDENCE_VERSION => {
            refuse_newer_rules(evidence)?;
            serde_json::from_str(evidence.get())
        }
        _ => Ok(GuardState::default()),
    };
    state.map_err(|cause| damaged(format_args!("in the guard's evidence: {cause}")))
}

/// Dropping the counts of a rule that this release lacks would let through what that rule refuses.
fn refuse_newer_rules(evidence: &RawValue) -> Result<()> {
    #[derive(Default, Deserialize)]
    struct Names {
        rules: BTreeMap<String, IgnoredAny>,
    }
    // If this fails, so does reading the evidence itself, with a better message.
    let Names { rules } = serde_json::from_str(evidence.get()).unwrap_or_default();
    rules.keys().find(|name| name.parse::<Rule>().is_err()).map_or(Ok(()), |name| Err(newer("rule", name)))
}
