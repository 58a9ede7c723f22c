//! Signatures in format 1: the canonical form of a call's arguments, its hash, and comparisons built on them.
//!
//! [`parser`] reads the text once and writes each token in its canonical spelling to a draft, with [`string`] copying
//! strings a block at a time. [`order`] notes where object members belong, and moves them at most once, at the end.
//! [`canonicalise`] puts those steps together, in buffers from [`scratch`].

mod canonicalise;
mod compare;
mod escape;
mod fault;
mod hash;
mod key;
mod number;
mod order;
mod parser;
mod scratch;
mod string;
mod text;
mod writer;

pub use compare::{dedup, detect_loops, equivalent, similarity, unique};
pub(crate) use escape::decode as decode_escape;
pub(crate) use string::escaped_bytes;
pub use writer::CanonicalWriter;

use crate::{Call, Result};
use canonicalise::Canonicalise;
use scratch::Scratch;

/// The SeaHash of the tool's name, `:`, and the [`canonical`] arguments.
///
/// It is the same on every platform and in every release. It is no security hash: collisions are easy to make, so use
/// [`equivalent`] or [`dedup`] to decide that two calls are equal.
///
/// ```
/// let signature = sig::signature("read_file", r#"{"path": "/tmp/test.txt", "offset": 0}"#)?;
/// assert_eq!(signature, 0x9d0e_ab31_d51f_3a79);
/// # Ok::<(), sig::Error>(())
/// ```
///
/// # Errors
/// As for [`canonical`].
pub fn signature(tool: &str, args: impl AsRef<[u8]>) -> Result<u64> {
    hash_call(tool, args.as_ref())
}

// Not generic, so that it is compiled once, with this crate. For WebAssembly this crate is optimised for size, so there
// it is compiled with its caller.
#[cfg_attr(target_os = "unknown", inline)]
fn hash_call(tool: &str, args: &[u8]) -> Result<u64> {
    Scratch::lend(|scratch| scratch.kernel.run(Canonicalise { scratch, tool: Some(tool), args }).map(hash::seahash))
}

/// The [`signature`] of each call, in order.
///
/// # Errors
/// That of the first call that has no signature, with its [`index`](crate::Error::index).
pub fn signatures(calls: &[Call<'_>]) -> Result<Vec<u64>> {
    let sign = |(index, call): (usize, &Call<'_>)| hash_call(&call.tool, &call.args).map_err(|e| e.in_call(index));
    calls.iter().enumerate().map(sign).collect()
}

/// The one spelling that all equal arguments share.
///
/// It is RFC 8785, except that an integer keeps all its digits, the last of duplicate keys wins, an escaped lone
/// surrogate stays, and blank text is `{}`.
///
/// ```
/// assert_eq!(sig::canonical(r#"{"b": 1.0, "a": "\u00e9"}"#)?, r#"{"a":"é","b":1}"#);
/// # Ok::<(), sig::Error>(())
/// ```
///
/// # Errors
/// [`InvalidJson`](crate::ErrorKind::InvalidJson), with the [`offset`](crate::Error::offset), for text that is not JSON
/// or a number that overflows. [`Limit`](crate::ErrorKind::Limit) for arguments too large or too deep.
pub fn canonical(args: impl AsRef<[u8]>) -> Result<String> {
    let bytes = with_canonical(args.as_ref(), <[u8]>::to_vec)?;
    Ok(String::from_utf8(bytes).expect("the parser accepts and writes only UTF-8"))
}

/// Shows `read` the canonical form of `args`, without allocating once the thread is warm. `read` may re-enter.
pub(crate) fn with_canonical<R>(args: &[u8], read: impl FnOnce(&[u8]) -> R) -> Result<R> {
    Scratch::lend(|scratch| {
        scratch.kernel.run(Canonicalise { scratch, tool: None, args }).map(|text| read(text.bytes()))
    })
}
