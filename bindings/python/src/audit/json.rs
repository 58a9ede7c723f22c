//! A conversation as the JSON text that the log readers take.
//!
//! `json.dumps` will not do: it writes Spark's rows as lists, and pandas' missing values as `NaN`, which is not JSON.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use sig::internal::CanonicalWriter;
use sig::internal::transcript::Fault;
use sig::limits::MAX_ARGS_DEPTH;

use crate::arguments;
use crate::errors::exception;
use crate::exit::calling_python;

/// This leaves room for the deepest arguments, within the most deeply nested sub-agent.
const MAX_DEPTH: usize = 2 * MAX_ARGS_DEPTH;
/// It is the readers' limit for one value.
const MAX_BYTES: usize = 512 << 20;

pub enum Input<'a> {
    Text(Cow<'a, [u8]>),
    /// Python data. If it is a list, each item has a line of its own.
    Data(CanonicalWriter),
}

impl<'a> Input<'a> {
    pub fn of(name: &str, value: &'a Bound<'_, PyAny>, as_data: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Some(text) = arguments::as_text(value)? {
            return Ok(Self::Text(text));
        }
        let mut walk = Walk { name, out: CanonicalWriter::default(), as_data };
        walk.value(value, 0)?;
        match walk.out.as_bytes() {
            [b'[' | b'{', ..] => Ok(Self::Data(walk.out)),
            // It is text in another library's wrapping, such as a cell of Arrow.
            [b'"', ..] => Ok(Self::Text(Input::of(name, &as_data.call1((value,))?, as_data)?.json().to_vec().into())),
            _ => {
                let found = value.get_type().name()?;
                Err(exception("FormatError", &format!("{name} must be a list, a dict or JSON text, not {found}")))
            }
        }
    }

    pub fn json(&self) -> &[u8] {
        match self {
            Self::Text(text) => text,
            Self::Data(written) => written.as_bytes(),
        }
    }

    /// A fault, with its place in the terms of what the caller gave.
    pub fn describe(&self, fault: &Fault) -> String {
        let description = match (self, fault.line()) {
            (Self::Text(_), _) => fault.to_string(),
            (_, Some(line)) if self.json().starts_with(b"[") => format!("messages[{}]: {}", line - 1, fault.message()),
            _ => fault.message().to_owned(),
        };
        match description.strip_suffix("with --at") {
            Some(start) => format!("{start}with at="),
            None => description,
        }
    }
}

struct Walk<'a, 'py> {
    name: &'a str,
    out: CanonicalWriter,
    as_data: &'a Bound<'py, PyAny>,
}

impl Walk<'_, '_> {
    fn value(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<()> {
        if depth > MAX_DEPTH {
            return Err(self.past_limit(&format!("it holds itself, or is nested more than {MAX_DEPTH} deep")));
        }
        // One list can be in another many times over, so the size is checked on the way.
        if self.out.as_bytes().len() > MAX_BYTES {
            return Err(self.past_limit(&format!("as JSON it is over the limit of {} MiB", MAX_BYTES >> 20)));
        }
        if let Ok(string) = value.cast::<PyString>() {
            self.string(string)?;
        } else if let Ok(dict) = value.cast::<PyDict>() {
            self.object(dict, depth)?;
        } else if value.is_none() {
            self.out.raw("null");
        } else if let Ok(list) = value.cast::<PyList>() {
            self.array(list.iter(), depth)?;
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.out.raw(if flag.is_true() { "true" } else { "false" });
        } else if value.is_instance_of::<PyInt>() {
            let digits = value.py().get_type::<PyInt>().call_method1("__repr__", (value,))?;
            self.out.raw(digits.cast::<PyString>()?.to_str()?);
        } else if let Ok(float) = value.cast::<PyFloat>() {
            match float.value() {
                finite if finite.is_finite() => self.out.float(finite),
                _ => self.out.raw("null"),
            }
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            self.array(tuple.iter(), depth)?;
        } else {
            // A chain of conversions may never end, so one that gives no list or dict counts as a level.
            let data = calling_python(value.py(), || self.as_data.call1((value,)))?;
            let is_container = data.is_instance_of::<PyList>() || data.is_instance_of::<PyDict>();
            self.value(&data, depth + usize::from(!is_container))?;
        }
        Ok(())
    }

    fn string(&mut self, string: &Bound<'_, PyString>) -> PyResult<()> {
        match string.to_str() {
            Ok(text) => self.out.string(text),
            // It has half of a surrogate pair, which JSON can only hold as an escape.
            Err(_) => self.out.raw(&string.py().import("json")?.call_method1("dumps", (string,))?.extract::<String>()?),
        }
        Ok(())
    }

    fn array<'py>(&mut self, items: impl Iterator<Item = Bound<'py, PyAny>>, depth: usize) -> PyResult<()> {
        self.out.raw("[");
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.raw(if depth == 0 { ",\n" } else { "," });
            }
            self.value(&item, depth + 1)?;
        }
        self.out.raw("]");
        Ok(())
    }

    fn object(&mut self, dict: &Bound<'_, PyDict>, depth: usize) -> PyResult<()> {
        // A conversion runs Python code, and meanwhile another thread may change the dict.
        let members: Vec<_> = dict.iter().collect();
        self.out.raw("{");
        for (index, (key, value)) in members.into_iter().enumerate() {
            if index > 0 {
                self.out.raw(",");
            }
            self.string(&key.cast_into::<PyString>().or_else(|other| other.into_inner().str())?)?;
            self.out.raw(":");
            self.value(&value, depth + 1)?;
        }
        self.out.raw("}");
        Ok(())
    }

    fn past_limit(&self, cause: &str) -> PyErr {
        exception("LimitError", &format!("cannot read {}: {cause}", self.name))
    }
}
