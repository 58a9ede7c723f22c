//! Strings and versions

use std::ffi::c_char;

use super::convert::array;
use crate::{Error, Result, limits};

/// Borrowed bytes, with no NUL at the end. {NULL, 0} is empty. Names and other text are UTF-8; a call's arguments and
/// a result's content may be any bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sig_str {
    pub ptr: *const c_char,
    pub len: usize,
}

impl sig_str {
    /// Points at `data`, which whoever holds this must keep alive. C never gets NULL, so that it may print it.
    pub(super) fn of(data: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        match data.as_ref() {
            [] => Self::default(),
            data => Self { ptr: data.as_ptr().cast(), len: data.len() },
        }
    }

    pub(super) fn of_optional(data: Option<&(impl AsRef<[u8]> + ?Sized)>) -> Self {
        data.map(Self::of).unwrap_or_default()
    }

    /// Refuses a string past its limit before it is read or copied. `what` reads as in "bytes of name".
    #[inline]
    pub(super) fn within(&self, limit: usize, what: &str) -> Result<&Self> {
        limits::check(self.len, limit, what).map(|()| self)
    }

    /// The bytes of a string that C passed in.
    #[inline]
    pub(super) fn bytes(&self, name: &str) -> Result<&[u8]> {
        // SAFETY: only strings from C are read, and C lends them for the whole call.
        unsafe { array(self.ptr.cast(), self.len, name) }
    }

    #[inline(always)]
    pub(super) fn text(&self, name: &str) -> Result<&str> {
        let bytes = self.bytes(name)?;
        // The full check is slow on short text, and every signature has a tool's name to check.
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8.
            return Ok(unsafe { str::from_utf8_unchecked(bytes) });
        }
        utf8(bytes, name)
    }

    pub(super) fn string(&self, name: &str) -> Result<String> {
        self.text(name).map(str::to_owned)
    }
}

#[cold]
fn utf8<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|cause| Error::invalid(format!("{name} is not UTF-8: {cause}")))
}

impl Default for sig_str {
    fn default() -> Self {
        Self { ptr: c"".as_ptr(), len: 0 }
    }
}

/// Turns a threshold off.
pub const LIBSIG_OFF: u32 = 0xFFFF_FFFF;

/// Rises with each release that adds to this header.
pub const LIBSIG_ABI_VERSION: u32 = 2;

/// The library's LIBSIG_ABI_VERSION. It serves any program built with a header whose version is not higher.
#[unsafe(no_mangle)]
pub extern "C" fn sig_abi_version() -> u32 {
    LIBSIG_ABI_VERSION
}

/// The library's LIBSIG_VERSION, such as "1.2.3". It lives for good.
#[unsafe(no_mangle)]
pub extern "C" fn sig_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
