use sig::{
    Call, Context, Decision, Effect, ErrorKind, Filter, HostRun, Refusal, Registry, Round, RoundOptions, limits,
};

use super::support::*;

/// Each decision as its wave, "=" and the call it shares with, or "x".
fn decisions(round: &Round) -> String {
    let shown = round.calls().iter().map(|call| match call.decision {
        Decision::Run { wave } => wave.to_string(),
        Decision::Share { with } => format!("={with}"),
        _ => "x".to_owned(),
    });
    shown.collect::<Vec<_>>().join(" ")
}

fn planned(lines: &[&str]) -> String {
    decisions(&plan(&Context::default(), lines))
}

fn refusal(round: &Round, index: usize) -> (Refusal, String) {
    match round.calls()[index].decision.clone() {
        Decision::Refuse { reason, message } => (reason, message),
        other => panic!("call {index} is {other:?}"),
    }
}

#[test]
fn neighbouring_reads_share_a_wave_and_any_other_call_is_a_barrier() {
    assert_eq!(planned(&["read 1", "poll", "read 2", "write", "send", "shell", "read 3", "read 4"]), "0 0 0 1 2 3 4 4");
    assert_eq!(planned(&["read 1", "missing", "write {", "read 2"]), "0 x x 0");
    assert_eq!(planned(&[]), "");
}

