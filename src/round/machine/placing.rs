//! Calls take their places in the plan, one after another. A place never depends on a later call.

use std::sync::Arc;

use super::{Machine, Phase, Slot, answered};
use crate::limits::check_round_calls;
use crate::round::{Decision, EventKind, PlannedCall};
use crate::{ContextOptions, Error, Result, Ruling, View};

impl Machine {
    pub(in crate::round) fn check_room_for_call(&self) -> Result<()> {
        if self.phase != Phase::TakingCalls {
            return Err(Error::invalid("the round is sealed, and takes no further call"));
        }
        check_round_calls(self.calls.len() + self.deferred.len() + 1)
    }

    /// Returns the position that the call will have.
    pub(in crate::round) fn defer(&mut self, call: PlannedCall) -> usize {
        self.unknown_tools += usize::from(call.facts.position.is_none());
        self.deferred.push(call);
        self.deferred.len() - 1
    }

    /// Takes no more calls. If some were deferred, it returns them, to be judged and given to [`Self::seal_with`].
    pub(in crate::round) fn begin_seal(&mut self) -> Option<Vec<PlannedCall>> {
        if self.phase != Phase::TakingCalls {
            return None;
        }
        self.phase = if self.deferred.is_empty() { Phase::Sealed } else { Phase::Sealing };
        // They stay here too, in case the round is finished or saved meanwhile.
        (self.phase == Phase::Sealing).then(|| self.deferred.clone())
    }

    pub(in crate::round) fn seal_with(
        &mut self,
        calls: Vec<PlannedCall>,
        view: Option<&View>,
        options: &ContextOptions,
    ) {
        self.deferred.clear();
        self.phase = Phase::Sealed;
        self.place_all(calls, view, options);
    }

    pub(in crate::round) fn place_all(
        &mut self,
        calls: Vec<PlannedCall>,
        view: Option<&View>,
        options: &ContextOptions,
    ) {
        for index in self.append(calls) {
            self.place(index, view, options, true);
            self.tell(EventKind::Planned, index, None, None);
            if let Some(block) = &self.calls[index].facts.block {
                self.tell_ruling(Ruling { call: index, ..(**block).clone() });
            } else if let Some(stop) = self.stop.as_deref().filter(|_| index == 0) {
                self.tell_ruling(stop.clone());
            }
            self.tell_if_ended(index);
        }
        if let Some(reason) = self.interruption.clone() {
            self.cancel_waiting_calls(&reason);
        }
    }

    /// Returns the positions that the calls got.
    pub(in crate::round) fn append(&mut self, mut calls: Vec<PlannedCall>) -> std::ops::Range<usize> {
        let (first, all) = (self.calls.len(), Arc::make_mut(&mut self.calls));
        if first == 0 {
            self.slots.reserve_exact(calls.len());
            *all = calls;
        } else {
            all.append(&mut calls);
        }
        self.slots.resize_with(all.len(), Slot::default);
        first..all.len()
    }

    /// Gives the call its wave and batch, or the call whose result it shares.
    pub(in crate::round) fn place(
        &mut self,
        index: usize,
        view: Option<&View>,
        options: &ContextOptions,
        may_share: bool,
    ) {
        let calls: &mut Vec<_> = Arc::make_mut(&mut self.calls);
        let call = &calls[index];
        self.unknown_tools += usize::from(call.facts.position.is_none());
        if call.held {
            self.held.insert(index);
        }
        if call.facts.was_held || matches!(call.decision, Decision::Run { .. }) {
            let tool = view.zip(call.facts.position).map(|(view, position)| &view.tools()[position]);
            let timeout = tool.and_then(|tool| tool.declaration().timeout).or(self.settings.timeout);
            let is_barrier = !options.only_looks(call.effect);
            if !self.schedule.shares(calls, index, is_barrier, may_share) {
                let handler = tool.map(|tool| &tool.handler);
                self.slots[index].batch = Some(self.schedule.add(calls, index, is_barrier, handler, timeout));
            }
        }
        if let Decision::Share { with } = calls[index].decision {
            self.slots[with].sharers.push(index);
        }
    }

    pub(in crate::round) fn held_call(&self, index: usize) -> Result<&PlannedCall> {
        let call = self.calls.get(index).ok_or_else(|| Error::out_of_range(index, self.calls.len(), "calls"))?;
        if call.held { Ok(call) } else { Err(answered(index, self.why_not_held(index))) }
    }

    fn why_not_held(&self, index: usize) -> &'static str {
        let call = &self.calls[index];
        match (call.facts.was_held, call.is_refused()) {
            (false, false) => "was never held",
            (false, true) => "was never held: it was refused when it was planned",
            (true, true) => "is no longer held: it was refused",
            // Finishing takes the slots away.
            (true, false) if self.is_finished() => "is no longer held: its round is finished",
            (true, false) => match &self.slots[index] {
                slot if slot.is_open() || slot.started.is_some() => "is no longer held: it was already allowed",
                slot if slot.is_cancelled() => "is no longer held: it was cancelled",
                _ => "is no longer held: it already has its result",
            },
        }
    }

    /// Takes the host's decision on a held call.
    pub(in crate::round) fn replace_held(&mut self, index: usize, mut decided: PlannedCall) -> Result<()> {
        decided.facts.revision = self.held_call(index)?.facts.revision + 1;
        let stays_held = decided.held;
        Arc::make_mut(&mut self.calls)[index] = decided;
        if !stays_held {
            self.held.remove(&index);
            self.enqueue(index);
            self.tell_if_ended(index);
        }
        Ok(())
    }

    /// Ends the wait of a call that is answered without a decision.
    pub(super) fn release(&mut self, index: usize) {
        if self.calls[index].held {
            self.held.remove(&index);
            let call = &mut Arc::make_mut(&mut self.calls)[index];
            call.held = false;
            call.facts.revision += 1;
        }
    }
}
