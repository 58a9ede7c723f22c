//! The loop guard, one call at a time.

use std::borrow::Cow;
use std::time::Duration;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sig::{CanonicalWriter, Effect, GuardCall, Status, ToolResult, Verdict};

use crate::arguments;

/// Why a call must not run. Answer the call with `message`.
#[pyclass(frozen, eq, module = "libsig")]
#[derive(PartialEq)]
pub struct Ruling(sig::Ruling);

#[pymethods]
impl Ruling {
    /// "block" refuses this call, and "stop" every call until the user speaks.
    #[getter]
    fn verdict(&self) -> &'static str {
        if self.0.verdict == Verdict::Stop { "stop" } else { "block" }
    }

    #[getter]
    fn rule(&self) -> &'static str {
        self.0.rule.name()
    }

    #[getter]
    fn count(&self) -> u32 {
        self.0.count
    }

    /// For the model: what it repeated, and what to try.
    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }

    /// For a stop, what to show the user.
    #[getter]
    fn message_for_user(&self) -> Option<&'static str> {
        self.0.message_for_user()
    }

    fn __repr__(&self) -> String {
        format!("<Ruling: {} by {} at {}>", self.verdict(), self.rule(), self.count())
    }
}

/// The loop guard of one conversation. Check each call before it runs, and observe its result.
#[pyclass(frozen, module = "libsig")]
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
        let effect: Effect = serde_json::from_value(self.effect.into()).map_err(|cause| invalid("effect", cause))?;
        let mut call = GuardCall::new(self.tool, text.as_deref().unwrap_or(json.as_bytes()))
            .with_id(self.id.unwrap_or_default())
            .with_response(self.response.unwrap_or_default())
            .with_effect(effect)
            .ignoring(&ignored);
        call.time_ms = seconds("time", self.time)?.map(|time| time.as_millis().try_into().unwrap_or(u64::MAX));
        read(&call).map_err(to_python)
    }
}

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "in Python they are keywords")]
impl Guard {
    #[new]
    #[pyo3(signature = (**options))]
    fn new(py: Python<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        // The options have the form of the guard's config file, so the library's own reader checks them.
        let json: String = py.import("json")?.call_method1("dumps", (options,))?.extract()?;
        let options: serde_json::Value = serde_json::from_str(&json).map_err(|cause| invalid("options", cause))?;
        let options: Option<_> = serde_json::from_value(options).map_err(|cause| invalid("options", cause))?;
        sig::Guard::new(options.unwrap_or_default()).map(Self).map_err(to_python)
    }

    /// Asks whether a call may run. `None` lets it run.
    #[pyo3(signature = (tool, arguments, *, id=None, response=None, effect="unknown", time=None, ignored_arguments=Vec::new()))]
    fn check(
        &self,
        tool: &str,
        arguments: &Bound<'_, PyAny>,
        id: Option<&str>,
        response: Option<&str>,
        effect: &str,
        time: Option<f64>,
        ignored_arguments: Vec<String>,
    ) -> PyResult<Option<Ruling>> {
        let call = Call { tool, arguments, id, response, effect, time, ignored_arguments };
        Ok(call.lend(|call| self.0.check(call))?.map(Ruling))
    }

    /// Tells the guard what a call returned. If it gives a notice, show that to the model after the result.
    #[pyo3(signature = (
        tool, arguments, output, *, is_error=false, status=None, state=None, duration=None,
        id=None, response=None, effect="unknown", time=None, ignored_arguments=Vec::new(),
    ))]
    fn observe(
        &self,
        tool: &str,
        arguments: &Bound<'_, PyAny>,
        output: &Bound<'_, PyAny>,
        is_error: bool,
        status: Option<&str>,
        state: Option<&Bound<'_, PyAny>>,
        duration: Option<f64>,
        id: Option<&str>,
        response: Option<&str>,
        effect: &str,
        time: Option<f64>,
        ignored_arguments: Vec<String>,
    ) -> PyResult<Option<String>> {
        let status = match status {
            Some(name) => serde_json::from_value(name.into()).map_err(|cause| invalid("status", cause))?,
            None if is_error => Status::Error,
            None => Status::Ok,
        };
        let mut result = ToolResult::new(status, text_of("output", output)?);
        result.state = state.map(|state| text_of("state", state)).transpose()?.map(|state| state.as_ref().into());
        result.duration = seconds("duration", duration)?;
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

fn text_of<'a>(name: &str, value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, [u8]>> {
    match arguments::as_text(value)? {
        Some(text) => Ok(text),
        None => Err(PyTypeError::new_err(format!("{name} must be str or bytes, not {}", value.get_type().name()?))),
    }
}

fn seconds(name: &str, value: Option<f64>) -> PyResult<Option<Duration>> {
    value.map(Duration::try_from_secs_f64).transpose().map_err(|cause| invalid(name, cause))
}

fn invalid(name: &str, cause: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("invalid {name}: {cause}"))
}

fn to_python(error: sig::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
