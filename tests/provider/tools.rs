//! Rendering a view's tools.

use serde_json::{Value, json};
use sig::Format::{Anthropic, BedrockConverse, Gemini, Mcp, OpenAiChat, OpenAiResponses};
use sig::{Declaration, Format, RenderOptions, RenderedTools};

use super::support::{FORMATS, view_of};

fn render(format: Format, tools: impl IntoIterator<Item = Declaration>) -> RenderedTools {
    format.render_tools(&view_of(tools), &RenderOptions::default())
}

/// The formats that leave `tool` out. Each must say `why`, and still render the tool beside it.
fn rejecting(tool: Declaration, why: &str) -> Vec<Format> {
    let rejects = |&format: &Format| {
        let rendered = render(format, [tool.clone(), Declaration::new("sound", "", "")]);
        assert!(rendered.json.contains(r#""name":"sound""#));
        assert_eq!(rendered.json.matches(r#""name":"#).count() + rendered.omitted.len(), 2);
        assert!(rendered.omitted.iter().all(|it| it.tool == tool.name && it.reason.contains(why)), "{rendered:?}");
        !rendered.omitted.is_empty()
    };
    FORMATS.into_iter().filter(rejects).collect()
}

#[test]
fn a_pretty_schema_comes_on_one_line_in_its_own_order() {
    let pretty = "{\r\n\t\"type\": \"object\",\n \"properties\": {\"z\": {\"title\": \"a \\\" b\\\\\", \"default\": 1.0 }, \"a\": {}}\n}\n";
    let schema = r#"{"type":"object","properties":{"z":{"title":"a \" b\\","default":1.0},"a":{}}}"#;
    for (format, expected) in [
        (OpenAiChat, r#"[{"type":"function","function":{"name":"t","description":"\"é\"\n","parameters":S}}]"#),
        (OpenAiResponses, r#"[{"type":"function","name":"t","description":"\"é\"\n","parameters":S,"strict":false}]"#),
        (Anthropic, r#"[{"name":"t","description":"\"é\"\n","input_schema":S}]"#),
        (Gemini, r#"[{"functionDeclarations":[{"name":"t","description":"\"é\"\n","parametersJsonSchema":S}]}]"#),
        (BedrockConverse, r#"[{"toolSpec":{"name":"t","description":"\"é\"\n","inputSchema":{"json":S}}}]"#),
        (
            Mcp,
            r#"{"resultType":"complete","tools":[{"name":"t","description":"\"é\"\n","inputSchema":S}],"ttlMs":0,"cacheScope":"private"}"#,
        ),
    ] {
        let expected = expected.replace(":S", &format!(":{schema}"));
        assert_eq!(render(format, [Declaration::new("t", "\"é\"\n", pretty)]).json, expected);
    }
}

#[test]
fn the_order_of_registration_does_not_show() {
    for format in FORMATS {
        let render = |names: [&str; 3]| render(format, names.map(|name| Declaration::new(name, "", ""))).json;
        let json = render(["b", "c", "a"]);
        assert_eq!(json, render(["c", "a", "b"]));
        assert!([r#""a""#, r#""b""#, r#""c""#].map(|name| json.find(name).unwrap()).is_sorted());
    }
}

#[test]
fn no_tools_are_an_empty_list() {
    for format in [OpenAiChat, OpenAiResponses, Anthropic, Gemini, BedrockConverse] {
        assert_eq!(render(format, []).json, "[]");
    }
    assert!(render(Mcp, []).json.contains(r#""tools":[]"#));
}

#[test]
fn what_a_schema_leaves_unsaid_is_added_where_it_is_needed() {
    let schema_for = |format, schema: &str| {
        let tools: Value = serde_json::from_str(&render(format, [Declaration::new("t", "", schema)]).json).unwrap();
        tools[0][if format == Anthropic { "input_schema" } else { "parameters" }].clone()
    };
    for anything in ["", "{ }", "true"] {
        assert_eq!(schema_for(Anthropic, anything), json!({"type": "object", "properties": {}}));
    }
    assert_eq!(schema_for(Anthropic, r#"{"title":"\ud83d"}"#), json!({"title": "\u{fffd}", "type": "object"}));
    assert_eq!(schema_for(OpenAiResponses, r#"{"type":"object"}"#), json!({"type": "object", "properties": {}}));

    let with = |list: Value, optional: Value| {
        let data = json!({"type": "array"});
        let properties = json!({"a": {"type": "array", "items": list, "default": data}, "b": {"anyOf": [optional]}});
        json!({"type": "object", "properties": properties, "$defs": {"c": list}})
    };
    let bare = with(json!({"type": "array"}), json!({"type": ["array", "null"]}));
    let full = with(json!({"type": "array", "items": {}}), json!({"type": ["array", "null"], "items": {}}));
    assert_eq!(schema_for(OpenAiResponses, &bare.to_string()), full);
    assert_eq!(schema_for(Anthropic, &bare.to_string()), bare);
}

#[test]
fn a_name_that_a_provider_rejects_is_reported() {
    let named = |name: &str| Declaration::new(name, "", "");
    assert_eq!(rejecting(named("a.b"), "no '.' in a name"), [OpenAiChat, OpenAiResponses, Anthropic, BedrockConverse]);
    assert_eq!(
        rejecting(named("a:b"), "no ':' in a name"),
        [OpenAiChat, OpenAiResponses, Anthropic, Mcp, BedrockConverse]
    );
    assert_eq!(rejecting(named("é"), "no 'é' in a name"), FORMATS);
    assert_eq!(rejecting(named("2fa"), "start with a letter"), [Gemini]);
    assert_eq!(rejecting(named(&"a".repeat(64)), ""), []);
    assert_eq!(
        rejecting(named(&"a".repeat(65)), "up to 64 characters"),
        [OpenAiChat, OpenAiResponses, BedrockConverse]
    );
    assert_eq!(rejecting(named(&"a".repeat(129)), "this has 129"), FORMATS);
}

#[test]
fn a_schema_that_a_provider_rejects_is_reported() {
    let with = |schema: &str| Declaration::new("t", "", schema);
    assert_eq!(
        rejecting(with(r#"{"oneOf":[{}]}"#), r#"no "oneOf""#),
        [OpenAiChat, OpenAiResponses, Anthropic, BedrockConverse]
    );
    assert_eq!(rejecting(with(r#"{"not":{}}"#), r#"no "not""#), [OpenAiChat, OpenAiResponses]);
    assert_eq!(rejecting(with(r#"{"properties":{"oneOf":{"anyOf":[{}]}}}"#), ""), []);
    assert_eq!(rejecting(with(r#"{"properties":{"ids[]":{}}}"#), r#""ids[]""#), [Anthropic, BedrockConverse]);
    for not_for_objects in [r#"{"type":"string"}"#, r#"{"type":null}"#, r#"{"properties":[]}"#, "false", "[]"] {
        assert_eq!(rejecting(with(not_for_objects), "object"), FORMATS);
    }
}

#[test]
fn a_freeform_tool_needs_a_provider_with_free_text_calls() {
    let patch = Declaration::new("patch", "", "").freeform();
    assert_eq!(render(OpenAiChat, [patch.clone()]).json, r#"[{"type":"custom","custom":{"name":"patch"}}]"#);
    assert_eq!(render(OpenAiResponses, [patch.clone()]).json, r#"[{"type":"custom","name":"patch"}]"#);
    assert_eq!(rejecting(patch, "no freeform tools"), [Anthropic, Gemini, Mcp, BedrockConverse]);
}

#[test]
fn limits_count_only_rendered_tools_and_can_be_overridden() {
    let names = (0..600).map(|n| format!("t{n:03}")).chain(["a b".into()]);
    let view = view_of(names.map(|name| Declaration::new(name, "", "")));
    let omitted = |format: Format, max_tools, max_name_length| {
        let mut options = RenderOptions::default();
        (options.max_tools, options.max_name_length) = (max_tools, max_name_length);
        format.render_tools(&view, &options).omitted
    };
    assert_eq!(FORMATS.map(|format| 601 - omitted(format, None, None).len()), [128, 600, 600, 512, 600, 600]);
    let first_over = &omitted(OpenAiChat, None, None)[1];
    assert_eq!(
        (&*first_over.tool, &*first_over.reason),
        ("t128", "OpenAI Chat takes up to 128 tools: narrow the view")
    );
    assert_eq!(omitted(OpenAiChat, Some(usize::MAX), None).len(), 1);
    assert_eq!(omitted(Anthropic, Some(0), None).len(), 601);
    assert_eq!(omitted(Anthropic, None, Some(3)).len(), 601);
}
