//! Shows a round to the guard: its calls as they are planned, and their results when it is finished.

use super::{Accepted, Machine};
use crate::guard::{GuardState, Policy, Returned, RoundEnd};
use crate::round::{PlannedCall, Refusal};
use crate::{Ruling, Verdict};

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

/// Gives the guard each call's last result, and returns its warnings.
pub(in crate::round) fn observe(
    guard: &mut GuardState,
    policy: &Policy,
    calls: &[PlannedCall],
    results: &[Accepted],
) -> Vec<Ruling> {
    let Some(time_ms) = results.iter().map(|accepted| accepted.time_ms).max() else { return Vec::new() };
    let not_blocked = calls.iter().zip(results).enumerate().filter(|(_, (call, _))| !call.is_blocked());
    let observations: Vec<_> = not_blocked
        .filter_map(|(position, (call, Accepted { result, digest, uncut, .. }))| {
            let observation = match uncut {
                Some(uncut) => uncut.observation.clone(),
                None => guard.read(policy, &call.attempt(), &Returned::new(result, *digest)),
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
