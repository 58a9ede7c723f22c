//! JSON values as the text that a model or a tool sent.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;

/// A string's content, or the JSON text of any other value.
///
/// It is bytes because logs hold lone surrogates, wherever a result was cut to length in the middle of a pair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<u8>);

impl Text {
    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?;
        if json.get().starts_with('"') {
            return Content::deserialize(json).map(Self::from).map_err(de::Error::custom);
        }
        // One spelling, so that a pretty-printed file gives the answers of a compact one.
        Ok(Self(sig::canonical(json.get()).unwrap_or_else(|_| json.get().to_owned()).into_bytes()))
    }
}

/// A string's content. Any other value is an error.
#[derive(Default)]
pub struct Content(pub Text);

impl From<Content> for Text {
    fn from(content: Content) -> Self {
        content.0
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Content {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(Text(bytes.to_vec())))
    }
}
