//! Comparing two calls.

use pyo3::prelude::*;

use crate::errors::to_python;
use crate::values::Object;
use crate::{arguments, call};

/// The one spelling of these arguments that signatures are made from.
#[pyfunction]
pub fn canonical(arguments: &Object<'_>) -> PyResult<String> {
    sig::canonical(arguments::text_or_canonical(arguments)?).map_err(to_python)
}

/// Whether two calls' arguments have the same canonical form. Text that has none compares as it is.
#[pyfunction]
pub fn equivalent(a: &Object<'_>, b: &Object<'_>) -> PyResult<bool> {
    Ok(sig::equivalent(arguments::text_or_canonical(a)?, arguments::text_or_canonical(b)?))
}

/// How alike two calls are: 1 only if they are equal, and 0 if their tools differ.
#[pyfunction]
pub fn similarity(a: &Object<'_>, b: &Object<'_>) -> PyResult<f64> {
    let strictly = |value: &Object<'_>| Ok(arguments::text_or_canonical(value)?.into_owned());
    Ok(sig::similarity(&call::read_with(a, strictly)?, &call::read_with(b, strictly)?))
}
