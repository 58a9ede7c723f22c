//! The events that the observer has not heard yet.

use std::collections::VecDeque;
use std::time::Duration;

use super::Machine;
use crate::round::{Decision, Event, EventKind};
use crate::{Ruling, Status, ToolResult};

pub(in crate::round) struct Events {
    pub(super) has_observer: bool,
    unheard: VecDeque<Event>,
    /// Some thread is telling the observer, and will go on until it has heard all.
    pub(super) are_being_delivered: bool,
}

impl Events {
    pub(super) fn new(has_observer: bool) -> Self {
        Self { has_observer, unheard: VecDeque::new(), are_being_delivered: false }
    }

    /// What has already happened is still told.
    pub(in crate::round) fn mute(&mut self) {
        self.has_observer = false;
    }

    pub(super) fn wait_for_delivery(&self) -> bool {
        !self.unheard.is_empty() && !self.are_being_delivered
    }

    /// Whether there are events that it now falls to the caller to deliver.
    pub(in crate::round) fn begin_delivery(&mut self) -> bool {
        let begins = self.wait_for_delivery();
        self.are_being_delivered |= begins;
        begins
    }

    pub(in crate::round) fn next_or_end_delivery(&mut self) -> Option<Event> {
        let next = self.unheard.pop_front();
        self.are_being_delivered = next.is_some();
        next
    }
}

impl Machine {
    pub(super) fn tell(&mut self, kind: EventKind, index: usize, result: Option<ToolResult>, ruling: Option<Ruling>) {
        if self.events.has_observer {
            let timed_out = kind == EventKind::Ended && self.slots[index].timed_out;
            let call = self.calls[index].clone();
            self.events.unheard.push_back(Event { kind, index, call, result, timed_out, ruling });
        }
    }

    pub(in crate::round) fn tell_ruling(&mut self, ruling: Ruling) {
        self.tell(EventKind::Ruling, ruling.call, None, Some(ruling));
    }

    /// Tells of the end of a call, and of those that share its result, if it has one by now.
    pub(in crate::round) fn tell_if_ended(&mut self, index: usize) {
        if self.events.has_observer
            && let Some(result) = self.result_so_far(index)
        {
            self.tell(EventKind::Ended, index, Some(result), None);
            for sharer in self.slots[index].sharers.clone() {
                self.tell_if_ended(sharer);
            }
        }
    }

    fn result_so_far(&self, index: usize) -> Option<ToolResult> {
        let call = &self.calls[index];
        match &call.decision {
            Decision::Run { .. } => Some(self.slots[index].accepted.as_ref()?.result.clone()),
            Decision::Share { with } => self.result_so_far(*with).map(as_shared),
            Decision::Refuse { message, .. } => (!call.held).then(|| as_refusal(message)),
        }
    }
}

pub(super) fn as_shared(result: ToolResult) -> ToolResult {
    ToolResult { from_cache: true, duration: Some(Duration::ZERO), ..result }
}

pub(super) fn as_refusal(message: &str) -> ToolResult {
    ToolResult::new(Status::Refused, message).with_duration(Duration::ZERO)
}
