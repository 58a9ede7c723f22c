//! Reading JSON one level at a time, so that whatever lies below stays the text that it came as.
//!
//! A tree such as `serde_json::Value` would reorder keys, round long numbers and refuse half a surrogate pair.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::scan::{Span, scan};
use super::string::unescape;
use super::text::{clip, replace_lone_surrogates, respell_lone_surrogates, string_tracker};

/// Few objects have more members than this, so their lists need not grow.
const USUAL_PARTS: usize = 16;

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// `text` must be just what [`scan`] has measured, or one of the parts that it found.
    #[cfg(feature = "transcript")]
    pub(crate) fn scanned(text: &'a str) -> Self {
        Self(text)
    }

    pub(crate) fn raw(self) -> &'a str {
        self.0
    }

    pub(crate) fn object(self) -> Option<Object<'a>> {
        self.parts_if('{', |Span { key, value }| (Self(&self.0[key]), Self(&self.0[value]))).map(Object)
    }

    pub(crate) fn array(self) -> Option<Vec<Self>> {
        self.parts_if('[', |span| Self(&self.0[span.value]))
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub(crate) fn flag(self) -> Option<bool> {
        self.0.parse().ok()
    }

    /// A string's text, with U+FFFD for each lone surrogate.
    pub(crate) fn string(self) -> Option<Cow<'a, str>> {
        self.string_with(replace_lone_surrogates)
    }

    /// A string's text, which is not UTF-8 if it has a lone surrogate.
    pub(crate) fn string_bytes(self) -> Option<Vec<u8>> {
        Some(unescape(self.0.strip_prefix('"')?.strip_suffix('"')?.as_bytes()))
    }

    /// The JSON text that a string holds. A lone surrogate can only stand in it as an escape.
    pub(crate) fn embedded_json(self) -> Option<Cow<'a, str>> {
        self.string_with(|json| respell_lone_surrogates(json, |escape| format!("\\{escape}")))
    }

    /// A string's text, or any other value as it was written.
    pub(crate) fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or(self.0.into())
    }

    /// The value without the white space between its tokens, and without lone surrogates.
    pub(crate) fn compact(self) -> String {
        let mut in_string = string_tracker();
        let mut compact = replace_lone_surrogates(self.0).into_owned();
        compact.retain(|next| in_string(next) || !next.is_ascii_whitespace());
        compact
    }

    /// Says in a few words what the value is, for an error message.
    pub(crate) fn describe(self) -> String {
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

    fn parts_if<T>(self, opening: char, part: impl Fn(Span) -> T) -> Option<Vec<T>> {
        let mut parts = self.0.starts_with(opening).then(|| Vec::with_capacity(USUAL_PARTS))?;
        scan(self.0.as_bytes(), &mut |span| parts.push(part(span))).ok().map(|_| parts)
    }

    fn string_with(self, mend: fn(&str) -> Cow<'_, str>) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        let decode = |json: &str| String::from_utf8(Json(json).string_bytes()?).ok();
        decode(self.0).or_else(|| decode(&mend(self.0))).map(Cow::Owned)
    }
}

/// The members of an object. One that is `null` counts as absent, because SDKs dump every field that they know.
#[derive(Clone, Default)]
pub(crate) struct Object<'a>(Vec<(Json<'a>, Json<'a>)>);

impl<'a> Object<'a> {
    /// `None` unless `text` is one valid JSON object.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// The last member with this name, which must not hold a backslash.
    pub(crate) fn get(&self, name: &str) -> Option<Json<'a>> {
        // An escape makes a key longer than its text, so only a longer key may need decoding.
        let is_named = |key: Json<'_>| match &key.0[1..key.0.len() - 1] {
            written if written.len() <= name.len() => written == name,
            written => written.bytes().any(|byte| byte == b'\\') && key.text() == name,
        };
        self.0.iter().rfind(|(key, _)| is_named(*key)).map(|(_, value)| *value).filter(|value| !value.is_null())
    }

    /// Every key with its value, as they were written. Nulls and repeated keys are included.
    pub(crate) fn members(&self) -> &[(Json<'a>, Json<'a>)] {
        &self.0
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.members().iter().map(|(key, _)| key.text())
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = Json<'a>> {
        self.0.into_iter().map(|(_, value)| value)
    }

    /// A member under its name on the wire, or under the name that a Python SDK dumps it with.
    pub(crate) fn either(&self, camel_case: &str, snake_case: &str) -> Option<Json<'a>> {
        self.get(camel_case).or_else(|| self.get(snake_case))
    }

    /// Whether a member is there at all, even as `null`.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.keys().any(|key| key == name)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|(_, value)| value.is_null())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn object(&self, name: &str) -> Option<Self> {
        self.get(name)?.object()
    }

    pub(crate) fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.string()
    }

    /// A member as [`Json::text`], or nothing if it is absent.
    pub(crate) fn text(&self, name: &str) -> Cow<'a, str> {
        self.get(name).map(Json::text).unwrap_or_default()
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(value: &'a RawValue) -> Self {
        Self(value.get())
    }
}

impl<'a> Deserialize<'a> for Json<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::from)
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
