//! A way into `compute_signature` that skips PyO3's handling of arguments, which takes a sixteenth of a usual call.
//!
//! It answers only a call with two plain values by position. Keywords, other values and all errors are left to PyO3's
//! function, so the two cannot be told apart.

use std::ffi::{CString, c_int};
use std::panic::catch_unwind;
use std::sync::OnceLock;

use pyo3::exceptions::PyImportError;
use pyo3::ffi::{self, Py_ssize_t, PyCFunction, PyCFunctionFastWithKeywords, PyObject};
use pyo3::prelude::*;
use pyo3::types::PyCFunction as Function;

use super::{text, write_object};
use crate::signatures::sign_with;

const NAME: &str = "compute_signature";
const CONVENTION: c_int = ffi::METH_FASTCALL | ffi::METH_KEYWORDS;

static FULL_FUNCTION: OnceLock<PyCFunctionFastWithKeywords> = OnceLock::new();

/// Replaces the module's `compute_signature` with a function of the same name and documentation.
pub fn install_shortcut(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let full = module.getattr(NAME)?.cast_into::<Function>()?;
    // SAFETY: `full` is a live built-in function.
    let (flags, pointer, receiver) = unsafe {
        let full = full.as_ptr();
        (ffi::PyCFunction_GetFlags(full), ffi::PyCFunction_GetFunction(full), ffi::PyCFunction_GetSelf(full))
    };
    let Some(pointer) = pointer.filter(|_| flags == CONVENTION) else {
        return Err(PyImportError::new_err(format!("PyO3 gave {NAME} the unknown calling convention {flags}")));
    };
    // SAFETY: Python keeps every function under the first type, and its flags say that this one has the second.
    FULL_FUNCTION.get_or_init(|| unsafe { std::mem::transmute::<PyCFunction, PyCFunctionFastWithKeywords>(pointer) });

    let doc = format!("{NAME}{}\n--\n\n{}", full.getattr("__text_signature__")?, full.getattr("__doc__")?);
    let definition = Box::leak(Box::new(ffi::PyMethodDef {
        ml_name: CString::new(NAME)?.into_raw(),
        ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: shortcut },
        ml_flags: CONVENTION,
        ml_doc: CString::new(doc)?.into_raw(),
    }));
    let module_name = module.name()?;
    // SAFETY: the definition and its strings are never freed, the objects are alive, and the result is a new reference.
    let function = unsafe {
        Bound::from_owned_ptr_or_err(module.py(), ffi::PyCFunction_NewEx(definition, receiver, module_name.as_ptr()))?
    };
    module.setattr(NAME, function)
}

unsafe extern "C" fn shortcut(
    receiver: *mut PyObject,
    arguments: *const *mut PyObject,
    count: Py_ssize_t,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: Python calls with the GIL, and keeps `count` arguments alive. Both functions have one convention.
    unsafe {
        // A panic happens again in the full function, which turns it into an exception.
        if count == 2
            && keywords.is_null()
            && let Ok(Some(signature)) = catch_unwind(|| sign(*arguments, *arguments.add(1)))
        {
            return ffi::PyLong_FromUnsignedLongLong(signature);
        }
        FULL_FUNCTION.wait()(receiver, arguments, count, keywords)
    }
}

/// It needs the GIL, and two objects that stay alive.
#[inline(always)]
unsafe fn sign(name: *mut PyObject, arguments: *mut PyObject) -> Option<u64> {
    // SAFETY: that is all that these functions need.
    unsafe {
        let name = text(name)?;
        if ffi::PyUnicode_CheckExact(arguments) != 0 {
            return sig::signature(name, text(arguments)?).ok();
        }
        sign_with(name, |out| write_object(out, arguments).ok_or(())).ok()
    }
}
