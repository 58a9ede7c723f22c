use std::sync::Barrier;
use std::thread;

use sig::{Context, Filter, Registry, RoundOptions, ToolResult};

use super::support::*;

fn race<T: Send>(threads: usize, run: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, run) = (&Barrier::new(threads), &run);
    thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                run(index)
            })
        };
        (0..threads).map(spawn).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn racing_requests_get_the_same_view() {
    let registry = Registry::new();
    for n in 0..20 {
        registry.register(tool(&format!("t{n}")), echo).unwrap();
        let views = race(4, |_| registry.view(&Filter::default()));
        assert!(views.iter().all(|view| *view == views[0]));
    }
}

#[test]
fn of_racing_results_exactly_one_is_taken() {
    for _ in 0..50 {
        let round = plan(&Context::default(), &["write"]);
        let taken = race(4, |racer| match racer {
            0 => round.finish().results().is_empty(),
            _ => round.complete(0, ToolResult::ok(racer.to_string())).is_ok(),
        });
        let answered = (0..4).map(|racer| texts(round.finish()) == [racer.to_string()]);
        assert_eq!(taken, answered.collect::<Vec<_>>());
    }
}

#[test]
fn threads_register_take_views_and_dispatch_at_once() {
    let (registry, drops) = (Registry::new(), Drops::default());
    registry.register_source("shared", tools(&["a", "b"]), drops.handler()).unwrap();
    race(4, |thread| {
        let (context, own) = (Context::default(), format!("own{thread}"));
        for n in 0..100 {
            registry.register(tool(&own), drops.handler()).unwrap();
            registry.replace_source("shared", tools(&["a", "b"]), drops.handler()).unwrap();
            let view = registry.view(&Filter::default());
            registry.unregister(&own).unwrap();

            let lines = ["a", "b", &own].map(|tool| format!("{tool} {n}"));
            let calls = calls(&lines.each_ref().map(String::as_str));
            let outcome = context.dispatch(&view, &calls, &RoundOptions::default()).unwrap();
            assert_eq!(texts(&outcome), vec![n.to_string(); 3]);
        }
    });
    assert_eq!(drops.count(), 800);
    drop(registry);
    assert_eq!(drops.count(), 801);
}
