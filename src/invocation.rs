//! Invocations: the identity of a call, and its lineage through retries and child calls.

use std::fmt;
use std::hash::Hash;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use siphasher::sip128::{Hasher128, SipHasher13};
use uuid::Uuid;

use crate::platform::{ProcessMark, now_ms, random_uuid};
use crate::{Error, Result};

/// The id of an invocation: a version 4 UUID. It prints and serialises as 36 characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InvocationId(Uuid);

impl InvocationId {
    /// A new random id.
    pub fn random() -> Self {
        Self(random_uuid())
    }

    /// The id with these bytes.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bytes))
    }

    /// The id's bytes.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.into_bytes()
    }

    /// The first 8 characters, for logs.
    pub fn short(self) -> String {
        format!("{:08x}", self.0.as_fields().0)
    }
}

impl fmt::Display for InvocationId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for InvocationId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|cause| Error::invalid(format!("not an invocation id: {cause}")))
    }
}

/// Makes ids by hashing a counter under a random key, because asking the system for each id would cost a system call.
///
/// A forked process inherits the key and the counter, so a [`ProcessMark`] is hashed too.
pub(crate) struct IdSource {
    key: SipHasher13,
    issued: AtomicU64,
}

impl IdSource {
    pub(crate) fn new() -> Self {
        Self { key: SipHasher13::new_with_key(random_uuid().as_bytes()), issued: AtomicU64::new(0) }
    }

    /// One `mark` serves all the ids that one call into the library makes.
    pub(crate) fn next(&self, mark: ProcessMark) -> InvocationId {
        let mut hasher = self.key;
        (self.issued.fetch_add(1, Ordering::Relaxed), mark).hash(&mut hasher);
        let bits = hasher.finish128().as_bytes();
        InvocationId(uuid::Builder::from_random_bytes(bits).into_uuid())
    }
}

/// One attempt at one call. Its id follows the call through the plan, the tool, the result and the history.
///
/// Every field can be set, to rebuild a stored invocation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// This attempt's id.
    pub id: InvocationId,
    /// The tool's name.
    pub tool: Arc<str>,
    /// The argument text.
    pub args: Arc<[u8]>,
    /// The session that the call belongs to.
    pub session_id: Arc<str>,
    /// Counts from 1; 0 is read as 1.
    pub attempt: u32,
    /// The invocation that made this one as a child call.
    pub parent: Option<InvocationId>,
    /// The attempt before this one.
    pub retry_of: Option<InvocationId>,
    /// When it was made, in milliseconds since the Unix epoch.
    pub created_ms: u64,
}

impl Invocation {
    /// A first attempt with a new id, made now.
    pub fn new(tool: &str, args: impl AsRef<[u8]>, session_id: &str) -> Self {
        Self {
            id: InvocationId::random(),
            tool: tool.into(),
            args: args.as_ref().into(),
            session_id: session_id.into(),
            attempt: 1,
            parent: None,
            retry_of: None,
            created_ms: now_ms(),
        }
    }

    /// The next attempt at the same call.
    #[must_use]
    pub fn retry(&self) -> Self {
        self.retry_as(InvocationId::random(), now_ms())
    }

    pub(crate) fn retry_as(&self, id: InvocationId, created_ms: u64) -> Self {
        let attempt = self.attempt.max(1).saturating_add(1);
        Self { id, attempt, retry_of: Some(self.id), created_ms, ..self.clone() }
    }

    /// A call that this one makes, in the same session.
    #[must_use]
    pub fn child(&self, tool: &str, args: impl AsRef<[u8]>) -> Self {
        Self { parent: Some(self.id), ..Self::new(tool, args, &self.session_id) }
    }

    /// The time since it was made, or zero if that lies ahead.
    pub fn elapsed(&self) -> Duration {
        Duration::from_millis(now_ms().saturating_sub(self.created_ms))
    }

    /// Whether an attempt came before this one.
    pub fn is_retry(&self) -> bool {
        self.attempt > 1
    }

    /// Whether it is a child call.
    pub fn is_nested(&self) -> bool {
        self.parent.is_some()
    }
}
