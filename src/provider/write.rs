//! Writing JSON with its keys in the order given.

use std::borrow::Cow;

use crate::json::{Json, Object};

/// JSON that is yet to be written.
pub(super) enum Value<'a> {
    /// A member that is left out.
    Absent,
    /// Text that is JSON already.
    Raw(Cow<'a, str>),
    String(Cow<'a, str>),
    Array(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
}

/// An object whose values are anything that converts to a [`Value`]. A member that is `None` is left out.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::provider::write::Value::Object(vec![$(($key.into(), $value.into())),*])
    };
}
pub(super) use object;

impl<'a> Value<'a> {
    /// This object with one more member.
    pub(super) fn and(mut self, key: &'a str, value: Self) -> Self {
        if let Self::Object(members) = &mut self {
            members.retain(|(own, _)| own != key);
            members.push((key.into(), value));
        }
        self
    }

    /// This object with the members of `fields`, which take the place of its own.
    pub(super) fn with(self, fields: &Object<'_>) -> Self {
        self.with_those(fields, |_, _| true)
    }

    /// As [`Self::with`], for the members that are `wanted`.
    pub(super) fn with_those(mut self, fields: &Object<'_>, wanted: impl Fn(&str, Json<'_>) -> bool) -> Self {
        if let Self::Object(members) = &mut self {
            let given = fields.members().iter().map(|(key, value)| (key.text(), *value));
            let given: Vec<_> = given.filter(|(key, value)| wanted(key, *value)).collect();
            members.retain(|(own, _)| given.iter().all(|(key, _)| key != own));
            members.extend(given.into_iter().map(|(key, value)| (key.into_owned().into(), value.into())));
        }
        self
    }

    /// Whether it is an object with nothing to write.
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Object(members) if members.iter().all(|(_, value)| matches!(value, Self::Absent)))
    }

    pub(super) fn into_json(self) -> String {
        let mut json = Vec::new();
        self.write(&mut json);
        String::from_utf8(json).expect("only text was written")
    }

    fn write(&self, json: &mut Vec<u8>) {
        match self {
            Self::Absent => json.extend(b"null"),
            Self::Raw(text) => json.extend(text.as_bytes()),
            Self::String(text) => serde_json::to_writer(json, text).expect("writing to memory cannot fail"),
            Self::Array(items) => {
                json.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    json.extend((index > 0).then_some(b','));
                    item.write(json);
                }
                json.push(b']');
            }
            Self::Object(members) => {
                json.push(b'{');
                let present = members.iter().filter(|(_, value)| !matches!(value, Self::Absent));
                for (index, (key, value)) in present.enumerate() {
                    json.extend((index > 0).then_some(b','));
                    Value::from(&**key).write(json);
                    json.push(b':');
                    value.write(json);
                }
                json.push(b'}');
            }
        }
    }
}

/// `text`, unless it is empty.
pub(super) fn filled(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

impl From<Json<'_>> for Value<'_> {
    fn from(json: Json<'_>) -> Self {
        Self::Raw(json.compact().into())
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Raw(if flag { "true" } else { "false" }.into())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for Value<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::String(text)
    }
}

impl From<Vec<Self>> for Value<'_> {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, T::into)
    }
}
