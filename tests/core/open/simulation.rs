//! A host that does everything in any order, and a world that knows what really ran.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sig::{
    Batch, Call, Cancel, Context, Effect, ErrorKind, EventKind, GateAnswer, InvocationId, Outcome, Round, RoundOptions,
    Status, Step, ToolResult,
};

use super::support::*;

const TOOLS: &[&str] = &["read", "write", "put", "send", "a_read", "a_write", "a_write", "b_write", "missing"];
const ANSWERS: &[&str] = &["allow", "allow", "allow", "allow", "hold", "hold", "refuse", "override", "change"];
const CHANGED: &str = r#"{"changed":true}"#;

#[derive(Clone, Debug)]
enum Act {
    Add {
        tool: &'static str,
        argument: u8,
        answer: &'static str,
    },
    Seal,
    Step,
    Decide(Index, &'static str),
    /// A handler begins its next call, or answers the one that it has begun, however late.
    Work(Index),
    Retry(Index),
    /// A handler that was told to stop breaks off its first call, and says that it is cancelled.
    BreakOff(Index),
    /// A handler returns early. If it was told to stop, its call in flight goes on without it, as on a server.
    Quit {
        handler: Index,
        reports_skipped: bool,
    },
    /// Such a call ends, unheard.
    Fizzle(Index),
    Abandon(Index),
    Wait {
        minutes: u32,
    },
    Interrupt,
    Cancel,
    /// The round is saved, the process dies with all that it runs, and another goes on.
    Restart,
    /// The host finishes the round as it is.
    Finish,
}

fn act() -> impl Strategy<Value = Act> {
    let any_of = any::<Index>;
    prop_oneof![
        24 => (select(TOOLS), 0..2_u8, select(ANSWERS)).prop_map(|(tool, argument, answer)| Act::Add { tool, argument, answer }),
        1 => Just(Act::Seal),
        30 => Just(Act::Step),
        10 => (any_of(), select(ANSWERS)).prop_map(|(call, answer)| Act::Decide(call, answer)),
        24 => any_of().prop_map(Act::Work),
        2 => any_of().prop_map(Act::Retry),
        6 => any_of().prop_map(Act::BreakOff),
        6 => (any_of(), any::<bool>()).prop_map(|(handler, reports_skipped)| Act::Quit { handler, reports_skipped }),
        1 => any_of().prop_map(Act::Fizzle),
        2 => any_of().prop_map(Act::Abandon),
        10 => select(&[5, 25, 70][..]).prop_map(|minutes| Act::Wait { minutes }),
        1 => select(vec![Act::Interrupt, Act::Cancel, Act::Finish]),
        2 => Just(Act::Restart),
    ]
}

fn gate_answer(name: &str) -> GateAnswer {
    match name {
        "hold" => GateAnswer::hold(),
        "refuse" => GateAnswer::refuse("no"),
        "override" => GateAnswer::override_block(),
        "change" => GateAnswer::allow().with_args(CHANGED),
        _ => GateAnswer::allow(),
    }
}

/// The code that runs one batch.
struct Handler {
    batch: Batch,
    /// How many of the calls it has answered.
    done: usize,
    is_in_call: bool,
    was_told_to_stop: bool,
}

struct World {
    context: Context,
    round: Round,
    max_parallel: usize,
    cancel: Cancel,
    heard: Heard,
    /// The host's latest answer about each call.
    answers: Vec<&'static str>,
    ids: BTreeMap<usize, InvocationId>,
    handlers: Vec<Handler>,
    handed_out: BTreeSet<usize>,
    begun: BTreeSet<usize>,
    /// Barriers that run though their handlers have returned.
    orphans: Vec<usize>,
    /// Calls whose answers were accepted while nothing had told them to stop.
    answered_in_time: BTreeSet<usize>,
}

fn options(max_parallel: usize, cancel: &Cancel, heard: &Heard) -> RoundOptions {
    let options = RoundOptions::default().at(0).with_max_parallel(max_parallel).with_cancel(cancel);
    let mut options = options.with_timeout(HOUR + HOUR / 120);
    (options.grace, options.total_timeout) = (Some(HOUR / 3 + HOUR / 120), Some(HOUR * 12));
    heard.observing(options.with_gate(|call| gate_answer(&call.id)))
}

impl World {
    fn new(context: Context, max_parallel: usize) -> Self {
        let (cancel, heard) = (Cancel::new(), Heard::default());
        Self {
            round: context.open(Some(&host_view()), &options(max_parallel, &cancel, &heard)).unwrap(),
            context,
            max_parallel,
            cancel,
            heard,
            answers: Vec::new(),
            ids: BTreeMap::new(),
            handlers: Vec::new(),
            handed_out: BTreeSet::new(),
            begun: BTreeSet::new(),
            orphans: Vec::new(),
            answered_in_time: BTreeSet::new(),
        }
    }

