//! What holds for any run, with default options.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;
use sig::{Context, Effect, Status, ToolResult, Verdict};

use super::agent::*;
use super::runs::*;

const ORDINARY: &[Effect] = &[Effect::Unknown, Effect::Read, Effect::Write];
const ANSWERED: &[Status] = &[Status::Ok, Status::Error];

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(members) => members.values_mut().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_run_whose_results_share_no_content_gets_no_verdict(
        rounds in vec(vec((steps(ORDINARY, ANSWERED), any::<u64>(), 1..9usize), 1..4), 1..60),
    ) {
        let mut agent = Agent::new();
        for round in rounds {
            let unique = |(step, seed, lines): (Step, u64, usize)| {
                let text: String = (0..lines).map(|line| format!("w{seed:x}w{line}\n")).collect();
                Step { result: ToolResult::new(step.result.status, text), ..step }
            };
            prop_assert_eq!(agent.round(&round.into_iter().map(unique).collect::<Vec<_>>()).verdict(), Verdict::Proceed);
        }
    }

    #[test]
    fn any_endless_cycle_of_ordinary_calls_is_stopped(
        cycle in vec((steps(ORDINARY, ANSWERED), 0..40usize), 1..=32),
        width in 1..4usize,
    ) {
        let vary = |(old, n): (Step, usize)| step(&old.call.tool, format!("[{n}]"), old.result).with(old.call.effect.unwrap());
        let cycle: Vec<_> = cycle.into_iter().map(vary).collect();
        let mut agent = Agent::new();
        let mut rounds = cycle.chunks(width).cycle().take(3 * cycle.len() + 12);
        prop_assert!(rounds.any(|round| agent.round(round).verdict() == Verdict::Stop));
    }

    #[test]
    fn a_warning_precedes_every_block_and_a_block_every_stop(run in runs()) {
        let mut reached = Verdict::Proceed;
        for (event, rulings) in run.iter().zip(play(&mut Agent::new(), &run)) {
            let verdict = rulings.iter().map(|ruling| ruling.verdict).max().unwrap_or_default();
            prop_assert!(verdict as u8 <= reached as u8 + 1, "{verdict:?} after {reached:?}");
            reached = if matches!(event, Event::User) { Verdict::Proceed } else { reached.max(verdict) };
        }
    }

    #[test]
    fn a_refusal_depends_only_on_the_past(run in runs(), other in vec(steps(ANY_EFFECT, ANY_STATUS), 2)) {
        let Some(last) = run.iter().rposition(|event| matches!(event, Event::Round(_))) else { return Ok(()) };
        let mut changed = run.clone();
        if let Event::Round(steps) = &mut changed[last] {
            steps.iter_mut().zip(other).for_each(|(step, other)| step.result = other.result);
        }
        let [mut a, mut b] = [run, changed].map(|run| play(&mut Agent::new(), &run));
        for rulings in [&mut a, &mut b] {
            rulings[last].retain(|ruling| ruling.verdict > Verdict::Warn);
        }
        prop_assert_eq!(a, b);
    }

    #[test]
    fn a_restored_guard_answers_as_the_original(run in runs(), cut in any::<Index>()) {
        let (before, after) = run.split_at(cut.index(run.len()));
        let mut original = Agent::new();
        play(&mut original, before);
        let snapshot = original.context.snapshot().unwrap();
        let mut restored = Agent { context: Context::restore(&snapshot).unwrap(), now_ms: original.now_ms, ..Agent::new() };
        prop_assert_eq!(restored.context.snapshot().unwrap(), snapshot);
        prop_assert_eq!(play(&mut original, after), play(&mut restored, after));
    }

    #[test]
    fn damaged_evidence_is_refused_or_harmless(
        run in runs(),
        damage in vec((any::<Index>(), select(vec![0, 1, u32::MAX.into(), u64::MAX])), 1..6),
    ) {
        let mut agent = Agent::new();
        play(&mut agent, &run);
        let mut snapshot: Value = serde_json::from_str(&agent.context.snapshot().unwrap()).unwrap();
        let mut numbers = numbers(&mut snapshot["evidence"]);
        for (place, number) in damage {
            **place.get_mut(&mut numbers) = number.into();
        }
        match Context::restore(snapshot.to_string()) {
            Err(error) => prop_assert_eq!(error.kind(), sig::ErrorKind::Format),
            Ok(context) => {
                agent.context = context;
                play(&mut agent, &run);
                agent.context.note_user_message();
                prop_assert_eq!(agent.repeat(&list(), 4), "..wB");
            }
        }
    }
}
