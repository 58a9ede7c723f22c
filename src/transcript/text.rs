//! JSON values as the text that a model or a tool sent.

use crate::json::Json;
use crate::signature::with_canonical;

/// A string's content, or the JSON text of any other value.
///
/// It is bytes because it may not be UTF-8: a harness that cuts a result inside an emoji leaves half a surrogate pair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<u8>);

impl Text {
    pub fn of(json: Json<'_>) -> Self {
        // The canonical spelling makes a pretty-printed file give the same verdicts as a compact one.
        let canonical =
            || with_canonical(json.raw().as_bytes(), <[u8]>::to_vec).unwrap_or_else(|_| json.compact().into());
        Self(json.string_bytes().unwrap_or_else(canonical))
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}
