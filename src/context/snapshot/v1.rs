//! Version 1 of the snapshot format. Users keep these, so a field is never renamed or removed.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::options_v1::ContextOptionsV1;
use crate::context::history::Remembered;
use crate::context::{self, PatternKind, record};
use crate::snapshot::Bytes;
use crate::time::micros;
use crate::{Effect, Error, Invocation, InvocationId, Metadata, Result, Status};

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub(super) format: String,
    pub(super) version: u64,
    pub(super) options: ContextOptionsV1,
    pub(super) history: Vec<Record>,
    pub(super) last_result: Bytes,
    pub(super) effectiveness: Vec<Effectiveness>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) evidence_version: u32,
    pub(super) evidence: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    id: InvocationId,
    tool: Arc<str>,
    args: Bytes,
    session_id: Arc<str>,
    attempt: u32,
    parent: Option<InvocationId>,
    retry_of: Option<InvocationId>,
    created_ms: u64,
    effect: Effect,
    status: Status,
    #[serde(with = "hex")]
    digest: [u8; 8],
    excerpt: String,
    time_ms: u64,
    duration_us: u64,
    from_cache: bool,
    metadata: Option<Metadata>,
    substantial: bool,
    refines: bool,
}

impl From<&Remembered> for Record {
    fn from(Remembered { record, substantial, refines, .. }: &Remembered) -> Self {
        let invocation = &record.invocation;
        Self {
            id: invocation.id,
            tool: invocation.tool.clone(),
            args: (*invocation.args).into(),
            session_id: invocation.session_id.clone(),
            attempt: invocation.attempt,
            parent: invocation.parent,
            retry_of: invocation.retry_of,
            created_ms: invocation.created_ms,
            effect: record.effect,
            status: record.status,
            digest: record.digest.to_be_bytes(),
            excerpt: record.excerpt.clone(),
            time_ms: record.time_ms,
            duration_us: micros(record.duration),
            from_cache: record.from_cache,
            metadata: record.metadata.clone(),
            substantial: *substantial,
            refines: *refines,
        }
    }
}

impl TryFrom<Record> for Remembered {
    type Error = Error;

    fn try_from(saved: Record) -> Result<Self> {
        saved.metadata.as_ref().map_or(Ok(()), Metadata::check)?;
        let args = Vec::try_from(saved.args)?.into();
        let comparable = record::comparable(&args);
        let invocation = Invocation {
            id: saved.id,
            tool: saved.tool,
            args,
            session_id: saved.session_id,
            attempt: saved.attempt,
            parent: saved.parent,
            retry_of: saved.retry_of,
            created_ms: saved.created_ms,
        };
        let record = context::Record {
            invocation,
            effect: saved.effect,
            status: saved.status,
            digest: u64::from_be_bytes(saved.digest),
            excerpt: saved.excerpt,
            time_ms: saved.time_ms,
            duration: Duration::from_micros(saved.duration_us),
            from_cache: saved.from_cache,
            metadata: saved.metadata,
        };
        Ok(Self { record, comparable, substantial: saved.substantial, refines: saved.refines })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Effectiveness {
    tool: String,
    uses: u64,
    successes: u64,
    scored: u64,
    total_duration_us: u64,
    mean_quality: f64,
}

impl From<&context::Effectiveness> for Effectiveness {
    fn from(row: &context::Effectiveness) -> Self {
        let context::Effectiveness { uses, successes, scored, mean_quality, .. } = *row;
        let total_duration_us = micros(row.total_duration);
        Self { tool: row.tool.clone(), uses, successes, scored, total_duration_us, mean_quality }
    }
}

impl From<Effectiveness> for context::Effectiveness {
    fn from(Effectiveness { tool, uses, successes, scored, total_duration_us, mean_quality }: Effectiveness) -> Self {
        let total_duration = Duration::from_micros(total_duration_us);
        Self { uses, successes, scored, total_duration, mean_quality, ..Self::new(tool) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pattern {
    kind: PatternKind,
    tools: Vec<Arc<str>>,
    subject: String,
    count: u32,
}

impl From<&context::Pattern> for Pattern {
    fn from(pattern: &context::Pattern) -> Self {
        let context::Pattern { kind, tools, subject, count } = pattern.clone();
        Self { kind, tools, subject, count }
    }
}

impl From<Pattern> for context::Pattern {
    fn from(Pattern { kind, tools, subject, count }: Pattern) -> Self {
        Self { kind, tools, subject, count }
    }
}
