use std::sync::{Arc, Mutex, Weak};

use sig::{Context, Declaration, ErrorKind, Filter, HostRun, Job, Registry, RoundOptions, Tool, ToolResult, limits};

use super::support::*;

#[test]
fn a_declaration_is_kept_byte_for_byte() {
    let registry = Registry::new();
    let declared = Declaration::new("edit", "Edits.", "{ \"z\": 1.0,\n\"a\": 2 }").idempotent().ignoring("/reason");
    registry.register(declared.clone(), HostRun).unwrap();
    assert_eq!(registry.get("edit").unwrap().declaration(), &declared);
}

#[test]
fn a_bad_declaration_is_refused_with_its_cause() {
    let huge = "x".repeat(limits::MAX_DECLARATION_BYTES + 1);
    let cases = [
        (tool(""), ErrorKind::InvalidArgument, "needs a name"),
        (tool(&huge), ErrorKind::Limit, "bytes of name"),
        (Declaration::new("t", huge.clone(), ""), ErrorKind::Limit, "bytes of description"),
        (Declaration::new("t", "", huge), ErrorKind::Limit, "bytes of schema"),
        (Declaration::new("t", "", "{"), ErrorKind::InvalidJson, "tool \"t\": the schema is not JSON"),
        (tool("t").ignoring("reason"), ErrorKind::InvalidArgument, "not a JSON pointer"),
        (tool("t").ignoring("/a~2"), ErrorKind::InvalidArgument, "not a JSON pointer"),
    ];
    let registry = Registry::new();
    for (declaration, kind, cause) in cases {
        let error = registry.register(declaration, HostRun).unwrap_err().error;
        assert!(error.kind() == kind && error.message().contains(cause), "{error:?}");
    }
    assert_eq!(registry.register_source("", vec![], HostRun).unwrap_err().error.kind(), ErrorKind::InvalidArgument);
    assert!(registry.is_empty());
}

#[test]
fn a_duplicate_leaves_the_first_in_place_and_the_newcomer_with_its_caller() {
    let (registry, drops) = (Registry::new(), Drops::default());
    registry.register(tool("t"), |_: &Job| ToolResult::ok("first")).unwrap();
    let rejected = registry.register(tool("t"), drops.handler()).unwrap_err();
    assert_eq!((rejected.error.kind(), drops.count()), (ErrorKind::Duplicate, 0));
    registry.register(tool("u"), rejected.handler).unwrap();
    assert_eq!(texts(&dispatch(&registry, &["t", "u"])), ["first", "{}"]);
}

#[test]
fn a_source_registers_wholly_or_not_at_all() {
    let registry = Registry::new();
    registry.register(tool("taken"), HostRun).unwrap();
    registry.register_source("first", tools(&["held"]), HostRun).unwrap();
    for (name, declared) in [("s", ["x", "taken"]), ("s", ["x", "held"]), ("s", ["x", "x"]), ("first", ["x", "y"])] {
        let error = registry.register_source(name, tools(&declared), HostRun).unwrap_err().error;
        assert_eq!(error.kind(), ErrorKind::Duplicate, "{declared:?}");
        assert_eq!(names(&registry.all()), ["held", "taken"]);
    }
    assert_eq!(registry.unregister_source("s").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn unregistering_says_why_it_changed_nothing() {
    let registry = Registry::new();
    registry.register_source("s", tools(&["held"]), HostRun).unwrap();
    let view = registry.view(&Filter::default());
    assert_eq!(registry.unregister("missing").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(registry.unregister("held").unwrap_err().kind(), ErrorKind::OwnedBySource);
    assert_eq!(registry.view(&Filter::default()), view);
    registry.unregister_source("s").unwrap();
    assert!(registry.is_empty());
}

#[test]
fn a_source_is_replaced_as_a_unit() {
    let (registry, old) = (Registry::new(), Drops::default());
    registry.register(tool("single"), HostRun).unwrap();
    registry.register_source("s", tools(&["kept", "gone"]), old.handler()).unwrap();

    let clash = registry.replace_source("s", tools(&["kept", "single"]), HostRun).unwrap_err();
    assert_eq!(clash.error.kind(), ErrorKind::Duplicate);
    assert_eq!(registry.replace_source("other", vec![], HostRun).unwrap_err().error.kind(), ErrorKind::NotFound);
    assert_eq!((names(&registry.all()), old.count()), (vec!["gone", "kept", "single"], 0));

    registry.replace_source("s", tools(&["kept", "new"]), HostRun).unwrap();
    assert_eq!((names(&registry.all()), old.count()), (vec!["kept", "new", "single"], 1));
}

#[test]
fn lookup_count_and_iteration_treat_both_kinds_alike() {
    let registry = Registry::new();
    registry.register(tool("m"), HostRun).unwrap();
    registry.register_source("s", tools(&["z", "B", "a"]), HostRun).unwrap();
    let all = registry.all();
    let listed: Vec<_> = all.tools().iter().map(|tool| (tool.name(), tool.source())).collect();
    assert_eq!(listed, [("B", Some("s")), ("a", Some("s")), ("m", None), ("z", Some("s"))]);
    assert_eq!((registry.len(), registry.get("z").unwrap().source()), (4, Some("s")));
    assert!(registry.get("b").is_none());
}

#[test]
fn a_handler_is_dropped_once_after_the_last_view_or_round() {
    let (registry, drops) = (Registry::new(), Drops::default());
    registry.register_source("s", tools(&["a", "b"]), drops.handler()).unwrap();
    let view = registry.all();
    let round = Context::default().plan(Some(&view), &calls(&["a"]), &RoundOptions::default()).unwrap();
    drop((registry, view));
    assert_eq!(drops.count(), 0);
    drop(round);
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_source_without_tools_lives_until_it_is_removed() {
    let (registry, drops) = (Registry::new(), Drops::default());
    registry.register_source("s", vec![], drops.handler()).unwrap();
    assert_eq!(drops.count(), 0);
    registry.unregister_source("s").unwrap();
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_handler_may_call_back_in_as_it_is_dropped() {
    struct Farewell(Weak<Registry>, Arc<Mutex<Vec<usize>>>);
    impl Tool for Farewell {
        fn invoke(&self, job: &Job) -> ToolResult {
            echo(job)
        }
    }
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.1.lock().unwrap().push(self.0.upgrade().unwrap().view(&Filter::default()).tools().len());
        }
    }
    let (registry, seen) = (Arc::new(Registry::new()), Arc::default());
    let farewell = Farewell(Arc::downgrade(&registry), Arc::clone(&seen));
    registry.register(tool("t"), farewell).unwrap();
    registry.view(&Filter::default());
    registry.unregister("t").unwrap();
    assert_eq!(*seen.lock().unwrap(), [0]);
}
