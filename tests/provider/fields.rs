//! A provider's own fields on a declaration.

use serde_json::{Value, json};
use sig::Format::{Anthropic, BedrockConverse, Gemini, Mcp, OpenAiChat, OpenAiResponses};
use sig::{Declaration, ErrorKind, Format, HostRun, Registry};

use super::support::{FORMATS, view_of};

fn tool(name: &str, fields: Value) -> Declaration {
    Declaration::new(name, "", "").with_provider_fields(fields.to_string())
}

/// The list, and the reason for each tool that is left out.
fn render(format: Format, tools: impl IntoIterator<Item = Declaration>) -> (Value, Vec<String>) {
    let rendered = format.render_tools(&view_of(tools), &Default::default());
    (serde_json::from_str(&rendered.json).unwrap(), rendered.omitted.into_iter().map(|it| it.reason).collect())
}

#[test]
fn fields_stand_beside_the_name_in_their_own_format_only() {
    for (owner, key, place) in [
        (OpenAiChat, "openai_chat", "/0/function"),
        (OpenAiResponses, "openai_responses", "/0"),
        (Anthropic, "anthropic", "/0"),
        (Gemini, "gemini", "/0/functionDeclarations/0"),
        (Mcp, "mcp", "/tools/0"),
        (BedrockConverse, "bedrock_converse", "/0/toolSpec"),
    ] {
        let view = view_of([tool("t", json!({key: {"strict": true, "defer_loading": true}}))]);
        let texts = FORMATS.map(|format| (format, format.render_tools(&view, &Default::default()).json));
        for (format, text) in texts {
            assert_eq!(text.contains("defer_loading"), format == owner);
            assert!(text.matches("strict").count() <= 1, "{text}");
        }
        let (list, _) = render(owner, [view.tools()[0].declaration().clone()]);
        let entry = list.pointer(place).unwrap();
        assert_eq!((&entry["name"], &entry["strict"]), (&json!("t"), &json!(true)));
    }
}

#[test]
fn fields_that_no_format_would_send_are_refused_at_registration() {
    for (fields, kind, cause) in [
        ("{", ErrorKind::InvalidJson, "not a JSON object"),
        ("[]", ErrorKind::InvalidJson, "not a JSON object"),
        (r#"{"strict":true}"#, ErrorKind::InvalidArgument, r#""strict", which is none of openai_chat"#),
        (r#"{"gemini":true}"#, ErrorKind::InvalidArgument, "gemini are not an object"),
    ] {
        let error = Registry::new()
            .register(Declaration::new("t", "", "").with_provider_fields(fields), HostRun)
            .unwrap_err()
            .error;
        assert!(error.kind() == kind && error.message().contains(cause), "{error}");
    }
}

#[test]
fn fields_cannot_rename_a_tool() {
    let (list, reasons) = render(Anthropic, [tool("t", json!({"anthropic": {"name": "u"}}))]);
    assert!(list == json!([]) && reasons[0].contains(r#"remove "name""#));
}

#[test]
fn the_tools_of_a_namespace_are_sent_in_one_entry() {
    let within = |name, namespace: Value| tool(name, json!({"openai_responses": {"namespace": namespace}}));
    let described = json!({"name": "crm", "description": "Customers."});
    let (list, reasons) = render(
        OpenAiResponses,
        [within("crm.add", json!("crm")), within("crm.delete", described), within("pay.delete", json!("pay"))],
    );
    let schema = json!({"type": "object", "properties": {}});
    let function = |name| json!({"type": "function", "name": name, "parameters": schema, "strict": false});
    let namespace =
        |name, about, tools| json!({"type": "namespace", "name": name, "description": about, "tools": tools});
    let crm = namespace("crm", "Customers.", vec![function("add"), function("delete")]);
    assert_eq!((list, reasons), (json!([crm, namespace("pay", "pay", vec![function("delete")])]), vec![]));

    for (name, namespace) in
        [("add", "crm"), ("pay.add", "crm"), ("crm.", "crm"), ("crm.crm", "crm"), ("crm.a.b", "crm"), ("c m.a", "c m")]
    {
        let (list, reasons) = render(OpenAiResponses, [within(name, json!(namespace))]);
        assert_eq!((list, reasons.len()), (json!([]), 1), "{name}");
    }
}

#[test]
fn a_providers_own_tool_is_sent_as_its_fields_and_a_toolset_once() {
    let (bash, toolset) =
        (json!({"type": "bash_20250124", "name": "bash"}), json!({"type": "computer_toolset_20260801"}));
    let tools = [
        tool("bash", json!({"anthropic": bash})),
        tool("computer.key", json!({"anthropic": toolset})),
        tool("computer.screenshot", json!({"anthropic": toolset})),
    ];
    assert_eq!(render(Anthropic, tools), (json!([bash, toolset]), vec![]));
    let shell = json!({"type": "shell"});
    assert_eq!(render(OpenAiResponses, [tool("shell", json!({"openai_responses": shell}))]).0, json!([shell]));
}
