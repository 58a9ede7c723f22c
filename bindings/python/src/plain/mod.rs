//! The quick way to canonical JSON, for values such as `json.loads` makes. It gives up on anything else.
//!
//! With the stable ABI, taking a reference and dropping it are two calls, so this walk takes none. That is sound while
//! no Python code runs, since only such code could change a container and free what it held:
//!
//! - The thread has the GIL throughout. The module asks for one on free-threaded builds too.
//! - Only exact built-in types are read, with functions that call no method and make no object, and so start no
//!   garbage collection.
//! - The exception is a string that has no UTF-8, for which Python makes an error. The walk then ends at once, and
//!   reads no object again. Like PyO3, it trusts that nobody has replaced the codecs' `strict` handler.
#![allow(unsafe_code)]

mod shortcut;

use std::{ptr, slice, str};

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use sig::internal::CanonicalWriter;
use sig::limits::{MAX_ARGS_BYTES, MAX_ARGS_DEPTH};
use smallvec::SmallVec;

pub use shortcut::install_shortcut;

/// Few calls have more arguments than this.
const USUAL_MEMBERS: usize = 8;

/// Adds the canonical form of `value` to `out`. If it gives up, it may have written a part.
#[inline]
pub fn write(out: &mut CanonicalWriter, value: &Bound<'_, PyAny>) -> Option<()> {
    // SAFETY: `value` proves that the object is alive, and that this thread has the GIL.
    unsafe { write_object(out, value.as_ptr()) }
}

/// It needs the GIL, and a live object.
#[inline(always)]
unsafe fn write_object(out: &mut CanonicalWriter, value: *mut PyObject) -> Option<()> {
    let mut walk = Walk { end_allowed: out.as_bytes().len() + MAX_ARGS_BYTES, out };
    // SAFETY: the caller has seen to both.
    unsafe { walk.value(value, 0) }
}

/// Asks the processor to start loading an object's first cache lines, which hold a string's text too.
#[inline(always)]
fn prefetch(object: *mut PyObject, lines: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..lines {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, which is only a hint and takes any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(object.wrapping_byte_add(64 * line).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (object, lines);
}

/// Each method needs the GIL, and a live object of the type that it is named for.
struct Walk<'a> {
    out: &'a mut CanonicalWriter,
    end_allowed: usize,
}

impl Walk<'_> {
    #[inline(always)]
    unsafe fn value(&mut self, value: *mut PyObject, depth: usize) -> Option<()> {
        // SAFETY: the object is alive, and each branch has checked its type.
        unsafe {
            if ffi::PyUnicode_CheckExact(value) != 0 {
                self.out.string(text(value)?);
            } else if ffi::PyLong_CheckExact(value) != 0 {
                let mut overflow = 0;
                let integer = ffi::PyLong_AsLongLongAndOverflow(value, &mut overflow);
                (overflow == 0).then(|| self.out.raw(itoa::Buffer::new().format(integer)))?;
            } else if ffi::PyDict_CheckExact(value) != 0 && depth < MAX_ARGS_DEPTH {
                self.dict(value, depth + 1)?;
            } else if ffi::PyList_CheckExact(value) != 0 && depth < MAX_ARGS_DEPTH {
                self.list(value, depth + 1)?;
            } else if ffi::PyBool_Check(value) != 0 {
                self.out.raw(if value == ffi::Py_True() { "true" } else { "false" });
            } else if ffi::PyFloat_CheckExact(value) != 0 {
                let float = ffi::PyFloat_AsDouble(value);
                float.is_finite().then(|| self.out.float(float))?;
            } else {
                (value == ffi::Py_None()).then(|| self.out.raw("null"))?;
            }
        }
        // One list can be in another many times over, so the size is checked on the way.
        (self.out.as_bytes().len() <= self.end_allowed).then_some(())
    }

    unsafe fn list(&mut self, list: *mut PyObject, depth: usize) -> Option<()> {
        self.out.raw("[");
        // SAFETY: it is a live list.
        for index in 0..unsafe { ffi::PyList_Size(list) } {
            if index > 0 {
                self.out.raw(",");
            }
            // SAFETY: the list has not changed, so it has this item and keeps it alive.
            unsafe { self.value(ffi::PyList_GetItem(list, index), depth)? };
        }
        self.out.raw("]");
        Some(())
    }

    unsafe fn dict(&mut self, dict: *mut PyObject, depth: usize) -> Option<()> {
        let mut members = SmallVec::<[Member; USUAL_MEMBERS]>::new();
        let (mut position, mut key, mut value) = (0, ptr::null_mut(), ptr::null_mut());
        // SAFETY: it is a live dict.
        while unsafe { ffi::PyDict_Next(dict, &mut position, &mut key, &mut value) } != 0 {
            // Asking for all members before reading any lets their cache misses overlap.
            prefetch(key, 2);
            prefetch(value, 3);
            members.push(Member { key, name: "", value });
        }
        for member in &mut members {
            // SAFETY: the dict keeps its keys alive.
            member.name = unsafe { text(member.key)? };
        }
        members.sort_unstable_by(|a, b| CanonicalWriter::key_order(a.name, b.name));

        self.out.raw("{");
        for (index, member) in members.iter().enumerate() {
            if index > 0 {
                self.out.raw(",");
            }
            self.out.string(member.name);
            self.out.raw(":");
            // SAFETY: the dict keeps its values alive.
            unsafe { self.value(member.value, depth)? };
        }
        self.out.raw("}");
        Some(())
    }
}

struct Member<'a> {
    key: *mut PyObject,
    name: &'a str,
    value: *mut PyObject,
}

/// The text of a live object, if it is a `str` within the limit and has no lone surrogate. It lasts as long as the object.
#[inline(always)]
unsafe fn text<'a>(string: *mut PyObject) -> Option<&'a str> {
    let mut length = 0;
    // SAFETY: for a `str`, Python gives either null or `length` bytes of UTF-8, which the string owns and never changes.
    unsafe {
        if ffi::PyUnicode_CheckExact(string) == 0 {
            return None;
        }
        let start = ffi::PyUnicode_AsUTF8AndSize(string, &mut length);
        if start.is_null() {
            ffi::PyErr_Clear();
            return None;
        }
        let bytes = slice::from_raw_parts(start.cast(), length as usize);
        (bytes.len() <= MAX_ARGS_BYTES).then(|| str::from_utf8_unchecked(bytes))
    }
}
