//! What a tool says about itself.

use std::time::Duration;

use serde::de::IgnoredAny;

use crate::json::{Object, clip};
use crate::limits::{self, MAX_DECLARATION_BYTES, MAX_MESSAGE_BYTES, MAX_NAME_BYTES};
use crate::{Effect, Error, ErrorKind, Result};

/// The keys of [`Declaration::provider_fields`], in the order of [`Format`](crate::Format).
pub(crate) const FORMAT_NAMES: [&str; 6] =
    ["openai_chat", "openai_responses", "anthropic", "gemini", "mcp", "bedrock_converse"];

/// The permission that a tool needs. A view's [`Mode`](crate::Mode) grants it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Every mode may use it.
    #[default]
    Open,
    /// Needs `ReadOnly` or `Full`.
    Read,
    /// Needs `Full`.
    Write,
    /// Needs `ReadOnly` or `Full`, and an admin.
    Admin,
}

/// A tool as the model sees it, and what libsig needs to know to plan its calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Unique within a registry.
    pub name: String,
    /// What the tool does, for the model.
    pub description: String,
    /// The JSON Schema of its arguments, kept byte for byte. Empty means any object.
    pub schema: String,
    /// What running it does to the world.
    pub effect: Effect,
    /// Running it twice equals running it once.
    pub idempotent: bool,
    /// The permission that it needs.
    pub access: Access,
    /// Its input is text, not JSON.
    pub freeform: bool,
    /// JSON pointers, such as `/reason`, that the guard leaves out when it compares calls.
    pub ignored_arguments: Vec<String>,
    /// Other names that it is known by, such as its MCP server's. A filter that denies one of them denies the tool.
    /// They cannot be called, and allow nothing.
    pub aliases: Vec<String>,
    /// The time that a call has, in place of its round's [`timeout`](crate::RoundOptions::timeout).
    pub timeout: Option<Duration>,
    /// More fields for its entry in a provider's tool list, as JSON with a key for each format that has any:
    /// `{"anthropic": {"defer_loading": true}, "openai_responses": {"strict": true}}`. Empty means none.
    pub provider_fields: String,
}

impl Declaration {
    /// An open tool of unknown effect that takes JSON.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), schema: schema.into(), ..Self::default() }
    }

    /// Sets what running it does to the world.
    #[must_use]
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Sets the permission that it needs.
    #[must_use]
    pub fn with_access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// Sets the [fields](Self::provider_fields) that only some providers have.
    #[must_use]
    pub fn with_provider_fields(self, json: impl Into<String>) -> Self {
        Self { provider_fields: json.into(), ..self }
    }

    /// Says that running it twice equals running it once.
    #[must_use]
    pub fn idempotent(self) -> Self {
        Self { idempotent: true, ..self }
    }

    /// Says that its input is text, not JSON.
    #[must_use]
    pub fn freeform(self) -> Self {
        Self { freeform: true, ..self }
    }

    /// Has the guard leave out the argument at a JSON pointer when it compares calls.
    #[must_use]
    pub fn ignoring(mut self, pointer: impl Into<String>) -> Self {
        self.ignored_arguments.push(pointer.into());
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_name(&self.name, "tool")?;
        self.check_fields().map_err(|error| error.about(&format!("tool {:?}", self.name)))
    }

    fn check_fields(&self) -> Result<()> {
        limits::check(self.description.len(), MAX_DECLARATION_BYTES, "bytes of description")?;
        limits::check(self.schema.len(), MAX_DECLARATION_BYTES, "bytes of schema")?;
        if !self.schema.is_empty() {
            serde_json::from_str::<IgnoredAny>(&self.schema)
                .map_err(|cause| Error::new(ErrorKind::InvalidJson, format!("the schema is not JSON: {cause}")))?;
        }
        check_provider_fields(&self.provider_fields)?;
        check_ignored_arguments(&self.ignored_arguments)
    }
}

fn check_provider_fields(json: &str) -> Result<()> {
    if json.is_empty() {
        return Ok(());
    }
    // All that an MCP server says of a tool must fit, its icons too.
    limits::check(json.len(), MAX_MESSAGE_BYTES, "bytes of provider_fields")?;
    let formats: Object<'_> = serde_json::from_str(json).map_err(|cause| {
        Error::new(ErrorKind::InvalidJson, format!("provider_fields is not a JSON object: {cause}"))
    })?;
    for (format, fields) in formats.members() {
        let format = clip(&format.text());
        if !FORMAT_NAMES.contains(&&*format) {
            let known = FORMAT_NAMES.join(", ");
            return Err(Error::invalid(format!("provider_fields has the key {format:?}, which is none of {known}")));
        }
        if !fields.raw().starts_with('{') {
            return Err(Error::invalid(format!("the provider_fields for {format} are not an object")));
        }
    }
    Ok(())
}

pub(super) fn check_name(name: &str, owner: &str) -> Result<()> {
    if name.is_empty() {
        return Err(Error::invalid(format!("a {owner} needs a name")));
    }
    limits::check(name.len(), MAX_NAME_BYTES, "bytes of name")
}

pub(crate) fn check_ignored_arguments(pointers: &[impl AsRef<str>]) -> Result<()> {
    match pointers.iter().map(AsRef::as_ref).find(|pointer| !is_pointer(pointer)) {
        Some(bad) => Err(Error::invalid(format!("ignored argument {bad:?} is not a JSON pointer like \"/reason\""))),
        None => Ok(()),
    }
}

fn is_pointer(text: &str) -> bool {
    text.starts_with('/') && text.split('~').skip(1).all(|escaped| escaped.starts_with(['0', '1']))
}
