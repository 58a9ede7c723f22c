//! What an MCP server answers to a call, as a result.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

use super::mcp_structured::unsaid;
use super::read::{parse_message, reported_error, wrong_shape};
use crate::json::{Json, Object, clip};
use crate::{Part, Result, Status, ToolResult};

const EXPECTED: &str = "an MCP tools/call result";
const JSON: &str = "application/json";

/// Reads a `tools/call` result, or the JSON-RPC response that holds one.
///
/// Each block becomes a part: text, decoded media, or its own JSON if it is a link or of an unknown kind.
/// `structuredContent` is the last part, less what the blocks repeat.
///
/// Fails with `InvalidJson`, with `Limit`, or with `Format` for a JSON-RPC error, a result that asks for more input,
/// or JSON of another shape.
pub fn parse_mcp_result(json: impl AsRef<[u8]>) -> Result<ToolResult> {
    parse(json.as_ref())
}

fn parse(json: &[u8]) -> Result<ToolResult> {
    let (json, result) = unwrap_response(json, EXPECTED)?;
    if let Some(kind) = result.either("resultType", "result_type").map(Json::text).filter(|kind| kind != "complete") {
        return Err(wrong_shape(EXPECTED, &format!("an unfinished one, of type {:?}", clip(&kind))));
    }
    let structured = result.either("structuredContent", "structured_content");
    let blocks = result.get("content").map_or(structured.map(|_| Vec::new()), Json::array);
    let blocks = blocks.ok_or_else(|| wrong_shape(EXPECTED, &json.describe()))?;

    let mut parts: Vec<_> = blocks.iter().copied().map(part).collect();
    parts.extend(structured.and_then(|value| unsaid(value, &blocks, &parts)).map(|rest| Part::new(rest, JSON)));
    let is_error = result.either("isError", "is_error").and_then(Json::flag) == Some(true);
    Ok(ToolResult { status: if is_error { Status::Error } else { Status::Ok }, parts, ..ToolResult::default() })
}

/// The result in a JSON-RPC response, or `json` itself if it is none.
pub(super) fn unwrap_response<'a>(json: &'a [u8], expected: &str) -> Result<(Json<'a>, Object<'a>)> {
    let json = parse_message(json)?;
    let object = json.object().unwrap_or_default();
    if object.has("tools") || object.has("content") {
        return Ok((json, object));
    }
    match (object.get("result"), reported_error(&object)) {
        (_, Some(error)) => Err(wrong_shape(expected, &error)),
        (Some(result), _) => Ok((result, result.object().unwrap_or_default())),
        (None, _) => Ok((json, object)),
    }
}

fn part(json: Json<'_>) -> Part {
    let block = json.object().unwrap_or_default();
    let text = |holder: &Object<'_>| holder.string("text").map(|text| Part::text(&*text));
    let known = match &*block.text("type") {
        "text" => text(&block),
        "image" | "audio" => media(&block, "data"),
        "resource" => {
            block.object("resource").and_then(|resource| text(&resource).or_else(|| media(&resource, "blob")))
        }
        _ => None,
    };
    known.unwrap_or_else(|| Part::new(json.compact(), JSON))
}

/// The tool has run by now, so damaged data must not cost the model the rest of its result.
fn media(holder: &Object<'_>, key: &str) -> Option<Part> {
    let media_type = holder.either("mimeType", "mime_type").map_or("application/octet-stream".into(), Json::text);
    // Some encoders wrap their lines.
    let encoded: String = holder.string(key)?.split_ascii_whitespace().collect();
    Some(match STANDARD_PAD_INDIFFERENT.decode(encoded) {
        Ok(data) => Part::new(data, media_type.into_owned()),
        Err(_) => Part::text(format!("[{} is not shown: its data is not base64]", clip(&media_type))),
    })
}
