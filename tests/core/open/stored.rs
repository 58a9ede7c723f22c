//! Open rounds that release 0.1.1 saved. The files are never rewritten, and these tests stay.

use serde_json::{Value, json};
use sig::{Context, Format, GateAnswer, Round, RoundOptions, Rule, Status, Step, Verdict};

use super::support::*;

fn restore(name: &str, view: Option<&sig::View>) -> (Context, Round) {
    let saved = std::fs::read(format!("{}/tests/data/rounds-0.1.1/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
    // Once more, since a host saves what it has restored.
    let (_, round) = Round::restore(saved, view, &RoundOptions::default()).unwrap();
    Round::restore(round.suspend().unwrap(), view, &RoundOptions::default()).unwrap()
}

/// `read 1` had run three times. The round has `poll 1`, whose attempt failed with a bad score, and two held calls:
/// `read 1` again, which the guard blocked, and `send 1`.
#[test]
fn a_held_call_keeps_its_block() {
    let (context, round) = restore("held-in-a-loop", Some(&host_view()));
    assert!(matches!(round.step(), Step::Held { calls, .. } if calls == [1, 2]));
    round.decide(1, &GateAnswer::allow()).unwrap();
    round.decide(2, &GateAnswer::refuse("not today")).unwrap();
    assert_eq!(echo_all(&round), [0; 0]);

    let outcome = round.finish();
    assert_eq!(statuses(outcome), [Status::Error, Status::Refused, Status::Refused]);
    assert_eq!((&*texts(outcome)[0], outcome.verdict()), ("no such job", Verdict::Block));
    assert_eq!((outcome.rulings()[0].call, outcome.rulings()[0].rule), (1, Rule::Repeat));
    assert_eq!(context.history().len(), 6);
}

#[test]
fn a_held_call_can_still_be_let_past_its_block() {
    let (_, round) = restore("held-in-a-loop", Some(&host_view()));
    round.decide(1, &GateAnswer::override_block()).unwrap();
    round.decide(2, &GateAnswer::allow()).unwrap();
    assert_eq!(echo_all(&round), [1, 2]);
}

/// `read 1` had been repeated until the guard stopped this round of `read 1` and `send 1`.
#[test]
fn a_stopped_round_stays_stopped() {
    let (context, round) = restore("stopped", Some(&host_view()));
    assert_eq!(echo_all(&round), [0; 0]);
    assert_eq!((round.finish().verdict(), statuses(round.finish())), (Verdict::Stop, vec![Status::Refused; 2]));
    assert_eq!(play(&context, &["write 2"], &RoundOptions::default()).verdict(), Verdict::Stop);
}

/// One more block would have stopped the run, so the streamed `read 1` and `send 1` had not been planned.
#[test]
fn calls_that_waited_for_the_seal_are_judged_now() {
    let (_, round) = restore("unsealed", Some(&host_view()));
    assert_eq!(echo_all(&round), [0; 0]);
    assert_eq!((round.finish().verdict(), statuses(round.finish())), (Verdict::Stop, vec![Status::Refused; 2]));
}

/// The calls are from OpenAI's Responses: one by a program, one of the provider's shell, and one that was cut off.
#[test]
fn held_calls_are_answered_as_their_envelopes_ask() {
    let (_, round) = restore("envelopes", None);
    [0, 1].into_iter().for_each(|index| round.decide(index, &GateAnswer::allow()).unwrap());
    assert_eq!(echo_all(&round), [0, 1]);

    let items: Value = serde_json::from_str(&Format::OpenAiResponses.render_results(round.finish())).unwrap();
    assert_eq!(items[0]["caller"], json!({"type": "program", "caller_id": "p1"}));
    assert_eq!([&items[1]["type"], &items[1]["call_id"]], ["shell_call_output", "s1"]);
    assert!(items[2]["output"].as_str().unwrap().contains("cut off"), "{items}");
}
