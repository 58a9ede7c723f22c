//! The hashes that stand in for text.
//!
//! Snapshots hold these, so a change to how one is made needs a migration.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twox_hash::XxHash3_64;

/// A 64-bit hash of some text, or of several other ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub u64);

impl Id {
    #[inline]
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes))
    }

    /// One id for this one followed by `next`.
    #[inline]
    pub(crate) fn and(self, next: Self) -> Self {
        let mixed = (self.0.rotate_left(23) ^ next.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(mixed ^ (mixed >> 32))
    }
}

/// In JSON an id is 16 hex digits, because many readers of JSON round a number this long.
impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = self.0.to_be_bytes();
        if serializer.is_human_readable() { hex::serialize(bytes, serializer) } else { bytes.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let bytes = if source.is_human_readable() { hex::deserialize(source) } else { <[u8; 8]>::deserialize(source) };
        bytes.map(|bytes| Self(u64::from_be_bytes(bytes)))
    }
}
