//! Texts and lists

use std::any::Any;
use std::mem::MaybeUninit;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::convert::{Growable, Out, item, required};
use super::error::{sig_error, sig_status};
use crate::{Error, Result};

/// A UTF-8 string that the caller owns. It never changes.
pub struct sig_text(String);

impl sig_text {
    pub(super) fn new(mut text: String) -> Self {
        text.push('\0');
        Self(text)
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0[..self.0.len() - 1]
    }
}

/// The string, which lives as long as the text. A NUL follows it, so `ptr` is also a C string.
#[unsafe(no_mangle)]
pub extern "C" fn sig_text_str(text: Option<&sig_text>) -> sig_str {
    getter(text, |text| sig_str::of(text.as_str()))
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_text_free(text: Option<Box<sig_text>>) {
    getter(text, drop);
}

/// A list that the caller owns. It never changes, and all that is read from it lives as long as it does.
/// The function that makes a list names the sig_list_* function that reads it; any other is an error.
pub struct sig_list {
    count: usize,
    /// A `Vec` of the kind's own item type.
    items: Box<dyn Any + Send + Sync>,
}

impl sig_list {
    pub(super) fn new<T: Send + Sync + 'static>(items: Vec<T>) -> Self {
        Self { count: items.len(), items: Box::new(items) }
    }

    /// A list whose items are read all at once, through [`Self::contents`].
    pub(super) fn holding(count: usize, contents: impl Any + Send + Sync) -> Self {
        Self { count, items: Box::new(contents) }
    }

    pub(super) fn contents<'a, T: 'static>(list: Option<&'a Self>, kind: &str) -> Result<&'a T> {
        let contents = required(list, "list")?.items.downcast_ref();
        contents.ok_or_else(|| Error::invalid(format!("the list does not hold {kind}")))
    }

    fn item<'a, T: 'static>(list: Option<&'a Self>, index: usize, kind: &str) -> Result<&'a T> {
        item(Self::contents::<Vec<T>>(list, kind)?, index, kind)
    }

    /// The body of a function that reads one item into an out-struct.
    ///
    /// # Safety
    /// `out` is NULL or valid.
    pub(super) unsafe fn show<T: 'static, C: Growable>(
        list: Option<&Self>,
        index: usize,
        kind: &str,
        out: *mut C,
        show: impl FnOnce(&T) -> C,
    ) -> Result<()> {
        // SAFETY: the caller vouches for `out`.
        unsafe { Out::new(out) }?.set(show(Self::item(list, index, kind)?));
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_list_count(list: Option<&sig_list>) -> usize {
    getter(list, |list| list.count)
}

/// Reads a list of names.
#[unsafe(no_mangle)]
pub extern "C" fn sig_list_name(
    list: Option<&sig_list>,
    index: usize,
    out: Option<&mut MaybeUninit<sig_str>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        required(out, "out")?.write(sig_str::of(sig_list::item::<String>(list, index, "names")?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_list_free(list: Option<Box<sig_list>>) {
    getter(list, drop);
}
