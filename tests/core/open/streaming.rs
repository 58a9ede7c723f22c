use std::sync::{Mutex, mpsc};
use std::thread;

use proptest::prelude::*;
use proptest::sample::select;
use sig::{
    Call, Context, Effect, ErrorKind, GateAnswer, Job, Outcome, Registry, Round, RoundOptions, Status, Step,
    ToolResult, Verdict,
};

use super::support::*;

fn open(context: &Context) -> Round {
    context.open(Some(&host_view()), &RoundOptions::default().with_max_parallel(4)).unwrap()
}

fn add(round: &Round, line: &str) -> usize {
    round.add(&calls(&[line])[0]).unwrap()
}

#[test]
fn a_read_runs_while_the_response_is_still_arriving() {
    let (registry, (ran, has_run)) = (Registry::new(), mpsc::channel());
    let ran = Mutex::new(ran);
    let read = move |job: &Job| {
        ran.lock().unwrap().send(()).unwrap();
        echo(job)
    };
    registry.register(tool("read").with_effect(Effect::Read), read).unwrap();
    for max_parallel in [1, 4] {
        let options = RoundOptions::default().with_max_parallel(max_parallel);
        let round = Context::default().open(Some(&registry.all()), &options).unwrap();
        thread::scope(|scope| {
            let driver = scope.spawn(|| round.run().unwrap());
            for line in ["read 1", "read 2"] {
                add(&round, line);
                has_run.recv().unwrap();
            }
            assert_eq!(round.run().unwrap_err().kind(), ErrorKind::Busy);
            add(&round, "read 1");
            round.seal();
            assert!(driver.join().unwrap().is_empty());
        });
        assert_eq!(texts(round.finish()), ["1", "2", "1"]);
        assert!(has_run.try_recv().is_err(), "the third call shares the result of the first");
    }
}

#[test]
fn a_late_call_waits_for_the_barrier_before_it() {
    let round = open(&Context::default());
    add(&round, "a_write 1");
    let first = next_batch(&round);
    add(&round, "a_write 2");
    add(&round, "read");
    assert!(matches!(round.step(), Step::Wait { limit: None, .. }));
    round.end_batch(&first, None).unwrap();
    assert_eq!((next_batch(&round).calls, &round.batches()[0].calls), (vec![1], &vec![0, 1]));
}

#[test]
fn a_list_of_calls_that_was_read_does_not_change() {
    let round = open(&Context::default());
    add(&round, "read 1");
    let before = round.calls();
    add(&round, "read 2");
    assert_eq!((before.len(), round.calls().len()), (1, 2));
}

#[test]
fn a_sealed_round_takes_no_call() {
    let context = Context::default();
    let round = plan(&context, &["read"]);
    assert!(round.add(&Call::new("read", "2")).unwrap_err().message().contains("sealed"));
    assert_eq!(round.finish().results().len(), 1);
}

#[test]
fn a_call_that_comes_after_an_interruption_is_answered_too() {
    let round = open(&Context::default());
    round.interrupt("the user pressed escape");
    assert!(round.run().unwrap().is_empty());
    add(&round, "send");
    assert_eq!(texts(round.finish()), ["The call was cancelled before it started: the user pressed escape."]);
}

#[test]
fn a_response_that_the_guard_will_stop_starts_nothing() {
    let context = context_with(|options| options.guard = quick_to_block());
    repeat_until(&context, "read 1", Verdict::Block);
    let round = open(&context);
    add(&round, "read 2");
    assert!(matches!(round.step(), Step::Wait { .. }));
    assert_eq!(add(&round, "read 1"), 1);
    assert_eq!((statuses(round.finish()), round.verdict()), (vec![Status::Refused; 2], Verdict::Stop));
}

/// All of a finished round but its random ids.
fn describe(round: &Round) -> String {
    let outcome: &Outcome = round.finish();
    let plan: Vec<_> = outcome.calls().iter().map(|it| (&it.decision, &it.warning, &it.invocation.args)).collect();
    let batches: Vec<_> = round.batches().iter().map(|it| (it.wave, &it.calls, it.ordered, it.source())).collect();
    format!("{plan:?} {batches:?} {:?} {:?} {:?}", outcome.results(), outcome.rulings(), outcome.notice())
}

const LINES: &[&str] = &[
    "read 1",
    "read 1",
    "read 2",
    "put 1",
    "write 1",
    "send 1",
    "a_read 1",
    "a_read 2",
    "a_write 1",
    "b_read 1",
    "raed",
    "read {",
    "poll 1",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_streamed_response_fares_as_a_whole_one(
        responses in prop::collection::vec(prop::collection::vec((select(LINES), any::<bool>()), 0..7), 1..14),
    ) {
        let gate = |call: &sig::PlannedCall| match &*call.invocation.tool {
            "put" => GateAnswer::hold(),
            "b_read" => GateAnswer::refuse("not that"),
            _ => GateAnswer::allow(),
        };
        let (view, options) = (host_view(), RoundOptions::default().at(0).with_max_parallel(3).with_gate(gate));
        let [whole, streamed] = [(); 2].map(|()| context_with(|options| options.guard = quick_to_block()));
        for response in responses {
            let lines: Vec<_> = response.iter().map(|(line, _)| *line).collect();
            let rounds = [whole.plan(Some(&view), &calls(&lines), &options)?, streamed.open(Some(&view), &options)?];
            for (line, runs_at_once) in response {
                add(&rounds[1], line);
                if runs_at_once {
                    echo_all(&rounds[1]);
                }
            }
            for round in &rounds {
                round.seal();
                echo_all(round);
                while let Step::Held { calls, .. } = round.step() {
                    round.decide(calls[0], &GateAnswer::allow())?;
                    echo_all(round);
                }
            }
            prop_assert_eq!(describe(&rounds[0]), describe(&rounds[1]));
        }
    }
}

#[test]
fn only_the_first_unknown_tools_get_near_names_however_they_arrive() {
    let lines = ["raed"; 20];
    let round = open(&Context::default());
    for line in lines {
        add(&round, line);
    }
    assert_eq!(texts(round.finish()), texts(plan(&Context::default(), &lines).finish()));
}

#[test]
fn a_batch_runs_once_through_its_registered_code() {
    let registry = Registry::new();
    registry.register(tool("write"), |_: &Job| ToolResult::ok("written")).unwrap();
    let round = Context::default().plan(Some(&registry.all()), &calls(&["write"]), &RoundOptions::default()).unwrap();
    let planned = round.batches()[0].clone();
    assert_eq!(round.run_batch(&planned).unwrap_err().kind(), ErrorKind::InvalidArgument);
    let batch = next_batch(&round);
    round.run_batch(&batch).unwrap();
    assert_eq!(round.run_batch(&batch).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(texts(round.finish()), ["written"]);
}
