//! Collects single calls into rounds.
//!
//! A host never says that a response has ended. So a response stays *open* until a new one begins, and only then is it
//! taken into the guard's past, with its results in the order of their checks. That is why its calls are judged by the
//! past alone, and why the order in which parallel results arrive changes nothing.
//!
//! Warnings cannot wait for that. After each result, the open response is taken in on trial, as if it had ended there. If
//! another of its calls or results comes, the trial is undone. If a new response comes, the trial is simply kept.
//!
//! A result may also arrive after the next response has begun. Its own response is then opened again, as a late one.

mod names;
mod response;

use serde::{Deserialize, Serialize};

pub(super) use self::names::Names;
use self::response::{Response, Warned};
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
    /// Calls with no id and no response that were let run, and whose round ended before their result came.
    nameless_and_running: u32,
    /// While the open responses are taken in on trial, the way back.
    #[serde(skip)]
    trial: Option<Checkpoint>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Told {
    refusal: Option<Judgement>,
    /// `None` until the call is observed.
    warnings: Option<Vec<Warned>>,
    /// Its result is evidence. One that is not, such as "cancelled", leaves room for a real one.
    has_counted: bool,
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
    ) -> Result<Vec<Warned>> {
        let told = names.call.and_then(|call| self.told.get(call)).cloned().unwrap_or_default();
        let is_evidence = policy.takes_as_evidence(attempt, returned);
        let is_echo = told.refusal.is_some_and(|refusal| echoes(refusal, attempt, returned));
        if let Some(warnings) = told.warnings.filter(|_| told.has_counted || !is_evidence || is_echo) {
            return Ok(warnings);
        }

        let response = match names.response {
            Some(key) => self.enter(past, Some(key)),
            None => self.enter_nameless(past, attempt),
        };
        let position = response.position_of(names.call, attempt.key)?;
        let has_run =
            !is_echo && response.refusal_at(position).is_none_or(|refusal| !echoes(refusal, attempt, returned));
        let observation = past.read(policy, attempt, returned).filter(|_| has_run);
        response.set_result(position, has_run, observation, time_ms);

        let (response, earlier) = self.open.split_last_mut().expect("a response was just entered");
        let checkpoint = past.checkpoint();
        earlier.iter().for_each(|response| response.take_into(past));
        let warnings = response.try_out(past, policy, position);
        self.trial = Some(checkpoint);
        if response.is_wide() {
            self.undo_trial(past);
        }
        if let Some(call) = names.call {
            let has_counted = has_run && is_evidence;
            self.told.insert(call, Told { refusal: told.refusal, warnings: Some(warnings.clone()), has_counted });
        }
        Ok(warnings)
    }

    /// The key of a call that was checked with this spelling, which saves working it out again.
    pub(super) fn key_of(&self, spelling: Id) -> Option<CallKey> {
        self.open.last()?.key_of(spelling)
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
                None if response.is_running() => increment(&mut self.nameless_and_running),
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
    fn enter_nameless(&mut self, past: &mut GuardState, attempt: &Attempt<'_>) -> &mut Response {
        match self.open.iter().position(|response| response.key.is_none() && response.awaits(attempt.key)) {
            Some(index) => self.open[index..].rotate_left(1),
            None => {
                // If such calls run in parallel, this is most likely one of them, and its round has been counted.
                let is_late = self.nameless_and_running > 0;
                self.nameless_and_running -= u32::from(is_late);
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
fn echoes(refusal: Judgement, attempt: &Attempt<'_>, returned: &Returned<'_>) -> bool {
    matches!(returned.status, Status::Refused | Status::Cancelled) || refusal.is_quoted_in(returned.text, attempt)
}
