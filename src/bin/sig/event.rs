//! What a log says has happened, whatever its format.

use sig::limits::MAX_ROUND_CALLS;
use sig::{Call, ToolResult};

use crate::fault::{Fault, Result};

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

impl Round {
    pub fn push(&mut self, call: Call<'static>, result: Option<ToolResult>) -> Result<()> {
        if self.calls.len() == MAX_ROUND_CALLS {
            return Err(Fault::new(format!("one round is over the limit of {MAX_ROUND_CALLS} calls")));
        }
        self.calls.push(call);
        self.results.push(result);
        Ok(())
    }
}

/// Where in its file a run was found.
#[derive(Clone)]
pub struct Origin {
    pub format: &'static str,
    pub line: u64,
    /// The sub-agent whose run it is.
    pub agent: Option<String>,
}
