//! Rounds: the calls of one model response, from the plan to exactly one result each.

mod dispatch;
mod examine;
mod finish;
mod handler;
mod judge;
mod options;
mod plan;
mod progress;
mod schedule;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

pub use finish::Outcome;
pub(crate) use handler::runner;
pub use handler::{BatchError, HostRun, Job, Rejected, Source, Tool};
pub use options::{Cancel, RoundOptions};
pub use plan::{Batch, Decision, PlannedCall, Refusal};

use crate::context::busy;
use crate::limits::{self, MAX_CHILD_DEPTH};
use crate::{Call, Context, InvocationId, Result, Ruling, Verdict, View};
use examine::Examiner;
use options::Clock;
use progress::Progress;

/// A planned round that the host runs itself.
///
/// Run its [`batches`](Self::batches) in order: [`start`](Self::start) each call and [`complete`](Self::complete) it,
/// from any thread. Then [`finish`](Self::finish). Dropping an open round finishes it.
pub struct Round {
    context: Context,
    view: Option<View>,
    options: RoundOptions,
    clock: Clock,
    /// How many parents lie above it. Only a round without any is seen by the guard.
    depth: usize,
    calls: Arc<Vec<PlannedCall>>,
    batches: Vec<Batch>,
    /// The guard's blocks and stops.
    refusals: Vec<Ruling>,
    /// `None` once the round is finished.
    progress: Mutex<Option<Progress>>,
    outcome: OnceLock<Outcome>,
}

impl Context {
    /// Decides which of `calls` run, which share a result and which are refused.
    ///
    /// Without a view, every tool is taken to exist and to be freeform. Fails with `Busy` while another round is open.
    pub fn plan(&self, view: Option<&View>, calls: &[Call<'_>], options: &RoundOptions) -> Result<Round> {
        Round::plan(self, view, calls, options, None)
    }
}

/// The call that a round of child calls belongs to.
struct Parent {
    id: InvocationId,
    depth: usize,
}

impl Round {
    fn plan(
        context: &Context,
        view: Option<&View>,
        calls: &[Call<'_>],
        options: &RoundOptions,
        parent: Option<Parent>,
    ) -> Result<Self> {
        let depth = parent.as_ref().map_or(0, |parent| parent.depth + 1);
        limits::check(depth, MAX_CHILD_DEPTH, "generations of child calls")?;
        limits::check_round_calls(calls.len())?;
        let lease = Lease::take(context, parent.is_some())?;

        let clock = Clock::start(options.time_ms);
        let examiner = Examiner { context, view, parent: parent.map(|parent| parent.id), time_ms: clock.planned_ms };
        let mut calls = examiner.examine(calls);
        let refusals = if depth == 0 {
            judge::refuse_loops(&mut context.state().guard, &context.0.policy, &mut calls)
        } else {
            Vec::new()
        };
        let batches = schedule::schedule(&mut calls, view, context.options());

        Ok(Self {
            context: context.clone(),
            view: view.cloned(),
            options: options.clone(),
            clock,
            depth,
            progress: Mutex::new(Some(Progress::new(calls.len(), lease))),
            calls: Arc::new(calls),
            batches,
            refusals,
            outcome: OnceLock::new(),
        })
    }

    /// Plans calls that the running call at `index` makes, under this round's view and options.
    ///
    /// They are recorded with their parent's id when their round finishes. The guard does not see them.
    pub fn plan_children(&self, index: usize, calls: &[Call<'_>]) -> Result<Round> {
        let parent = Parent { id: self.become_parent(index)?, depth: self.depth };
        Self::plan(&self.context, self.view.as_ref(), calls, &self.options, Some(parent))
    }

    /// The calls, in the order given, each with its decision.
    pub fn calls(&self) -> &[PlannedCall] {
        &self.calls
    }

    /// The calls that run, grouped by handler, in the order to run them.
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The guard's verdict so far: blocks and stops are known from the plan, and warnings once it is finished.
    pub fn verdict(&self) -> Verdict {
        self.outcome().map_or_else(|| strongest(&self.refusals), Outcome::verdict)
    }

    /// The outcome, if the round is finished.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Round {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut round = formatter.debug_struct("Round");
        round.field("calls", &self.calls).field("batches", &self.batches).finish_non_exhaustive()
    }
}

fn strongest(rulings: &[Ruling]) -> Verdict {
    rulings.iter().map(|ruling| ruling.verdict).max().unwrap_or_default()
}

/// Marks a context as having an open round, until it is dropped: not even a panic leaves the context busy.
struct Lease {
    context: Context,
    for_children: bool,
}

impl Lease {
    fn take(context: &Context, for_children: bool) -> Result<Self> {
        let mut state = context.state();
        if for_children {
            state.open_child_rounds += 1;
        } else if std::mem::replace(&mut state.round_is_open, true) {
            return Err(busy());
        }
        Ok(Self { context: context.clone(), for_children })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.context.state();
        if self.for_children {
            state.open_child_rounds -= 1;
        } else {
            state.round_is_open = false;
        }
    }
}
