//! Starting and answering the calls of a round.
//!
//! A result comes in three steps. The machine receives it, which settles that it came first and in time. Then, without
//! the lock, it is rewritten, digested and cut. Then the machine keeps it.

use super::cut::cut;
use super::machine::{Accepted, Arrival, Purpose, judge};
use super::{PlannedCall, Round};
use crate::guard::UncutReading;
use crate::platform::ProcessMark;
use crate::{Invocation, Part, Result, ToolResult};

impl Round {
    /// Marks a call as started. From now on, if it is left unanswered, it may have taken effect.
    ///
    /// Fails with `Answered` if the call must not run: it has its result, or the round is finished or cancelled. Fails
    /// with `Busy` while it is held. The order of the waves is the host's to keep, and starting twice is harmless.
    /// Unlike a step, this does not wait for an observer that is busy on another thread.
    pub fn start(&self, index: usize) -> Result<()> {
        if self.change_now(|machine| machine.start(index))? && self.shared.options.hooks.observer.is_some() {
            // The observer may have called it off, as when it could not save the round.
            self.change(|machine| machine.confirm_start(index))?;
        }
        Ok(())
    }

    /// Gives a call its result. Calls complete in any order and once: a second result fails with `Answered`.
    ///
    /// A score outside 0 to 1 is an error, but the tool has run: the call keeps its result, without the metadata.
    pub fn complete(&self, index: usize, mut result: ToolResult) -> Result<()> {
        let scores = result.check().inspect_err(|_| result.metadata = None);
        self.keep(self.change_now(|machine| machine.receive(index, result, Purpose::Answer))?).and(scores)
    }

    /// Leaves a call open for a corrected result. If none comes, it gets `result` instead of being given up.
    pub(crate) fn keep_as_fallback(&self, index: usize, mut result: ToolResult) -> Result<()> {
        result.metadata.take_if(|metadata| metadata.check().is_err());
        self.keep(self.change_now(|machine| machine.receive(index, result, Purpose::Fallback))?)
    }

    /// Gives up on a call. Its result carries `reason`.
    ///
    /// The call is cancelled if it never started, or only reads or polls. Otherwise its outcome is unknown.
    pub fn abandon(&self, index: usize, reason: &str) -> Result<()> {
        self.change_now(|machine| machine.abandon(index, reason))
    }

    /// Notes that an attempt ended in `failure`, and starts the next. Returns the new attempt.
    ///
    /// The history gets both, and the model and the guard see only the last. A timeout covers all attempts together.
    /// Once the call is cancelled, no attempt starts: `failure` becomes its result, and this fails with `Answered`.
    ///
    /// A score outside 0 to 1 is an error, and no attempt starts. Unless the call gets another result, it keeps
    /// `failure`, without the metadata.
    pub fn retry(&self, index: usize, failure: ToolResult) -> Result<Invocation> {
        if let Err(error) = failure.check() {
            return self.keep_as_fallback(index, failure).and(Err(error));
        }
        let id = self.context().0.ids.next(ProcessMark::now());
        let arrival = self.change_now(|machine| machine.receive_failure(index, failure))?;
        let (purpose, failure) = (arrival.purpose, self.prepare(arrival));
        self.change_now(|machine| machine.retry(index, failure, purpose, id))
    }

    pub(crate) fn has_result(&self, index: usize) -> bool {
        self.lock().machine.has_result(index)
    }

    pub(super) fn keep(&self, arrival: Arrival) -> Result<()> {
        let (index, purpose, accepted) = (arrival.index, arrival.purpose, self.prepare(arrival));
        self.change(|machine| machine.keep(index, accepted, purpose))
    }

    fn prepare(&self, Arrival { index, result, time_ms, skips_rewriter, .. }: Arrival) -> Accepted {
        let options = &self.shared.options;
        let call = || self.call(index).expect("the machine received a result for this call");
        let result = if skips_rewriter { result } else { options.hooks.rewrite(call, with_a_part(result)) };
        let whole = self.accept(result, time_ms);
        match options.max_result_bytes.and_then(|limit| cut(&whole.result, limit)) {
            Some(result) => Accepted { uncut: Some(Box::new(self.read_uncut(&call(), &whole))), result, ..whole },
            None => whole,
        }
    }

    /// The guard reads a long result now, so that only its head and tail need be kept.
    fn read_uncut(&self, call: &PlannedCall, whole: &Accepted) -> UncutReading {
        let observation = judge::read(&self.context().state().guard, &self.shared.policy, call, whole);
        UncutReading { digest: whole.digest, observation }
    }

    /// For a result that is accepted under the round's lock, where the guard cannot read it before it is cut.
    pub(super) fn accept_within_limit(&self, result: ToolResult, time_ms: u64) -> Accepted {
        let is_tools_own = result.status.came_from_tool();
        let limit = self.shared.options.max_result_bytes.filter(|_| is_tools_own);
        self.accept(limit.and_then(|limit| cut(&result, limit)).unwrap_or(result), time_ms)
    }

    pub(super) fn accept(&self, result: ToolResult, time_ms: u64) -> Accepted {
        let result = with_a_part(result);
        Accepted { digest: self.shared.policy.digest(&result), result, time_ms, uncut: None }
    }
}

fn with_a_part(mut result: ToolResult) -> ToolResult {
    if result.parts.is_empty() {
        result.parts.push(Part::text(""));
    }
    result
}
