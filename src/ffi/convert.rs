//! Reading what C passes in, and writing what it gets back.

use std::mem::MaybeUninit;
use std::time::Duration;
use std::{ptr, slice};

use super::base::sig_str;
use crate::{Error, Result};

/// No struct of any release comes near this size, so a larger `struct_size` was never set.
const MAX_STRUCT_SIZE: usize = 1024;

/// C's `bool`, as a byte, so that a value other than 0 or 1 is not undefined behaviour.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Flag(u8);

impl Flag {
    pub(super) fn get(self) -> bool {
        self.0 != 0
    }

    /// An optional field: it is there if this flag is set, or if it is not zero.
    pub(super) fn presence_of<T: Default + PartialEq>(self, value: T) -> Option<T> {
        (self.get() || value != T::default()).then_some(value)
    }
}

impl From<bool> for Flag {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// Converts between a Rust enum and its C constants. A constant from C is checked.
macro_rules! enumeration {
    ($c:ident <=> $rust:ident { $($constant:ident: $variant:ident),+ $(,)? }) => {
        impl From<$rust> for $c {
            fn from(value: $rust) -> Self {
                match value { $($rust::$variant => $constant),+ }
            }
        }

        impl TryFrom<$c> for $rust {
            type Error = crate::Error;

            fn try_from(value: $c) -> crate::Result<Self> {
                match value {
                    $($constant => Ok(Self::$variant),)+
                    $c(other) => Err(crate::Error::invalid(format!("{other} is not a {}", stringify!($c)))),
                }
            }
        }
    };
}

#[cold]
pub(super) fn null(name: &str) -> Error {
    Error::invalid(format!("{name} is NULL"))
}

/// An argument that must not be NULL.
pub(super) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

/// The item at `index`. `items` names them in the plural.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, items: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::out_of_range(index, list.len(), items))
}

/// A time limit in microseconds, where 0 is none.
pub(super) fn optional_time(micros: u64, name: &str) -> Result<Option<Duration>> {
    // Nobody waits for 292,000 years, so such a time is a negative one that was cast.
    if i64::try_from(micros).is_err() {
        return Err(Error::invalid(format!("{name} must not be negative")));
    }
    Ok((micros != 0).then(|| Duration::from_micros(micros)))
}

/// An array for C. Rust's pointer to an empty one is no address at all, which a garbage collector may take amiss.
pub(super) fn first_or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { ptr::null() } else { items.as_ptr() }
}

/// Hands a new handle to C.
pub(super) fn give<T>(out: &mut MaybeUninit<*mut T>, handle: T) {
    out.write(Box::into_raw(Box::new(handle)));
}

/// Hands a new handle to C, or NULL.
pub(super) fn give_optional<T>(out: &mut MaybeUninit<*mut T>, handle: Option<T>) {
    out.write(handle.map_or(ptr::null_mut(), |handle| Box::into_raw(Box::new(handle))));
}

/// A C array, which may be NULL when it is empty.
///
/// # Safety
/// `items` is NULL or points at `count` values that outlive `'a`.
#[inline]
pub(super) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if items.is_null() || count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_array(name, count));
    }
    // SAFETY: it is not NULL and its size is possible; the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(items, count) })
}

#[cold]
fn bad_array(name: &str, count: usize) -> Error {
    Error::invalid(format!("{name} is NULL or cannot have a length of {count}"))
}

/// Copies a C array of strings.
///
/// # Safety
/// As for [`array`].
pub(super) unsafe fn strings(items: *const sig_str, count: usize, name: &str) -> Result<Vec<String>> {
    // SAFETY: the caller's promise is the one that `array` needs.
    unsafe { array(items, count, name) }?.iter().map(|text| text.string(name)).collect()
}

/// A struct that starts with `struct_size`, and to which a later release may append fields.
///
/// # Safety
/// The type is `repr(C)`, its first field is a `usize`, and any bytes are a valid value of it.
pub(super) unsafe trait Growable: Copy {
    /// Every field at its default.
    fn zeroed() -> Self {
        // SAFETY: any bytes are a valid value.
        unsafe { std::mem::zeroed() }
    }

