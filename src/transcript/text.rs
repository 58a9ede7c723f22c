//! JSON values as the text that a model or a tool sent.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::json::Json;

/// A string's content, or the JSON text of any other value.
///
/// It is bytes because it may not be UTF-8: a harness that cuts a result inside an emoji leaves half a surrogate pair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<u8>);

impl Text {
    pub fn of(json: Json<'_>) -> serde_json::Result<Self> {
        let json = json.raw();
        if json.starts_with('"') {
            return serde_json::from_str::<StringText>(json).map(Self::from);
        }
        // The canonical spelling makes a pretty-printed file give the same verdicts as a compact one.
        Ok(Self(crate::canonical(json).unwrap_or_else(|_| json.to_owned()).into_bytes()))
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(Json::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// The [`Text`] of a string, which is read in one pass. Any other value is an error.
#[derive(Default)]
pub struct StringText(pub Text);

impl From<StringText> for Text {
    fn from(string: StringText) -> Self {
        string.0
    }
}

impl<'de> Deserialize<'de> for StringText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for StringText {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(Text(bytes.to_vec())))
    }
}
