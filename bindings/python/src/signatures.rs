//! Signatures, and finding equal calls.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use sig::internal::CanonicalWriter;
use sig::limits::MAX_ARGS_BYTES;

use crate::arguments;
use crate::call::ToolCall;

/// A thread keeps its buffer for the next call, unless it has grown past this.
const MOST_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    static IDLE_WRITER: Cell<Option<Box<CanonicalWriter>>> = const { Cell::new(None) };
}

/// A 64-bit hash of a tool call that ignores how its arguments were spelt.
#[pyfunction]
#[inline]
pub fn compute_signature(tool_name: &str, arguments: &Bound<'_, PyAny>) -> PyResult<u64> {
    if let Some(text) = arguments::as_text(arguments)? {
        return sig::signature(tool_name, text).map_err(arguments::failure);
    }
    check_name(tool_name)?;
    sign_with(tool_name, |out| arguments::write(out, arguments))
}

/// The signature of the call whose canonical arguments `write` adds.
#[inline(always)]
pub fn sign_with<E>(tool_name: &str, write: impl FnOnce(&mut CanonicalWriter) -> Result<(), E>) -> Result<u64, E> {
    IDLE_WRITER.with(|idle| {
        let mut out = idle.take().unwrap_or_default();
        out.truncate(0);
        out.raw(tool_name);
        out.raw(":");
        write(&mut out)?;
        let signature = out.signature();
        if out.as_bytes().len() <= MOST_KEPT_BYTES {
            idle.set(Some(out));
        }
        Ok(signature)
    })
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
    let is_first = find_first_equals(&calls)?.into_iter().enumerate().map(|(index, first)| index == first);
    Ok(calls.into_iter().zip(is_first).filter_map(|(call, is_first)| is_first.then_some(call)).collect())
}

/// For each call, the index of the first call that equals it.
#[pyfunction]
pub fn first_equals(calls: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<usize>> {
    find_first_equals(&calls)
}

/// The first call of its kind.
struct First {
    hash: u64,
    index: usize,
    /// Where its text is kept. That is done only once another call has had the same hash, since most calls come once.
    text: Option<Range<usize>>,
}

/// Equal hashes are no proof, so calls that have them are compared by their whole text.
fn find_first_equals(calls: &[Bound<'_, PyAny>]) -> PyResult<Vec<usize>> {
    // The table has only places in `firsts`, which keeps it small enough for the processor's cache.
    let (mut table, mut firsts) =
        (HashTable::<usize>::with_capacity(calls.len()), Vec::<First>::with_capacity(calls.len()));
    let (mut latest, mut kept) = (CanonicalWriter::default(), CanonicalWriter::default());
    let hasher = DefaultHashBuilder::default();
    let first_equal = |index: usize| {
        latest.truncate(0);
        write_identity(&mut latest, &calls[index], index)?;
        let hash = hasher.hash_one(latest.as_bytes());
        for &place in table.iter_hash(hash) {
            let first = &mut firsts[place];
            if first.hash != hash {
                continue;
            }
            let text = match first.text.clone() {
                Some(text) => text,
                None => first.text.insert(write_identity(&mut kept, &calls[first.index], first.index)?).clone(),
            };
            if kept.as_bytes()[text] == *latest.as_bytes() {
                return Ok(first.index);
            }
        }
        table.insert_unique(hash, firsts.len(), |&place| firsts[place].hash);
        firsts.push(First { hash, index, text: None });
        Ok(index)
    };
    (0..calls.len()).map(first_equal).collect()
}

/// Adds a text that only equal calls share, and says where it is. The name is quoted, since it may have a colon.
fn write_identity(out: &mut CanonicalWriter, call: &Bound<'_, PyAny>, index: usize) -> PyResult<Range<usize>> {
    let (py, start) = (call.py(), out.as_bytes().len());
    let attributes: (Bound<'_, PyString>, _);
    let (name, arguments) = match call.cast_exact::<ToolCall>().map(Bound::get) {
        Ok(ToolCall { name, arguments, .. }) => (name.bind(py), arguments.bind(py)),
        Err(_) => {
            attributes = (call.getattr(intern!(py, "name"))?.cast_into()?, call.getattr(intern!(py, "arguments"))?);
            (&attributes.0, &attributes.1)
        }
    };
    let name = name.to_str()?;
    check_name(name).map_err(|error| in_call(py, error, index))?;
    out.string(name);
    arguments::write(out, arguments).map_err(|error| in_call(py, error, index))?;
    Ok(start..out.as_bytes().len())
}

#[inline]
fn check_name(name: &str) -> PyResult<()> {
    if name.len() > MAX_ARGS_BYTES {
        return Err(PyValueError::new_err(format!("the tool's name has more than {MAX_ARGS_BYTES} bytes")));
    }
    Ok(())
}

#[cold]
fn in_call(py: Python<'_>, error: PyErr, index: usize) -> PyErr {
    if !error.is_instance_of::<PyValueError>(py) {
        return error;
    }
    PyValueError::new_err(format!("{}, in call {index}", error.value(py)))
}
