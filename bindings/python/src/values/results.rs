//! What a call comes back with.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyBytes;
use sig::{Metadata, Part, ToolResult};

use super::{Class, Object, ToPython, read_all, text_of};
use crate::exit::calling_python;
use crate::names::Named;

static PART: Class = Class::new("Part");
static METADATA: Class = Class::new("Metadata");
static RESULT: Class = Class::new("ToolResult");

impl ToPython for Part {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        PART.make(py, (PyBytes::new(py, &self.data), &*self.media_type))
    }
}

impl ToPython for Metadata {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { confidence, relevance, false_positive, completeness, result_count, finding, .. } = self;
        METADATA.make(py, (confidence, relevance, false_positive, completeness.map(Named::name), result_count, finding))
    }
}

impl ToPython for ToolResult {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (parts, metadata) = (self.parts.to_python(py)?, self.metadata.to_python(py)?);
        let state = self.state.as_deref().map(|state| PyBytes::new(py, state));
        let duration = self.duration.map(|duration| duration.as_secs_f64());
        RESULT.make(py, (parts, self.status.name(), metadata, state, duration, self.from_cache))
    }
}

/// What a host gave to `Guard.observe`.
pub fn read_observed(value: &Object<'_>) -> PyResult<ToolResult> {
    static AS_OBSERVED: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = value.py();
    read(&calling_python(py, || AS_OBSERVED.import(py, "libsig._results", "as_observed")?.call1((value,)))?)
}

pub fn read(value: &Object<'_>) -> PyResult<ToolResult> {
    let (result, details) = read_leniently(value)?;
    details.map(|()| result)
}

/// The tool has run, so a bad detail must not cost the call its status and content. It is left out, and reported apart.
pub fn read_leniently(value: &Object<'_>) -> PyResult<(ToolResult, PyResult<()>)> {
    let fields = RESULT.fields_of(value)?;
    let mut result = ToolResult::default();
    result.status = fields.named("status")?;
    result.parts = read_all(&fields.get("parts")?, read_part)?;
    result.from_cache = fields.get("from_cache")?;
    if let Some(state) = fields.get::<Option<Object<'_>>>("state")? {
        result = result.with_state(text_of("state", &state)?);
    }
    let metadata = fields.get::<Option<Object<'_>>>("metadata")?.as_ref().map(read_metadata).transpose();
    let metadata = metadata.map(|metadata| result.metadata = metadata);
    let duration = fields.duration("duration").map(|duration| result.duration = duration);
    Ok((result, metadata.and(duration)))
}

fn read_part(value: &Object<'_>) -> PyResult<Part> {
    let fields = PART.fields_of(value)?;
    Ok(Part::new(text_of("data", &fields.get("data")?)?, fields.get::<String>("media_type")?))
}

fn read_metadata(value: &Object<'_>) -> PyResult<Metadata> {
    let fields = METADATA.fields_of(value)?;
    let mut metadata = Metadata::default();
    metadata.confidence = fields.get("confidence")?;
    metadata.relevance = fields.get("relevance")?;
    metadata.false_positive = fields.get("false_positive")?;
    metadata.completeness = fields.optional_named("completeness")?;
    metadata.result_count = fields.get("result_count")?;
    metadata.finding = fields.get("finding")?;
    Ok(metadata)
}

/// Whether a model reads a part of this type as text.
#[pyfunction]
pub fn is_text(media_type: String) -> bool {
    Part::new("", media_type).is_text()
}
