//! What a context remembers.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use sig::{Effectiveness, Invocation, InvocationId, Pattern, Record};

use super::{Class, Object, ToPython, milliseconds, seconds, text_of};
use crate::errors::to_python;
use crate::names::Named;

static INVOCATION: Class = Class::new("Invocation");
static RECORD: Class = Class::new("Record");
static EFFECTIVENESS: Class = Class::new("Effectiveness");
static PATTERN: Class = Class::new("Pattern");

impl ToPython for Invocation {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let [id, parent, retry_of] = [Some(self.id), self.parent, self.retry_of].map(|id| id.map(|id| id.to_string()));
        let (text, created) = (String::from_utf8_lossy(&self.args), seconds(self.created_ms));
        INVOCATION.make(py, (&*self.tool, text, &*self.session_id, id, self.attempt, parent, retry_of, created))
    }
}

pub fn read_invocation(value: &Object<'_>) -> PyResult<Invocation> {
    let fields = INVOCATION.fields_of(value)?;
    let parse = |id: String| id.parse::<InvocationId>().map_err(to_python);
    let (tool, session_id): (String, String) = (fields.get("tool")?, fields.get("session_id")?);
    let mut invocation =
        Invocation::new(&tool, text_of("arguments_text", &fields.get("arguments_text")?)?, &session_id);
    invocation.id = parse(fields.get("id")?)?;
    invocation.attempt = fields.get("attempt")?;
    invocation.parent = fields.get::<Option<_>>("parent")?.map(parse).transpose()?;
    invocation.retry_of = fields.get::<Option<_>>("retry_of")?.map(parse).transpose()?;
    invocation.created_ms = milliseconds("created", fields.get("created")?)?.unwrap_or(invocation.created_ms);
    Ok(invocation)
}

impl ToPython for Record {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { digest, excerpt, from_cache, .. } = self;
        let (invocation, metadata) = (self.invocation.to_python(py)?, self.metadata.to_python(py)?);
        let (effect, status, quality) = (self.effect.name(), self.status.name(), self.quality());
        let (time, duration) = (seconds(self.time_ms), self.duration.as_secs_f64());
        RECORD.make(py, (invocation, effect, status, digest, excerpt, time, duration, from_cache, metadata, quality))
    }
}

impl ToPython for Effectiveness {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { tool, uses, successes, scored, mean_quality, reliable, .. } = self;
        let (total, mean) = (self.total_duration.as_secs_f64(), self.mean_duration().as_secs_f64());
        let (rate, score) = (self.success_rate(), self.score());
        EFFECTIVENESS.make(py, (tool, uses, successes, scored, total, mean_quality, reliable, rate, mean, score))
    }
}

pub fn read_effectiveness(value: &Object<'_>) -> PyResult<Effectiveness> {
    let fields = EFFECTIVENESS.fields_of(value)?;
    let mut row = Effectiveness::new(fields.get::<String>("tool")?);
    row.uses = fields.get("uses")?;
    row.successes = fields.get("successes")?;
    row.scored = fields.get("scored")?;
    row.total_duration = fields.duration("total_duration")?.unwrap_or_default();
    row.mean_quality = fields.get("mean_quality")?;
    Ok(row)
}

impl ToPython for Pattern {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let tools = PyTuple::new(py, self.tools.iter().map(|tool| &**tool))?;
        PATTERN.make(py, (self.kind.name(), tools, &self.subject, self.count))
    }
}
