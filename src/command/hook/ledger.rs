//! Tells which model response each of an agent's calls belongs to.
//!
//! No event names its response. Where the harness shows that a response has ended, the ledger counts those ends.
//! Where it does not, the ledger guesses: a call that comes after a result or a refusal begins a new response.

use serde::{Deserialize, Serialize};

use super::event::Call;
use super::protocol::{Protocol, ResponseEnd};
use super::store::digest;
use crate::guard::CallKey;

/// Where the ends of responses are guessed, this many calls may still be one response.
pub const CALLS_IN_LONG_RESPONSE: u32 = 10;
/// A call's result may never come, so only this many are waited for.
const MOST_ENTRIES: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    response: u64,
    has_heard_an_end: bool,
    /// The last event was a result or a refusal.
    may_have_ended: bool,
    calls_begun: u32,
    /// A response has ended since the running delegations began, so none that begins now runs beside them.
    are_delegations_old: bool,
    /// The calls of the latest response, and earlier ones that have no result yet.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    id: Option<u64>,
    /// The call as it was checked. A harness may spell its arguments differently when it reports the result.
    pub key: CallKey,
    pub response: u64,
    pub stage: Stage,
    is_delegation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Running,
    Refused,
    Succeeded,
    Failed,
}

impl Ledger {
    pub fn is_guessing(&self) -> bool {
        !self.has_heard_an_end
    }

    /// The entry of a call that is about to run, and whether it is new. A hook that is installed twice hears it twice.
    pub fn begin(&mut self, protocol: &Protocol, call: &Call<'_>) -> (usize, bool) {
        let (id, key) = (id_of(call), call.key());
        let is_this_call = |entry: &Entry| {
            id.is_some() && (entry.id, entry.key) == (id, key) && matches!(entry.stage, Stage::Running | Stage::Refused)
        };
        if let Some(known) = self.entries.iter().position(is_this_call) {
            return (known, false);
        }
        let is_delegation = protocol.delegating_tools.contains(&call.tool);
        if is_delegation && self.are_delegations_old {
            // Their results never came, as when a policy has denied them.
            self.end_response();
        }
        // A harness that should show the end of its first response gets some calls in which to do so.
        let expects_an_end =
            protocol.response_end != ResponseEnd::NotShown && self.calls_begun < CALLS_IN_LONG_RESPONSE;
        if self.is_guessing() && self.may_have_ended && !expects_an_end {
            self.next_response();
        }
        self.may_have_ended = false;
        self.calls_begun = self.calls_begun.saturating_add(1);
        (self.add(call, is_delegation), true)
    }

    /// The entry of a call that has begun.
    pub fn find(&self, call: &Call<'_>) -> Option<usize> {
        match id_of(call) {
            Some(id) => self.entries.iter().rposition(|entry| entry.id == Some(id)),
            None => {
                let key = call.key();
                self.entries.iter().rposition(|entry| entry.key == key && entry.stage == Stage::Running)
            }
        }
    }

    /// Adds a call to the latest response.
    pub fn add(&mut self, call: &Call<'_>, is_delegation: bool) -> usize {
        if self.entries.len() >= MOST_ENTRIES {
            self.entries.remove(0);
        }
        let (id, key, response) = (id_of(call), call.key(), self.response);
        self.entries.push(Entry { id, key, response, stage: Stage::Running, is_delegation });
        self.entries.len() - 1
    }

    pub fn entry(&self, index: usize) -> Entry {
        self.entries[index]
    }

    pub fn settle(&mut self, index: usize, stage: Stage) {
        self.entries[index].stage = stage;
        self.may_have_ended = true;
    }

    /// The harness has shown that a response is over, so none of its calls is still running.
    pub fn end_response(&mut self) {
        (self.has_heard_an_end, self.are_delegations_old) = (true, false);
        self.next_response();
        self.entries.clear();
    }

    /// A response has ended while delegations run. Says whether it is the first to do so.
    pub fn age_delegations(&mut self) -> bool {
        !std::mem::replace(&mut self.are_delegations_old, true)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// How many sub-agents are at work whose events look like this agent's.
    pub fn running_delegations(&self) -> usize {
        self.entries.iter().filter(|entry| entry.is_delegation && entry.stage == Stage::Running).count()
    }

    fn next_response(&mut self) {
        self.response = self.response.wrapping_add(1);
        self.entries.retain(|entry| entry.stage == Stage::Running);
    }
}

fn id_of(call: &Call<'_>) -> Option<u64> {
    (!call.id.is_empty()).then(|| digest(call.id))
}
