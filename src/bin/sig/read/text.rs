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
            return json.deserialize_bytes(Content).map_err(de::Error::custom);
        }
        // One spelling, so that a pretty-printed file gives the answers of a compact one.
        Ok(Self(sig::canonical(json.get()).unwrap_or_else(|_| json.get().to_owned()).into_bytes()))
    }
}

struct Content;

impl Visitor<'_> for Content {
    type Value = Text;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
        Ok(Text(bytes.to_vec()))
    }
}
