//! Collects single calls into rounds.
//!
//! A host never says that a response has ended. So a response stays *open* until a new one begins, and only then is it
//! taken into the guard's past, with its results in the order of their checks. That is why its calls are judged by the
//! past alone, and why the order in which parallel results arrive changes nothing.
//!
//! Warnings cannot wait for that. After each result, the open response is taken in on trial, as if it had ended
//! there. If another of its calls or results comes, the trial is undone. If a new response comes, the trial is kept.
//!
//! A result may also arrive after the next response has begun. Its own response is then opened again, as a late one.

mod names;
mod response;

use serde::{Deserialize, Serialize};

pub(super) use self::names::Names;
use self::response::{GivenWarning, Response};
use super::memory::{RecentMap, increment};
use super::reading::Id;
use super::ruling::Judgement;
use super::state::Checkpoint;
use super::{Attempt, CallKey, GuardState, Policy, Returned, packed};
use crate::{Result, Status};

/// Each result is tried out together with all open responses, so only this many late ones may be open at once.
const MOST_OPEN: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Responses {
    /// The one that was used last comes last.
    #[serde(with = "packed")]
    open: Vec<Response>,
    /// The keys of those that have ended.
    ended: RecentMap<Id, ()>,
    /// What each call with an id was told, so that it is told the same if it comes again.
    told: RecentMap<Id, Told>,
    /// For a call without an id, its latest refusal, until it is let run again.
    refused: RecentMap<CallKey, Option<Judgement>>,
    /// Calls with no id and no response that were let run, and whose round ended before their result came.
    unidentified_running: u32,
    /// The state to go back to, while the open responses are taken in on trial.
    #[serde(skip)]
    trial: Option<Checkpoint>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Told {
    refusal: Option<Judgement>,
    /// `None` until the call is observed.
    warnings: Option<Vec<GivenWarning>>,
    /// The tool has given its result. A cancellation, a refusal or a transient error leaves room for that to follow.
    is_final: bool,
}

impl Responses {
    pub(super) fn check(
        &mut self,
        past: &mut GuardState,
        policy: &Policy,
        names: Names,
        attempt: &Attempt<'_>,
        time_ms: Option<u64>,
    ) -> Result<Option<Judgement>> {
        if let Some(told) = names.call.and_then(|call| self.told.get(call)) {
            return Ok(told.refusal);
        }
        let refusal = self.enter(past, names.response).check(past, policy, names, attempt, time_ms)?;
        if let Some(call) = names.call {
            self.told.insert(call, Told { refusal, ..Told::default() });
        } else if refusal.is_some() || self.refused.get(attempt.key).is_some() {
            self.refused.insert(attempt.key, refusal);
        }
        Ok(refusal)
    }

    pub(super) fn observe(
        &mut self,
        past: &mut GuardState,
        policy: &Policy,
        names: Names,
        attempt: &Attempt<'_>,
        returned: &Returned<'_>,
        time_ms: u64,
    ) -> Result<Vec<GivenWarning>> {
        let told = names.call.and_then(|call| self.told.get(call)).cloned().unwrap_or_default();
        let refusal =
            if names.call.is_some() { told.refusal } else { self.refused.get(attempt.key).copied().flatten() };
        let has_run = refusal.is_none_or(|refusal| !echoes(refusal, returned));
        let is_final = has_run && matches!(returned.status, Status::Ok | Status::Error);
        if let Some(warnings) = told.warnings.filter(|_| told.is_final || !is_final) {
            return Ok(warnings);
        }
        let is_open = self.open.iter().any(|response| response.is_for(names.response, attempt.key));
        let warnings = if is_open || has_run && past.read(policy, attempt, returned).is_some() {
            self.add_result(past, policy, names, attempt, has_run.then_some(returned), time_ms)?
        } else {
            // It has nothing to add, so it must not use up a round.
            Vec::new()
        };
        if let Some(call) = names.call {
            self.told.insert(call, Told { refusal, warnings: Some(warnings.clone()), is_final });
        }
        Ok(warnings)
    }

    /// Adds a result to its response, and takes the open responses in on trial.
    ///
    /// `returned` is `None` if the call never ran, and its result only reports the guard's refusal.
    fn add_result(
        &mut self,
        past: &mut GuardState,
        policy: &Policy,
        names: Names,
        attempt: &Attempt<'_>,
        returned: Option<&Returned<'_>>,
        time_ms: u64,
    ) -> Result<Vec<GivenWarning>> {
        let response = match names.response {
            Some(key) => self.enter(past, Some(key)),
            None => self.enter_unidentified(past, attempt),
        };
        let position = response.position_of(names.call, attempt.key, returned.is_some())?;
        let observation = returned.and_then(|returned| past.read(policy, attempt, returned));
        response.set_result(position, returned.is_some(), observation, time_ms);

        let (response, earlier) = self.open.split_last_mut().expect("a response was just entered");
        let checkpoint = past.checkpoint();
        earlier.iter().for_each(|response| response.take_into(past));
        let warnings = response.try_out(past, policy, position);
        self.trial = Some(checkpoint);
        if response.is_wide() {
            self.undo_trial(past);
        }
        Ok(warnings)
    }

    /// The key of a call that was checked with this spelling, which saves working it out again.
    pub(super) fn key_of(&self, spelling: Id) -> Option<CallKey> {
        self.open.last()?.key_of(spelling)
    }

    #[cfg(feature = "cli")]
    pub(super) fn forget_ids(&mut self) {
        (self.ended, self.told) = Default::default();
    }

    /// Leaves `past` with only the responses that have ended.
    pub(super) fn undo_trial(&mut self, past: &mut GuardState) {
        if let Some(checkpoint) = self.trial.take() {
            past.undo(checkpoint);
        }
    }

    /// Takes every open response into the past, for good.
    pub(super) fn end_all(&mut self, past: &mut GuardState) {
        if self.trial.take().is_none() {
            self.open.iter().for_each(|response| response.take_into(past));
        }
        past.keep();
        for response in self.open.drain(..) {
            match response.key {
                Some(key) => self.ended.insert(key, ()),
                None if response.is_running() => increment(&mut self.unidentified_running),
                None => {}
            }
        }
    }

    /// The response with this key, which becomes the last of the open ones. Without a key, it is always a new one.
    fn enter(&mut self, past: &mut GuardState, key: Option<Id>) -> &mut Response {
        match self.open.iter().position(|response| key.is_some() && response.key == key) {
            Some(index) => self.open[index..].rotate_left(1),
            None => self.begin(past, key, key.is_some_and(|key| self.ended.get(key).is_some())),
        }
        self.undo_trial(past);
        self.open.last_mut().expect("it was found or begun")
    }

    /// The response for the result of a call that has no id and no response.
    fn enter_unidentified(&mut self, past: &mut GuardState, attempt: &Attempt<'_>) -> &mut Response {
        match self.open.iter().position(|response| response.is_for(None, attempt.key)) {
            Some(index) => self.open[index..].rotate_left(1),
            None => {
                // If such calls run in parallel, this is most likely one of them, and its round has been counted.
                let is_late = self.unidentified_running > 0;
                self.unidentified_running -= u32::from(is_late);
                self.begin(past, None, is_late);
            }
        }
        self.undo_trial(past);
        self.open.last_mut().expect("it was found or begun")
    }

    fn begin(&mut self, past: &mut GuardState, key: Option<Id>, is_late: bool) {
        if !is_late || self.open.len() >= MOST_OPEN {
            self.end_all(past);
        }
        self.open.push(Response::new(key, is_late));
    }
}

/// Whether a result only reports the guard's own refusal.
///
/// Some hosts pass every result to `observe`, also that of a call that never ran. It would look like new content, and
/// would take the run back down the ladder each time.
fn echoes(refusal: Judgement, returned: &Returned<'_>) -> bool {
    matches!(returned.status, Status::Refused | Status::Cancelled) || refusal.is_quoted_in(returned.text)
}
