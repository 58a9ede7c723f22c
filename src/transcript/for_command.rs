//! Lets the `sig` command treat its other inputs as logs are treated, with the same encodings and error messages.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

pub use super::content::result as result_of;
use super::fault::{Fault, Result};
pub use super::field::{Field, Fields};
use super::text::Text;
use super::values::{Value, Values};
pub use super::values::{decoded, line_breaks};

/// Parses `text` as one JSON value.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Fault::json(&error, text.as_bytes()))
}

/// Gives `visit` the text of each JSON value in `source`, or of each element if the values are in an array.
pub fn for_each_value(source: impl Read, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut values = Values::new(decoded(source), true);
    while values.has_more()? {
        while let Some(Value { json, line, .. }) = values.next()? {
            visit(json.raw()).map_err(|fault| fault.at(line))?;
        }
    }
    values.cut_line().map_or(Ok(()), |line| Err(Fault::new("the last line is cut off").at(line)))
}

/// A string's content, or the canonical text of any other value.
pub fn text_of(value: &RawValue) -> String {
    Text::of(value.into()).into_string()
}
