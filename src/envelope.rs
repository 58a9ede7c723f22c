//! What a provider sent with a call, beside its id, tool and arguments.

use std::str::FromStr;
use std::sync::Arc;

use crate::json::{Json, Object};
use crate::limits::{self, MAX_MESSAGE_BYTES};
use crate::{Error, Result};

/// What libsig must remember of a parsed call in order to answer it: the kind of result that it needs, the fields to
/// echo, and whether it was cut off. Most calls have an empty one.
///
/// Keep it with its call. To store it, take [`as_str`](Self::as_str), and `parse` that text later.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope(Option<Arc<str>>);

impl Envelope {
    // Saved rounds hold these three keys, so they never change.

    /// The `type` of a call to one of the provider's own tools.
    pub(crate) const KIND: &str = "type";
    /// An object whose members go into the result.
    pub(crate) const ECHO: &str = "echo";
    /// Present if the response ended before the call did.
    pub(crate) const CUT_OFF: &str = "cut_off";

    /// `text` is a JSON object.
    pub(crate) fn new(text: String) -> Self {
        Self(Some(text.into()))
    }

    /// Its text, which is empty or a JSON object.
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    pub(crate) fn members(&self) -> Object<'_> {
        self.0.as_deref().and_then(Object::parse).unwrap_or_default()
    }

    pub(crate) fn is_cut_off(&self) -> bool {
        self.0.is_some() && self.members().get(Self::CUT_OFF).and_then(Json::flag) == Some(true)
    }
}

impl FromStr for Envelope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::check(text.len(), MAX_MESSAGE_BYTES, "bytes of envelope")?;
        match text {
            "" => Ok(Self(None)),
            _ if Object::parse(text).is_some() => Ok(Self(Some(text.into()))),
            _ => Err(Error::invalid("the envelope is not the text of one that libsig made")),
        }
    }
}
