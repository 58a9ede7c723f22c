//! JSON pointers, with which a user says where in a log the messages are.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::json::Json;

/// A JSON pointer (RFC 6901), such as `/response/output`. Make one with [`str::parse`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer(String);

impl Pointer {
    /// Whether it starts at a top-level array itself. Otherwise it applies to each of the array's elements.
    pub(super) fn enters_array(&self) -> bool {
        self.steps().next().is_none_or(|step| step.parse::<usize>().is_ok())
    }

    /// The text of the value that it points to, unless that is missing or `null`.
    pub(super) fn find<'a>(&self, root: Json<'a>) -> Option<&'a str> {
        let found = self.steps().try_fold(root, |json, step| match json.array() {
            Some(items) => items.get(step.parse::<usize>().ok()?).copied(),
            // A step may hold a backslash, which `Object::get` does not allow.
            None => json.object()?.members().iter().rfind(|(key, _)| key.text() == step).map(|&(_, value)| value),
        })?;
        (!found.is_null()).then(|| found.raw())
    }

    fn steps(&self) -> impl Iterator<Item = String> {
        self.0.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
    }
}

impl FromStr for Pointer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(Error::invalid("a JSON pointer starts with a slash, as /response/output does"));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
