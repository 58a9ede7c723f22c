//! Saves the bulky parts of the guard inside its JSON, for use as `#[serde(with = "packed")]`.
//!
//! A value becomes one string: its postcard encoding, in base64. That is about a third of the size of plain JSON. But
//! postcard stores no field names, so a change to a packed type needs a new version of the snapshot.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub(super) fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(postcard::to_allocvec(value).map_err(ser::Error::custom)?))
}

pub(super) fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(source: D) -> Result<T, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(source)?).map_err(de::Error::custom)?;
    postcard::from_bytes(&bytes).map_err(de::Error::custom)
}
