//! Shows a round to the guard: its calls when it is planned, and their results when it is finished.

use super::progress::Accepted;
use super::{Decision, PlannedCall, Refusal};
use crate::guard::{ChecksSoFar, GuardState, Policy, Returned, RoundEnd};
use crate::{Ruling, Verdict};

/// Refuses the calls that the guard blocks. Returns those blocks, or the one stop that refuses the whole round.
pub(super) fn refuse_loops(guard: &mut GuardState, policy: &Policy, calls: &mut [PlannedCall]) -> Vec<Ruling> {
    let (mut checks, mut blocks) = (ChecksSoFar::default(), Vec::new());
    for (position, call) in calls.iter().enumerate() {
        let attempt = call.attempt();
        match guard.check(policy, &attempt, &mut checks) {
            Some(stop) if stop.verdict == Verdict::Stop => {
                let stop = stop.to_ruling(0, None);
                calls.iter_mut().for_each(|call| call.refuse(Refusal::Loop, stop.message.clone()));
                return vec![stop];
            }
            Some(block) => blocks.push(block.to_ruling(position, Some(&attempt))),
            None => {}
        }
    }
    blocks.iter().for_each(|block| calls[block.call].refuse(Refusal::Loop, block.message.clone()));
    blocks
}

/// Gives the guard each call's last result, and returns its warnings.
pub(super) fn observe(
    guard: &mut GuardState,
    policy: &Policy,
    calls: &[PlannedCall],
    results: &[Accepted],
) -> Vec<Ruling> {
    let Some(time_ms) = results.iter().map(|accepted| accepted.time_ms).max() else { return Vec::new() };
    let is_blocked = |call: &PlannedCall| matches!(call.decision, Decision::Refuse { reason: Refusal::Loop, .. });
    let not_blocked = calls.iter().zip(results).enumerate().filter(|(_, (call, _))| !is_blocked(call));
    let observations: Vec<_> = not_blocked
        .filter_map(|(position, (call, Accepted { result, digest, .. }))| {
            Some((position, guard.read(policy, &call.attempt(), &Returned::new(result, *digest))?))
        })
        .collect();

    let end = RoundEnd { time_ms, had_block: calls.iter().any(is_blocked), ..RoundEnd::default() };
    let findings = guard.take_in(observations.iter().map(|(position, observation)| (*position, observation)), end);
    guard.keep();
    let warnings = findings.map(|findings| guard.warnings(policy, &findings)).unwrap_or_default();
    warnings.iter().map(|it| it.judgement.to_ruling(it.position, Some(&calls[it.position].attempt()))).collect()
}
