//! Saving a round, and going on with it elsewhere.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use serde_json::{Value, json};
use sig::{
    Context, Effect, ErrorKind, Event, EventKind, Filter, GateAnswer, Guard, HostRun, Part, Registry, Round,
    RoundOptions, Status, Step, ToolResult, Verdict,
};

use super::support::*;

fn restore(saved: &str) -> (Context, Round) {
    Round::restore(saved, Some(&host_view()), &RoundOptions::default()).unwrap()
}

fn ids(round: &Round) -> Vec<sig::InvocationId> {
    round.calls().iter().map(|call| call.invocation.id).collect()
}

#[test]
fn a_held_round_goes_on_with_its_context_and_its_ids() {
    let context = context_with(|_| ());
    play(&context, &["read 0"], &RoundOptions::default());
    let round = plan_with(&context, &["read 1", "read 1", "missing", "send 2", "read 3"], &holding("send"));
    round.retry(0, ToolResult::error("busy")).unwrap();
    let binary = ToolResult::ok(b"\xff").with_part(Part::new([0, 159], "image/png")).with_state("page 1");
    round.complete(0, binary.clone().with_duration(HOUR)).unwrap();

    let (restored_context, restored) = restore(&round.snapshot().unwrap());
    assert_eq!(ids(&restored), ids(&round));
    assert_eq!(restored_context.snapshot().unwrap_err().kind(), ErrorKind::Busy);
    assert!(matches!(restored.step(), Step::Held { calls, .. } if calls == [3]));
    restored.decide(3, &GateAnswer::allow()).unwrap();
    assert_eq!(echo_all(&restored), [3, 4]);

    let outcome = restored.finish();
    assert_eq!(outcome.results()[0], binary.with_duration(HOUR));
    assert!(outcome.results()[1].from_cache);
    assert_eq!(statuses(outcome)[2..], [Status::Refused, Status::Ok, Status::Ok]);
    assert_eq!(outcome.invocation(0), round.finish().invocation(0));
    assert_eq!((restored_context.history().len(), &*restored_context.options().session_id), (7, "session"));
}

#[test]
fn a_host_that_saves_at_each_start_never_runs_a_call_twice() {
    let (saved, this_round) = (Arc::new(Mutex::new(String::new())), Arc::new(OnceLock::<Weak<Round>>::new()));
    let (file, handle) = (saved.clone(), this_round.clone());
    let options = RoundOptions::default().with_observer(move |event| {
        if event.kind == EventKind::Started {
            *file.lock().unwrap() = handle.get().unwrap().upgrade().unwrap().snapshot().unwrap();
        }
    });
    let round = Arc::new(plan_with(&Context::default(), &["send 1", "send 2"], &options));
    this_round.set(Arc::downgrade(&round)).unwrap();
    next_batch(&round);

    let (_, restored) = restore(&saved.lock().unwrap());
    assert_eq!(echo_all(&restored), [1]);
    assert_eq!(statuses(restored.finish()), [Status::OutcomeUnknown, Status::Ok]);
    assert!(texts(restored.finish())[0].contains("may have taken effect"));
}

#[test]
fn a_waiting_call_needs_its_tool_in_the_new_view() {
    let round = plan_with(&Context::default(), &["read 1", "write", "send"], &holding("write"));
    echo_all(&round);
    let registry = Registry::new();
    registry.register(tool("send").with_effect(Effect::External), HostRun).unwrap();
    let (view, heard) = (registry.view(&Filter::default()), Heard::default());
    let options = heard.observing(RoundOptions::default());
    let (_, restored) = Round::restore(round.snapshot().unwrap(), Some(&view), &options).unwrap();
    assert_eq!((heard.take(), echo_all(&restored)), ("Ended 1".to_owned(), vec![2]));
    assert_eq!(statuses(restored.finish()), [Status::Ok, Status::Refused, Status::Ok]);
}

#[test]
fn changed_arguments_and_a_block_are_saved() {
    let context = Context::default();
    repeat_until(&context, "read 1", Verdict::Block);
    let options = RoundOptions::default().with_gate(|_| GateAnswer::hold().with_args("7"));
    let (_, restored) = restore(&plan_with(&context, &["read 1", "write 1"], &options).snapshot().unwrap());
    [0, 1].into_iter().for_each(|index| restored.decide(index, &GateAnswer::allow()).unwrap());
    echo_all(&restored);
    assert_eq!((restored.finish().verdict(), &*texts(restored.finish())[1]), (Verdict::Block, "7"));
}

#[test]
fn an_interrupted_round_starts_nothing_elsewhere_either() {
    let round = Context::default().open(Some(&host_view()), &RoundOptions::default()).unwrap();
    round.add(&calls(&["send 1"])[0]).unwrap();
    round.interrupt("");
    round.add(&calls(&["send 2"])[0]).unwrap();
    assert!(echo_all(&restore(&round.snapshot().unwrap()).1).is_empty());
}

