use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use sig::{
    Call, Context, Effect, ErrorKind, EventKind, GateAnswer, Job, Registry, Round, RoundOptions, Status, Step,
    ToolResult, Verdict,
};

use super::support::*;

#[test]
fn the_observer_follows_each_call() {
    let heard = Heard::default();
    let lines = ["read", "missing", "read", "send", "write"];
    let round = plan_with(&Context::default(), &lines, &heard.observing(holding("send")));
    assert_eq!(heard.take(), "Planned 0, Planned 1, Ended 1, Planned 2, Planned 3, Planned 4");
    echo_all(&round);
    assert_eq!(heard.take(), "Started 0, Ended 0, Ended 2");
    round.decide(3, &GateAnswer::refuse("")).unwrap();
    assert_eq!(heard.take(), "Ended 3");
    drop(round);
    assert_eq!(heard.take(), "Ended 4");
}

#[test]
fn every_ruling_is_heard_with_the_providers_id() {
    let (context, heard) = (Context::default(), Heard::default());
    let (options, mut given) = (heard.observing(RoundOptions::default()), Vec::new());
    for _ in 0..10 {
        let round = context.plan(Some(&host_view()), &[Call::new("read", "1").with_id("toolu_1")], &options).unwrap();
        echo_all(&round);
        given.extend_from_slice(round.finish().rulings());
    }
    let events = heard.events();
    assert_eq!(events.iter().filter_map(|event| event.ruling.clone()).collect::<Vec<_>>(), given);
    for verdict in [Verdict::Warn, Verdict::Block, Verdict::Stop] {
        assert!(given.iter().any(|ruling| ruling.verdict == verdict));
    }
    assert!(events.iter().all(|event| event.call.id == "toolu_1"));
}

#[test]
fn events_of_parallel_calls_come_singly_and_a_start_is_heard_before_its_tool_runs() {
    let (registry, started) = (Registry::new(), Arc::new(Mutex::new(Vec::new())));
    let heard_of = started.clone();
    let read = move |job: &Job| ToolResult::ok(heard_of.lock().unwrap().contains(&job.index()).to_string());
    registry.register(tool("read").with_effect(Effect::Read), read).unwrap();

    let (is_observing, overlapped) = (AtomicBool::new(false), Arc::new(AtomicBool::new(false)));
    let saw_overlap = overlapped.clone();
    let options = RoundOptions::default().with_max_parallel(4).with_observer(move |event| {
        saw_overlap.fetch_or(is_observing.swap(true, SeqCst), SeqCst);
        std::thread::yield_now();
        if event.kind == EventKind::Started {
            started.lock().unwrap().push(event.index);
        }
        is_observing.store(false, SeqCst);
    });
    let args: Vec<_> = (0..200).map(|number: u32| number.to_string()).collect();
    let reads: Vec<_> = args.iter().map(|args| Call::new("read", args)).collect();
    assert_eq!(texts(&Context::default().dispatch(&registry.all(), &reads, &options).unwrap()), ["true"; 200]);
    assert!(!overlapped.load(SeqCst));
}

#[test]
fn an_observer_can_call_off_a_call_that_is_about_to_run() {
    let this_round = Arc::new(OnceLock::<Weak<Round>>::new());
    let handle = this_round.clone();
    let options = RoundOptions::default().with_observer(move |event| {
        if event.kind == EventKind::Started {
            handle.get().unwrap().upgrade().unwrap().interrupt("the round could not be saved");
        }
    });
    let round = Arc::new(plan_with(&Context::default(), &["a_write 1", "a_write 2", "send"], &options));
    this_round.set(Arc::downgrade(&round)).unwrap();
    assert!(matches!(round.step(), Step::Done));
    assert_eq!(texts(round.finish()), ["The call was cancelled before it started: the round could not be saved."; 3]);
}

#[test]
fn an_observer_can_call_off_a_call_that_the_host_starts() {
    let round = plan_observed(&["send"], RoundOptions::default(), |round, _| round.interrupt("not saved"));
    assert_eq!(round.start(0).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(texts(round.finish()), ["The call was cancelled before it started: not saved."]);
}

#[test]
fn a_slow_observer_takes_none_of_a_calls_time() {
    let round = plan_observed(&["send"], RoundOptions::default().with_timeout(HOUR), |round, _| round.advance(HOUR));
    assert_eq!(echo_all(&round), [0]);
    assert_eq!(statuses(round.finish()), [Status::Ok]);
}

#[test]
fn a_timeout_can_be_told_from_an_interruption() {
    let heard = Heard::default();
    let round =
        plan_with(&Context::default(), &["read", "send"], &heard.observing(Default::default()).with_timeout(HOUR));
    let read = next_batch(&round);
    round.advance(HOUR);
    round.end_batch(&read, None).unwrap();
    next_batch(&round);
    round.interrupt("");
    round.finish();
    let ends = heard.events().into_iter().filter(|event| event.kind == EventKind::Ended);
    assert!(ends.map(|event| event.timed_out).eq([true, false]));
}

#[test]
fn an_observer_that_panics_costs_no_result() {
    let options = RoundOptions::default().with_observer(|_| panic!("the exporter is down"));
    assert_eq!(statuses(&play(&Context::default(), &["read", "write"], &options)), [Status::Ok; 2]);
}
