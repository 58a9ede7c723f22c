//! What an MCP server says of a tool beyond what a declaration has fields for, kept so that it can be served again.

use super::Format;
use super::write::{Value, object};
use crate::json::{Json, Object};

const DECLARED: [&str; 3] = ["name", "description", "inputSchema"];

/// The tool's other members, as a declaration's `provider_fields`.
pub(super) fn provider_fields(tool: &Object<'_>, is_trusted: bool) -> String {
    let member = |(key, value): (String, Json<'_>)| {
        let value = match &*key {
            "annotations" => annotations(&value.object()?, is_trusted)?,
            "icons" => Value::Array(value.array()?.into_iter().map(respelled).collect()),
            "execution" => respelled(value),
            _ => Value::Raw(value.compact().into()),
        };
        Some((key.into(), value))
    };
    let members: Vec<_> =
        wire_members(tool).filter(|(key, _)| !DECLARED.contains(&&**key)).filter_map(member).collect();
    if members.is_empty() {
        return String::new();
    }
    object! {}.and(Format::Mcp.name(), Value::Object(members)).into_json()
}

/// A hint that would make the next client less careful is served only if the declaration says so too.
fn annotations(given: &Object<'_>, is_trusted: bool) -> Option<Value<'static>> {
    let is_kept = |(key, value): &(String, Json<'_>)| match &**key {
        "readOnlyHint" | "idempotentHint" => value.flag() == Some(false),
        "openWorldHint" => is_trusted || value.flag() == Some(true),
        _ => true,
    };
    let kept: Vec<_> = wire_members(given).filter(is_kept).map(|(key, value)| (key.into(), value.into())).collect();
    (!kept.is_empty()).then_some(Value::Object(kept))
}

fn respelled(json: Json<'_>) -> Value<'static> {
    let members =
        |object| Value::Object(wire_members(&object).map(|(key, value)| (key.into(), value.into())).collect());
    json.object().map_or_else(|| json.into(), members)
}

/// The members as the protocol spells them. The Python SDK dumps them in snake case, with `null` for those not set.
fn wire_members<'a>(object: &Object<'a>) -> impl Iterator<Item = (String, Json<'a>)> {
    let spelling = |key: &str| {
        match key {
            "meta" => "_meta",
            "input_schema" => "inputSchema",
            "output_schema" => "outputSchema",
            "read_only_hint" => "readOnlyHint",
            "destructive_hint" => "destructiveHint",
            "idempotent_hint" => "idempotentHint",
            "open_world_hint" => "openWorldHint",
            "mime_type" => "mimeType",
            "task_support" => "taskSupport",
            other => other,
        }
        .to_owned()
    };
    object
        .members()
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(move |(key, value)| (spelling(&key.text()), *value))
}