#[test]
fn a_call_that_is_being_cancelled_does_not_run_elsewhere() {
    let saved = Arc::new(Mutex::new(Vec::new()));
    let file = saved.clone();
    let save = move |round: &Round, _: &Event| file.lock().unwrap().push(round.snapshot().unwrap());
    plan_observed(&["read", "send", "write"], holding("send"), save).interrupt("");

    // When the observer hears of the first call's end, the results of the others are still on their way.
    let heard = Heard::default();
    let options = heard.observing(RoundOptions::default());
    let (_, restored) = Round::restore(&saved.lock().unwrap()[0], Some(&host_view()), &options).unwrap();
    assert_eq!(echo_all(&restored), [0; 0]);
    assert_eq!((statuses(restored.finish()), &*heard.take()), (vec![Status::Cancelled; 3], "Ended 1, Ended 2"));
}

#[test]
fn an_interruption_also_holds_for_calls_that_were_waiting_for_the_seal() {
    let context = context_with(|options| options.guard = quick_to_block());
    repeat_until(&context, "read 1", Verdict::Block);
    let round = context.open(Some(&host_view()), &RoundOptions::default()).unwrap();
    round.add(&calls(&["send"])[0]).unwrap();
    round.interrupt("");
    let (_, restored) = restore(&round.snapshot().unwrap());
    assert_eq!(echo_all(&restored), [0; 0]);
    assert_eq!(statuses(restored.finish()), [Status::Cancelled]);
}

#[test]
fn a_suspended_round_goes_on_only_where_it_is_restored() {
    let heard = Heard::default();
    let round = plan_with(&Context::default(), &["read", "send"], &heard.observing(holding("send")));
    let saved = round.suspend().unwrap();
    assert!(matches!(round.step(), Step::Done));
    assert_eq!(round.decide(1, &GateAnswer::allow()).unwrap_err().kind(), ErrorKind::Answered);
    drop(round);
    assert_eq!(heard.take(), "Planned 0, Planned 1");

    let (_, restored) = restore(&saved);
    restored.decide(1, &GateAnswer::allow()).unwrap();
    assert_eq!(echo_all(&restored), [0, 1]);
}

#[test]
fn a_finished_round_and_a_round_of_children_are_not_saved() {
    let round = plan(&Context::default(), &["shell"]);
    let children = round.plan_children(0, &calls(&["read"])).unwrap();
    assert!(children.snapshot().unwrap_err().message().contains("parent"));
    round.finish();
    assert!(round.snapshot().unwrap_err().message().contains("finished"));
}

const FIXTURE: &str = include_str!("../../data/round-snapshot-v1.json");

#[test]
fn the_stored_example_opens_however_it_was_saved() {
    for text in [FIXTURE.to_owned(), format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"))] {
        let (context, round) = restore(&text);
        round.decide(5, &GateAnswer::allow()).unwrap();
        assert_eq!(echo_all(&round), [5]);
        use Status::{Ok, OutcomeUnknown, Refused};
        assert_eq!(statuses(round.finish()), [Ok, Ok, OutcomeUnknown, Refused, Refused, Ok]);
        assert_eq!(texts(round.finish())[5], r#"{"to":"ann"}"#);
        assert_eq!(context.history().len(), 7);
    }
}

#[test]
fn a_damaged_or_newer_snapshot_is_refused_with_its_cause() {
    let cases = [
        ("/version", json!(2), ErrorKind::Unsupported, "version 2"),
        ("/context/version", json!(2), ErrorKind::Unsupported, "version 2"),
        ("/format", json!("other"), ErrorKind::Format, "libsig-round"),
        ("/calls/1/decision", json!({"share": {"with": 1}}), ErrorKind::Format, "call 1"),
        ("/calls/1/held", json!(true), ErrorKind::Format, "call 1"),
        ("/calls/5/started", json!(true), ErrorKind::Format, "call 5"),
        ("/calls/0/args", json!({"hex": "z"}), ErrorKind::Format, "call 0"),
        ("/calls/0/result/uncut", json!({"digest": "", "observation": ""}), ErrorKind::Format, "call 0"),
    ];
    for (pointer, value, kind, cause) in cases {
        let mut saved: Value = serde_json::from_str(FIXTURE).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        let error = Round::restore(saved.to_string(), None, &RoundOptions::default()).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{pointer}: {error}");
    }
}

#[test]
fn a_snapshot_of_another_kind_is_refused_with_both_kinds() {
    let (context, guard) = (Context::default().snapshot().unwrap(), Guard::default().snapshot().unwrap());
    for (found, saved) in [("context", &*context), ("guard", &*guard), ("round", FIXTURE)] {
        for (wanted, error) in [
            ("context", Context::restore(saved).err()),
            ("guard", Guard::restore(saved).err()),
            ("round", Round::restore(saved, None, &RoundOptions::default()).err()),
        ] {
            let message = format!("the snapshot is of a {found}, not of a {wanted}: restore it as a {found}");
            let expected = (found != wanted).then_some((ErrorKind::Format, &*message));
            assert_eq!(error.as_ref().map(|error| (error.kind(), error.message())), expected);
        }
    }
}
