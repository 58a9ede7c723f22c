use sig::{
    Context, Decision, ErrorKind, GateAnswer, Job, Refusal, Registry, RoundOptions, Status, Step, ToolResult, Verdict,
};

use super::support::*;

fn answering(answer: GateAnswer) -> RoundOptions {
    RoundOptions::default().with_gate(move |_| answer.clone())
}

#[test]
fn a_refusal_gives_the_model_the_reason() {
    let outcome = play(&Context::default(), &["send"], &answering(GateAnswer::refuse("Ask Ann first.")));
    assert_eq!(texts(&outcome), ["The call was refused and did not run: Ask Ann first."]);
    assert_eq!(statuses(&outcome), [Status::Refused]);
    assert!(matches!(outcome.calls()[0].decision, Decision::Refuse { reason: Refusal::Host, .. }));
}

#[test]
fn calls_that_cannot_run_do_not_reach_the_gate() {
    let outcome = play(&Context::default(), &["missing", "read {"], &answering(GateAnswer::override_block()));
    assert_eq!(statuses(&outcome), [Status::Refused; 2]);
}

#[test]
fn the_tool_and_the_history_get_changed_arguments() {
    let context = Context::default();
    let outcome = play(&context, &["read 1", "read 2"], &answering(GateAnswer::allow().with_args("3")));
    assert_eq!(texts(&outcome), ["3", "3"]);
    assert_eq!(outcome.calls()[1].decision, Decision::Share { with: 0 });
    assert_eq!(*context.history()[0].invocation.args, *b"3");
}

#[test]
fn the_guard_still_sees_a_loop_whose_arguments_are_changed() {
    let (context, options) = (Context::default(), answering(GateAnswer::allow().with_args("3")));
    let mut outcomes = (0..10).map(|_| play(&context, &["read 1234"], &options));
    let blocked = outcomes.find(|outcome| outcome.verdict() == Verdict::Block).unwrap();
    assert!(texts(&blocked)[0].contains("1234"));
}

#[test]
fn arguments_that_the_host_spoils_do_not_reach_the_tool() {
    let spoiled = GateAnswer::allow().with_args("{");
    let outcome = play(&Context::default(), &["write"], &answering(spoiled.clone()));
    assert_eq!(statuses(&outcome), [Status::Refused]);
    assert!(!texts(&outcome)[0].contains("Call the tool again"), "the model's own arguments were sound");

    let round = plan_with(&Context::default(), &["write"], &holding("write"));
    let too_large = GateAnswer::allow().with_args(vec![b' '; sig::limits::MAX_ARGS_BYTES + 1]);
    for (answer, fault) in [(spoiled, "are not valid JSON: "), (too_large, "are too large: ")] {
        let error = round.decide(0, &answer).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().starts_with(&format!("the arguments that the host gave instead {fault}")), "{error}");
        assert!(!error.message().contains("Call the tool") && !error.message().contains("Send less"), "{error}");
        assert!(round.calls()[0].held);
    }
}

#[test]
fn only_an_override_lifts_a_block() {
    let context = context_with(|options| options.guard.stop_after = sig::Threshold::Off);
    repeat_until(&context, "read 1", Verdict::Block);
    assert_eq!(play(&context, &["read 1"], &answering(GateAnswer::allow())).verdict(), Verdict::Block);
    let overridden = play(&context, &["read 1"], &answering(GateAnswer::override_block()));
    assert_eq!((statuses(&overridden), overridden.verdict()), (vec![Status::Ok], Verdict::Warn));

    for (answer, status) in [(GateAnswer::allow(), Status::Refused), (GateAnswer::override_block(), Status::Ok)] {
        let round = plan_with(&context, &["read 1"], &holding("read"));
        assert!(matches!(round.step(), Step::Held { .. }));
        round.decide(0, &answer).unwrap();
        echo_all(&round);
        assert_eq!(statuses(round.finish()), [status]);
    }
}

#[test]
fn a_stop_cannot_be_overridden() {
    let context = Context::default();
    repeat_until(&context, "read 1", Verdict::Stop);
    assert_eq!(statuses(&play(&context, &["read 2"], &answering(GateAnswer::override_block()))), [Status::Refused]);
}

#[test]
fn a_held_call_keeps_its_place() {
    let round = plan_with(&Context::default(), &["read 1", "poll", "read 2", "write", "read 3"], &holding("poll"));
    assert_eq!(echo_all(&round), [0, 2]);
    assert!(matches!(round.step(), Step::Held { calls, .. } if calls == [1]));
    assert_eq!(round.start(1).unwrap_err().kind(), ErrorKind::Busy);
    round.decide(1, &GateAnswer::allow()).unwrap();
    assert_eq!(round.decide(1, &GateAnswer::allow()).unwrap_err().kind(), ErrorKind::Answered);
    assert_eq!(echo_all(&round), [1, 3, 4]);
}

#[test]
fn a_decision_on_a_call_that_is_not_held_says_why() {
    let lines = ["read", "missing", "send 2", "send 3", "send 4", "send 5"];
    let round = plan_with(&Context::default(), &lines, &holding("send"));
    let why = |index| {
        let error = round.decide(index, &GateAnswer::allow()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Answered);
        error.message().to_owned()
    };
    assert_eq!(why(0), "call 0 was never held");
    assert_eq!(why(1), "call 1 was never held: it was refused when it was planned");

    round.decide(2, &GateAnswer::allow()).unwrap();
    assert_eq!(why(2), "call 2 is no longer held: it was already allowed");
    assert_eq!(echo_all(&round), [0, 2]);
    assert_eq!(why(2), "call 2 is no longer held: it was already allowed");

    round.decide(3, &GateAnswer::refuse("")).unwrap();
    assert_eq!(why(3), "call 3 is no longer held: it was refused");
    round.complete(4, ToolResult::ok("Ann sent it herself.")).unwrap();
    assert_eq!(why(4), "call 4 is no longer held: it already has its result");
    round.interrupt("");
    assert_eq!(why(5), "call 5 is no longer held: it was cancelled");
    round.finish();
    assert_eq!(why(5), "call 5 is no longer held: its round is finished");
}

#[test]
fn equal_held_calls_are_decided_one_by_one() {
    let round = plan_with(&Context::default(), &["put 1", "put 1"], &holding("put"));
    round.decide(1, &GateAnswer::allow()).unwrap();
    assert!(echo_all(&round).is_empty());
    round.decide(0, &GateAnswer::refuse("")).unwrap();
    assert_eq!(echo_all(&round), [1]);
}

#[test]
fn a_gate_that_panics_refuses() {
    let options = RoundOptions::default().with_gate(|_| panic!("the policy server is down"));
    assert_eq!(statuses(&play(&Context::default(), &["send"], &options)), [Status::Refused]);
}

#[test]
fn child_calls_pass_the_gate_and_dispatch_cancels_what_it_holds() {
    let registry = Registry::new();
    registry.register(tool("pay"), echo).unwrap();
    let script = |job: &Job| ToolResult::ok(texts(&job.dispatch_children(&calls(&["pay"])).unwrap()).concat());
    registry.register(tool("script"), script).unwrap();
    let outcome = Context::default().dispatch(&registry.all(), &calls(&["script", "pay"]), &holding("pay")).unwrap();
    let unapproved = "The call was cancelled before it started: it was not approved before the round ended.";
    assert_eq!(texts(&outcome), [unapproved; 2]);
}
