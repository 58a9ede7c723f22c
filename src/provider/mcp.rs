//! The Model Context Protocol, as a server speaks it.

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, OutgoingResults, Piece};
use super::tools::Rules;
use super::write::{Value, filled, object};
use crate::json::Object;
use crate::{Declaration, Effect};

pub(super) struct Mcp;

impl Wire for Mcp {
    fn rules(&self) -> Rules {
        Rules { max_name_length: 128, name_punctuation: "_-.", name_starts_as_word: false, ..Rules::PORTABLE }
    }

    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a> {
        let is_declared = tool.effect != Effect::Unknown;
        let annotations = object! {
            "readOnlyHint": is_declared.then_some(tool.effect.only_looks()),
            "idempotentHint": tool.idempotent.then_some(true),
            "openWorldHint": matches!(tool.effect, Effect::Write | Effect::External).then_some(tool.effect == Effect::External),
        };
        object! {
            "name": &*tool.name,
            "description": filled(&tool.description),
            "inputSchema": schema,
            "annotations": (is_declared || tool.idempotent).then_some(annotations),
        }
    }

    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        // A view belongs to one caller and may change, so nobody else may keep its list.
        object! { "resultType": "complete", "tools": tools, "ttlMs": Value::Raw("0".into()), "cacheScope": "private" }
    }

    fn claims(&self, object: &Object<'_>) -> bool {
        object.has("jsonrpc") || object.has("method")
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        let named = |id, params: &Object<'a>| {
            let arguments = params.get("arguments").map(|arguments| arguments.raw().into());
            Shape::Call(call(id, params.text("name"), arguments))
        };
        let is_params =
            || object.has("name") && !["type", "role", "inputSchema", "args"].iter().any(|key| object.has(key));
        match object.string("method").as_deref() {
            Some("tools/call") => named(object.text("id"), &object.object("params").unwrap_or_default()),
            None if is_params() => named("".into(), object),
            _ => Shape::Unknown,
        }
    }

    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>> {
        let mut contents: Vec<_> = outgoing.results.iter().map(|result| Content::new(result, |_| true)).collect();
        // A server can speak to the model only through a result, so the notice is the last one's last block.
        if let Some((last, notice)) = contents.last_mut().zip(outgoing.notice) {
            last.pieces.push(Piece::Text(notice.into()));
        }
        let result = |Content { is_error, pieces }| {
            let blocks: Vec<_> = pieces.into_iter().enumerate().map(block).collect();
            object! { "resultType": "complete", "content": blocks, "isError": is_error }
        };
        contents.into_iter().map(result).collect()
    }
}

fn block((index, piece): (usize, Piece<'_>)) -> Value<'_> {
    let media = match piece {
        Piece::Text(text) => return object! { "type": "text", "text": text },
        Piece::Media(media) => media,
    };
    let data = media.base64();
    match ["image", "audio"].into_iter().find(|kind| media.media_type.split('/').next() == Some(kind)) {
        Some(kind) => object! { "type": kind, "data": data, "mimeType": media.media_type },
        None => {
            let resource = object! { "uri": format!("part:{index}"), "mimeType": media.media_type, "blob": data };
            object! { "type": "resource", "resource": resource }
        }
    }
}
