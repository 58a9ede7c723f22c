//! A call's arguments, from Python values or the model's text, to canonical JSON.

use std::borrow::Cow;
use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use sig::internal::CanonicalWriter;
use sig::limits::{MAX_ARGS_BYTES, MAX_ARGS_DEPTH};

use crate::plain;

/// Adds the canonical form of `arguments` to `out`.
#[inline(always)]
pub fn write(out: &mut CanonicalWriter, arguments: &Bound<'_, PyAny>) -> PyResult<()> {
    if let Some(text) = as_text(arguments)? {
        return out.json(&text).map_err(failure);
    }
    let start = out.as_bytes().len();
    if plain::write(out, arguments).is_some() {
        return Ok(());
    }
    out.truncate(start);
    write_unusual(out, arguments)
}

/// The model's text as it is, or the canonical form of a value.
pub fn text_or_canonical<'a>(arguments: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, [u8]>> {
    if let Some(text) = as_text(arguments)? {
        return Ok(text);
    }
    let mut json = CanonicalWriter::default();
    write(&mut json, arguments)?;
    Ok(json.as_bytes().to_vec().into())
}

/// Takes tuples, subclasses, big integers and lone surrogates too, and says what is wrong with anything else.
#[cold]
fn write_unusual(out: &mut CanonicalWriter, arguments: &Bound<'_, PyAny>) -> PyResult<()> {
    let mut walk = Walk::default();
    walk.value(arguments, 0).map_err(|fault| fault.into_error())?;
    out.json(walk.out.as_bytes()).map_err(failure)
}

/// The bytes of a `str` or of `bytes`. A lone surrogate becomes the escape that JSON has for it.
#[inline(always)]
pub fn as_text<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Option<Cow<'a, [u8]>>> {
    if value.is_exact_instance_of::<PyDict>() {
        return Ok(None);
    }
    // The exact check is the cheaper one.
    let Ok(string) = value.cast_exact::<PyString>().or_else(|_| value.cast()) else {
        return Ok(value.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes().into()));
    };
    Ok(Some(match string.to_str() {
        Ok(text) => text.as_bytes().into(),
        Err(_) => encode(string, "utf-8", "backslashreplace")?.into(),
    }))
}

/// It calls the method of `str` itself, which a subclass may have replaced.
fn encode(string: &Bound<'_, PyString>, encoding: &str, errors: &str) -> PyResult<Vec<u8>> {
    string.py().get_type::<PyString>().call_method1("encode", (string, encoding, errors))?.extract()
}

#[cold]
pub fn failure(cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("Failed to serialize arguments: {cause}"))
}

/// What is not JSON, and where it is.
struct Fault {
    what: String,
    /// From the inside out: each container's address, and the subscript that was taken in it.
    path: Vec<(usize, String)>,
}

type Walked = Result<(), Box<Fault>>;

impl Fault {
    #[cold]
    fn new(what: impl Display) -> Box<Self> {
        Box::new(Self { what: what.to_string(), path: Vec::new() })
    }

    #[cold]
    fn of_type(value: &Bound<'_, PyAny>, role: &str) -> Box<Self> {
        let name = value.get_type().name().map_or_else(|_| "unknown".into(), |name| name.to_string());
        Self::new(format_args!("{role} of type {name} is not JSON"))
    }

    #[cold]
    fn inside(mut self: Box<Self>, container: &Bound<'_, PyAny>, subscript: String) -> Box<Self> {
        self.path.push((container.as_ptr().addr(), subscript));
        self
    }

    fn into_error(mut self) -> PyErr {
        self.path.reverse();
        // A container that holds itself is first noticed as nesting that goes too deep.
        let has_come_before = |&index: &usize| self.path[..index].iter().any(|step| step.0 == self.path[index].0);
        if let Some(index) = (0..self.path.len()).find(has_come_before) {
            self.path.truncate(index);
            self.what = "a container holds itself".into();
        }
        let path: String = self.path.iter().map(|(_, subscript)| format!("[{subscript}]")).collect();
        failure(format_args!("{} at arguments{path}", self.what))
    }
}

