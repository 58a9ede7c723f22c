//! The first step in reading a provider's message, and the errors that all formats share.

use serde_json::value::RawValue;

use crate::json::{Json, Object, clip};
use crate::limits::{self, MAX_MESSAGE_BYTES};
use crate::{Error, ErrorKind, Result};

/// Checks that `bytes` are one JSON value, within the limit for a message.
pub(super) fn parse_message(bytes: &[u8]) -> Result<Json<'_>> {
    limits::check(bytes.len(), MAX_MESSAGE_BYTES, "bytes of message")?;
    let text = simdutf8::compat::from_utf8(bytes).map_err(|cause| {
        Error::new(ErrorKind::InvalidJson, "the message is not UTF-8").at_offset(cause.valid_up_to())
    })?;
    serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{feff}'))
        .map(Json::from)
        .map_err(|cause| Error::new(ErrorKind::InvalidJson, format!("the message is not JSON: {cause}")))
}

/// What went wrong, if `body` is the body of an API or JSON-RPC error.
pub(super) fn reported_error(body: &Object<'_>) -> Option<String> {
    let error = body.get("error")?;
    let message = error.object().and_then(|error| error.get("message")).unwrap_or(error);
    Some(format!("an error: {}", clip(&message.text())))
}

/// An error about valid JSON that is not what it was said to be.
pub(super) fn wrong_shape(expected: &str, found: &str) -> Error {
    Error::new(ErrorKind::Format, format!("expected {expected}, and found {found}"))
}
