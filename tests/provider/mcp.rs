//! What an MCP client reads: tool lists and results.

use serde_json::{Value, json};
use sig::{
    Access, Call, Context, Declaration, Effect, ErrorKind, Filter, Format, HostRun, McpOptions, McpTools, Part,
    Registry, RenderOptions, Status, ToolResult, parse_mcp_result,
};

use super::samples::wire;
use super::support::{FORMATS, answer, results_in, view_of};

const PAGE: &str = include_str!("../data/provider/mcp-list.json");

fn tools(prefix: &str, trust_annotations: bool, access: Option<Access>) -> sig::Result<McpTools> {
    let mut options = McpOptions::default();
    (options.prefix, options.trust_annotations, options.access) = (prefix.into(), trust_annotations, access);
    McpTools::new(options)
}

fn page(names: &[&str]) -> String {
    json!({"tools": names.iter().map(|name| json!({"name": name})).collect::<Value>()}).to_string()
}

fn names(tools: &McpTools) -> Vec<&str> {
    tools.declarations().iter().map(|tool| &*tool.name).collect()
}

#[test]
fn pages_add_up_and_an_empty_cursor_is_a_cursor() {
    let mut tools = tools("", false, None).unwrap();
    assert_eq!(tools.add_page(PAGE).unwrap().as_deref(), Some(""));
    assert_eq!(tools.add_page(r#"{"tools":[],"next_cursor":"2"}"#).unwrap().as_deref(), Some("2"));
    assert_eq!(tools.add_page(r#"{"tools":[{"name":"last"}],"nextCursor":null}"#).unwrap(), None);
    assert_eq!(names(&tools), ["files.read", "save", "send", "other", "last"]);
    assert_eq!(tools.declarations()[2].schema, r#"{"type": "object"}"#);
    assert_eq!((tools.original_name("files.read"), tools.original_name("gone")), (Some("files.read"), None));
}

#[test]
fn annotations_count_only_from_a_trusted_server() {
    use Access::{Admin, Read, Write};
    let declared = |trust, access| {
        let mut tools = tools("", trust, access).unwrap();
        tools.add_page(PAGE).unwrap();
        tools.declarations().iter().map(|tool| (tool.effect, tool.idempotent, tool.access)).collect::<Vec<_>>()
    };
    let unknown = (Effect::Unknown, false, Write);
    assert_eq!(declared(false, None), [unknown; 4]);
    let trusted =
        [(Effect::Read, true, Read), (Effect::Write, false, Write), (Effect::External, false, Write), unknown];
    assert_eq!(declared(true, None), trusted);
    assert!(declared(true, Some(Admin)).iter().all(|(.., access)| *access == Admin));
}

#[test]
fn a_failed_page_changes_nothing() {
    let mut tools = tools("", false, None).unwrap();
    tools.add_page(page(&["a"])).unwrap();
    for (page, kind, cause) in [
        (page(&["b", "a"]), ErrorKind::Duplicate, r#"tool "a" twice"#),
        (page(&["b", "b"]), ErrorKind::Duplicate, r#"tool "b" twice"#),
        (page(&["b", ""]), ErrorKind::Format, "no name for tool 1"),
        (page(&["b", &"c".repeat(2000)]), ErrorKind::Limit, "bytes of name"),
        (r#"{"id":1,"error":{"message":"Bad cursor"}}"#.into(), ErrorKind::Format, "an error: Bad cursor"),
        (r#"{"result":{"prompts":[]}}"#.into(), ErrorKind::Format, "prompts"),
        (r#"{"tools":[{"name":"b"}"#.into(), ErrorKind::InvalidJson, "not JSON"),
    ] {
        let error = tools.add_page(page).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{error}");
        assert_eq!((names(&tools), tools.original_name("b")), (vec!["a"], None));
    }
}

#[test]
fn prefixed_names_are_portable_stable_and_map_back() {
    let long = ["x".repeat(100) + "1", "x".repeat(100) + "2"];
    let originals = ["a_b", "a.b", "a/b", "日本", "2fa", &long[0], &long[1]];
    let mut all = tools("s_", false, None).unwrap();
    all.add_page(page(&originals)).unwrap();
    assert_eq!(
        names(&all)[..2],
        ["s_a_b", "s_a_b_a62fe315"],
        "names are stored in conversations, so they never change"
    );

    for (name, original) in names(&all).into_iter().zip(originals) {
        assert_eq!(all.original_name(name), Some(original));
        let mut alone = tools("s_", false, None).unwrap();
        alone.add_page(page(&[original])).unwrap();
        assert_eq!(names(&alone), [name]);
    }
    let view = view_of(all.declarations().to_vec());
    assert!(FORMATS.iter().all(|format| format.render_tools(&view, &Default::default()).omitted.is_empty()));

    let error = all.add_page(page(&["a_b_a62fe315"])).unwrap_err();
    assert!(error.message().contains("would get the same name"), "{error}");
}

#[test]
fn a_denial_holds_for_the_original_name_which_allows_nothing() {
    let mut loaded = tools("gh_", false, Some(Access::Open)).unwrap();
    loaded.add_page(page(&["repo.delete", "search"])).unwrap();
    let registry = Registry::new();
    registry.register_source("gh", loaded.declarations().to_vec(), HostRun).unwrap();
    let admitted = |filter: Filter| -> Vec<_> {
        registry.view(&filter).tools().iter().map(|tool| loaded.original_name(tool.name()).unwrap()).collect()
    };
    for pattern in ["*delete", "gh_repo.delete", "repo.delete", "repo.*"] {
        assert_eq!(admitted(Filter::default().deny(pattern)), ["search"], "{pattern}");
        assert!(admitted(Filter::default().allow(pattern)).is_empty(), "{pattern}");
    }
    assert_eq!(admitted(Filter::default().deny("search")), ["repo.delete"]);
}

#[test]
fn a_prefix_must_be_portable() {
    for prefix in ["a.", "1_", "é", &"a".repeat(49)] {
        assert_eq!(tools(prefix, false, None).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn what_a_server_renders_a_client_loads() {
    let effects = [Effect::External, Effect::Read, Effect::Unknown, Effect::Write];
    let served = effects.map(|effect| Declaration::new(format!("{effect:?}"), "", "").with_effect(effect).idempotent());
    let mut loaded = tools("", true, None).unwrap();
    loaded.add_page(Format::Mcp.render_tools(&view_of(served), &Default::default()).json).unwrap();
    assert!(loaded.declarations().iter().map(|tool| (tool.effect, tool.idempotent)).eq(effects.map(|it| (it, true))));

    let media = [Part::new([0, 255], "image/png"), Part::new([1], "audio/wav"), Part::new([2], "application/zip")];
    let result = media.into_iter().fold(ToolResult::error("no"), ToolResult::with_part);
    let rendered = Format::Mcp.render_results(&answer(&Context::default(), &[Call::new("t", "")], &result));
    assert_eq!(parse_mcp_result(results_in(Format::Mcp, &rendered)[0].to_string()).unwrap(), result);
}

#[test]
fn every_block_of_a_result_becomes_a_part() {
    let result = parse_mcp_result(include_str!("../data/provider/mcp-result.json")).unwrap();
    let expected = [
        Part::text("one \u{fffd}"),
        Part::new([0, 255], "image/png"),
        Part::new([0, 255], "audio/wav"),
        Part::text("pass"),
        Part::new([0, 255], "application/pdf"),
        Part::new(r#"{"type":"resource_link","uri":"file:///b c","name":"b"}"#, "application/json"),
        Part::text("[image/png is not shown: its data is not base64]"),
        Part::new(r#"{"n":1}"#, "application/json"),
    ];
    assert_eq!((result.status, &*result.parts), (Status::Ok, &expected[..]));
}

#[test]
fn structured_content_is_shown_unless_the_text_repeats_it() {
    let text = |json: &str| parse_mcp_result(json).unwrap().text().into_owned();
    let beside = |said: &str| {
        text(&json!({"content": [{"type": "text", "text": said}], "structuredContent": {"a": 1, "b": 2}}).to_string())
    };
    assert_eq!(beside(r#"{"b": 2, "a": 1}"#), r#"{"b": 2, "a": 1}"#);
    assert_eq!(beside("Found 2."), "Found 2.\n{\"a\":1,\"b\":2}");
    assert_eq!(text(r#"{"id":1,"result":{"content":[],"structuredContent":[1, 2]}}"#), "[1,2]");
    assert_eq!(text(r#"{"structured_content":false}"#), "false");
    for (said, wrapped) in [(r#""hi""#, r#""hi""#), (r#""5""#, "5")] {
        let json =
            format!(r#"{{"content":[{{"type":"text","text":{said}}}],"structuredContent":{{"result":{wrapped}}}}}"#);
        assert_eq!(text(&json), said.trim_matches('"'));
    }
}

#[test]
fn content_that_a_server_also_wraps_comes_once() {
    assert_eq!(parse_mcp_result(wire("mcp-result-wrapped")).unwrap().parts, [Part::text("alpha\nbeta\n")]);
    assert_eq!(parse_mcp_result(wire("mcp-result-list")).unwrap().parts, [Part::text("a"), Part::text("b")]);

    let added = |content: Value, structured: Value| {
        let result =
            parse_mcp_result(json!({"content": content, "structuredContent": structured}).to_string()).unwrap();
        let added = result.parts.get(content.as_array().unwrap().len());
        added.map(|part| serde_json::from_slice::<Value>(&part.data).unwrap())
    };
    let text = |text: &str| json!({"type": "text", "text": text});
    let (image, long) = (json!({"type": "image", "data": "AP8=", "mimeType": "image/png"}), "line\n".repeat(100));
    assert_eq!(added(json!([image, text("a")]), json!({"content": [image, text("a")]})), None);
    assert_eq!(added(json!([text("{\n  \"n\": 1\n}"), text("2")]), json!({"result": [{"n": 1}, 2]})), None);
    assert_eq!(added(json!([text(&long)]), json!({"body": long, "path": "a"})), Some(json!({"path": "a"})));
    for news in
        [json!({"result": ["a", "b"]}), json!({"result": []}), json!({}), json!({"type": "note", "text": "a", "id": 7})]
    {
        assert_eq!(added(json!([text("a")]), news.clone()), Some(news));
    }
}

fn served_again(page: &str, trust: bool, change: fn(Declaration) -> Declaration) -> Value {
    let mut loaded = tools("", trust, None).unwrap();
    loaded.add_page(page).unwrap();
    let view = view_of(loaded.declarations().iter().cloned().map(change));
    serde_json::from_str::<Value>(&Format::Mcp.render_tools(&view, &Default::default()).json).unwrap()["tools"][0]
        .take()
}

#[test]
fn a_loaded_tool_is_served_with_all_that_its_server_said() {
    let page = wire("mcp-tools-roundtrip");
    let mut tool = serde_json::from_str::<Value>(&page).unwrap()["tools"][0].take();
    assert_eq!(served_again(&page, false, |tool| tool), tool);
    tool["annotations"]["openWorldHint"] = true.into();
    assert_eq!(served_again(&page, true, |tool| tool), tool);
}

#[test]
fn a_hint_of_safety_is_served_only_if_the_declaration_agrees() {
    let hints = json!({"title": "A", "readOnlyHint": true, "idempotentHint": true, "openWorldHint": false});
    let page = json!({"tools": [{"name": "a", "annotations": hints}]}).to_string();
    assert_eq!(served_again(&page, true, |tool| tool)["annotations"], hints);
    assert_eq!(served_again(&page, false, |tool| tool)["annotations"], json!({"title": "A"}));
    let corrected = &served_again(&page, true, |tool| tool.with_effect(Effect::External))["annotations"];
    assert_eq!((&corrected["readOnlyHint"], &corrected["openWorldHint"]), (&json!(false), &json!(true)));
}

#[test]
fn what_is_not_a_finished_result_is_an_error() {
    for (json, cause) in [
        (r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Unknown tool"}}"#, "an error: Unknown tool"),
        (r#"{"resultType":"input_required","requestState":"s"}"#, "input_required"),
        (r#"{"content":"Hi"}"#, "expected an MCP tools/call result"),
        (PAGE, "tools"),
    ] {
        let error = parse_mcp_result(json).unwrap_err();
        assert!(error.kind() == ErrorKind::Format && error.message().contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_catalog_tool_loads_and_renders() {
    let mut tools = tools("s_", true, None).unwrap();
    for file in std::fs::read_dir(std::env::var("LIBSIG_SHARED").unwrap() + "/catalogs").unwrap() {
        tools.add_page(std::fs::read(file.unwrap().path()).unwrap()).unwrap();
    }
    let (view, mut options) = (view_of(tools.declarations().to_vec()), RenderOptions::default());
    options.max_tools = Some(usize::MAX);
    assert_eq!(view.tools().len(), 173);
    for format in FORMATS {
        let rendered = format.render_tools(&view, &options);
        assert_eq!(rendered.omitted, []);
        assert_eq!(rendered.json.matches(r#""name":"s_"#).count(), 173);
        serde_json::from_str::<Value>(&rendered.json).unwrap();
    }
}
