//! One open response: its calls so far, and their results.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Names;
use crate::guard::memory::{Findings, WIDEST_ROUND};
use crate::guard::reading::{Id, Observation};
use crate::guard::rules::Scope;
use crate::guard::ruling::Judgement;
use crate::guard::{Attempt, CallKey, ChecksSoFar, GuardState, Policy, RoundEnd, Rule};
use crate::platform::now_ms;
use crate::{Result, limits};

#[derive(Serialize, Deserialize)]
pub(super) struct Response {
    pub key: Option<Id>,
    checks: ChecksSoFar,
    /// In the order of their checks. A call that was never checked has its place from when it was observed.
    ///
    /// Past `WIDEST_ROUND`, order does not matter to the rules. There a call is added only with a refusal or a result,
    /// so that no search has to go that far.
    calls: Vec<Call>,
    /// The latest time of any of its calls, if one is known.
    time_ms: Option<u64>,
    /// The warnings that it has been given: the rule, and the call's position if the rule is about one call.
    warned: Vec<(Rule, Option<usize>)>,
}

#[derive(Serialize, Deserialize)]
struct Call {
    name: Option<Id>,
    key: CallKey,
    refusal: Option<Judgement>,
    has_run: bool,
    observation: Option<Observation>,
    #[serde(skip)]
    spelling: Option<Id>,
}

impl Call {
    fn new(name: Option<Id>, key: CallKey) -> Self {
        Self { name, key, refusal: None, has_run: false, observation: None, spelling: None }
    }
}

/// A warning that goes with a call's result.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct GivenWarning {
    pub judgement: Judgement,
    /// It may quote that call. Otherwise it is about another call of the response, whose text the guard does not keep.
    pub quotes_call: bool,
}

impl Response {
    pub(super) fn new(key: Option<Id>, is_late: bool) -> Self {
        let checks = ChecksSoFar { is_late, ..ChecksSoFar::default() };
        Self { key, checks, calls: Vec::with_capacity(1), time_ms: None, warned: Vec::new() }
    }

    pub(super) fn check(
        &mut self,
        past: &mut GuardState,
        policy: &Policy,
        names: Names,
        attempt: &Attempt<'_>,
        time_ms: Option<u64>,
    ) -> Result<Option<Judgement>> {
        limits::check_round_calls(self.calls.len() + 1)?;
        let refusal = past.check(policy, attempt, &mut self.checks);
        if self.calls.len() < WIDEST_ROUND || refusal.is_some() {
            self.calls.push(Call { refusal, spelling: Some(names.spelling), ..Call::new(names.call, attempt.key) });
        }
        // A call that runs brings a later time with its result, so the clock is not read for it here.
        self.time_ms = self.time_ms.max(time_ms.or_else(|| refusal.map(|_| now_ms())));
        Ok(refusal)
    }

    pub(super) fn key_of(&self, spelling: Id) -> Option<CallKey> {
        self.calls.iter().take(WIDEST_ROUND).find(|call| call.spelling == Some(spelling)).map(|call| call.key)
    }

    /// Whether it has so many calls that a trial takes in only some of them, and so cannot be kept.
    pub(super) fn is_wide(&self) -> bool {
        self.calls.len() > WIDEST_ROUND
    }

    /// Whether a result belongs here. One that names no response does if an equal call is still without a result.
    pub(super) fn is_for(&self, response: Option<Id>, call: CallKey) -> bool {
        self.key == response && (response.is_some() || self.calls.iter().any(|it| it.key == call && !it.has_run))
    }

    /// Whether a call was let run, and has no result yet.
    pub(super) fn is_running(&self) -> bool {
        self.calls.iter().any(|call| call.refusal.is_none() && !call.has_run)
    }

    /// The position of the call that a result belongs to. If there is none, the call is added.
    pub(super) fn position_of(&mut self, name: Option<Id>, key: CallKey, has_run: bool) -> Result<usize> {
        let fits = |call: &Call| match (call.name, name) {
            (Some(own), Some(name)) => own == name,
            _ => call.key == key && !call.has_run,
        };
        let fitting = self.calls.iter().take(WIDEST_ROUND).enumerate().filter(|(_, call)| fits(call));
        // Of equal calls without ids, a real result most likely belongs to one that was let run.
        if let Some((position, _)) = fitting.min_by_key(|(_, call)| call.refusal.is_some() == has_run) {
            return Ok(position);
        }
        limits::check_round_calls(self.calls.len() + 1)?;
        self.calls.push(Call::new(name, key));
        Ok(self.calls.len() - 1)
    }

    pub(super) fn set_result(
        &mut self,
        position: usize,
        has_run: bool,
        observation: Option<Observation>,
        time_ms: u64,
    ) {
        let call = &mut self.calls[position];
        (call.has_run, call.observation) = (has_run, observation);
        if let Some(observation) = call.observation.as_mut().filter(|_| position >= WIDEST_ROUND) {
            // The rules will not read them, and they are the bulk of an observation.
            observation.lines = None;
        }
        self.time_ms = self.time_ms.max(Some(time_ms));
    }

    /// Takes the response into `past`, as a round.
    pub(super) fn take_into(&self, past: &mut GuardState) {
        let end = self.round_end(past);
        take_in(past, &self.calls, 0..self.calls.len(), end);
    }

    /// Takes the response into `past`, and gives the warnings that it has not been given yet.
    ///
    /// `newest` is the position of the result that they will go with.
    pub(super) fn try_out(&mut self, past: &mut GuardState, policy: &Policy, newest: usize) -> Vec<GivenWarning> {
        // A result past `WIDEST_ROUND` cannot change another call's warnings, so it is tried out by itself.
        let positions = if newest < WIDEST_ROUND { 0..self.calls.len().min(WIDEST_ROUND) } else { newest..newest + 1 };
        let end = self.round_end(past);
        let Some(findings) = take_in(past, &self.calls, positions, end) else { return Vec::new() };

        let mut new_warnings = Vec::new();
        for warning in past.warnings(policy, &findings) {
            let judgement = warning.judgement;
            let about = (judgement.rule.spec().scope == Scope::OneCall).then_some(warning.position);
            if !self.warned.contains(&(judgement.rule, about)) {
                // A call past `WIDEST_ROUND` is never tried out again, so its warning need not be remembered.
                if about.is_none_or(|position| position < WIDEST_ROUND) {
                    self.warned.push((judgement.rule, about));
                }
                let quotes_call = about.map_or(self.calls[newest].observation.is_some(), |position| position == newest);
                new_warnings.push(GivenWarning { judgement, quotes_call });
            }
        }
        new_warnings
    }

    fn round_end(&self, past: &GuardState) -> RoundEnd {
        RoundEnd {
            time_ms: self.time_ms.unwrap_or(past.memory.marks.time_ms),
            is_late: self.checks.is_late,
            ..RoundEnd::default()
        }
    }
}

fn take_in<'a>(
    past: &mut GuardState,
    calls: &'a [Call],
    positions: Range<usize>,
    end: RoundEnd,
) -> Option<Findings<'a>> {
    // If the host ran a blocked call all the same, the model has seen no block.
    let had_block = !end.is_late && calls[positions.clone()].iter().any(|call| call.refusal.is_some() && !call.has_run);
    let observations = positions.filter_map(|position| Some((position, calls[position].observation.as_ref()?)));
    past.take_in(observations, RoundEnd { had_block, ..end })
}
