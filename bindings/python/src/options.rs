//! Options that are given as keywords. They have the form of the guard's config file, so the library's readers check them.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sig::{GuardOptions, Tuning};

use crate::errors::invalid;
use crate::exit::calling_python;
use crate::values::{Object, json_of};

pub fn guard_options(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<GuardOptions> {
    read("options", keywords)
}

pub fn tuning(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Tuning> {
    // The library's reader passes over unknown names, which here are misspellings.
    let known = serde_json::to_value(Tuning::default()).expect("the options are JSON");
    for name in keywords.iter().flat_map(|keywords| keywords.keys()).map(|name| name.to_string()) {
        known.get(&name).ok_or_else(|| invalid("tuning", format_args!("unknown field `{name}`")))?;
    }
    read("tuning", keywords)
}

fn read<T: DeserializeOwned + Default>(name: &str, keywords: Option<&Bound<'_, PyDict>>) -> PyResult<T> {
    let Some(keywords) = keywords else { return Ok(T::default()) };
    // Going through a value keeps positions in a text that the user never saw out of the message.
    let value: Value = serde_json::from_slice(&json_of(keywords)?).map_err(|cause| invalid(name, cause))?;
    T::deserialize(&value).map_err(|cause| {
        // The cause does not say which keyword it is about, so each is tried by itself.
        let mut keywords = value.as_object().into_iter().flatten();
        let at_fault = keywords.find(|(key, value)| T::deserialize(json!({ *key: value })).is_err());
        invalid(at_fault.map_or(name, |(key, _)| key), cause)
    })
}

pub fn as_keywords<'py>(py: Python<'py>, options: &impl Serialize) -> PyResult<Object<'py>> {
    let json = serde_json::to_string(options).expect("the options are JSON");
    calling_python(py, || py.import("json")?.call_method1("loads", (json,)))
}
