//! What the threads of a round share, and the one way in which they change it.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use elsa::sync::FrozenVec;

use super::machine::{Chore, Machine};
use super::{Batch, Outcome, PlannedCall, Round, RoundOptions};
use crate::context::Lease;
use crate::guard::Policy;
use crate::limits::{self, MAX_CHILD_DEPTH};
use crate::platform::{Stopwatch, now_ms};
use crate::sync::lock;
use crate::{Context, InvocationId, Result, View};

/// Each round allocates one. It just fits the fast path of glibc's allocator, which ends at 1,032 bytes.
pub(super) struct Shared {
    pub(super) context: Context,
    /// The guard's options when the round was opened.
    pub(super) policy: Arc<Policy>,
    pub(super) view: Option<View>,
    pub(super) options: RoundOptions,
    /// Only a round without a parent is seen by the guard.
    pub(super) parent: Option<Parent>,
    pub(super) shown_calls: FrozenVec<Arc<Vec<PlannedCall>>>,
    pub(super) shown_batches: FrozenVec<Arc<Vec<Batch>>>,
    /// It holds `None` if finishing panicked.
    pub(super) outcome: OnceLock<Option<Outcome>>,
    pub(super) stopwatch: Stopwatch,
    locked: Mutex<Locked>,
    changed: Condvar,
}

/// The call that a round of child calls belongs to.
pub(super) struct Parent {
    pub(super) round: Weak<Shared>,
    /// Its position in that round.
    pub(super) index: usize,
    pub(super) id: InvocationId,
    /// How many parents the child round has above it.
    pub(super) generations: usize,
}

pub(super) struct Locked {
    pub(super) machine: Machine,
    /// `None` once the round is finished.
    pub(super) lease: Option<Lease>,
    /// By the position of their parent call.
    pub(super) children: BTreeMap<usize, Vec<Weak<Shared>>>,
    /// [`Round::run`] is running.
    pub(super) is_driven: bool,
    /// Counts changes, so that a driver misses none between its last step and its wait.
    pub(super) changes: u64,
    /// Waking costs a system call even when nobody waits.
    driver_waits: bool,
}

impl Round {
    /// A round without calls.
    pub(super) fn new(
        context: &Context,
        view: Option<&View>,
        options: &RoundOptions,
        parent: Option<Parent>,
    ) -> Result<Self> {
        let generations = parent.as_ref().map_or(0, |parent| parent.generations);
        limits::check(generations, MAX_CHILD_DEPTH, "generations of child calls")?;
        let (lease, policy) = Lease::take(context, parent.is_some())?;
        let machine = Machine::new(options, options.time_ms.unwrap_or_else(now_ms));
        let locked = Locked {
            machine,
            lease: Some(lease),
            children: BTreeMap::new(),
            is_driven: false,
            changes: 0,
            driver_waits: false,
        };
        let shared = Arc::new(Shared {
            context: context.clone(),
            policy,
            view: view.cloned(),
            options: options.clone(),
            parent,
            shown_calls: FrozenVec::new(),
            shown_batches: FrozenVec::new(),
            outcome: OnceLock::new(),
            stopwatch: Stopwatch::start(),
            locked: Mutex::new(locked),
            changed: Condvar::new(),
        });
        Ok(Self { shared, finishes_on_drop: true })
    }

    /// A further handle to a round, which leaves finishing it to the host's.
    pub(super) fn visiting(shared: Arc<Shared>) -> Self {
        Self { shared, finishes_on_drop: false }
    }

    /// To look at the round. To change it, use [`Self::change`].
    pub(super) fn lock(&self) -> MutexGuard<'_, Locked> {
        lock(&self.shared.locked)
    }

    /// Changes the machine, and then does, without the lock, what that has left to do.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Machine) -> T) -> T {
        let mut locked = self.lock();
        let value = change(&mut locked.machine);
        self.follow_up(locked);
        value
    }

    /// [`Self::change`], for a change that depends on the time.
    pub(super) fn change_now<T>(&self, change: impl FnOnce(&mut Machine) -> T) -> T {
        let elapsed = self.shared.stopwatch.elapsed();
        self.change(|machine| {
            machine.set_time(elapsed);
            change(machine)
        })
    }

    pub(super) fn follow_up(&self, mut locked: MutexGuard<'_, Locked>) {
        self.note_change(&mut locked);
        let chores = std::mem::take(&mut locked.machine.chores);
        let delivers = locked.machine.events.begin_delivery();
        drop(locked);
        if delivers {
            self.deliver_events();
        }
        for chore in chores {
            match chore {
                // This fails only if the round was finished meanwhile, which answers the call too.
                Chore::Keep(arrival) => drop(self.keep(arrival)),
                Chore::InterruptChildren { parent, reason } => {
                    self.children_of(parent).iter().for_each(|child| child.interrupt(&reason));
                }
                Chore::FinishChildren { parent } => {
                    self.children_of(parent).iter().for_each(Self::close);
                    self.change(Machine::end_task);
                }
            }
        }
    }

    fn note_change(&self, locked: &mut Locked) {
        locked.changes += 1;
        if std::mem::take(&mut locked.driver_waits) {
            self.shared.changed.notify_all();
        }
    }

    /// One thread at a time does this, so the observer hears of events in order, whichever threads caused them.
    fn deliver_events(&self) {
        loop {
            let mut locked = self.lock();
            let Some(event) = locked.machine.events.next_or_end_delivery() else {
                return self.note_change(&mut locked);
            };
            drop(locked);
            self.shared.options.hooks.observe(&event);
        }
    }

    fn children_of(&self, parent: usize) -> Vec<Self> {
        let locked = self.lock();
        locked.children.get(&parent).into_iter().flatten().filter_map(Weak::upgrade).map(Self::visiting).collect()
    }

    /// Waits until the count of changes is no longer `seen`, or for at most `limit`.
    pub(super) fn wait_for_change(&self, seen: u64, limit: Option<Duration>) {
        let mut locked = self.lock();
        if locked.changes == seen {
            locked.driver_waits = true;
            let waited = self.shared.changed.wait_timeout(locked, limit.unwrap_or(Duration::MAX));
            drop(waited.unwrap_or_else(PoisonError::into_inner));
        }
    }
}
