use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use sig::Status::{Cancelled, OutcomeUnknown, Refused};
use sig::{
    BatchError, Cancel, Context, Declaration, Effect, Filter, HostRun, Job, Registry, RoundOptions, Status, ToolResult,
};

use super::support::*;

fn reading(name: &str) -> Declaration {
    tool(name).with_effect(Effect::Read)
}

#[test]
fn tools_run_on_the_callers_thread_and_get_the_planned_invocation() {
    let (registry, caller) = (Registry::new(), thread::current().id());
    let report =
        move |job: &Job| ToolResult::ok(format!("{} {}", job.invocation().id, thread::current().id() == caller));
    registry.register(reading("t"), report).unwrap();
    let outcome = dispatch(&registry, &["t 1", "t 2"]);
    assert_eq!(
        texts(&outcome),
        outcome.calls().iter().map(|call| format!("{} true", call.invocation.id)).collect::<Vec<_>>()
    );
}

#[test]
fn tools_and_their_children_get_the_rounds_user_value() {
    let registry = Registry::new();
    registry.register(tool("whose"), |job: &Job| ToolResult::ok(format!("{:?}", job.user::<&str>()))).unwrap();
    let ask = |job: &Job| job.dispatch_children(&calls(&["whose"])).unwrap().results()[0].clone();
    registry.register(tool("ask"), ask).unwrap();
    let options = RoundOptions::default().with_user("Ada");
    let outcome = Context::default().dispatch(&registry.all(), &calls(&["whose", "ask"]), &options).unwrap();
    assert_eq!(texts(&outcome), [r#"Some("Ada")"#; 2]);
    assert_eq!(texts(&dispatch(&registry, &["whose"])), ["None"]);
}

#[test]
fn a_source_gets_each_batch_once_and_in_order() {
    let (registry, log) = (Registry::new(), Arc::new(Mutex::new(Vec::new())));
    let seen = Arc::clone(&log);
    let source = move |jobs: &[Job]| -> Result<(), BatchError> {
        let calls: Vec<_> = jobs.iter().map(|job| format!("{}{}", job.tool(), job.args()[0] as char)).collect();
        seen.lock().unwrap().push((calls.join(" "), jobs[0].is_ordered()));
        Ok(jobs.iter().rev().try_for_each(|job| job.complete(echo(job)))?)
    };
    registry.register_source("s", vec![reading("r"), tool("w")], source).unwrap();
    assert_eq!(
        texts(&dispatch(&registry, &["r 1", "r 2", "r 1", "w 3", "w 4", "r 1"])),
        ["1", "2", "1", "3", "4", "1"]
    );
    assert_eq!(*log.lock().unwrap(), [("r1 r2".into(), false), ("w3 w4".into(), true), ("r1".into(), false)]);
}

#[test]
fn a_failed_short_or_panicking_batch_affects_only_its_own_unanswered_calls() {
    type Ending = fn() -> Result<(), BatchError>;
    let endings: [(Ending, &str); 3] = [
        (|| Err("pipe closed".into()), "pipe closed"),
        (|| Ok(()), "gave no result"),
        (|| panic!("bug"), "panicked: bug"),
    ];
    for (ending, cause) in endings {
        let registry = Registry::new();
        let first_only =
            move |jobs: &[Job]| jobs[0].complete(echo(&jobs[0])).map_err(Into::into).and_then(|()| ending());
        registry.register_source("s", vec![reading("r"), tool("w")], first_only).unwrap();
        registry.register(reading("other"), echo).unwrap();

        let outcome = dispatch(&registry, &["r 1", "r 2", "other", "w 1", "w 2", "other"]);
        assert_eq!(statuses(&outcome), [Status::Ok, Cancelled, Status::Ok, Status::Ok, OutcomeUnknown, Status::Ok]);
        assert!(texts(&outcome)[1].contains(cause) && texts(&outcome)[4].contains(cause), "{:?}", texts(&outcome));
    }
}

#[test]
fn a_tool_that_misbehaves_still_answers_its_call() {
    let registry = Registry::new();
    registry.register(tool("panics"), |_: &Job| -> ToolResult { panic!("bug {}", 7) }).unwrap();
    let overrated = |_: &Job| ToolResult::ok("paid").with_metadata(metadata(|it| it.confidence = Some(90.0)));
    registry.register(tool("overrates"), overrated).unwrap();
    registry.register(tool("host"), HostRun).unwrap();

    let outcome = dispatch(&registry, &["panics", "overrates", "host"]);
    assert_eq!(statuses(&outcome), [Status::Error, Status::Ok, Refused]);
    assert_eq!((&texts(&outcome)[0][..], &outcome.results()[1].metadata), ("the tool panicked: bug 7", &None));
}

#[test]
fn a_wave_runs_in_parallel_up_to_the_limit_and_a_barrier_runs_alone() {
    let (registry, running, meeting) = (Registry::new(), Arc::new(AtomicUsize::new(0)), Barrier::new(3));
    let counter = Arc::clone(&running);
    let meet = move |_: &Job| {
        let now = counter.fetch_add(1, SeqCst) + 1;
        // This returns only if three calls are in flight at once.
        meeting.wait();
        counter.fetch_sub(1, SeqCst);
        ToolResult::ok((now <= 3).to_string())
    };
    registry.register(reading("r"), meet).unwrap();
    registry.register(tool("w"), move |_: &Job| ToolResult::ok((running.load(SeqCst) == 0).to_string())).unwrap();

    let calls = calls(&["r 1", "r 2", "r 3", "r 4", "r 5", "r 6", "w", "r 1", "r 2", "r 3"]);
    let outcome = Context::default().dispatch(&registry.all(), &calls, &RoundOptions::default().with_max_parallel(3));
    assert_eq!(texts(&outcome.unwrap()), ["true"; 10]);
}

#[test]
fn once_cancelled_no_call_starts_and_a_running_tool_can_tell() {
    let (registry, cancel) = (Registry::new(), Cancel::new());
    let switch = cancel.clone();
    let trips = move |job: &Job| {
        let before = job.is_cancelled();
        thread::scope(|scope| scope.spawn(|| switch.trip()).join().unwrap());
        ToolResult::ok(format!("{before} {}", job.is_cancelled()))
    };
    registry.register(tool("t").with_effect(Effect::External), trips).unwrap();
    let options = RoundOptions::default().with_cancel(&cancel);
    let outcome = Context::default().dispatch(&registry.all(), &calls(&["t 1", "t 2"]), &options).unwrap();
    assert_eq!((statuses(&outcome), &texts(&outcome)[0][..]), (vec![Status::Ok, Cancelled], "false true"));
}

#[test]
fn a_tool_may_call_back_into_the_library() {
    let (registry, context) = (Arc::new(Registry::new()), Context::default());
    let (weak, inner) = (Arc::downgrade(&registry), context.clone());
    let busybody = move |job: &Job| {
        let registry = weak.upgrade().unwrap();
        registry.unregister("outer").unwrap();
        registry.register(tool("added"), echo).unwrap();
        job.retry(ToolResult::error("once more")).unwrap();
        let children = job.dispatch_children(&calls(&["inner 1", "hidden", "added"])).unwrap();
        let nested = inner.dispatch(&registry.all(), &[], &RoundOptions::default()).unwrap_err().kind();
        ToolResult::ok(format!("{:?} {nested:?} {}", statuses(&children), inner.history().len()))
    };
    registry.register(tool("outer"), busybody).unwrap();
    registry.register_source("s", tools(&["inner", "hidden"]), Drops::default().handler()).unwrap();

    let view = registry.view(&Filter::default().deny("hidden"));
    let outcome = context.dispatch(&view, &calls(&["outer"]), &RoundOptions::default()).unwrap();
    assert_eq!(texts(&outcome), ["[Ok, Refused, Refused] Busy 3"]);
    assert_eq!(context.history()[0].invocation.parent, Some(outcome.invocation(0).unwrap().id));
}

#[test]
fn endless_child_calls_end_at_a_limit() {
    let registry = Registry::new();
    let recurse = |job: &Job| match job.dispatch_children(&calls(&["t"])) {
        Ok(children) => children.results()[0].clone(),
        Err(error) => ToolResult::error(error.message()),
    };
    registry.register(tool("t"), recurse).unwrap();
    assert_eq!(texts(&dispatch(&registry, &["t"])), ["33 generations of child calls are over the limit of 32"]);
}
