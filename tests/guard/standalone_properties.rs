//! The standalone guard against rounds, on any run, and however a host delivers the calls.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sig::{ErrorKind, Guard, GuardCall, GuardOptions, Ruling, Status, Verdict};

use super::agent::{Agent, Step};
use super::runs::*;

/// The ways in which a host may depart from checking all calls once, and then observing them once and in order.
#[derive(Clone, Copy, Debug, Default)]
struct Habits {
    /// Results arrive in any order, and also before later calls are checked.
    shuffles: bool,
    /// Any earlier check or observation comes again at any time.
    repeats: bool,
    /// The guard is saved and restored between any two steps.
    restores: bool,
    leaves_out_ids: bool,
    /// A call that is cancelled is never observed.
    drops_cancellations: bool,
    /// A refusal is observed, as the call's error.
    echoes_refusals: bool,
}

/// What the guard said about one response.
#[derive(Debug, Default)]
struct Heard {
    refusals: Vec<Option<Ruling>>,
    notices: Vec<String>,
}

#[derive(Clone)]
struct Delivery {
    step: Step,
    id: String,
    response: String,
    time_ms: u64,
    is_result: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Reply {
    Checked(Option<Ruling>),
    Observed(Option<String>),
}

struct Host {
    guard: Guard,
    habits: Habits,
    random: TestRng,
    /// All that was delivered since the last user message, with the replies.
    log: Vec<(Delivery, Reply)>,
    now_ms: u64,
}

impl Host {
    fn play(options: &GuardOptions, habits: Habits, seed: [u8; 32], run: &[Event]) -> Vec<Heard> {
        let (guard, random) = (Guard::new(options.clone()).unwrap(), TestRng::from_seed(RngAlgorithm::ChaCha, &seed));
        let mut host = Self { guard, habits, random, log: Vec::new(), now_ms: 0 };
        let play_one = |(number, event): (usize, &Event)| {
            match event {
                Event::Round(steps) => return host.respond(number, steps),
                Event::Pause(ms) => host.now_ms += ms,
                Event::User => (host.guard.note_user_message(), host.log.clear()).0,
                Event::Compaction => host.guard.note_compaction(),
            }
            Heard::default()
        };
        run.iter().enumerate().map(play_one).collect()
    }

