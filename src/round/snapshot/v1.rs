//! Version 1 of a round's snapshot. Users keep these, so a field is never renamed or removed.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::guard::UncutReading;
use crate::round::machine::{Accepted, Slot};
use crate::snapshot::{Bytes, unwritable};
use crate::time::micros;
use crate::{Effect, Error, InvocationId, Metadata, PlannedCall, Ruling, Status, ToolResult};

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub format: String,
    pub version: u64,
    /// False if the calls were waiting for the seal, and neither the guard nor the gate has seen them.
    pub are_planned: bool,
    pub calls: Vec<Call>,
    pub stop: Option<Ruling>,
    /// The version of each result's `uncut`.
    pub evidence_version: u32,
    pub context: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub provider_id: String,
    pub custom: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub envelope: String,
    pub id: InvocationId,
    pub tool: String,
    pub args: Bytes,
    /// What the model sent, if the host has changed it.
    pub model_args: Option<Bytes>,
    pub created_ms: u64,
    pub effect: Effect,
    pub is_invalid: bool,
    pub decision: Decision,
    pub block: Option<Ruling>,
    pub held: bool,
    pub was_held: bool,
    pub started: bool,
    pub retries: Vec<Retry>,
    pub fallback: Option<Result>,
    pub result: Option<Result>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Decision {
    Run,
    Share { with: usize },
    Refuse { reason: Refusal, message: String },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Refusal {
    UnknownTool,
    InvalidArguments,
    Loop,
    Host,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Retry {
    pub failure: Result,
    pub next_id: InvocationId,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Result {
    status: Status,
    parts: Vec<Part>,
    metadata: Option<Metadata>,
    state: Option<Bytes>,
    duration_us: u64,
    from_cache: bool,
    pub time_ms: u64,
    pub uncut: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
struct Part {
    data: Bytes,
    media_type: String,
}

impl Call {
    pub(super) fn new(call: &PlannedCall, slot: &Slot, fallback: Option<&Accepted>) -> crate::Result<Self> {
        let retry = |(failure, next): &(Accepted, crate::Invocation)| {
            Ok(Retry { failure: Result::new(failure)?, next_id: next.id })
        };
        Ok(Self {
            provider_id: call.id.clone(),
            custom: call.custom,
            envelope: call.envelope.as_str().to_owned(),
            id: call.invocation.id,
            tool: call.invocation.tool.to_string(),
            args: (*call.invocation.args).into(),
            model_args: call.facts.model_args.as_deref().map(Into::into),
            created_ms: call.invocation.created_ms,
            effect: call.effect,
            is_invalid: call.facts.is_invalid,
            decision: (&call.decision).into(),
            block: call.facts.block.as_deref().cloned(),
            held: call.held,
            was_held: call.facts.was_held,
            started: slot.may_have_run(),
            retries: slot.retries.iter().map(retry).collect::<crate::Result<_>>()?,
            fallback: fallback.map(Result::new).transpose()?,
            result: slot.accepted.as_ref().map(Result::new).transpose()?,
        })
    }
}

impl From<&crate::Decision> for Decision {
    fn from(decision: &crate::Decision) -> Self {
        match *decision {
            crate::Decision::Run { .. } => Self::Run,
            crate::Decision::Share { with } => Self::Share { with },
            crate::Decision::Refuse { reason, ref message } => {
                let reason = match reason {
                    crate::Refusal::UnknownTool => Refusal::UnknownTool,
                    crate::Refusal::InvalidArguments => Refusal::InvalidArguments,
                    crate::Refusal::Loop => Refusal::Loop,
                    crate::Refusal::Host => Refusal::Host,
                };
                Self::Refuse { reason, message: message.clone() }
            }
        }
    }
}

impl From<Decision> for crate::Decision {
    fn from(decision: Decision) -> Self {
        match decision {
            // The waves follow from the order of the calls.
            Decision::Run => Self::Run { wave: 0 },
            Decision::Share { with } => Self::Share { with },
            Decision::Refuse { reason, message } => {
                let reason = match reason {
                    Refusal::UnknownTool => crate::Refusal::UnknownTool,
                    Refusal::InvalidArguments => crate::Refusal::InvalidArguments,
                    Refusal::Loop => crate::Refusal::Loop,
                    Refusal::Host => crate::Refusal::Host,
                };
                Self::Refuse { reason, message }
            }
        }
    }
}

impl Result {
    fn new(Accepted { result, time_ms, uncut, .. }: &Accepted) -> crate::Result<Self> {
        let part = |part: &crate::Part| Part { data: (*part.data).into(), media_type: part.media_type.to_string() };
        Ok(Self {
            status: result.status,
            parts: result.parts.iter().map(part).collect(),
            metadata: result.metadata.clone(),
            state: result.state.as_deref().map(Into::into),
            duration_us: micros(result.duration.unwrap_or_default()),
            from_cache: result.from_cache,
            time_ms: *time_ms,
            uncut: uncut.as_deref().map(to_raw_value).transpose().map_err(unwritable)?,
        })
    }
}

impl TryFrom<Result> for ToolResult {
    type Error = Error;

    fn try_from(saved: Result) -> crate::Result<Self> {
        let part = |Part { data, media_type }| Ok(crate::Part::new(Vec::try_from(data)?, media_type));
        let result = Self {
            status: saved.status,
            parts: saved.parts.into_iter().map(part).collect::<crate::Result<_>>()?,
            metadata: saved.metadata,
            state: saved.state.map(Vec::try_from).transpose()?.map(Into::into),
            duration: Some(Duration::from_micros(saved.duration_us)),
            from_cache: saved.from_cache,
        };
        result.check().map(|()| result)
    }
}

pub(super) fn read_uncut(saved: &RawValue) -> crate::Result<Box<UncutReading>> {
    serde_json::from_str(saved.get()).map_err(|cause| Error::invalid(format!("in what the guard read: {cause}")))
}
