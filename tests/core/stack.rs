//! The deepest input within the limits fits the stack that `docs/limits.md` states. An overflow aborts the tests.

use std::thread;

use sig::limits::{MAX_ARGS_DEPTH, MAX_CHILD_DEPTH};
use sig::{Call, Context, ContextOptions, Declaration, Format, Guard, Job, Registry, Status, ToolResult};

use super::support::*;

/// Runs `work` on a stack of the stated size. To measure what it needs, lower that with `LIBSIG_TEST_STACK_KIB`.
fn on_stack(stated_kib: usize, work: impl FnOnce() + Send + 'static) {
    let kib = std::env::var("LIBSIG_TEST_STACK_KIB").map_or(stated_kib, |kib| kib.parse().unwrap());
    thread::Builder::new().stack_size(kib << 10).spawn(work).unwrap().join().unwrap();
}

fn nested(open: &str, innermost: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), innermost, &close.repeat(depth)].concat()
}

/// Dispatches `args` to the tool "leaf", as a child call of the last generation that is allowed.
fn dispatch_at_the_bottom(registry: &Registry, args: String) -> ToolResult {
    let descend = move |job: &Job| {
        let depth: usize = str::from_utf8(job.args()).unwrap().parse().unwrap();
        let next = (depth + 1).to_string();
        let call = if depth == MAX_CHILD_DEPTH { Call::new("leaf", &args) } else { Call::new("descend", &next) };
        job.dispatch_children(&[call]).unwrap().results()[0].clone()
    };
    registry.register(tool("descend"), descend).unwrap();
    dispatch(registry, &["descend 1"]).results()[0].clone()
}

#[test]
fn deep_arguments_in_the_deepest_child_call() {
    on_stack(1024, || {
        let registry = Registry::new();
        registry.register(tool("leaf").ignoring("/a".repeat(MAX_ARGS_DEPTH)), echo).unwrap();
        let args = nested(r#"{"b":0,"a":"#, "1", "}", MAX_ARGS_DEPTH);
        assert_eq!(dispatch_at_the_bottom(&registry, args.clone()).text(), args);
    });
}

#[test]
fn deep_messages_and_snapshots() {
    on_stack(1024, || {
        let deep = nested(r#"{"type":"object","properties":{"a":"#, "{}", "}}", 2000);
        let registry = Registry::new();
        registry.register(Declaration::new("t", "", &deep), echo).unwrap();
        for format in [Format::OpenAiChat, Format::OpenAiResponses, Format::Anthropic, Format::Gemini, Format::Mcp] {
            format.render_tools(&registry.all(), &Default::default());
            assert!(format.parse_calls(nested("[", "", "]", 2000)).is_err());
        }
        assert!(sig::parse_mcp_result(format!(r#"{{"structuredContent":{deep}}}"#)).is_ok());

        let saved = Context::default().snapshot().unwrap();
        assert!(Context::restore(&saved).is_ok());
        assert!(Context::restore(saved.replace(r#""history":[]"#, &format!(r#""history":[{deep}]"#))).is_err());
        assert!(Guard::restore(&deep).is_err());
    });
}

#[test]
fn the_deepest_masks() {
    on_stack(8192, || {
        for (open, close) in [("(", ")"), ("", "+"), ("(?:a", ")*"), ("(?:b|a", ")"), ("[a", "]")] {
            let masking = |depth| {
                let mut options = ContextOptions::default();
                options.guard.masks = vec![nested(open, "c", close, depth), "other".into()];
                Context::new(options)
            };
            // The parser of regular expressions has a limit of its own.
            assert!(masking(251).is_err());
            let deepest = (1..=250).rev().find_map(|depth| masking(depth).ok()).unwrap();
            let restored = Context::restore(deepest.snapshot().unwrap()).unwrap();
            record(&restored, "t", sig::Effect::Read, ToolResult::ok("a".repeat(300) + "c"));
            assert_eq!(restored.history()[0].status, Status::Ok);
        }
    });
}

#[cfg(feature = "schema")]
mod schemas {
    use serde_json::{Map, Value, json};

    use super::*;

    fn validating(schema: String) -> sig::Result<Registry> {
        let mut options = sig::RegistryOptions::default();
        options.validate_arguments = true;
        let registry = Registry::with_options(&options)?;
        registry.register(Declaration::new("leaf", "", schema), echo)?;
        Ok(registry)
    }

    /// A schema whose definition `n` is `link` of a reference to the next, and whose last leads back to the root.
    fn ring(links: usize, link: impl Fn(Value) -> Value) -> String {
        let reference = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
        let mut definitions: Map<_, _> = (0..links).map(|n| (format!("d{n}"), link(reference(n + 1)))).collect();
        definitions.insert(format!("d{links}"), json!({"type": "object", "properties": {"a": {"$ref": "#"}}}));
        json!({"$ref": "#/$defs/d0", "$defs": definitions}).to_string()
    }

    fn deepest_schemas() -> [String; 6] {
        let pattern = json!({"type": "object", "pattern": nested("(a", "", ")*", 60)}).to_string();
        [
            nested(r#"{"additionalProperties":"#, &pattern, "}", 126),
            nested(r#"{"unevaluatedProperties":"#, &pattern, "}", 126),
            ring(1, |next| json!({"anyOf": [{"type": "null"}, next]})),
            ring(14, |next| json!({"oneOf": [next]})),
            ring(28, |next| next),
            ring(4900, |next| json!({"type": "object", "properties": {"a": next}})),
        ]
    }

    #[test]
    fn registering_the_deepest_schemas() {
        on_stack(8192, || assert!(deepest_schemas().into_iter().all(|schema| validating(schema).is_ok())));
    }

    #[test]
    fn validating_in_the_deepest_child_call() {
        let register = || deepest_schemas().map(|schema| validating(schema).unwrap());
        let registries = thread::Builder::new().stack_size(8 << 20).spawn(register).unwrap().join().unwrap();
        on_stack(1024, || {
            for registry in registries {
                let result = dispatch_at_the_bottom(&registry, nested(r#"{"a":"#, "1", "}", 126));
                assert_eq!(result.status, Status::Refused);
            }
        });
    }
}