    fn pick(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn respond(&mut self, number: usize, steps: &[Step]) -> Heard {
        let (mut heard, mut running) = (Heard::default(), Vec::new());
        while heard.refusals.len() < steps.len() || !running.is_empty() {
            let index = heard.refusals.len();
            let is_results_turn = !running.is_empty() && self.habits.shuffles && self.pick(2) == 0;
            if index == steps.len() || is_results_turn {
                let next = if self.habits.shuffles { self.pick(running.len()) } else { 0 };
                let Reply::Observed(notice) = self.deliver(running.remove(next)) else { unreachable!() };
                heard.notices.extend(notice);
                continue;
            }
            let id = if self.habits.leaves_out_ids { String::new() } else { format!("call_{index}") };
            let (step, response) = (steps[index].clone(), format!("r{number}"));
            let mut delivery = Delivery { step, id, response, time_ms: self.now_ms, is_result: false };
            let Reply::Checked(refusal) = self.deliver(delivery.clone()) else { unreachable!() };
            let is_observed = match &refusal {
                Some(refusal) => {
                    delivery.step.result = sig::ToolResult::error(&refusal.message);
                    self.habits.echoes_refusals
                }
                None => !(self.habits.drops_cancellations && delivery.step.result.status == Status::Cancelled),
            };
            running.extend(is_observed.then_some(Delivery { is_result: true, ..delivery }));
            heard.refusals.push(refusal);
        }
        heard
    }

    fn deliver(&mut self, delivery: Delivery) -> Reply {
        let reply = self.send(&delivery);
        self.log.push((delivery, reply.clone()));
        while self.habits.repeats && self.pick(2) == 0 {
            let reach = if self.pick(2) == 0 { self.log.len() } else { self.log.len().min(3) };
            let back = self.pick(reach);
            let (earlier, reply) = self.log[self.log.len() - 1 - back].clone();
            assert_eq!(self.send(&earlier), reply, "a repetition gets the same answer");
        }
        reply
    }

    fn send(&mut self, Delivery { step, id, response, time_ms, is_result }: &Delivery) -> Reply {
        if self.habits.restores && self.pick(3) == 0 {
            let snapshot = self.guard.snapshot().unwrap();
            self.guard = Guard::restore(&snapshot).unwrap();
            assert_eq!(self.guard.snapshot().unwrap(), snapshot);
        }
        let call = step.guard_call().with_id(id).with_response(response).at(*time_ms);
        match is_result {
            true => Reply::Observed(self.guard.observe(&call, &step.result).unwrap()),
            false => Reply::Checked(self.guard.check(&call).unwrap()),
        }
    }
}

/// The run as it happened in rounds, where equal reads share one result, and the rulings of each event.
fn play_in_rounds(options: &GuardOptions, run: &[Event]) -> (Vec<Event>, Vec<Vec<Ruling>>) {
    let mut agent = Agent::with(options.clone());
    let play_one = |event: &Event| {
        let Event::Round(steps) = event else {
            return (event.clone(), play(&mut agent, std::slice::from_ref(event)).concat());
        };
        let (outcome, mut steps) = (agent.round(steps), steps.clone());
        for (step, result) in steps.iter_mut().zip(outcome.results()).filter(|(_, result)| result.from_cache) {
            step.result = result.clone();
        }
        (Event::Round(steps), outcome.rulings().to_vec())
    };
    run.iter().map(play_one).unzip()
}

/// Asserts that a host with these habits is refused what rounds are, and gets at least their warnings.
fn assert_same_as_rounds(options: &GuardOptions, habits: Habits, seed: [u8; 32], run: &[Event]) {
    let (run, in_rounds) = play_in_rounds(options, run);
    for ((event, rulings), heard) in run.iter().zip(in_rounds).zip(Host::play(options, habits, seed, &run)) {
        let Event::Round(steps) = event else { continue };
        let essence = |ruling: &Ruling| (ruling.verdict, ruling.rule, ruling.count, ruling.message.clone());
        let refusals: Vec<_> = heard.refusals.iter().map(|refusal| refusal.as_ref().map(essence)).collect();
        if let Some(stop) = rulings.iter().find(|ruling| ruling.verdict == Verdict::Stop) {
            // A stop cannot reach back to the calls that were checked before the one that earned it.
            let let_run = refusals.iter().take_while(|refusal| refusal.is_none()).count();
            assert!(let_run < steps.len(), "{refusals:?}");
            assert!(refusals[let_run..].iter().all(|refusal| *refusal == Some(essence(stop))), "{refusals:?}");
            continue;
        }
        let block_of = |call| rulings.iter().find(|it| it.call == call && it.verdict == Verdict::Block).map(essence);
        assert_eq!(refusals, (0..steps.len()).map(block_of).collect::<Vec<_>>());

        let is_observed = |(step, refusal): (&Step, &Option<_>)| match refusal {
            Some(_) => habits.echoes_refusals,
            None => !(habits.drops_cancellations && step.result.status == Status::Cancelled),
        };
        if steps.iter().zip(&refusals).any(is_observed) {
            for warning in rulings.iter().filter(|ruling| ruling.verdict == Verdict::Warn) {
                let is_given = heard
                    .notices
                    .iter()
                    .any(|notice| without_quotes(notice).contains(&without_quotes(&warning.message)));
                assert!(is_given, "{warning:?} is not among {:?}", heard.notices);
            }
        }
    }
}

/// A message without its quotes and counts. A warning that comes before the response is complete may differ in those.
fn without_quotes(message: &str) -> String {
    let message = message.replace("one of your latest calls", "``").replace("one of your tools", "``");
    message.split('`').step_by(2).flat_map(str::chars).filter(|next| !next.is_ascii_digit()).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn call_by_call_it_refuses_what_rounds_refuse(
        (run, options) in (varied_runs(), options()),
        (leaves_out_ids, drops_cancellations) in any::<(bool, bool)>(),
    ) {
        // Without ids, nothing tells which of two equal calls is the one that was never observed.
        let habits = Habits { leaves_out_ids, drops_cancellations: drops_cancellations && !leaves_out_ids, ..Habits::default() };
        assert_same_as_rounds(&options, habits, [0; 32], &run);
    }

    #[test]
    fn the_order_of_parallel_results_changes_no_refusal(run in varied_runs(), options in options(), seed: [u8; 32]) {
        assert_same_as_rounds(&options, Habits { shuffles: true, ..Habits::default() }, seed, &run);
    }

    #[test]
    fn repeating_any_check_or_observation_changes_nothing(run in varied_runs(), options in options(), seed: [u8; 32]) {
        assert_same_as_rounds(&options, Habits { repeats: true, ..Habits::default() }, seed, &run);
    }

    #[test]
    fn calls_without_a_response_are_judged_as_rounds_of_one(run in varied_runs(), options in options(), has_ids: bool) {
        let (guard, mut agent) = (Guard::new(options.clone()).unwrap(), Agent::with(options));
        let steps = run.iter().flat_map(|event| if let Event::Round(steps) = event { &steps[..] } else { &[] });
        for (number, step) in steps.enumerate() {
            let id = if has_ids { number.to_string() } else { String::new() };
            let (call, outcome) = (step.guard_call().with_id(&id).at(0), agent.round(std::slice::from_ref(step)));
            match guard.check(&call).unwrap() {
                Some(refusal) => prop_assert_eq!(Some(&refusal), outcome.rulings().first()),
                None => prop_assert_eq!(guard.observe(&call, &step.result).unwrap(), outcome.notice().map(str::to_owned)),
            }
        }
    }
}

// Saving and restoring is slow in a debug build, so these have fewer cases.
proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_snapshot_between_any_two_steps_changes_nothing(run in varied_runs(), options in options(), seed: [u8; 32]) {
        assert_same_as_rounds(&options, Habits { restores: true, ..Habits::default() }, seed, &run);
    }

