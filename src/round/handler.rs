//! Tools and sources: the host's code, as dispatch calls it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use super::{Outcome, Round};
use crate::error::panic_message;
use crate::{Call, Invocation, Result, Status, ToolResult};

/// One tool's code. It may be invoked from several threads at once, and is dropped when nothing uses it any more.
///
/// Any `Fn(&Job) -> ToolResult` is a tool.
pub trait Tool: Send + Sync + 'static {
    /// Runs one call. A panic becomes the call's error, and metadata that is out of range is left out.
    fn invoke(&self, job: &Job<'_>) -> ToolResult;
}

impl<F: Fn(&Job<'_>) -> ToolResult + Send + Sync + 'static> Tool for F {
    fn invoke(&self, job: &Job<'_>) -> ToolResult {
        self(job)
    }
}

/// Why a whole batch failed.
pub type BatchError = Box<dyn std::error::Error + Send + Sync>;

/// The code of many tools that take their calls in batches, such as an MCP server or a script runtime.
///
/// It may be invoked from several threads at once, and from within itself: a single-threaded runtime must serialise
/// itself. Any `Fn(&[Job]) -> Result<(), BatchError>` is a source.
pub trait Source: Any + Send + Sync {
    /// [Completes](Job::complete) each job, in order if they [are ordered](Job::is_ordered).
    ///
    /// Jobs that are still open when it returns, fails or panics are abandoned, with the error as their reason.
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError>;
}

impl<F: Fn(&[Job<'_>]) -> Result<(), BatchError> + Send + Sync + 'static> Source for F {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError> {
        self(jobs)
    }
}

/// A tool or source without code, for a host that [plans](crate::Context::plan) rounds and runs the calls itself.
/// Dispatch refuses its calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostRun;

impl Tool for HostRun {
    fn invoke(&self, _: &Job<'_>) -> ToolResult {
        ToolResult::new(Status::Refused, "The call was not run: its tool was registered without code to invoke.")
    }
}

impl Source for HostRun {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError> {
        Ok(jobs.iter().try_for_each(|job| job.complete(self.invoke(job)))?)
    }
}

/// Stands in for the tools of a round without a view.
pub(super) struct NoView;

impl Source for NoView {
    fn invoke_batch(&self, jobs: &[Job<'_>]) -> Result<(), BatchError> {
        let refusal = ToolResult::new(Status::Refused, "The call was not run: its round has no view of any tools.");
        Ok(jobs.iter().try_for_each(|job| job.complete(refusal.clone()))?)
    }
}

/// A started call, as its tool or source sees it.
#[derive(Clone, Copy, Debug)]
pub struct Job<'round> {
    pub(crate) round: &'round Round,
    pub(super) index: usize,
    pub(super) invocation: &'round Invocation,
    pub(super) is_ordered: bool,
}

impl<'round> Job<'round> {
    /// The call's first attempt: its id, tool and arguments.
    pub fn invocation(&self) -> &'round Invocation {
        self.invocation
    }

    /// The call's position among those that were dispatched together.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The tool's name.
    pub fn tool(&self) -> &'round str {
        &self.invocation().tool
    }

    /// The arguments: valid JSON, unless the tool is freeform.
    pub fn args(&self) -> &'round [u8] {
        &self.invocation().args
    }

    /// Whether the call may change things, so that it must end before the next of its batch starts.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// The round's [`user`](super::RoundOptions::user) value, if it is a `T`.
    pub fn user<T: Any>(&self) -> Option<&'round T> {
        self.round.shared.options.user.as_deref()?.downcast_ref()
    }

    /// Whether the call should stop: it has timed out, or its round was cancelled or interrupted.
    pub fn is_cancelled(&self) -> bool {
        self.round.change_now(|machine| machine.is_cancelled(self.index))
    }

    /// Gives the call its result. See [`Round::complete`].
    pub fn complete(&self, result: ToolResult) -> Result<()> {
        self.round.complete(self.index, result)
    }

    /// Notes a failed attempt and starts the next. See [`Round::retry`].
    pub fn retry(&self, failure: ToolResult) -> Result<Invocation> {
        self.round.retry(self.index, failure)
    }

    /// Runs child calls under the round's view. See [`Round::plan_children`].
    pub fn dispatch_children(&self, calls: &[Call<'_>]) -> Result<Outcome> {
        Ok(self.plan_children(calls)?.run_and_finish()?.into_outcome())
    }

    pub(crate) fn plan_children(&self, calls: &[Call<'_>]) -> Result<Round> {
        self.round.plan_children(self.index, calls)
    }
}

/// Runs the host's code, and turns its panic into an error text.
pub(super) fn catch_panic<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|panic| format!("the tool panicked: {}", panic_message(&*panic)))
}
