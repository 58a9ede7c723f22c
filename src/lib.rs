//! The tool layer of an LLM agent.

mod call;
mod error;
mod glob;
mod guard;
pub mod limits;
mod result;
mod signature;

pub use call::{Call, Effect};
pub use error::{Error, ErrorKind, Result};
pub use guard::{GuardOptions, Rule, Ruling, Threshold, Thresholds, Verdict};
pub use result::{Completeness, Metadata, Part, Status, ToolResult};
pub use signature::{canonical, dedup, detect_loops, equivalent, signature, signatures, similarity, unique};
