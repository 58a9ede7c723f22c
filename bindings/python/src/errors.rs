//! The library's errors, as the exceptions of `_errors.py`.

use std::fmt::Display;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use sig::ErrorKind;

pub fn to_python(error: sig::Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::InvalidArgument => "InvalidArgumentError",
        ErrorKind::InvalidJson => "InvalidJsonError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Duplicate => "DuplicateError",
        ErrorKind::NotFound => "NotFoundError",
        ErrorKind::OwnedBySource => "OwnedBySourceError",
        ErrorKind::Busy => "BusyError",
        ErrorKind::Answered => "AnsweredError",
        ErrorKind::Format => "FormatError",
        ErrorKind::Unsupported => "UnsupportedError",
        _ => "Error",
    };
    let raised = exception(class, error.message());
    Python::attach(|py| {
        let mut places = [("offset", error.offset()), ("index", error.index())].into_iter();
        places.try_for_each(|(name, place)| raised.value(py).setattr(name, place)).err().unwrap_or(raised)
    })
}

pub fn invalid(name: &str, cause: impl Display) -> PyErr {
    exception("InvalidArgumentError", &format!("invalid {name}: {cause}"))
}

pub fn wrong_type(name: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let found = value.get_type().name().map_or_else(|_| "?".into(), |name| name.to_string());
    PyTypeError::new_err(format!("{name} must be {expected}, not {found}"))
}

pub fn exception(class: &str, message: &str) -> PyErr {
    Python::attach(|py| {
        let made = py.import("libsig._errors").and_then(|errors| errors.call_method1(class, (message,)));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}
