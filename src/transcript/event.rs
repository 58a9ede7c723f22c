//! What a log says has happened, whatever its format, and the listener that is told of it.

use super::fault::{Fault, Result};
use super::format::LogFormat;
use crate::harness::Harness;
use crate::limits::MAX_ROUND_CALLS;
use crate::{Call, Part, ToolResult};

/// Receives what [`read`](super::read) finds in a log.
pub trait Listener {
    /// Takes the next event of a run. Runs are numbered from 0, in the order in which they start.
    ///
    /// A run's events come in order, between its [`Start`](Event::Start) and its [`End`](Event::End). Those of a
    /// sub-agent may come between those of its parent. An error stops the reading, and `read` returns it.
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault>;

    /// Takes a fault that did not stop the reading, such as a last line that is cut off.
    fn warning(&mut self, warning: Fault);
}

/// One thing that happened in a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The run begins.
    Start(Origin),
    /// The model called tools.
    Response(Response),
    /// The user said something. Text that a harness is known to write in the user's role does not count.
    UserMessage,
    /// The conversation was compacted, so the model no longer sees earlier results.
    Compaction,
    /// The run is complete. If reading fails, the runs that are still open get no `End`.
    End,
}

/// Where in its log a run was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The format in which the run is written.
    pub format: LogFormat,
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// The id of the sub-agent whose run it is, or `None` for the main agent.
    pub agent: Option<String>,
}

/// The calls of one model response, with their results.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// When the calls were made, if the log says. A trace may count from any origin, and other logs from 1970.
    pub time_ms: Option<u64>,
    /// The calls, in the model's order. A response that was read from a log has at least one.
    pub calls: Vec<Call<'static>>,
    /// One entry for each call, which is `None` if the log has no result for it. A result is as the guard should read
    /// it, without the harness's frame.
    pub results: Vec<Option<ToolResult>>,
    /// For each call, the content of its result with the frame, or nothing if there is no harness.
    pub(crate) logged: Vec<Vec<Part>>,
    /// The harness that ran the calls, or `None` in a trace, which says all that is known of them.
    pub(crate) harness: Option<&'static Harness>,
}

impl Response {
    pub(super) fn push(&mut self, call: Call<'static>, result: Option<ToolResult>) -> Result<()> {
        if self.calls.len() == MAX_ROUND_CALLS {
            return Err(Fault::new(format!("one round is over the limit of {MAX_ROUND_CALLS} calls")));
        }
        self.calls.push(call);
        self.results.push(result);
        self.logged.push(Vec::new());
        Ok(())
    }

    /// Gives a call the result that the log has for it.
    pub(super) fn set_result(
        &mut self,
        position: usize,
        mut result: ToolResult,
    ) -> (&mut Call<'static>, &mut ToolResult) {
        if let Some(harness) = self.harness {
            self.logged[position].clone_from(&result.parts);
            result = harness.read_result(&self.calls[position].tool, result);
        }
        (&mut self.calls[position], self.results[position].insert(result))
    }
}

/// Numbers the runs of one log, and passes their events to the listener.
pub(super) struct Runs<'a> {
    listener: &'a mut dyn Listener,
    started: usize,
}

impl<'a> Runs<'a> {
    pub(super) fn new(listener: &'a mut dyn Listener) -> Self {
        Self { listener, started: 0 }
    }

    /// Starts a run, and returns its number.
    pub(super) fn start(&mut self, origin: Origin) -> Result<usize> {
        let run = self.started;
        self.started += 1;
        self.listener.event(run, Event::Start(origin))?;
        Ok(run)
    }

    pub(super) fn listener(&mut self) -> &mut dyn Listener {
        self.listener
    }
}
