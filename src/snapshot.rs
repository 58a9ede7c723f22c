//! What the snapshots of a context, a round and a guard have in common. `docs/snapshots.md` describes the formats.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::limits::{self, MAX_SNAPSHOT_BYTES};
use crate::{Error, ErrorKind, Result};

pub(crate) const CONTEXT_FORMAT: &str = "libsig-snapshot";
pub(crate) const ROUND_FORMAT: &str = "libsig-round";
pub(crate) const GUARD_FORMAT: &str = "libsig-guard";

/// What every version begins with, so that a newer snapshot can be told from a damaged one.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

pub(crate) fn write(snapshot: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string(snapshot).map_err(unwritable)?;
    // What could not be restored is better refused now, while the original still exists.
    limits::check(text.len(), MAX_SNAPSHOT_BYTES, "bytes of snapshot")?;
    Ok(text)
}

/// Reads a snapshot that must be of this `format` and `version`.
pub(crate) fn read<'a, T: Deserialize<'a>>(text: &'a [u8], format: &str, version: u64) -> Result<T> {
    serde_json::from_slice(checked(text, format, version)?).map_err(damaged)
}

fn checked<'a>(text: &'a [u8], format: &str, version: u64) -> Result<&'a [u8]> {
    limits::check(text.len(), MAX_SNAPSHOT_BYTES, "bytes of snapshot")?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let found: Header = serde_json::from_slice(text).map_err(damaged)?;
    if found.format == format && found.version > version {
        let message = format!(
            "the snapshot has version {}, and this release of libsig reads up to version {version}",
            found.version
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    if let Some((found, wanted)) = kind(&found.format).zip(kind(format)).filter(|(found, wanted)| found != wanted) {
        let message = format!("the snapshot is of a {found}, not of a {wanted}: restore it as a {found}");
        return Err(Error::new(ErrorKind::Format, message));
    }
    if found.format != format || found.version != version {
        let (found, found_version) = (found.format.chars().take(64).collect::<String>(), found.version);
        return Err(damaged(format_args!(
            "it is not of format {format:?}, version {version}, but of {found:?}, version {found_version}"
        )));
    }
    Ok(text)
}

/// What a snapshot of this format holds.
fn kind(format: &str) -> Option<&'static str> {
    match format {
        CONTEXT_FORMAT => Some("context"),
        ROUND_FORMAT => Some("round"),
        GUARD_FORMAT => Some("guard"),
        _ => None,
    }
}

/// The keys among some options that this release does not know. Use it with `#[serde(flatten, skip_serializing)]`.
#[derive(Default, Deserialize)]
pub(crate) struct NewerOptions(BTreeMap<String, IgnoredAny>);

impl NewerOptions {
    /// Fails if there are any. Ignoring one would change how the restored object behaves, in silence.
    pub(crate) fn refuse(&self) -> Result<()> {
        self.0.keys().next().map_or(Ok(()), |name| Err(newer("option", name)))
    }
}

/// The snapshot names an option or a rule that a later release has added.
pub(crate) fn newer(what: &str, name: &str) -> Error {
    let name: String = name.chars().take(64).collect();
    let message = format!("the snapshot has the {what} {name:?}, which this release of libsig does not know");
    Error::new(ErrorKind::Unsupported, message)
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Format, format!("the snapshot is damaged: {cause}"))
}

pub(crate) fn unwritable(cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::Internal, format!("the snapshot could not be written: {cause}"))
}

/// A string where the bytes are UTF-8, and `{"hex": "…"}` where they are not.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a string, or an object with \"hex\"")]
pub(crate) enum Bytes {
    Text(String),
    Binary { hex: String },
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Binary { hex: hex::encode(bytes) }, |text| Self::Text(text.into()))
    }
}

impl TryFrom<Bytes> for Vec<u8> {
    type Error = Error;

    fn try_from(bytes: Bytes) -> Result<Self> {
        match bytes {
            Bytes::Text(text) => Ok(text.into_bytes()),
            Bytes::Binary { hex } => hex::decode(hex).map_err(|cause| Error::invalid(format!("bad hex: {cause}"))),
        }
    }
}
