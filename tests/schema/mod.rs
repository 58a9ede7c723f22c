//! Validation of arguments, in a build with the `schema` feature and in one without.

use sig::{Registry, RegistryOptions};

fn validating_registry() -> sig::Result<Registry> {
    let mut options = RegistryOptions::default();
    options.validate_arguments = true;
    Registry::with_options(&options)
}

#[test]
fn nothing_is_validated_unless_asked() {
    let registry = Registry::new();
    let tool = sig::Declaration::new("t", "", r#"{"required":["a"],"$ref":"elsewhere.json"}"#);
    registry.register(tool, |_: &sig::Job| sig::ToolResult::ok("ran")).unwrap();
    let outcome = sig::Context::default().dispatch(&registry.all(), &[sig::Call::new("t", "{}")], &Default::default());
    assert_eq!(outcome.unwrap().results()[0].text(), "ran");
}

#[cfg(not(feature = "schema"))]
#[test]
fn asking_without_the_feature_names_the_feature() {
    let error = validating_registry().unwrap_err();
    assert_eq!(error.kind(), sig::ErrorKind::Unsupported);
    assert!(error.message().contains("`schema` feature"), "{error}");
}

#[cfg(feature = "schema")]
mod with_the_feature {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Map, Value, json};
    use sig::{Call, Context, Declaration, ErrorKind, Job, McpTools, Status, ToolResult, View, limits};

    use super::validating_registry;

    fn register(tool: Declaration) -> sig::Result<View> {
        let registry = validating_registry()?;
        registry.register(tool, |_: &Job| ToolResult::ok("ran"))?;
        Ok(registry.all())
    }

    fn compile(schema: impl ToString) -> sig::Result<View> {
        register(Declaration::new("t", "", schema.to_string()))
    }

    /// The refusal that a call gets, or `None` if it runs.
    fn refusal(view: &View, args: impl ToString) -> Option<String> {
        let args = args.to_string();
        let outcome = Context::default().dispatch(view, &[Call::new("t", &args)], &Default::default()).unwrap();
        let result = &outcome.results()[0];
        assert_eq!(result.status == Status::Refused, result.text() != "ran");
        (result.status == Status::Refused).then(|| result.text().into_owned())
    }

    fn faults(schema: Value, args: Value) -> Vec<String> {
        let message = refusal(&compile(schema).unwrap(), args).expect("the call ran");
        message.lines().filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect()
    }

    fn is_too_costly(refusal: Option<String>) -> bool {
        refusal.is_some_and(|message| message.contains("too large or too deeply nested to check"))
    }

    /// A schema whose definition `n` is `link` of a reference to the next, and whose last is `last`.
    fn linked(links: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
        let reference = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
        let mut definitions: Map<_, _> = (0..links).map(|n| (format!("d{n}"), link(reference(n + 1)))).collect();
        definitions.insert(format!("d{links}"), last);
        json!({"$ref": "#/$defs/d0", "$defs": definitions})
    }

    fn nested(depth: usize, innermost: &str) -> String {
        format!("{}{innermost}{}", r#"{"a":"#.repeat(depth), "}".repeat(depth))
    }

    #[test]
    fn a_refusal_says_what_to_mend() {
        let view = compile(json!({
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "limit": {"type": "integer", "minimum": 1},
                "mode": {"enum": ["read", "write", "append", "create", "truncate"]},
                "tags": {"items": {"type": "string"}},
            },
            "required": ["path"],
            "additionalProperties": false,
        }))
        .unwrap();
        assert_eq!(refusal(&view, json!({"path": "a", "limit": 2.0, "tags": []})), None);
        let message = refusal(&view, json!({"file": "a", "limit": 0, "mode": "w", "tags": ["a", 1]})).unwrap();
        for expected in [
            r#""path" is a required property"#,
            "'file' was unexpected",
            "/limit: the value is less than the minimum of 1",
            r#"/mode: expected one of ["read","write","append","create","truncate"], and found "w""#,
            "/tags/1: expected string, and found 1",
            "Mend this, and call the tool again.",
        ] {
            assert!(message.contains(expected), "{expected} is not in {message}");
        }
    }

    #[test]
    fn the_host_is_told_its_own_faults_without_the_advice_for_the_model() {
        let view = compile(json!({"required": ["path"]})).unwrap();
        let options = sig::RoundOptions::default().with_gate(|_| sig::GateAnswer::hold());
        let call = sig::Call::new(view.tools()[0].name(), r#"{"path":"a"}"#);
        let round = sig::Context::default().plan(Some(&view), &[call], &options).unwrap();
        let too_many = format!("[{}0]", "0,".repeat(sig::limits::MAX_VALIDATED_VALUES));
        for (args, fault) in [
            ("{}", "do not fit the tool's schema.\n- \"path\" is a required property"),
            (&too_many, "are too large or too deeply nested to check"),
        ] {
            let error = round.decide(0, &sig::GateAnswer::allow().with_args(args)).unwrap_err();
            assert_eq!(error.message(), format!("the arguments that the host gave instead {fault}"));
        }
    }

    #[test]
    fn alternatives_are_explained_by_the_one_that_was_meant() {
        let optional = json!({"anyOf": [{"type": "string", "minLength": 3}, {"type": "null"}]});
        assert_eq!(faults(optional.clone(), json!(5)), ["expected string or null, and found 5"]);
        assert_eq!(faults(optional, json!("a")), ["the value is shorter than 3 characters"]);

        let shape = |tag, sides: &[&str]| json!({"properties": {"kind": {"const": tag}}, "required": sides});
        let shapes = json!({"oneOf": [shape("dot", &[]), shape("box", &["w", "h"])]});
        assert_eq!(faults(shapes, json!({"kind": "box", "w": 1})), [r#""h" is a required property"#]);
    }

    #[test]
    fn absent_arguments_are_an_empty_object_and_free_text_is_not_validated() {
        let schema = r#"{"required":["a"]}"#;
        for absent in ["", "null"] {
            assert!(refusal(&compile(schema).unwrap(), absent).unwrap().contains(r#""a" is a required"#));
            assert_eq!(refusal(&compile("").unwrap(), absent), None);
        }
        assert!(refusal(&compile("").unwrap(), "[1]").unwrap().contains("expected object, and found an array"));
        assert_eq!(refusal(&register(Declaration::new("t", "", schema).freeform()).unwrap(), "{}"), None);
    }

    #[test]
    fn a_lone_surrogate_is_a_character_like_any_other() {
        let view = compile(r#"{"description":"\ud83d","properties":{"a":{"maxLength":1}}}"#).unwrap();
        assert_eq!(refusal(&view, r#"{"a":"\ud83d"}"#), None);
        assert!(refusal(&view, r#"{"a":"\ud83d!"}"#).unwrap().contains("longer than 1"));
    }

    #[test]
    fn drafts_and_local_references_are_honoured_and_formats_are_not() {
        let tuple = json!({"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"format": "date"}, false]});
        let view = compile(tuple).unwrap();
        assert_eq!((refusal(&view, json!(["soon"])), refusal(&view, json!([1, 2])).is_some()), (None, true));

        for (target, reference) in
            [(json!({"$anchor": "n"}), "#n"), (json!({"$id": "n"}), "n"), (json!({}), "#/$defs/n")]
        {
            let mut schema = json!({"$defs": {"n": target}, "items": {"$ref": reference}});
            schema["$defs"]["n"]["type"] = json!("number");
            assert_eq!(faults(schema, json!([1, true])), ["/1: expected number, and found true"]);
        }
    }

    #[test]
    fn a_broken_schema_fails_its_registration() {
        for (schema, cause) in [
            (json!({"properties": {"a": {"type": "text"}}}), "#/properties/a/type"),
            (json!({"pattern": "("}), "pattern"),
            (json!({"$ref": "#/$defs/gone"}), "/$defs/gone"),
            (json!({"allOf": [{"$ref": "#"}]}), "leads back to itself"),
            (json!({"items": {"$dynamicRef": "#n"}}), "$dynamicRef"),
        ] {
            let error = compile(schema).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
            assert!(error.message().starts_with(r#"tool "t": "#) && error.message().contains(cause), "{error}");
        }
    }

    #[test]
    fn no_other_document_is_ever_read() {
        let file = format!("{}/schema-that-exists.json", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&file, "{}").unwrap();
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        for uri in [format!("file://{file}"), format!("http://{}/s.json", server.local_addr().unwrap())] {
            let error = compile(json!({"items": {"$ref": uri}})).unwrap_err();
            assert!(error.message().contains("none is ever fetched"), "{error}");
            assert!(compile(json!({"$schema": uri})).is_err());
        }
        assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    }

    #[test]
    fn schemas_past_a_limit_fail_their_registration() {
        let many = |count: usize, schema: fn(usize) -> Value| json!({"properties": (0..=count).map(|n| (n.to_string(), schema(n))).collect::<Map<_, _>>()});
        for (schema, cause) in [
            (linked(14, |next| json!({"allOf": [next, next]}), json!(false)), "written out"),
            (linked(5000, |next| next, json!(true)), "in a row"),
            (many(limits::MAX_SUBSCHEMAS, |_| json!({})), "subschemas"),
            (many(limits::MAX_SCHEMA_PATTERNS, |n| json!({"pattern": format!("a{n}+")})), "patterns"),
        ] {
            let error = compile(schema).unwrap_err();
            assert!(error.kind() == ErrorKind::Limit && error.message().contains(cause), "{error}");
        }
        assert!(compile(json!({"pattern": "((a{1000}){1000}){1000}"})).is_err());
    }

    #[test]
    fn a_schema_that_doubles_at_each_level_of_the_arguments_ends() {
        let level = json!({"type": "object", "properties": {"a": {"$ref": "#"}}});
        for combinator in ["allOf", "anyOf"] {
            let view = compile(json!({combinator: [level, level]})).unwrap();
            assert_eq!(refusal(&view, nested(100, "{}")), None);
            assert!(refusal(&view, nested(100, "1")).unwrap().contains("do not fit"));
        }
    }

    #[test]
    fn recursion_stays_within_a_small_stack() {
        let tree =
            compile(json!({"anyOf": [{"type": "null"}, {"type": "object", "properties": {"a": {"$ref": "#"}}}]}));
        let tree = tree.unwrap();
        assert_eq!(refusal(&tree, nested(127, "null")), None);
        assert!(refusal(&tree, nested(127, "1")).unwrap().contains("do not fit"));
        assert!(refusal(&tree, nested(128, "null")).unwrap().contains("cannot be checked"));

        let winding = compile(linked(28, |next| next, json!({"type": "object", "properties": {"a": {"$ref": "#"}}})));
        assert!(is_too_costly(refusal(&winding.unwrap(), nested(127, "1"))));
        let long = compile(linked(3000, |next| json!({"properties": {"a": next}}), json!(true)));
        assert_eq!(refusal(&long.unwrap(), nested(100, "1")), None);
    }

    #[test]
    fn patterns_cannot_run_away() {
        let matching = |pattern| compile(json!({"items": {"pattern": pattern}})).unwrap();
        let almost = "a".repeat(40) + "!";
        assert!(refusal(&matching("^(a+)+$"), json!([almost])).unwrap().contains("does not match"));
        assert!(refusal(&matching(r"^(a|a(?=a)|aa)+\1$"), json!([almost])).is_some());
        assert!(is_too_costly(refusal(&matching("(?=a*!)b"), json!(["a".repeat(100_000)]))));

        let no_leading_dot = matching(r"^(?!\.)[a-z.]+$");
        assert_eq!(refusal(&no_leading_dot, json!(["a.b"])), None);
        assert!(refusal(&no_leading_dot, json!([".b"])).unwrap().contains("does not match"));
    }

    #[test]
    fn large_arguments_pass_and_many_faults_make_a_short_message() {
        let view = compile(json!({"items": {"type": "string"}})).unwrap();
        assert_eq!(refusal(&view, json!(vec!["a"; 100_000])), None);
        assert_eq!(refusal(&view, json!([",".repeat(1 << 20)])), None);
        assert!(is_too_costly(refusal(&view, json!(vec!["a"; limits::MAX_VALIDATED_VALUES + 1]))));

        for wrong in [json!(vec![0; 20]), json!(vec![0; 100_000])] {
            let message = refusal(&view, wrong).unwrap();
            assert!(message.contains("/0: expected string") && message.contains("any more") && message.len() < 500);
        }
        assert!(refusal(&compile(json!({"type": "object"})).unwrap(), json!("a".repeat(1 << 20))).unwrap().len() < 500);
    }

    #[test]
    fn arguments_that_outrun_the_budget_never_pass() {
        let branches: Vec<_> = (0..2000).map(|n| json!({"minimum": -n})).collect();
        let view = compile(json!({"items": {"allOf": branches}})).unwrap();
        assert_eq!(refusal(&view, json!(vec![1; 10])), None);
        assert!(is_too_costly(refusal(&view, json!(vec![1; 100_000]))));
    }

    #[test]
    #[ignore = "needs the shared data"]
    fn every_catalog_schema_compiles() {
        let registry = validating_registry().unwrap();
        for file in std::fs::read_dir(std::env::var("LIBSIG_SHARED").unwrap() + "/catalogs").unwrap() {
            let (path, mut tools) = (file.unwrap().path(), McpTools::new(Default::default()).unwrap());
            tools.add_page(std::fs::read(path).unwrap()).unwrap();
            tools.declarations().iter().for_each(|tool| registry.register(tool.clone(), sig::HostRun).unwrap());
        }
        assert_eq!(registry.len(), 173);
    }

    fn any_value() -> impl Strategy<Value = Value> {
        let scalar =
            prop::sample::select(vec![json!(null), json!(true), json!(1), json!(2.5), json!("a"), json!("bé")]);
        scalar.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec(("[abc]", inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    fn any_schema() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            any_value().prop_map(|value| json!({"const": value})),
            (any_value(), any_value()).prop_map(|(a, b)| json!({"enum": [a, b]})),
            prop::sample::select(vec![
                json!({"type": "object", "required": ["a"]}),
                json!({"type": ["string", "integer"]}),
                json!({"uniqueItems": true, "minItems": 1}),
                json!({"maxLength": 1, "minimum": 2}),
                json!({"pattern": "^a"}),
                json!({"items": {"$ref": "#"}}),
                json!(false),
            ]),
        ];
        leaf.prop_recursive(3, 12, 2, |inner| {
            (0..9, inner.clone(), inner).prop_map(|(kind, a, b)| match kind {
                0 => json!({"anyOf": [a, b]}),
                1 => json!({"oneOf": [a, b]}),
                2 => json!({"not": a}),
                3 => json!({"if": a, "then": b}),
                4 => json!({"properties": {"a": a}, "additionalProperties": b}),
                5 => json!({"prefixItems": [a], "unevaluatedItems": b}),
                6 => json!({"allOf": [a], "unevaluatedProperties": b}),
                7 => json!({"propertyNames": a, "patternProperties": {"^b": b}}),
                _ => json!({"contains": a, "items": b}),
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 400, ..ProptestConfig::default() })]

        #[test]
        fn metering_changes_no_answer(schema in any_schema(), all in prop::collection::vec(any_value(), 8)) {
            let (view, unmetered) = (compile(&schema).unwrap(), jsonschema::validator_for(&schema).unwrap());
            for args in all.iter().filter(|args| !args.is_null()) {
                let refusal = refusal(&view, args);
                prop_assert_eq!(refusal.is_none(), unmetered.is_valid(args), "{} {}", schema, args);
                prop_assert!(refusal.is_none_or(|message| message.contains("\n- ")));
            }
        }
    }
}
