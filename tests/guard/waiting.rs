//! Polls, sleeps and transient errors get a time budget in place of the repeat rules.

use sig::{Effect, Rule, Status, Threshold, ToolResult, Verdict};

use super::agent::*;

fn poll() -> Step {
    step("status", "{}", ToolResult::ok("unchanged")).with(Effect::Poll)
}

/// An agent that makes a call a minute, and may wait four minutes unwarned and six in all.
fn impatient() -> Agent {
    Agent::with(thresholds(Rule::LongWait, Threshold::At(240), Threshold::At(360))).every(60)
}

#[test]
fn every_kind_of_wait_gets_the_budget() {
    let limited = ToolResult::new(Status::TransientError, "rate limited");
    let no = || ToolResult::ok("not yet");
    for wait in [
        poll(),
        shell("curl api", limited.clone()),
        Step { result: limited, ..send() },
        shell("sleep 30 && ci status", no()),
        shell("cd app\nsleep 0.5; ci status", no()).with(Effect::External),
        shell("Start-Sleep -Seconds 30", no()),
        step("shell", "sleep 2m", no()),
        step("browser_wait_for", "{}", no()),
        step("sleep", "{}", no()),
    ] {
        let mut agent = impatient();
        assert_eq!(agent.repeat(&wait, 10), "....wwwBBS", "{wait:?}");
        assert_eq!((agent.rulings[0].rule, agent.rulings[0].count), (Rule::LongWait, 240));
    }
}

#[test]
fn talk_of_sleep_is_no_wait() {
    let done = || ToolResult::ok("done");
    for call in [
        step("note", r#"{"text": "sleep 8 hours"}"#, done()),
        shell("grep sleep 1.txt", done()),
        step("get_sleep_data", "{}", done()),
        step("join_waitlist", "{}", done()),
    ] {
        assert_eq!(impatient().repeat(&call, 4), "..wB", "{call:?}");
    }
}

#[test]
fn a_check_between_sleeps_is_part_of_the_wait() {
    let steps = [shell("sleep 30", ToolResult::ok("")), shell("curl localhost", ToolResult::error("refused"))];
    assert_quiet(&Agent::new().every(30).play(steps.iter().cycle().take(100).cloned()));
    assert_eq!(impatient().play(steps.iter().cycle().take(12).cloned()), "......wwwBBS");
}

#[test]
fn an_undeclared_poll_is_known_by_its_pace_and_its_words() {
    let status = |text: &str| step("status", "{}", ToolResult::ok(text));
    assert_quiet(&Agent::new().every(20).repeat(&status("build 88: in progress"), 50));
    assert_eq!(Agent::new().every(1).repeat(&status("build 88: in progress"), 4), "..wB");
    assert_eq!(Agent::new().every(20).repeat(&status("running 3 tests: ok"), 4), "..wB");
}

#[test]
fn by_default_a_wait_is_warned_after_an_hour_and_blocked_after_four() {
    let marks = Agent::new().every(60).repeat(&poll(), 250);
    assert_eq!((marks.find('w'), marks.find('B')), (Some(60), Some(241)));
}

#[test]
fn a_change_or_other_work_starts_the_budget_afresh() {
    let changing = |n: usize| Step { result: ToolResult::ok(format!("{}% done", n / 4)), ..poll() };
    assert_quiet(&impatient().play((0..40).map(changing)));
    assert_quiet(&impatient().play((0..20).flat_map(|n| [poll(), poll(), read(n)])));
}

#[test]
fn varying_the_sleep_does_not() {
    let marks = impatient().play((1..9).map(|n| shell(&format!("sleep {n}; ci status"), ToolResult::ok("not yet"))));
    assert_eq!(marks, "....wwwB");
}

#[test]
fn a_poll_does_not_shelter_a_loop_beside_it() {
    assert_eq!(Agent::new().every(1).play([poll(), list()].into_iter().cycle().take(8)), ".....w.B");
}

#[test]
fn without_a_clock_each_round_of_waiting_costs_ten_seconds() {
    let marks = Agent::new().repeat(&poll(), 1500);
    assert_eq!((marks.find('w'), marks.find('S')), (Some(360), Some(1443)));
}

#[test]
fn a_clock_that_jumps_blocks_nothing() {
    let mut agent = Agent::new();
    for now_ms in [5_000_000, 4_000_000, 0, u64::MAX, 7, 8] {
        agent.now_ms = now_ms;
        assert!(agent.round(&[poll()]).verdict() < Verdict::Block);
    }
}

#[test]
fn a_status_is_found_anywhere_in_a_long_result() {
    let long = |middle: &str| shell("ci status", ToolResult::ok(format!("{0}{middle}\n{0}", lines(0..40))));
    for status in [
        r#"{"status": "in_progress"}"#,
        r#""StackStatus": "UPDATE_IN_PROGRESS""#,
        "Phase: Building",
        "lint\tpending\t0",
    ] {
        assert_quiet(&Agent::new().every(15).repeat(&long(status), 40));
    }
    for other in [r#"{"status": "completed"}"#, "// the pending calls", "status = pending"] {
        assert_eq!(Agent::new().every(15).repeat(&long(other), 4), "..wB", "{other}");
    }
}

#[test]
fn an_empty_command_asks_for_more_output() {
    assert_quiet(&Agent::new().every(30).repeat(&shell("", ToolResult::ok("")), 40));
    assert_quiet(&Agent::new().repeat(&shell("", ToolResult::ok("To wait for more, send an empty command.")), 15));
    assert_eq!(Agent::new().repeat(&shell("", ToolResult::ok("")), 4), "..wB");
    assert_eq!(Agent::new().every(30).repeat(&shell("", ToolResult::error("no command")), 4), "..wB");
}

#[test]
fn quick_polls_are_a_wait_with_a_budget_of_rounds() {
    let (mut agent, status) = (Agent::new().every(2), step("status", "{}", ToolResult::ok("running")));
    let marks = agent.repeat(&status, 202);
    assert_eq!(
        (marks.find('w'), marks.find('B'), agent.first(Verdict::Block)),
        (Some(20), Some(201), Some(Rule::BusyWait))
    );
    assert_quiet(&agent.play([shell("sleep 60", ToolResult::ok("")), status]));
}

#[test]
fn transient_errors_have_a_budget_of_rounds_too() {
    let limited = shell("curl api", ToolResult::new(Status::TransientError, "rate limited"));
    let mut agent = Agent::new().every(3);
    let marks = agent.repeat(&limited, 41);
    assert_eq!((marks.find('w'), marks.find('B')), (Some(14), Some(40)));
    assert_eq!(agent.first(Verdict::Block), Some(Rule::TransientErrors));
    assert_eq!(agent.play([shell("sleep 60", ToolResult::ok("")), limited]), ".w");
}

#[test]
fn a_sleep_is_the_way_out_of_transient_errors_even_if_it_has_been_tried() {
    let limited = shell("curl api", ToolResult::new(Status::TransientError, "rate limited"));
    let (mut agent, sleep) = (Agent::new().every(3), shell("sleep 60", ToolResult::ok("")));
    agent.play([limited.clone(), sleep.clone()]);
    assert!(agent.repeat(&limited, 40).ends_with("wB"));
    assert_eq!(agent.play([sleep, limited]), ".w");
}
