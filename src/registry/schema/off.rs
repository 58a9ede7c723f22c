//! A build without the `schema` feature.

use crate::registry::ArgumentFault;
use crate::{Error, ErrorKind, Result};

/// A compiled schema. None can exist in a build without validation.
#[derive(Debug)]
pub(crate) enum Validator {}

/// Fails in a build that cannot validate.
pub(crate) fn check_available() -> Result<()> {
    Err(Error::new(
        ErrorKind::Unsupported,
        "this build of libsig cannot validate arguments: it lacks the `schema` feature",
    ))
}

impl Validator {
    pub(crate) fn compile(_schema: &str) -> Result<Option<Self>> {
        check_available().map(|()| None)
    }

    /// What is wrong with `args`, if anything.
    pub(crate) fn faults(&self, _args: &[u8]) -> Option<ArgumentFault> {
        match *self {}
    }
}