    fn perform(&mut self, act: &Act) {
        let handler = |which: &Index| (!self.handlers.is_empty()).then(|| which.index(self.handlers.len()));
        match act {
            Act::Add { tool, argument, answer } => self.add(tool, *argument, answer),
            Act::Seal => self.round.seal(),
            Act::Step => drop(self.step()),
            Act::Decide(which, answer) => {
                let held = self.held();
                if !held.is_empty() {
                    self.decide(*which.get(&held), answer);
                }
            }
            Act::Work(which) => handler(which).into_iter().for_each(|handler| self.work(handler)),
            Act::Retry(which) => handler(which).into_iter().for_each(|handler| self.retry(handler)),
            Act::BreakOff(which) => handler(which).into_iter().for_each(|handler| self.break_off(handler)),
            Act::Quit { handler: which, reports_skipped } => {
                handler(which).into_iter().for_each(|handler| self.quit(handler, *reports_skipped));
            }
            Act::Fizzle(which) if !self.orphans.is_empty() => {
                self.orphans.remove(which.index(self.orphans.len()));
            }
            Act::Abandon(which) if !self.answers.is_empty() => {
                drop(self.round.abandon(which.index(self.answers.len()), ""))
            }
            Act::Fizzle(_) | Act::Abandon(_) => {}
            Act::Wait { minutes } => {
                self.round.advance(HOUR / 60 * *minutes);
                self.hear_stops();
            }
            Act::Interrupt => {
                self.round.interrupt("escape");
                self.hear_stops();
            }
            Act::Cancel => self.cancel.trip(),
            Act::Restart => self.restart(),
            Act::Finish => drop(self.round.finish()),
        }
        for index in 0..self.answers.len() {
            if let Some(call) = self.round.call(index) {
                assert_eq!(*self.ids.entry(index).or_insert(call.invocation.id), call.invocation.id);
            }
        }
    }

    fn add(&mut self, tool: &str, argument: u8, answer: &'static str) {
        match self.round.add(&Call::new(tool, &argument.to_string()).with_id(answer)) {
            Ok(index) => {
                assert_eq!(index, self.answers.len());
                self.answers.push(answer);
            }
            Err(error) => assert!(error.message().contains("sealed"), "{error}"),
        }
    }

    fn held(&self) -> Vec<usize> {
        (0..self.answers.len()).filter(|&index| self.round.call(index).is_some_and(|call| call.held)).collect()
    }

    fn decide(&mut self, index: usize, answer: &'static str) {
        self.round.decide(index, &gate_answer(answer)).unwrap();
        self.answers[index] = answer;
    }

    fn hear_stops(&mut self) {
        while matches!(self.step(), Step::Stop { .. }) {}
    }

    fn step(&mut self) -> Step {
        let step = self.round.step();
        match &step {
            Step::Run { batch, .. } => self.check_and_take(batch),
            Step::Stop { batch, .. } => {
                let handler = self.handlers.iter_mut().find(|handler| handler.batch.calls == batch.calls);
                assert!(!std::mem::replace(&mut handler.unwrap().was_told_to_stop, true));
            }
            Step::Held { calls, .. } => assert_eq!(*calls, self.held()),
            _ => {}
        }
        step
    }

    fn check_and_take(&mut self, batch: &Batch) {
        assert!(!self.cancel.is_tripped());
        for &index in &batch.calls {
            assert!(self.handed_out.insert(index), "call {index} runs twice");
            assert!(!["hold", "refuse"].contains(&self.answers[index]), "call {index} was not allowed");
            let has_changed_args = *self.round.call(index).unwrap().invocation.args == *CHANGED.as_bytes();
            assert_eq!(has_changed_args, self.answers[index] == "change");
        }
        let in_time: Vec<_> = self.handlers.iter().filter(|handler| !handler.was_told_to_stop).collect();
        assert!(in_time.len() < self.max_parallel && in_time.iter().all(|other| other.batch.wave == batch.wave));
        if batch.ordered {
            let may_write = |other: &Handler| other.batch.ordered && other.done < other.batch.calls.len();
            assert!(self.orphans.is_empty() && !self.handlers.iter().any(may_write), "two barriers overlap");
            assert_eq!(self.handed_out.last(), batch.calls.last(), "a later call has overtaken a barrier");
        }
        self.handlers.push(Handler { batch: batch.clone(), done: 0, is_in_call: false, was_told_to_stop: false });
    }

