//! The round as a state machine. It is told the time, takes calls and results, and says what to do next.
//!
//! It never waits, and runs none of the host's code. What needs either is left in `chores` and `events` for [`Round`].
//!
//! [`Round`]: super::Round

mod answers;
mod batches;
mod ending;
mod events;
pub(super) mod judge;
mod placing;
mod schedule;
mod slot;
mod timers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

pub(super) use self::answers::{Arrival, Purpose};
pub use self::batches::Step;
use self::batches::{Queue, Running};
use self::events::Events;
use self::schedule::Schedule;
pub(super) use self::slot::{Accepted, Slot};
use super::{Batch, Cancel, PlannedCall, RoundOptions, wording};
use crate::guard::ChecksSoFar;
use crate::time::after;
use crate::{Error, ErrorKind, Result, Ruling};

const DEFAULT_GRACE: Duration = Duration::from_millis(250);

pub(super) struct Machine {
    settings: Settings,
    /// The time since the round was opened.
    now: Duration,
    /// The part of `now` that the host has skipped.
    skipped: Duration,

    pub(super) calls: Arc<Vec<PlannedCall>>,
    /// One for each call, until the round is finished.
    pub(super) slots: Vec<Slot>,
    /// Calls that are planned only when the round is sealed, because the guard may stop it whole.
    pub(super) deferred: Vec<PlannedCall>,
    pub(super) unknown_tools: usize,
    schedule: Schedule,
    checks: ChecksSoFar,
    pub(super) stop: Option<Box<Ruling>>,
    phase: Phase,

    held: BTreeSet<usize>,
    queue: Queue,
    /// The batches that were handed out and have not ended, by their first call.
    running: BTreeMap<usize, Running>,
    /// The deadlines of the running batches, each with the batch's first call.
    deadlines: BTreeSet<(Duration, usize)>,
    /// The running batches whose driver has yet to hear that they are to stop.
    untold_stops: BTreeSet<usize>,
    /// Batches that were given up before their driver heard that they are to stop.
    late_stops: Vec<Step>,
    /// Barriers that were told to stop, and whose tools have not said that they did.
    may_still_run: BTreeSet<usize>,
    /// A child call is in that state. It stays so, since its round is finished and hears no more.
    pub(super) child_may_still_run: bool,
    /// Why the round was interrupted, if it was.
    interruption: Option<Box<str>>,
    is_out_of_time: bool,

    /// How many things threads are doing without the lock, whose results are still to come.
    tasks: usize,
    pub(super) chores: Vec<Chore>,
    pub(super) events: Events,
}

struct Settings {
    opened_ms: u64,
    /// False in a replay, whose records take no time from the clock. Its timeouts still do.
    measures_time: bool,
    max_parallel: usize,
    cancel: Option<Cancel>,
    timeout: Option<Duration>,
    total_timeout: Option<Duration>,
    grace: Duration,
    has_rewriter: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    TakingCalls,
    /// The deferred calls are passing the gate.
    Sealing,
    Sealed,
    Finished,
}

/// Work that must be done without the lock.
pub(super) enum Chore {
    Keep(Arrival),
    InterruptChildren {
        parent: usize,
        reason: String,
    },
    /// It is a task, so that the children are in the history before their parent.
    FinishChildren {
        parent: usize,
    },
}

impl Machine {
    pub(super) fn new(options: &RoundOptions, opened_ms: u64) -> Self {
        Self {
            settings: Settings {
                opened_ms,
                measures_time: options.time_ms.is_none(),
                max_parallel: options.max_parallel.max(1),
                cancel: options.cancel.clone(),
                timeout: options.timeout,
                total_timeout: options.total_timeout,
                grace: options.grace.unwrap_or(DEFAULT_GRACE),
                has_rewriter: options.hooks.rewriter.is_some(),
            },
            now: Duration::ZERO,
            skipped: Duration::ZERO,
            calls: Arc::default(),
            slots: Vec::new(),
            deferred: Vec::new(),
            unknown_tools: 0,
            schedule: Schedule::default(),
            checks: ChecksSoFar::default(),
            stop: None,
            phase: Phase::TakingCalls,
            held: BTreeSet::new(),
            queue: Queue::default(),
            running: BTreeMap::new(),
            deadlines: BTreeSet::new(),
            untold_stops: BTreeSet::new(),
            late_stops: Vec::new(),
            may_still_run: BTreeSet::new(),
            child_may_still_run: false,
            interruption: None,
            is_out_of_time: false,
            tasks: 0,
            chores: Vec::new(),
            events: Events::new(options.hooks.observer.is_some()),
        }
    }

    pub(super) fn batches(&self) -> &Arc<Vec<Batch>> {
        &self.schedule.batches
    }

    /// The time for a record, in milliseconds since the Unix epoch.
    pub(super) fn time_ms(&self) -> u64 {
        after(self.settings.opened_ms, self.measured_now())
    }

    fn measured_now(&self) -> Duration {
        if self.settings.measures_time { self.now } else { Duration::ZERO }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interruption.is_some()
    }

    pub(super) fn reason_to_start_nothing(&self) -> Option<&str> {
        let is_cancelled = self.settings.cancel.as_ref().is_some_and(Cancel::is_tripped);
        self.interruption.as_deref().or(is_cancelled.then_some(wording::CANCELLED))
    }

    pub(super) fn begin_task(&mut self) {
        self.tasks += 1;
    }

    pub(super) fn end_task(&mut self) {
        self.tasks -= 1;
    }

    pub(super) fn has_follow_up(&self) -> bool {
        !self.chores.is_empty() || self.events.wait_for_delivery()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.phase == Phase::Finished
    }

    pub(super) fn check_not_finished(&self) -> Result<()> {
        if self.is_finished() { Err(Error::invalid("the round is finished")) } else { Ok(()) }
    }

    /// Whether a write of this round, or of a child, may be running though its call has been given up or told to stop.
    pub(super) fn has_stray_write(&self) -> bool {
        self.child_may_still_run || !self.may_still_run.is_empty()
    }
}

fn answered(index: usize, why: &str) -> Error {
    Error::new(ErrorKind::Answered, format!("call {index} {why}"))
}
