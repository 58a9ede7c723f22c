//! The memory of one conversation. `_context.py` documents it.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sig::{ContextOptions, Effect};

use crate::errors::to_python;
use crate::names::Named;
use crate::registry::View;
use crate::values::{Object, ToPython, history, read_all, results, text_of};
use crate::{call, options};

#[pyclass(frozen, module = "libsig._native")]
pub struct Context(pub sig::Context);

#[pymethods]
impl Context {
    #[new]
    fn new(
        session_id: &str,
        task: &str,
        unknown_as_read: bool,
        tuning: Option<&Bound<'_, PyDict>>,
        guard: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let mut all = ContextOptions::new(session_id, task);
        all.unknown_as_read = unknown_as_read;
        all.tuning = options::tuning(tuning)?;
        all.guard = options::guard_options(guard)?;
        sig::Context::new(all).map(Self).map_err(to_python)
    }

    #[getter]
    fn session_id(&self) -> &str {
        &self.0.options().session_id
    }

    #[getter]
    fn task(&self) -> &str {
        &self.0.options().task
    }

    fn guard_options<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        options::as_keywords(py, &self.0.guard_options())
    }

    fn set_guard_options(&self, keywords: &Bound<'_, PyDict>) -> PyResult<()> {
        self.0.set_guard_options(options::guard_options(Some(keywords))?).map_err(to_python)
    }

    fn note_user_message(&self) {
        self.0.note_user_message();
    }

    fn note_compaction(&self) {
        self.0.note_compaction();
    }

    fn record(&self, invocation: &Object<'_>, result: &Object<'_>, effect: &str) -> PyResult<()> {
        let (invocation, result) = (history::read_invocation(invocation)?, results::read(result)?);
        self.0.record(&invocation, Effect::named(effect)?, &result).map_err(to_python)
    }

    fn history<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.history().to_python(py)
    }

    fn is_redundant(&self, call: &Object<'_>) -> PyResult<bool> {
        Ok(self.0.is_redundant(&call::read(call)?))
    }

    fn recent_tools(&self, count: usize) -> Vec<String> {
        self.0.recent_tools(count)
    }

    fn high_performing_tools(&self, count: usize) -> Vec<String> {
        self.0.high_performing_tools(count)
    }

    fn effectiveness<'py>(&self, py: Python<'py>, tool: &str) -> PyResult<Object<'py>> {
        self.0.effectiveness(tool).to_python(py)
    }

    fn effectiveness_table<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.effectiveness_table().to_python(py)
    }

    fn set_effectiveness_table(&self, rows: &Object<'_>) -> PyResult<()> {
        self.0.set_effectiveness_table(read_all(rows, history::read_effectiveness)?).map_err(to_python)
    }

    fn suggest_fallback(&self, failed: &str, view: &View) -> Option<String> {
        self.0.suggest_fallback(failed, &view.0)
    }

    fn patterns<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.patterns().to_python(py)
    }

    fn snapshot(&self) -> PyResult<String> {
        self.0.snapshot().map_err(to_python)
    }

    #[staticmethod]
    fn restore(snapshot: &Object<'_>) -> PyResult<Self> {
        sig::Context::restore(text_of("snapshot", snapshot)?).map(Self).map_err(to_python)
    }
}
