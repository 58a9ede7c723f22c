//! Shows a round to the guard: its calls as they are planned, and their results when it is finished.

use super::{Accepted, Machine};
use crate::guard::{GuardState, Observation, Policy, Returned, RoundEnd};
use crate::round::{PlannedCall, Refusal, wording};
use crate::{Ruling, Status, Verdict};

impl Machine {
    /// Refuses the calls that the guard blocks. A stop refuses them all.
    pub(in crate::round) fn refuse_loops(
        &mut self,
        guard: &mut GuardState,
        policy: &Policy,
        calls: &mut [PlannedCall],
    ) {
        for call in calls.iter_mut() {
            let attempt = call.attempt();
            match guard.check(policy, &attempt, &mut self.checks) {
                Some(stop) if stop.verdict == Verdict::Stop => {
                    self.stop = Some(Box::new(stop.to_ruling(0, None)));
                    break;
                }
                Some(block) => {
                    let block = block.to_ruling(0, Some(&attempt));
                    call.refuse(Refusal::Loop, block.message.clone());
                    call.facts.block = Some(Box::new(block));
                }
                None => {}
            }
        }
        if let Some(stop) = &self.stop {
            for call in calls {
                call.refuse(Refusal::Loop, stop.message.clone());
                call.facts.block = None;
            }
        }
    }

    /// The guard's stop, or its blocks that the host did not override.
    pub(in crate::round) fn refusals(&self) -> Vec<Ruling> {
        let block = |(index, call): (usize, &PlannedCall)| {
            Some(Ruling { call: index, ..call.facts.block.as_deref().filter(|_| call.is_blocked())?.clone() })
        };
        self.stop.as_deref().cloned().into_iter().chain(self.calls.iter().enumerate().filter_map(block)).collect()
    }
}

/// What the guard makes of a call's result, unless it is no evidence.
pub(in crate::round) fn read(
    guard: &GuardState,
    policy: &Policy,
    call: &PlannedCall,
    Accepted { result, digest, .. }: &Accepted,
) -> Option<Observation> {
    let (attempt, mut returned) = (call.attempt(), Returned::new(result, *digest));
    if wording::is_of_unanswered_read(returned.status, returned.text) {
        returned.status = Status::OutcomeUnknown;
    }
    guard.read(policy, &attempt, &returned)
}

/// A call that says nothing and took no time did not time out. A replay answers so when its log lacks the result.
fn is_unrecorded(call: &PlannedCall, Accepted { result, digest, .. }: &Accepted) -> bool {
    let took_time = result.duration.is_some_and(|duration| !duration.is_zero());
    result.status == Status::OutcomeUnknown && digest.is_empty() && !took_time && !call.attempt().sends()
}

/// Gives the guard each call's last result, and returns its warnings.
pub(in crate::round) fn observe(
    guard: &mut GuardState,
    policy: &Policy,
    calls: &[PlannedCall],
    results: &[Accepted],
    is_replay: bool,
) -> Vec<Ruling> {
    let Some(time_ms) = results.iter().map(|accepted| accepted.time_ms).max() else { return Vec::new() };
    let not_blocked = calls.iter().zip(results).enumerate().filter(|(_, (call, _))| !call.is_blocked());
    let observations: Vec<_> = not_blocked
        .filter_map(|(position, (call, accepted))| {
            let observation = match &accepted.uncut {
                Some(uncut) => uncut.observation.clone(),
                None if is_replay && is_unrecorded(call, accepted) => None,
                None => read(guard, policy, call, accepted),
            };
            Some((position, observation?))
        })
        .collect();

    let end = RoundEnd { time_ms, had_block: calls.iter().any(PlannedCall::is_blocked), ..RoundEnd::default() };
    let findings = guard.take_in(observations.iter().map(|(position, observation)| (*position, observation)), end);
    guard.keep();
    let warnings = findings.map(|findings| guard.warnings(policy, &findings)).unwrap_or_default();
    warnings.iter().map(|it| it.judgement.to_ruling(it.position, Some(&calls[it.position].attempt()))).collect()
}
