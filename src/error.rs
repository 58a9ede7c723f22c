//! The one error type of the library.

/// A `Result` whose error is libsig's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. Each kind has a status of the same name in C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value that the function cannot take, such as an empty name or an index out of range.
    InvalidArgument,
    /// Text that had to be JSON and is not.
    InvalidJson,
    /// Input past one of the [`limits`](crate::limits).
    Limit,
    /// The name is already registered.
    Duplicate,
    /// Nothing has that name.
    NotFound,
    /// The tool belongs to a source, and goes only with it.
    OwnedBySource,
    /// A round is still open, it is being run already, or the call is held.
    Busy,
    /// It is too late for that: the call has its result, is not to run, or is not held.
    Answered,
    /// JSON that is not the provider message, tool list or snapshot it was said to be.
    Format,
    /// This build or release cannot do that: a feature is off, or a snapshot is newer.
    Unsupported,
    /// A defect in libsig, caught at the C boundary.
    Internal,
}

/// An error: a kind to branch on, and a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Detail>);

// Boxed so that `Result<u64>` comes back in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
    offset: Option<usize>,
    index: Option<usize>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Detail { kind, message: message.into(), offset: None, index: None }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    pub(crate) fn out_of_range(index: usize, count: usize, items: &str) -> Self {
        Self::invalid(format!("index {index} is out of range for {count} {items}"))
    }

    /// Names the byte of the input at which the error was found.
    pub(crate) fn at_offset(mut self, offset: usize) -> Self {
        self.0.message = format!("{} at byte {offset}", self.0.message);
        self.0.offset = Some(offset);
        self
    }

    /// Names the call of a list that the error is about.
    pub(crate) fn in_call(mut self, index: usize) -> Self {
        self.0.index = Some(index);
        self.about(&format!("call {index}"))
    }

    /// Names the thing that the error is about.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, for a person.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The byte offset in the text, for an error in JSON.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The position of the call at fault, for an error in a list of calls.
    pub fn index(&self) -> Option<usize> {
        self.0.index
    }
}

/// The text that a caught panic was raised with.
pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