    fn work(&mut self, which: usize) {
        let handler = &mut self.handlers[which];
        let Some(&index) = handler.batch.calls.get(handler.done) else { return self.quit(which, false) };
        handler.is_in_call = !handler.is_in_call;
        if handler.is_in_call {
            self.begun.insert(index);
            return;
        }
        handler.done += 1;
        match self.round.complete(index, ToolResult::ok("the same as ever")) {
            Ok(()) if !handler.was_told_to_stop => drop(self.answered_in_time.insert(index)),
            Ok(()) => {}
            Err(error) => assert_eq!(error.kind(), ErrorKind::Answered),
        }
    }

    fn retry(&mut self, which: usize) {
        let handler = &mut self.handlers[which];
        if handler.is_in_call {
            let retried = self.round.retry(handler.batch.calls[handler.done], ToolResult::error("busy")).is_ok();
            assert!(!retried || !(handler.was_told_to_stop || self.cancel.is_tripped()));
            if !retried {
                (handler.is_in_call, handler.done) = (false, handler.done + 1);
            }
        }
    }

    fn break_off(&mut self, which: usize) {
        let handler = &mut self.handlers[which];
        if handler.was_told_to_stop && handler.is_in_call && handler.done == 0 {
            let _ = self.round.complete(handler.batch.calls[0], ToolResult::new(Status::Cancelled, "broken off"));
            (handler.is_in_call, handler.done) = (false, 1);
        }
    }

    fn quit(&mut self, which: usize, reports_skipped: bool) {
        let Handler { batch, done, is_in_call, was_told_to_stop } = self.handlers.remove(which);
        if is_in_call && was_told_to_stop && batch.ordered {
            self.orphans.push(batch.calls[done]);
        }
        for &skipped in batch.calls.iter().skip(done + usize::from(is_in_call)).filter(|_| reports_skipped) {
            let _ = self.round.complete(skipped, ToolResult::new(Status::Cancelled, "skipped"));
        }
        self.round.end_batch(&batch, Some("quit")).unwrap();
    }

    fn restart(&mut self) {
        let Ok(saved) = self.round.suspend() else { return assert!(self.round.outcome().is_some()) };
        self.cancel = Cancel::new();
        let options = options(self.max_parallel, &self.cancel, &self.heard);
        (self.context, self.round) = Round::restore(saved, Some(&host_view()), &options).unwrap();
        self.handlers.clear();
        self.orphans.clear();
    }

    /// Behaves well from here on, which must bring the round to its end.
    fn wind_up(&mut self) -> Outcome {
        self.round.seal();
        loop {
            match self.step() {
                Step::Done => return self.round.finish().clone(),
                Step::Held { calls, .. } => self.decide(calls[0], "allow"),
                Step::Wait { .. } => self.work(0),
                _ => {}
            }
        }
    }

    fn check(&self, outcome: &Outcome) {
        assert_eq!(outcome.results().len(), self.answers.len());
        let events = self.heard.events();
        for (index, (call, result)) in outcome.calls().iter().zip(outcome.results()).enumerate() {
            let changes_things = call.effect != Effect::Read;
            if self.begun.contains(&index) && changes_things {
                assert!(![Status::Cancelled, Status::Refused].contains(&result.status), "call {index} ran: {result:?}");
            }
            if !self.handed_out.contains(&index) && !result.from_cache {
                assert!([Status::Cancelled, Status::Refused].contains(&result.status), "call {index} did not run");
            }
            if !result.from_cache {
                assert_eq!(result.status == Status::Ok, self.answered_in_time.contains(&index));
            }
            assert!(!call.held);

            let about_call = || events.iter().filter(|event| event.index == index && event.kind != EventKind::Ruling);
            let started = self.handed_out.contains(&index).then_some(EventKind::Started);
            let expected = [Some(EventKind::Planned), started, Some(EventKind::Ended)];
            assert!(about_call().map(|event| event.kind).eq(expected.into_iter().flatten()), "call {index}");
            assert_eq!(about_call().next_back().unwrap().result.as_ref(), Some(result));
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_call_is_answered_once_and_truly_whatever_happens(
        rounds in prop::collection::vec(prop::collection::vec(act(), 0..60), 1..12),
        max_parallel in 1..4_usize,
    ) {
        // Low thresholds bring blocks and stops into these short runs.
        let mut context = context_with(|options| options.guard = quick_to_block());
        for acts in rounds {
            let mut world = World::new(context, max_parallel);
            acts.iter().for_each(|act| world.perform(act));
            let outcome = world.wind_up();
            world.check(&outcome);
            context = world.context;
            let last_record = context.history().pop().map(|record| record.invocation.id);
            if let Some(last) = outcome.calls().len().checked_sub(1) {
                prop_assert_eq!(last_record, outcome.invocation(last).map(|invocation| invocation.id));
            }
        }
    }
}
