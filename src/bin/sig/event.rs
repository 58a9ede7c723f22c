//! What a log says has happened, whatever its format.

use sig::{Call, ToolResult};

pub enum Event {
    Round(Round),
    User,
    Compaction,
}

/// The calls of one model response.
#[derive(Default)]
pub struct Round {
    pub time_ms: Option<u64>,
    pub calls: Vec<Call<'static>>,
    /// One for each call.
    pub results: Vec<Option<ToolResult>>,
}
