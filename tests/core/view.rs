use sig::{Access, Effect, Filter, HostRun, Mode, Registry, RegistryOptions};

use super::support::*;
use crate::heap::LIVE_BYTES;

fn registry_of(names: &[&str]) -> Registry {
    let registry = Registry::new();
    registry.register_source("s", tools(names), HostRun).unwrap();
    registry
}

#[test]
fn patterns_allow_and_deny_names() {
    let registry = registry_of(&["File", "aba", "file_read", "file_write", "git_read", "é.x"]);
    let all = Filter::default;
    let cases: [(Filter, &[&str]); 9] = [
        (all().allow("file_*"), &["file_read", "file_write"]),
        (all().allow("*_read").allow("File"), &["File", "file_read", "git_read"]),
        (all().allow("*i*_*e*d"), &["file_read", "git_read"]),
        (all().allow("file"), &[]),
        (all().allow("ab*ba"), &[]),
        (all().allow("?.x"), &[]),
        (all().allow("**.x"), &["é.x"]),
        (all().allow("file_*").deny("*write"), &["file_read"]),
        (all().allow("aba").deny("*"), &[]),
    ];
    for (filter, expected) in cases {
        assert_eq!(names(&registry.view(&filter)), expected, "{filter:?}");
    }
    assert_eq!(registry.view(&all()).tools().len(), 6);
}

#[test]
fn a_pattern_full_of_stars_does_not_backtrack() {
    let registry = registry_of(&[&"a".repeat(1000)]);
    assert_eq!(registry.view(&Filter::default().allow("*a".repeat(500) + "*b*")).tools().len(), 0);
    assert_eq!(registry.view(&Filter::default().allow("*a".repeat(500) + "*")).tools().len(), 1);
}

#[test]
fn the_mode_and_admin_flag_look_at_access_alone() {
    let registry = Registry::new();
    for (name, access) in
        [("open", Access::Open), ("read", Access::Read), ("write", Access::Write), ("admin", Access::Admin)]
    {
        registry.register(tool(name).with_access(access).with_effect(Effect::External), HostRun).unwrap();
    }
    let seen = |filter: Filter| names(&registry.view(&filter)).join(" ");
    assert_eq!(seen(Filter::default()), "open");
    assert_eq!(seen(Filter::default().admin()), "open");
    assert_eq!(seen(Filter::new(Mode::ReadOnly)), "open read");
    assert_eq!(seen(Filter::new(Mode::ReadOnly).admin()), "admin open read");
    assert_eq!(seen(Filter::new(Mode::Full)), "open read write");
    assert_eq!(seen(Filter::new(Mode::Full).admin()), "admin open read write");
}

#[test]
fn effects_narrow_a_view() {
    let registry = registry_of(&["undeclared"]);
    registry.register(tool("look").with_effect(Effect::Read), HostRun).unwrap();
    registry.register(tool("pay").with_effect(Effect::External), HostRun).unwrap();
    assert_eq!(names(&registry.view(&Filter::default().with_effects([Effect::Read, Effect::Poll]))), ["look"]);
    assert_eq!(registry.len(), 3);
}

#[test]
fn the_cache_key_is_the_agent_the_binding_and_the_whole_filter() {
    let registry = registry_of(&["a", "b"]);
    let filter = |agent: &str, binding| Filter::default().for_agent(agent, binding);
    let wide = registry.view(&filter("x", None));
    assert_eq!(registry.view(&filter("x", None)), wide);
    assert_ne!(registry.view(&filter("x", Some(0))), wide);
    assert_ne!(registry.view(&filter("y", None)), wide);
    assert_eq!(names(&registry.view(&filter("x", None).deny("b"))), ["a"]);
    assert_eq!(registry.cached_views(), 4);

    registry.clear_agent_views("x");
    assert_eq!(registry.cached_views(), 1);
    registry.clear_views();
    assert_eq!(registry.cached_views(), 0);
}

#[test]
fn any_change_empties_the_cache_and_leaves_views_as_they_were() {
    let registry = registry_of(&["a"]);
    let changes: [&dyn Fn(); 5] = [
        &|| registry.register(tool("t"), HostRun).unwrap(),
        &|| registry.unregister("t").unwrap(),
        &|| registry.register_source("other", tools(&["o"]), HostRun).unwrap(),
        &|| registry.replace_source("other", tools(&["p"]), HostRun).unwrap(),
        &|| registry.unregister_source("other").unwrap(),
    ];
    for change in changes {
        let before = registry.view(&Filter::default());
        let listed = names(&before).join(" ");
        change();
        assert_eq!((registry.cached_views(), names(&before).join(" ")), (0, listed.clone()));
        assert_ne!(names(&registry.view(&Filter::default())).join(" "), listed);
    }
}

#[test]
fn the_cache_drops_the_least_recently_used_view() {
    let mut small = RegistryOptions::default();
    small.view_cache_size = 2.try_into().unwrap();
    for (registry, size) in [(Registry::new(), 1024), (Registry::with_options(&small).unwrap(), 2)] {
        let view = |binding| registry.view(&Filter::default().for_agent("x", Some(binding)));
        let views: Vec<_> = (0..size).map(view).collect();
        view(0);
        view(size);
        assert_eq!(registry.cached_views(), size as usize);
        assert_eq!(view(0), views[0]);
        assert_ne!(view(1), views[1]);
    }
}

/// A registry of many tools, and a filter that allows each by its name.
fn many_tools(count: usize) -> (Registry, Filter) {
    let mut filter = Filter::default();
    filter.allow = (0..count).map(|n| format!("tool_{n}")).collect();
    (registry_of(&filter.allow.iter().map(String::as_str).collect::<Vec<_>>()), filter)
}

#[test]
fn agents_with_equal_filters_share_their_tools_until_the_last_is_forgotten() {
    let (registry, filter) = many_tools(1000);
    let ask = |agent, binding| registry.view(&filter.clone().for_agent(agent, Some(binding))).tools().len();
    registry.all();
    let empty = LIVE_BYTES.get();
    ask("first", 0);
    let one_view = LIVE_BYTES.get() - empty;
    assert!((0..100).all(|binding| ask("others", binding) == 1000));
    assert!(LIVE_BYTES.get() - empty < 2 * one_view);

    registry.clear_agent_views("others");
    assert_eq!(ask("first", 1), 1000);
    assert!(LIVE_BYTES.get() - empty < one_view * 3 / 2);
    registry.clear_agent_views("first");
    assert!(LIVE_BYTES.get() - empty < one_view / 4);
}

#[test]
fn an_evicted_view_takes_its_tools_with_it() {
    let mut small = RegistryOptions::default();
    small.view_cache_size = 2.try_into().unwrap();
    let registry = Registry::with_options(&small).unwrap();
    registry.register(tool("t"), HostRun).unwrap();
    let live_after = |filters: std::ops::Range<u32>| {
        filters.for_each(|n| drop(registry.view(&Filter::default().deny(n.to_string()))));
        LIVE_BYTES.get()
    };
    let warm = live_after(0..100);
    assert!(live_after(100..1000) - warm < 1000);
}

#[test]
fn long_lists_of_exact_names_mix_with_patterns() {
    // Comparing each name with each tool would take billions of steps.
    let (registry, mut filter) = many_tools(50_000);
    filter.deny = filter.allow[3..].to_vec();
    registry.register(tool("other"), HostRun).unwrap();
    assert_eq!(names(&registry.view(&filter.allow("o*").deny("*_1"))), ["other", "tool_0", "tool_2"]);
}
