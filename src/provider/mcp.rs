//! The Model Context Protocol, as a server speaks it.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, Piece};
use super::results::{NoticePlace, ResultRules, Room};
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::json::Object;
use crate::{Call, Effect};

pub(super) struct Mcp;

impl Wire for Mcp {
    fn rules(&self) -> Rules {
        Rules { max_name_length: 128, name_punctuation: "_-.", name_starts_as_word: false, ..Rules::PORTABLE }
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        let effect = declaration.effect;
        let hints = [
            ("readOnlyHint", (effect != Effect::Unknown).then_some(effect.only_looks())),
            ("idempotentHint", declaration.idempotent.then_some(true)),
            ("openWorldHint", matches!(effect, Effect::Write | Effect::External).then_some(effect == Effect::External)),
        ];
        // The declaration's own hints come last, since the host may have corrected a server's.
        let mut annotations = object! {}.with(&fields.object("annotations").unwrap_or_default());
        for (key, hint) in hints.into_iter().filter(|(_, hint)| hint.is_some()) {
            annotations = annotations.and(key, hint.into());
        }
        let tool = object! { "name": name, "description": filled(&declaration.description), "inputSchema": schema };
        tool.with(&fields).and("annotations", (!annotations.is_empty()).then_some(annotations).into())
    }

    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        // A view belongs to one caller and may change, so nobody else may keep its list.
        object! { "resultType": "complete", "tools": tools, "ttlMs": Value::Raw("0".into()), "cacheScope": "private" }
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        ["jsonrpc", "method"].into_iter().find(|key| object.has(key))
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

    /// A server can speak to the model only through a result.
    fn result_rules(&self) -> ResultRules {
        ResultRules { notice: NoticePlace::OwnBlock, ..ResultRules::USUAL }
    }

    fn room(&self, _: &Call<'_>, _: &Content<'_>) -> Room {
        Room::with_media(|_| true)
    }

    fn result<'a>(&self, _: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        let blocks: Vec<_> = content.pieces.into_iter().enumerate().map(block).collect();
        object! { "resultType": "complete", "content": blocks, "isError": content.is_error }
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, _: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        results
    }
}

fn block((index, piece): (usize, Piece<'_>)) -> Value<'_> {
    let media = match piece {
        Piece::Text(text) => return object! { "type": "text", "text": text },
        Piece::Block(block) => return block.into(),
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
