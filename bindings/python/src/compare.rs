//! Comparing two calls.

use pyo3::prelude::*;

use crate::call;
use crate::errors::to_python;
use crate::values::{Object, json_of};

/// The one spelling of these arguments that signatures are made from.
#[pyfunction]
pub fn canonical(arguments: &Object<'_>) -> PyResult<String> {
    sig::canonical(json_of(arguments)?).map_err(to_python)
}

/// Whether two calls' arguments have the same canonical form. Text that has none compares as it is.
#[pyfunction]
pub fn equivalent(a: &Object<'_>, b: &Object<'_>) -> PyResult<bool> {
    Ok(sig::equivalent(json_of(a)?, json_of(b)?))
}

/// How alike two calls are: 1 only if they are equal, and 0 if their tools differ.
#[pyfunction]
pub fn similarity(a: &Object<'_>, b: &Object<'_>) -> PyResult<f64> {
    Ok(sig::similarity(&call::read(a)?, &call::read(b)?))
}