#[test]
fn equal_calls_share_unless_a_barrier_lies_between() {
    assert_eq!(planned(&[r#"read {"a":1,"b":2}"#, "poll", r#"read {"b":2.0, "a":1}"#, "poll"]), "0 0 =0 =1");
    assert_eq!(planned(&["read", "write", "read", "read"]), "0 1 2 =2");
    assert_eq!(planned(&["put 1", "read", "put 1", "read", "put 2", "put 1"]), "0 1 =0 =1 2 3");
    assert_eq!(planned(&["write", "write", "shell", "shell"]), "0 1 2 3");
    assert_eq!(planned(&["read 1", "a_read 1"]), "0 0");
}

#[test]
fn freeform_input_is_shared_only_when_byte_equal() {
    assert_eq!(planned(&["grep [1]", "grep [ 1 ]", "grep [1]", "grep (", "grep ("]), "0 0 =0 0 =3");
}

#[test]
fn calls_with_one_signature_are_not_merged() {
    let first = r#"{"path":"logs/aaaaaaaa/archive/2026/december/xbbbbbbbb"}"#;
    let second = r#"{"path":"logs/hrfqFXZb/archive/2026/december/xMCdzsjOk"}"#;
    assert_eq!(sig::signature("read_file", first), sig::signature("read_file", second));
    let registry = Registry::new();
    registry.register(tool("read_file").with_effect(Effect::Read), echo).unwrap();
    let (context, calls) = (Context::default(), [Call::new("read_file", first), Call::new("read_file", second)]);
    context.dispatch(&registry.all(), &calls[..1], &RoundOptions::default()).unwrap();
    assert!(!context.is_redundant(&calls[1]));
    assert_eq!(texts(&context.dispatch(&registry.all(), &calls, &RoundOptions::default()).unwrap()), [first, second]);
}

#[test]
fn a_call_may_override_its_effect_and_an_option_makes_unknown_tools_reads() {
    let looking = Call::new("shell", "1").with_effect(Effect::Read);
    let calls = [looking.clone(), looking, Call::new("shell", "1"), Call::new("read", "").with_effect(Effect::Unknown)];
    let round =
        |context: Context| decisions(&context.plan(Some(&host_view()), &calls, &RoundOptions::default()).unwrap());
    assert_eq!(round(Context::default()), "0 =0 1 2");
    assert_eq!(round(context_with(|options| options.unknown_as_read = true)), "0 =0 0 0");
}

#[test]
fn a_repeated_external_call_draws_a_warning() {
    let round =
        plan(&Context::default(), &["send 1", "send 2", "send 1.0", "subscribe", "write", "write", "subscribe"]);
    let warned: Vec<_> = round.calls().iter().map(|call| call.warning.is_some()).collect();
    assert_eq!(
        (decisions(&round).as_str(), warned),
        ("0 1 2 3 4 5 6", vec![false, false, true, false, false, false, false])
    );
}

#[test]
fn a_hidden_tool_looks_like_a_missing_one_and_near_names_come_from_the_view() {
    let message = |declared: &[&str], name: &str| {
        let registry = Registry::new();
        registry.register_source("s", tools(declared), HostRun).unwrap();
        let view = registry.view(&Filter::default().deny("write_*"));
        let (reason, message) =
            refusal(&Context::default().plan(Some(&view), &calls(&[name]), &RoundOptions::default()).unwrap(), 0);
        assert_eq!(reason, Refusal::UnknownTool);
        message
    };
    assert_eq!(message(&["read_file", "write_file"], "write_file"), message(&["read_file"], "write_file"));
    assert!(!message(&["read_file", "write_file"], "wirte_file").contains("write_file"));
    for name in ["raed_file", "ReadFile", "functions.read_file", "read"] {
        assert!(message(&["read_file", "search"], name).ends_with("Did you mean \"read_file\"?"), "{name}");
    }
    assert!(!message(&["read_file"], "deploy").contains("Did you mean"));
    assert!(message(&["read_file"], &"x\n".repeat(9999)).len() < 400);
}

#[test]
fn broken_arguments_are_refused_with_the_place_and_the_cause() {
    let huge = format!("grep {}", "x".repeat(limits::MAX_ARGS_BYTES + 1));
    let round = plan(&Context::default(), &[r#"read {"a":1,}"#, &format!("read {}", "[".repeat(200)), &huge]);
    for (index, cause) in ["at byte 7", "128", "over the limit"].into_iter().enumerate() {
        let (reason, message) = refusal(&round, index);
        assert!(reason == Refusal::InvalidArguments && message.contains(cause), "{message}");
    }
}

#[test]
fn only_blank_and_null_arguments_are_repaired() {
    let round = plan(
        &Context::default(),
        &["write ", "write  \n", "write  null", "write { \"b\":1.0, \"a\":2 }", "write \"{}\"", "grep ", "grep null"],
    );
    let given: Vec<_> = round.calls().iter().map(|call| str::from_utf8(&call.invocation.args).unwrap()).collect();
    assert_eq!(given, ["{}", "{}", "{}", "{ \"b\":1.0, \"a\":2 }", "\"{}\"", "", "null"]);
}

#[test]
fn without_a_view_every_tool_exists_and_is_freeform() {
    let calls = [Call::new("anything", b"\xff{"), Call::new("anything", "")];
    let round = Context::default().plan(None, &calls, &RoundOptions::default()).unwrap();
    assert_eq!((decisions(&round).as_str(), round.batches().len()), ("0 1", 2));
    assert!(round.calls()[1].invocation.args.is_empty());
}

#[test]
fn a_source_gets_its_calls_of_a_wave_and_its_consecutive_barriers_in_one_batch() {
    let lines = [
        "a_read 1",
        "read 1",
        "b_read",
        "a_read 2",
        "read 2",
        "a_read 1", // one wave, with a share
        "a_write 1",
        "missing",
        "a_write 2",
        "b_write",
        "a_write 3",
        "write",
        "write",
        "a_read 3",
        "a_read 4",
    ];
    let round = plan(&Context::default(), &lines);
    let batches: Vec<_> =
        round.batches().iter().map(|it| (it.wave, it.source(), it.calls.clone(), it.ordered)).collect();
    let (a, b) = (Some("a"), Some("b"));
    let expected = [
        (0, a, vec![0, 3], false),
        (0, None, vec![1], false),
        (0, b, vec![2], false),
        (0, None, vec![4], false),
        (1, a, vec![6, 8], true),
        (3, b, vec![9], true),
        (4, a, vec![10], true),
        (5, None, vec![11], true),
        (6, None, vec![12], true),
        (7, a, vec![13, 14], false),
    ];
    assert_eq!(batches, expected);
}

#[test]
fn a_round_past_the_limit_is_refused_and_leaves_the_context_free() {
    let (context, calls) = (Context::default(), vec![Call::new("read", "{}"); limits::MAX_ROUND_CALLS + 1]);
    assert_eq!(context.plan(None, &calls, &RoundOptions::default()).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(decisions(&plan(&context, &["read"])), "0");
}
