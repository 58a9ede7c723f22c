//! Reading JSON one level at a time, so that whatever lies below stays the text that it came as.
//!
//! A tree such as `serde_json::Value` would reorder keys, round long numbers and refuse half a surrogate pair, which
//! is what JavaScript writes when it cuts a string inside an emoji.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::limits::{self, MAX_MESSAGE_BYTES};
use crate::{Error, ErrorKind, Result};

/// The characters of someone else's text that an error quotes.
const MAX_QUOTED: usize = 300;

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(super) struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        limits::check(bytes.len(), MAX_MESSAGE_BYTES, "bytes of message")?;
        let text = simdutf8::compat::from_utf8(bytes).map_err(|cause| {
            Error::new(ErrorKind::InvalidJson, "the message is not UTF-8").at_offset(cause.valid_up_to())
        })?;
        serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{feff}'))
            .map(|raw| Self(raw.get()))
            .map_err(|cause| Error::new(ErrorKind::InvalidJson, format!("the message is not JSON: {cause}")))
    }

    pub(super) fn raw(self) -> &'a str {
        self.0
    }

    pub(super) fn object(self) -> Option<Object<'a>> {
        self.read_if('{')
    }

    pub(super) fn array(self) -> Option<Vec<Self>> {
        self.read_if('[')
    }

    pub(super) fn flag(self) -> Option<bool> {
        self.0.parse().ok()
    }

    /// A string's text, with U+FFFD for each lone surrogate.
    pub(super) fn string(self) -> Option<Cow<'a, str>> {
        self.string_with(|_| char::REPLACEMENT_CHARACTER.into())
    }

    /// The JSON text that a string holds. A lone surrogate can only stand in it as an escape.
    pub(super) fn embedded_json(self) -> Option<Cow<'a, str>> {
        self.string_with(|unit| format!("\\u{unit:04x}"))
    }

    /// A string's text, or any other value as it was written.
    pub(super) fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or(self.0.into())
    }

    /// The value without the white space between its tokens.
    pub(super) fn compact(self) -> String {
        let (mut in_string, mut escaped) = (false, false);
        let mut compact = self.0.to_owned();
        compact.retain(|next| {
            in_string ^= next == '"' && !escaped;
            escaped = next == '\\' && !escaped;
            in_string || !next.is_ascii_whitespace()
        });
        compact
    }

    /// What the value is, for an error.
    pub(super) fn describe(self) -> String {
        let Some(object) = self.object() else {
            return clip(self.0);
        };
        match object.string("type") {
            Some(kind) => format!("an object of type {:?}", clip(&kind)),
            None if object.is_empty() => "an empty object".into(),
            None => {
                let keys: Vec<_> = object.0.iter().take(8).map(|(key, _)| key.0).collect();
                format!("an object with {}", clip(&keys.join(", ")))
            }
        }
    }

    fn read_if<T: Deserialize<'a>>(self, opening: char) -> Option<T> {
        self.0.starts_with(opening).then(|| serde_json::from_str(self.0).ok())?
    }

    fn string_with(self, spell_surrogate: fn(u16) -> String) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        let Wtf8(bytes) = self.read_if('"')?;
        let (mut text, mut rest) = (String::with_capacity(bytes.len()), bytes.as_slice());
        loop {
            match simdutf8::compat::from_utf8(rest) {
                Ok(valid) => return Some((text + valid).into()),
                Err(fault) => {
                    let (valid, tail) = rest.split_at(fault.valid_up_to());
                    let (&[_, high, low], after) = tail.split_first_chunk()?;
                    text += str::from_utf8(valid).ok()?;
                    text += &spell_surrogate(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                    rest = after;
                }
            }
        }
    }
}

/// The members of an object. One that is `null` counts as absent, because SDKs dump every field that they know.
#[derive(Default)]
pub(super) struct Object<'a>(Vec<(Json<'a>, Json<'a>)>);

impl<'a> Object<'a> {
    pub(super) fn get(&self, name: &str) -> Option<Json<'a>> {
        let is_named = |key: Json<'_>| match &key.0[1..key.0.len() - 1] {
            written if written.len() <= name.len() => written == name,
            written => written.bytes().any(|byte| byte == b'\\') && key.text() == name,
        };
        self.0.iter().rfind(|(key, _)| is_named(*key)).map(|(_, value)| *value).filter(|value| value.0 != "null")
    }

    /// A member under its name on the wire, or under the name that a Python SDK dumps it with.
    pub(super) fn either(&self, camel_case: &str, snake_case: &str) -> Option<Json<'a>> {
        self.get(camel_case).or_else(|| self.get(snake_case))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|(_, value)| value.0 == "null")
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn object(&self, name: &str) -> Option<Self> {
        self.get(name)?.object()
    }

    pub(super) fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.string()
    }

    /// A member as [`Json::text`], or nothing if it is absent.
    pub(super) fn text(&self, name: &str) -> Cow<'a, str> {
        self.get(name).map(Json::text).unwrap_or_default()
    }

    /// What went wrong, if this is the body of an API or JSON-RPC error.
    pub(super) fn reported_error(&self) -> Option<String> {
        let error = self.get("error")?;
        Some(clip(&error.object().and_then(|error| error.get("message")).unwrap_or(error).text()))
    }
}

/// An error about valid JSON that is not what it was said to be.
pub(super) fn wrong_shape(expected: &str, found: &str) -> Error {
    Error::new(ErrorKind::Format, format!("expected {expected}, and found {found}"))
}

/// The start of someone else's text, on one line.
pub(super) fn clip(text: &str) -> String {
    let mut rest = text.chars().map(|next| if next.is_control() { ' ' } else { next });
    let mut start: String = rest.by_ref().take(MAX_QUOTED).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}

impl<'a> Deserialize<'a> for Json<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A string as serde_json reads it when asked for bytes: UTF-8, but for three bytes for each lone surrogate.
struct Wtf8(Vec<u8>);

impl<'a> Deserialize<'a> for Wtf8 {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl Visitor<'_> for Wtf8 {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }
}
