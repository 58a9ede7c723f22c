//! A call as the model made it.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use sig::{Call, Effect, Envelope};

use crate::errors::{to_python, wrong_type};
use crate::names::Named;
use crate::values::{Object, ToPython, json_of};

/// A tool's name and its arguments: a dict, or the model's text.
#[pyclass(frozen, module = "libsig")]
pub struct ToolCall {
    #[pyo3(get)]
    pub name: Py<PyString>,
    #[pyo3(get)]
    pub arguments: Py<PyAny>,
    /// What only a round needs. It is boxed, so that a long list of calls stays small.
    details: Option<Box<Details>>,
}

#[derive(Clone, Default, PartialEq)]
struct Details {
    id: String,
    effect: Option<Effect>,
    custom: bool,
    envelope: Envelope,
}

impl ToolCall {
    fn with_details(name: Py<PyString>, arguments: Py<PyAny>, details: Details) -> Self {
        Self { name, arguments, details: (details != Details::default()).then(|| Box::new(details)) }
    }

    /// The keywords that would make this call again, without those that have their defaults.
    fn keywords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let keywords = PyDict::new(py);
        keywords.set_item("name", &self.name)?;
        keywords.set_item("arguments", &self.arguments)?;
        if !self.id().is_empty() {
            keywords.set_item("id", self.id())?;
        }
        if let Some(effect) = self.effect() {
            keywords.set_item("effect", effect)?;
        }
        if self.custom() {
            keywords.set_item("custom", true)?;
        }
        if !self.envelope().is_empty() {
            keywords.set_item("envelope", self.envelope())?;
        }
        Ok(keywords)
    }
}

#[pymethods]
impl ToolCall {
    #[new]
    #[pyo3(signature = (name, arguments, *, id=None, effect=None, custom=false, envelope=""))]
    fn new(
        name: Py<PyString>,
        arguments: Py<PyAny>,
        id: Option<String>,
        effect: Option<&str>,
        custom: bool,
        envelope: &str,
    ) -> PyResult<Self> {
        let (id, effect) = (id.unwrap_or_default(), effect.map(Effect::named).transpose()?);
        Ok(Self::with_details(
            name,
            arguments,
            Details { id, effect, custom, envelope: envelope.parse().map_err(to_python)? },
        ))
    }

    /// The provider's id. It may be empty or repeated.
    #[getter]
    fn id(&self) -> &str {
        self.details.as_ref().map_or("", |details| &details.id)
    }

    /// It overrides the tool's effect, as for a shell command that is known only to read.
    #[getter]
    fn effect(&self) -> Option<&'static str> {
        self.details.as_ref()?.effect.map(Named::name)
    }

    /// The provider sent it as a free-text call, and wants a result of that kind.
    #[getter]
    fn custom(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.custom)
    }

    /// What libsig must remember of a parsed call in order to answer it, such as a field to echo.
    /// Keep it with its call.
    #[getter]
    fn envelope(&self) -> &str {
        self.details.as_ref().map_or("", |details| details.envelope.as_str())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let show = |(name, value): (Object<'_>, Object<'_>)| Ok(format!("{name}={}", value.repr()?));
        let keywords: Vec<_> = self.keywords(py)?.iter().map(show).collect::<PyResult<_>>()?;
        Ok(format!("ToolCall({})", keywords.join(", ")))
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.keywords(py)?.eq(other.keywords(py)?)
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(py), self.keywords(py)?))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.arguments)
    }
}

impl ToPython for Call<'_> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (name, text) = (PyString::new(py, &self.tool), PyString::new(py, &String::from_utf8_lossy(&self.args)));
        let details = Details {
            id: self.id.to_string(),
            effect: self.effect,
            custom: self.custom,
            envelope: self.envelope.clone(),
        };
        Ok(Bound::new(py, ToolCall::with_details(name.unbind(), text.into_any().unbind(), details))?.into_any())
    }
}

pub fn read(value: &Object<'_>) -> PyResult<Call<'static>> {
    read_with(value, json_of)
}

pub fn read_with(value: &Object<'_>, json_of: fn(&Object<'_>) -> PyResult<Vec<u8>>) -> PyResult<Call<'static>> {
    let py = value.py();
    let given = value.cast::<ToolCall>().map_err(|_| wrong_type("a call", "a libsig.ToolCall", value))?.get();
    let Details { id, effect, custom, envelope } = given.details.as_deref().cloned().unwrap_or_default();
    let mut call = Call::default().with_id(id);
    call.tool = given.name.bind(py).to_string_lossy().into_owned().into();
    call.args = json_of(given.arguments.bind(py))?.into();
    (call.effect, call.custom, call.envelope) = (effect, custom, envelope);
    Ok(call)
}