    #[test]
    fn all_habits_together_change_no_refusal(run in varied_runs(), options in options(), seed: [u8; 32]) {
        let habits = Habits { shuffles: true, repeats: true, restores: true, echoes_refusals: true, ..Habits::default() };
        assert_same_as_rounds(&options, habits, seed, &run);
    }

    #[test]
    fn a_snapshot_with_wrong_characters_is_refused_or_harmless(
        run in varied_runs(),
        damage in proptest::collection::vec((any::<proptest::sample::Index>(), "[A-Za-z0-9+/]"), 20),
    ) {
        let steps: Vec<_> = run.iter().flat_map(|event| if let Event::Round(steps) = event { &steps[..] } else { &[] }).collect();
        let play = |guard: &Guard| {
            for (number, step) in steps.iter().enumerate() {
                let (id, response) = (number.to_string(), (number / 3).to_string());
                let call: GuardCall<'_> = step.guard_call().with_id(&id).with_response(&response);
                guard.check(&call).unwrap();
                guard.observe(&call, &step.result).unwrap();
            }
        };
        let guard = Guard::default();
        play(&guard);
        for (place, wrong) in damage {
            let mut snapshot = guard.snapshot().unwrap();
            let at = place.index(snapshot.len());
            snapshot.replace_range(at..=at, &wrong);
            match Guard::restore(&snapshot) {
                Ok(restored) => play(&restored),
                Err(error) => prop_assert!(matches!(error.kind(), ErrorKind::Format | ErrorKind::Unsupported), "{error:?}"),
            }
        }
    }
}