/// Writes JSON with the keys as they come. The parser then sorts them, and keeps the last of those with equal text.
#[derive(Default)]
struct Walk {
    out: CanonicalWriter,
}

impl Walk {
    fn value(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> Walked {
        if let Ok(dict) = value.cast::<PyDict>() {
            self.object(dict, deeper(depth)?)?;
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            self.out.raw(if flag.is_true() { "true" } else { "false" });
        } else if value.is_none() {
            self.out.raw("null");
        } else if let Ok(integer) = value.cast::<PyInt>() {
            self.integer(integer)?;
        } else if let Ok(list) = value.cast::<PyList>() {
            self.array(value, list.iter(), deeper(depth)?)?;
        } else if let Ok(float) = value.cast::<PyFloat>() {
            match float.value() {
                finite if finite.is_finite() => self.out.float(finite),
                _ => return Err(Fault::new("NaN and infinity are not JSON")),
            }
        } else if let Ok(string) = value.cast::<PyString>() {
            self.string(string)?;
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.array(value, tuple.iter(), deeper(depth)?)?;
        } else {
            return Err(Fault::of_type(value, "a value"));
        }
        // One list can be in another many times over, so the size is checked on the way.
        if self.out.as_bytes().len() > MAX_ARGS_BYTES {
            return Err(Fault::new(format_args!("the limit of {MAX_ARGS_BYTES} bytes is passed")));
        }
        Ok(())
    }

    fn string(&mut self, string: &Bound<'_, PyString>) -> Walked {
        match string.to_str() {
            Ok(text) => self.out.string(text),
            Err(_) => {
                let bytes = encode(string, "utf-16-le", "surrogatepass").map_err(Fault::new)?;
                self.out.utf16_string(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
            }
        }
        Ok(())
    }

    fn integer(&mut self, integer: &Bound<'_, PyInt>) -> Walked {
        match integer.extract::<i64>() {
            Ok(small) => self.out.raw(itoa::Buffer::new().format(small)),
            Err(_) => {
                let digits = integer.py().get_type::<PyInt>().call_method1("__repr__", (integer,));
                let digits = digits.map_err(|_| Fault::new("an integer has more digits than Python will print"))?;
                self.out.raw(&digits.to_string());
            }
        }
        Ok(())
    }

    fn array<'py>(
        &mut self,
        array: &Bound<'py, PyAny>,
        items: impl Iterator<Item = Bound<'py, PyAny>>,
        depth: usize,
    ) -> Walked {
        self.out.raw("[");
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.raw(",");
            }
            self.value(&item, depth).map_err(|fault| fault.inside(array, index.to_string()))?;
        }
        self.out.raw("]");
        Ok(())
    }

    fn object(&mut self, dict: &Bound<'_, PyDict>, depth: usize) -> Walked {
        // A finaliser may run during the walk, and change the dict.
        let members: Vec<_> = dict.iter().collect();
        self.out.raw("{");
        for (index, (key, value)) in members.iter().enumerate() {
            if index > 0 {
                self.out.raw(",");
            }
            self.string(key.cast().map_err(|_| Fault::of_type(key, "a key"))?)?;
            self.out.raw(":");
            self.value(value, depth).map_err(|fault| fault.inside(dict, subscript(key)))?;
        }
        self.out.raw("}");
        Ok(())
    }
}

fn deeper(depth: usize) -> Result<usize, Box<Fault>> {
    if depth == MAX_ARGS_DEPTH {
        return Err(Fault::new(format_args!("the limit of {MAX_ARGS_DEPTH} levels of nesting is passed")));
    }
    Ok(depth + 1)
}

#[cold]
fn subscript(key: &Bound<'_, PyAny>) -> String {
    key.py().get_type::<PyString>().call_method1("__repr__", (key,)).map_or_else(|_| "?".into(), |it| it.to_string())
}