    /// Every field at its default, with this release's `struct_size`.
    fn sized() -> Self {
        let mut value = Self::zeroed();
        // SAFETY: the first field is a `usize`.
        unsafe { (&raw mut value).cast::<usize>().write(size_of::<Self>()) };
        value
    }
}

/// # Safety
/// `pointer` is NULL or points at a struct that starts with its size.
unsafe fn struct_size<T: Growable>(pointer: *const T, name: &str) -> Result<usize> {
    // SAFETY: the caller vouches for the first field.
    let size = *required(unsafe { pointer.cast::<usize>().as_ref() }, name)?;
    if size == 0 || size > MAX_STRUCT_SIZE || !size.is_multiple_of(size_of::<usize>()) {
        return Err(Error::invalid(format!("{name} has a struct_size of {size}; set it to the struct's sizeof")));
    }
    Ok(size)
}

/// Copies the caller's struct, which may be of an earlier or a later release.
///
/// # Safety
/// `pointer` is NULL or points at `struct_size` bytes.
pub(super) unsafe fn read<T: Growable>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: the caller vouches for `size` bytes, no more of which are copied than `T` holds; any bytes are a `T`.
    unsafe {
        let size = struct_size(pointer, name)?;
        // Nearly every caller was built with this release's header, and a copy of a fixed size is quicker.
        if size == size_of::<T>() {
            return Ok(pointer.read());
        }
        let known = size.min(size_of::<T>());
        if slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known).iter().any(|&byte| byte != 0) {
            let message = format!("{name} sets a field that libsig {} does not have", env!("CARGO_PKG_VERSION"));
            return Err(Error::new(crate::ErrorKind::Unsupported, message));
        }
        let mut value = T::zeroed();
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut value).cast(), known);
        Ok(value)
    }
}

/// Like [`read`], but NULL gives every field its default.
///
/// # Safety
/// As for [`read`].
pub(super) unsafe fn read_or_default<T: Growable>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: the caller's promise is the one that `read` needs.
    if pointer.is_null() { Ok(T::zeroed()) } else { unsafe { read(pointer, name) } }
}

/// Copies an array of structs, whose stride is the `struct_size` of each.
///
/// # Safety
/// `first` is NULL or points at `count` structs of equal `struct_size`.
pub(super) unsafe fn read_all<T: Growable>(first: *const T, count: usize, name: &str) -> Result<Vec<T>> {
    // SAFETY: the caller vouches for `count` strides.
    unsafe {
        if array(first.cast::<usize>(), count, name)?.is_empty() {
            return Ok(Vec::new());
        }
        let stride = struct_size(first, name)?;
        let read_one = |index| match first.byte_add(index * stride) {
            item if struct_size(item, name)? == stride => read(item, name),
            _ => Err(Error::invalid(format!("the items of {name} differ in struct_size"))),
        };
        (0..count).map(read_one).collect()
    }
}

/// The caller's out-struct, checked before any work is done and written only on success.
pub(super) struct Out<T> {
    pointer: *mut T,
    size: usize,
}

impl<T: Growable> Out<T> {
    /// # Safety
    /// `pointer` is NULL or points at `struct_size` bytes that stay writable while the value lives.
    pub(super) unsafe fn new(pointer: *mut T) -> Result<Self> {
        // SAFETY: the caller vouches for the first field.
        Ok(Self { size: unsafe { struct_size(pointer, "out") }?, pointer })
    }

    /// Writes the fields that the caller has, and zeroes those that this release lacks.
    pub(super) fn set(self, value: T) {
        let known = self.size.min(size_of::<T>());
        // SAFETY: `new` was promised `size` bytes, and no more are copied than `value` holds.
        unsafe {
            ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), self.pointer.cast(), known);
            self.pointer.cast::<u8>().add(known).write_bytes(0, self.size - known);
            self.pointer.cast::<usize>().write(self.size);
        }
    }
}

/// C structs that point into immutable Rust data, which their holder keeps alive.
#[derive(Default)]
pub(super) struct Frozen<T>(pub(super) T);

// SAFETY: the raw pointers inside are only read, and what they point at never changes.
unsafe impl<T> Send for Frozen<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Frozen<T> {}
