//! How calls get into a round. Each is examined, checked by the guard, shown to the gate, and placed in the plan.

use std::sync::Arc;

use super::examine::Examiner;
use super::shared::Parent;
use super::{PlannedCall, Round, RoundOptions, gate};
use crate::limits::check_round_calls;
use crate::{Call, Context, Result, View};

impl Context {
    /// Opens a round for the calls of a whole response, and decides which run, share a result or are refused.
    ///
    /// Without a view, every tool is taken to exist and to be freeform. Fails with `Busy` while another round is open.
    pub fn plan(&self, view: Option<&View>, calls: &[Call<'_>], options: &RoundOptions) -> Result<Round> {
        check_round_calls(calls.len())?;
        Round::new(self, view, options, None)?.with_all(calls)
    }

    /// Opens a round for a response that is still arriving: [`add`](Round::add) each call, and then
    /// [`seal`](Round::seal) the round. The plan and the results are those that [`plan`](Self::plan) would give.
    pub fn open(&self, view: Option<&View>, options: &RoundOptions) -> Result<Round> {
        Round::new(self, view, options, None)
    }
}

impl Round {
    /// Adds the next call of the response, and returns its position. It may start at once.
    ///
    /// When one more block would stop the run, the calls are planned only at the [`seal`](Self::seal), because a stop
    /// refuses a response whole. Until then [`calls`](Self::calls) is empty, and none starts.
    ///
    /// Fails with `InvalidArgument` once the round is sealed.
    pub fn add(&self, call: &Call<'_>) -> Result<usize> {
        let (time_ms, unknown_tools) = self.change_now(|machine| (machine.time_ms(), machine.unknown_tools));
        let mut calls = self.examiner(time_ms).examine(std::slice::from_ref(call), unknown_tools);
        let deferred_at = self.change(|machine| -> Result<_> {
            machine.check_room_for_call()?;
            let may_stop = || self.context().state().guard.may_stop(&self.shared.policy, &calls[0].attempt());
            let is_deferred = !machine.deferred.is_empty() || (machine.calls.is_empty() && may_stop());
            Ok(is_deferred.then(|| machine.defer(calls.remove(0))))
        })?;
        deferred_at.map_or_else(|| self.admit(calls, Seal::Later), Ok)
    }

    /// Says that the response has ended, so that no call will be added. Sealing again does nothing.
    pub fn seal(&self) {
        if let Some(deferred) = self.change(|machine| machine.begin_seal()) {
            // This fails only if the round was finished meanwhile, which answers these calls too.
            let _ = self.admit(deferred, Seal::Now);
        }
    }

    /// Plans calls that the running call at `index` makes, under this round's view and options.
    ///
    /// They are recorded with their parent's id when their round finishes. The guard does not see them.
    pub fn plan_children(&self, index: usize, calls: &[Call<'_>]) -> Result<Round> {
        let id = self.change_now(|machine| machine.become_parent(index))?;
        check_round_calls(calls.len())?;
        let generations = self.shared.parent.as_ref().map_or(1, |parent| parent.generations + 1);
        let parent = Parent { round: Arc::downgrade(&self.shared), index, id, generations };
        let children = Self::new(self.context(), self.shared.view.as_ref(), &self.shared.options, Some(parent))?;

        let mut locked = self.lock();
        // The parent may have been told to stop by now, and these children would not hear of it.
        locked.machine.check_may_go_on(index)?;
        let siblings = locked.children.entry(index).or_default();
        siblings.retain(|sibling| sibling.strong_count() > 0);
        siblings.push(Arc::downgrade(&children.shared));
        drop(locked);
        children.with_all(calls)
    }

    fn with_all(self, calls: &[Call<'_>]) -> Result<Self> {
        let time_ms = self.lock().machine.time_ms();
        self.admit(self.examiner(time_ms).examine(calls, 0), Seal::Now)?;
        Ok(self)
    }

    pub(super) fn examiner(&self, time_ms: u64) -> Examiner<'_> {
        let (view, parent) = (self.shared.view.as_ref(), self.shared.parent.as_ref().map(|parent| parent.id));
        Examiner { context: self.context(), view, parent, time_ms }
    }

    /// Takes examined calls past the guard and the gate into the plan. Returns the position of the first.
    fn admit(&self, mut calls: Vec<PlannedCall>, seal: Seal) -> Result<usize> {
        let shared = &*self.shared;
        let mut locked = self.lock();
        locked.machine.check_not_finished()?;
        if shared.parent.is_none() {
            locked.machine.refuse_loops(&mut shared.context.state().guard, &shared.policy, &mut calls);
        }
        if shared.options.hooks.has_gate() {
            locked.machine.begin_task();
            drop(locked);
            calls.iter_mut().for_each(|call| gate::ask(&shared.options.hooks, call, shared.view.as_ref()));
            locked = self.lock();
            locked.machine.end_task();
        }

        let (machine, view, options) = (&mut locked.machine, shared.view.as_ref(), shared.context.options());
        let first = machine.calls.len();
        let placed = match seal {
            Seal::Later => machine.check_room_for_call().map(|()| machine.place_all(calls, view, options)),
            Seal::Now => machine.check_not_finished().map(|()| machine.seal_with(calls, view, options)),
        };
        self.follow_up(locked);
        placed.map(|()| first)
    }
}

#[derive(Clone, Copy)]
enum Seal {
    Now,
    Later,
}
