//! The library's values, to and from the dataclasses of the Python package. Each file here has one of the same name there.

pub mod declarations;
pub mod history;
pub mod plans;
pub mod results;

use std::borrow::Cow;
use std::time::Duration;

use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyTuple};

use crate::arguments;
use crate::errors::{invalid, wrong_type};
use crate::exit::calling_python;
use crate::names::Named;

pub type Object<'py> = Bound<'py, PyAny>;

/// A value that Python gets as a dataclass.
pub trait ToPython {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
}

impl<T: ToPython> ToPython for Option<T> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.as_ref().map_or_else(|| Ok(py.None().into_bound(py)), |value| value.to_python(py))
    }
}

impl<T: ToPython> ToPython for [T] {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let items: Vec<_> = self.iter().map(|item| item.to_python(py)).collect::<PyResult<_>>()?;
        Ok(PyTuple::new(py, items)?.into_any())
    }
}

/// One of the package's dataclasses, which is looked up once.
pub struct Class {
    name: &'static str,
    found: PyOnceLock<Py<PyAny>>,
}

impl Class {
    pub const fn new(name: &'static str) -> Self {
        Self { name, found: PyOnceLock::new() }
    }

    /// The fields come in the order of the class.
    pub fn make<'py>(&self, py: Python<'py>, fields: impl PyCallArgs<'py>) -> PyResult<Object<'py>> {
        calling_python(py, || self.found.import(py, "libsig", self.name)?.call1(fields))
    }

    pub fn has(&self, value: &Object<'_>) -> PyResult<bool> {
        value.is_instance(self.found.import(value.py(), "libsig", self.name)?)
    }

    pub fn fields_of<'a, 'py>(&self, value: &'a Object<'py>) -> PyResult<Fields<'a, 'py>> {
        if !self.has(value)? {
            return Err(wrong_type("the value", &format!("a libsig.{}", self.name), value));
        }
        Ok(Fields(value))
    }
}

/// Reads an instance of a dataclass. An error names the field.
pub struct Fields<'a, 'py>(pub &'a Object<'py>);

impl<'py> Fields<'_, 'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.read(name, |value| value.extract().map_err(Into::into))
    }

    pub fn read<T>(&self, name: &str, read: impl FnOnce(&Object<'py>) -> PyResult<T>) -> PyResult<T> {
        let py = self.0.py();
        read(&self.0.getattr(name)?).map_err(|error| {
            if error.is_instance_of::<PyTypeError>(py) {
                PyTypeError::new_err(format!("{name}: {}", error.value(py)))
            } else if error.is_instance_of::<PyException>(py) {
                invalid(name, error.value(py))
            } else {
                error
            }
        })
    }

    pub fn named<T: Named>(&self, name: &str) -> PyResult<T> {
        T::named(&self.get::<String>(name)?)
    }

    pub fn optional_named<T: Named>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<Option<String>>(name)?.as_deref().map(T::named).transpose()
    }

    pub fn duration(&self, name: &str) -> PyResult<Option<Duration>> {
        duration(name, self.get(name)?)
    }
}

/// Reads each item of an iterable.
pub fn read_all<'py, T>(items: &Object<'py>, read: impl Fn(&Object<'py>) -> PyResult<T>) -> PyResult<Vec<T>> {
    calling_python(items.py(), || items.try_iter()?.map(|item| read(&item?)).collect())
}

/// A sequence of `str`. One `str` by itself is the usual mistake, for which PyO3's own message speaks of Rust.
pub fn strings(value: &Object<'_>) -> PyResult<Vec<String>> {
    if value.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err(format!("expected a list such as [{}], not a str", value.repr()?)));
    }
    value.extract()
}

pub fn text_of<'a>(name: &str, value: &'a Object<'_>) -> PyResult<Cow<'a, [u8]>> {
    arguments::as_text(value)?.ok_or_else(|| wrong_type(name, "str or bytes", value))
}

/// Text as it is, or else the JSON of a Python value.
pub fn json_of(value: &Object<'_>) -> PyResult<Vec<u8>> {
    static TO_JSON: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(text) = arguments::as_text(value)? {
        return Ok(text.into_owned());
    }
    let py = value.py();
    let json = calling_python(py, || TO_JSON.import(py, "libsig._json", "to_json")?.call1((value,)))?;
    Ok(text_of("JSON", &json)?.into())
}

pub fn duration(name: &str, seconds: Option<f64>) -> PyResult<Option<Duration>> {
    seconds.map(Duration::try_from_secs_f64).transpose().map_err(|cause| invalid(name, cause))
}

/// A time as from `time.time()`, in the library's milliseconds.
pub fn milliseconds(name: &str, seconds: Option<f64>) -> PyResult<Option<u64>> {
    Ok(duration(name, seconds)?.map(|time| (time.as_secs_f64() * 1000.0).round() as u64))
}

pub fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}
