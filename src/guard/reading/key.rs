//! When two calls are the same call, as far as the guard is concerned.

use std::collections::BTreeMap;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use siphasher::sip128::{Hasher128, SipHasher13};

use super::Id;
use crate::limits::MAX_ARGS_BYTES;
use crate::signature::with_canonical;

/// A call's identity. It has 128 bits, so that no call is refused because it collides with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CallKey(#[serde(with = "postcard::fixint::le")] pub u128);

impl CallKey {
    /// `canonical` is `None` when `args` is not JSON. `ignored` holds JSON pointers to leave out.
    pub(crate) fn new(tool: &str, args: &[u8], canonical: Option<&[u8]>, ignored: &[impl AsRef<str>]) -> Self {
        if let Some(canonical) = canonical {
            return Self::of_json(tool, canonical, ignored);
        }
        escape_controls(args)
            .and_then(|mended| with_canonical(&mended, |canonical| Self::of_json(tool, canonical, ignored)).ok())
            .unwrap_or_else(|| Self::of_bytes(tool, args))
    }

    /// Half of the key, for where 64 bits are enough.
    pub(crate) fn short(self) -> Id {
        Id(self.0 as u64)
    }

    fn of_json(tool: &str, canonical: &[u8], ignored: &[impl AsRef<str>]) -> Self {
        let of_value =
            |canonical: &[u8]| Self::of_bytes(tool, without(canonical, ignored).as_deref().unwrap_or(canonical));
        match canonical {
            b"null" => Self::of_bytes(tool, b"{}"),
            [b'"', ..] => unwrap_object(canonical)
                .and_then(|inner| with_canonical(inner.as_bytes(), of_value).ok())
                .unwrap_or_else(|| Self::of_bytes(tool, canonical)),
            _ => of_value(canonical),
        }
    }

    fn of_bytes(tool: &str, args: &[u8]) -> Self {
        let mut hasher = SipHasher13::new_with_keys(tool.len() as u64, 0);
        hasher.write(tool.as_bytes());
        hasher.write(args);
        Self(hasher.finish128().as_u128())
    }
}

/// The text of an object that was encoded twice.
fn unwrap_object(string: &[u8]) -> Option<String> {
    serde_json::from_slice::<String>(string).ok().filter(|inner| inner.trim_start().starts_with('{'))
}

/// `args` with the raw control characters inside its strings escaped, if it looks like an object and has any.
fn escape_controls(args: &[u8]) -> Option<Vec<u8>> {
    if args.len() > MAX_ARGS_BYTES || !matches!(args.trim_ascii_start(), [b'{' | b'[' | b'"', ..]) {
        return None;
    }
    let mut mended = Vec::with_capacity(args.len());
    let (mut in_string, mut escaped) = (false, false);
    for &byte in args {
        if in_string && !escaped && byte < b' ' {
            mended.extend(b"\\u00");
            mended.extend([byte >> 4, byte & 0xf].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        } else {
            mended.push(byte);
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    (mended.len() > args.len()).then_some(mended)
}

/// `canonical` without the values at `pointers`, or `None` if it has none of them.
fn without(canonical: &[u8], pointers: &[impl AsRef<str>]) -> Option<Vec<u8>> {
    pointers.iter().fold(None, |rest, pointer| {
        let json = std::str::from_utf8(rest.as_deref().unwrap_or(canonical)).ok()?;
        remove(json, pointer.as_ref()).map(String::into_bytes).or(rest)
    })
}

/// Values are carried over as text: a parsed number would lose the last digits of a long id.
fn remove(json: &str, pointer: &str) -> Option<String> {
    let path = pointer.strip_prefix('/')?;
    let (step, deeper) = path.split_at(path.find('/').unwrap_or(path.len()));
    let inside = |value: &RawValue| RawValue::from_string(remove(value.get(), deeper)?).ok();
    if json.starts_with('[') {
        let mut items: Vec<Box<RawValue>> = serde_json::from_str(json).ok()?;
        let item = items.get_mut(step.parse::<usize>().ok()?)?;
        // A null keeps the later items in their places.
        *item = if deeper.is_empty() { RawValue::NULL.to_owned() } else { inside(item)? };
        return serde_json::to_string(&items).ok();
    }
    let mut members: BTreeMap<String, Box<RawValue>> = serde_json::from_str(json).ok()?;
    let (name, value) = members.remove_entry(&step.replace("~1", "/").replace("~0", "~"))?;
    if !deeper.is_empty() {
        members.insert(name, inside(&value)?);
    }
    serde_json::to_string(&members).ok()
}
