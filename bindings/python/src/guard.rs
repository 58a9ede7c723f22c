//! The loop guard, one call at a time.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sig::internal::CanonicalWriter;
use sig::{Effect, GuardCall, Rule, Status, ToolResult};

use crate::errors::to_python;
use crate::names::Named;
use crate::values::{self, Object, ToPython, milliseconds, results, strings, text_of};
use crate::{arguments, options};

/// The names of the guard's rules. A later release may add rules.
#[pyfunction]
pub fn guard_rules() -> Vec<&'static str> {
    Rule::ALL.iter().map(|rule| rule.name()).collect()
}

/// The loop guard of one conversation. Check each call before it runs, and observe its result.
#[pyclass(frozen, weakref, module = "libsig")]
pub struct Guard(sig::Guard);

/// What `check` and `observe` are both told of a call.
struct Call<'a, 'py> {
    tool: &'a str,
    arguments: &'a Bound<'py, PyAny>,
    id: Option<&'a str>,
    response: Option<&'a str>,
    effect: &'a str,
    time: Option<f64>,
    ignored_arguments: Vec<String>,
}

impl Call<'_, '_> {
    fn lend<T>(&self, read: impl FnOnce(&GuardCall<'_>) -> sig::Result<T>) -> PyResult<T> {
        let ignored: Vec<&str> = self.ignored_arguments.iter().map(String::as_str).collect();
        let mut json = CanonicalWriter::default();
        let text = arguments::as_text(self.arguments)?;
        if text.is_none() {
            arguments::write(&mut json, self.arguments)?;
        }
        let mut call = GuardCall::new(self.tool, text.as_deref().unwrap_or(json.as_bytes()))
            .with_id(self.id.unwrap_or_default())
            .with_response(self.response.unwrap_or_default())
            .with_effect(Effect::named(self.effect)?)
            .ignoring(&ignored);
        call.time_ms = milliseconds("time", self.time)?;
        read(&call).map_err(to_python)
    }
}

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "in Python they are keywords")]
impl Guard {
    #[new]
    #[pyo3(signature = (**options))]
    fn new(options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        sig::Guard::new(options::guard_options(options)?).map(Self).map_err(to_python)
    }

    /// Asks whether a call may run. `None` lets it run.
    #[pyo3(signature = (tool, arguments, *, id=None, response=None, effect="unknown", time=None, ignored_arguments=Vec::new()))]
    fn check<'py>(
        &self,
        tool: &str,
        arguments: &Object<'py>,
        id: Option<&str>,
        response: Option<&str>,
        effect: &str,
        time: Option<f64>,
        #[pyo3(from_py_with = strings)] ignored_arguments: Vec<String>,
    ) -> PyResult<Object<'py>> {
        let call = Call { tool, arguments, id, response, effect, time, ignored_arguments };
        call.lend(|call| self.0.check(call))?.to_python(arguments.py())
    }

    /// Tells the guard what a call returned. If it gives a notice, show that to the model after the result.
    ///
    /// The result is text, a `ToolResult`, an exception, or data, which counts as its JSON.
    #[pyo3(signature = (
        tool, arguments, result, *, is_error=false, status=None, state=None, duration=None,
        id=None, response=None, effect="unknown", time=None, ignored_arguments=Vec::new(),
    ))]
    fn observe(
        &self,
        tool: &str,
        arguments: &Bound<'_, PyAny>,
        result: &Bound<'_, PyAny>,
        is_error: bool,
        status: Option<&str>,
        state: Option<&Bound<'_, PyAny>>,
        duration: Option<f64>,
        id: Option<&str>,
        response: Option<&str>,
        effect: &str,
        time: Option<f64>,
        #[pyo3(from_py_with = strings)] ignored_arguments: Vec<String>,
    ) -> PyResult<Option<String>> {
        let mut result = match arguments::as_text(result)? {
            Some(text) => ToolResult::new(Status::Ok, text),
            None => results::read_observed(result)?,
        };
        result.status = match status {
            Some(name) => Status::named(name)?,
            None if is_error => Status::Error,
            None => result.status,
        };
        if let Some(state) = state {
            result = result.with_state(text_of("state", state)?);
        }
        result.duration = values::duration("duration", duration)?.or(result.duration);
        Call { tool, arguments, id, response, effect, time, ignored_arguments }
            .lend(|call| self.0.observe(call, &result))
    }

    /// Says that the user has spoken. The guard starts afresh, also after a stop.
    fn note_user_message(&self) {
        self.0.note_user_message();
    }

    /// Says that the conversation was compacted, so that reading something again counts as new once.
    fn note_compaction(&self) {
        self.0.note_compaction();
    }

    /// The guard as JSON, with its options. It holds no text of any call or result.
    fn snapshot(&self) -> PyResult<String> {
        self.0.snapshot().map_err(to_python)
    }

    /// The guard that `snapshot` saved, in any language.
    #[staticmethod]
    fn restore(snapshot: &Bound<'_, PyAny>) -> PyResult<Self> {
        sig::Guard::restore(text_of("snapshot", snapshot)?).map(Self).map_err(to_python)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        Ok((py.get_type::<Self>().getattr("restore")?, PyTuple::new(py, [self.snapshot()?])?))
    }
}
