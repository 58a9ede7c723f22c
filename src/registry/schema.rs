//! Validation of arguments against a tool's JSON Schema.

use crate::{Error, ErrorKind, Result};

/// A compiled schema. None can exist in a build without validation.
#[derive(Debug)]
pub(super) enum Validator {}

/// Fails in a build that cannot validate.
pub(super) fn check_available() -> Result<()> {
    Err(Error::new(ErrorKind::Unsupported, "this build of libsig cannot validate arguments"))
}

impl Validator {
    pub(super) fn compile(_schema: &str) -> Result<Option<Self>> {
        check_available().map(|()| None)
    }

    /// What the model must mend in `args`, if anything.
    pub(super) fn faults(&self, _args: &[u8]) -> Option<String> {
        match *self {}
    }
}
