//! Signatures, and finding equal calls.

use std::cell::{Cell, OnceCell};
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use sig::CanonicalWriter;
use sig::limits::MAX_ARGS_BYTES;

use crate::arguments;
use crate::call::ToolCall;

/// A thread keeps its buffer for the next call, unless it has grown past this.
const MOST_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    static IDLE_WRITER: Cell<Option<Box<CanonicalWriter>>> = const { Cell::new(None) };
}

/// Leaves `out` with the text that the call's signature is the hash of.
#[inline]
fn write_call(out: &mut CanonicalWriter, name: &str, arguments: &Bound<'_, PyAny>) -> PyResult<()> {
    if name.len() > MAX_ARGS_BYTES {
        return Err(PyValueError::new_err(format!("the tool's name has more than {MAX_ARGS_BYTES} bytes")));
    }
    out.truncate(0);
    out.raw(name);
    out.raw(":");
    arguments::write(out, arguments)
}

/// A 64-bit hash of a tool call that ignores how its arguments were spelt.
#[pyfunction]
pub fn compute_signature(tool_name: &str, arguments: &Bound<'_, PyAny>) -> PyResult<u64> {
    if let Some(text) = arguments::as_text(arguments)? {
        return sig::signature(tool_name, text).map_err(arguments::failure);
    }
    let mut out = IDLE_WRITER.take().unwrap_or_default();
    write_call(&mut out, tool_name, arguments)?;
    let signature = out.signature();
    if out.as_bytes().len() <= MOST_KEPT_BYTES {
        IDLE_WRITER.set(Some(out));
    }
    Ok(signature)
}

/// The signature of each call. The two lists have one length.
#[pyfunction]
pub fn compute_signatures(tool_names: &Bound<'_, PyList>, arguments_list: &Bound<'_, PyList>) -> PyResult<Vec<u64>> {
    let sign = |(index, (name, arguments)): (usize, (Bound<'_, PyAny>, Bound<'_, PyAny>))| {
        compute_signature(name.extract()?, &arguments).map_err(|error| in_call(name.py(), error, index))
    };
    tool_names.iter().zip(arguments_list).enumerate().map(sign).collect()
}

/// The first of each set of equal calls, in order. A call is any object with `name` and `arguments`.
#[pyfunction]
pub fn deduplicate_tool_calls<'py>(calls: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    // A generator could change an earlier call's arguments, which may be read a second time.
    let calls: Vec<_> = calls.try_iter()?.collect::<PyResult<_>>()?;
    let (mut seen, mut unique) = (SeenCalls::with_capacity(calls.len()), Vec::new());
    for (index, call) in calls.into_iter().enumerate() {
        if seen.first_equal(&call, index)? == index {
            unique.push(call);
        }
    }
    Ok(unique)
}

/// For each call, the index of the first call that equals it.
#[pyfunction]
pub fn first_equals(calls: &Bound<'_, PyList>) -> PyResult<Vec<usize>> {
    let mut seen = SeenCalls::with_capacity(calls.len());
    calls.iter().enumerate().map(|(index, call)| seen.first_equal(&call, index)).collect()
}

/// The different calls so far. Equal hashes are no proof, so calls that have them are compared by their whole text.
#[derive(Default)]
struct SeenCalls<'py> {
    calls: HashTable<SeenCall<'py>>,
    hasher: DefaultHashBuilder,
    latest: CanonicalWriter,
    earlier: CanonicalWriter,
}

struct SeenCall<'py> {
    hash: u64,
    index: usize,
    name: Bound<'py, PyString>,
    arguments: Bound<'py, PyAny>,
    /// It is kept only once another call has had the same hash, since most calls come once.
    text: OnceCell<Box<[u8]>>,
}

impl<'py> SeenCalls<'py> {
    fn with_capacity(calls: usize) -> Self {
        Self { calls: HashTable::with_capacity(calls), ..Self::default() }
    }

    fn first_equal(&mut self, call: &Bound<'py, PyAny>, index: usize) -> PyResult<usize> {
        let py = call.py();
        let (name, arguments) = match call.cast_exact::<ToolCall>().map(Bound::get) {
            Ok(ToolCall { name, arguments, .. }) => (name.bind(py).clone(), arguments.bind(py).clone()),
            Err(_) => (call.getattr(intern!(py, "name"))?.cast_into()?, call.getattr(intern!(py, "arguments"))?),
        };
        let Self { calls, hasher, latest, earlier } = self;
        let tool = name.to_str()?;
        write_call(latest, tool, &arguments).map_err(|error| in_call(py, error, index))?;
        let hash = hasher.hash_one(latest.as_bytes());
        for seen in calls.iter_hash(hash).filter(|seen| seen.hash == hash && seen.name == tool) {
            if seen.text.get().is_none() {
                write_call(earlier, tool, &seen.arguments)?;
            }
            if **seen.text.get_or_init(|| earlier.as_bytes().into()) == *latest.as_bytes() {
                return Ok(seen.index);
            }
        }
        calls.insert_unique(hash, SeenCall { hash, index, name, arguments, text: OnceCell::new() }, |seen| seen.hash);
        Ok(index)
    }
}

#[cold]
fn in_call(py: Python<'_>, error: PyErr, index: usize) -> PyErr {
    if !error.is_instance_of::<PyValueError>(py) {
        return error;
    }
    PyValueError::new_err(format!("{}, in call {index}", error.value(py)))
}
