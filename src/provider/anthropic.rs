//! Anthropic's Messages.

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, IMAGES_AND_PDF, Media, OutgoingResults, PDF, Piece};
use super::openai_chat::content_blocks;
use super::tools::Rules;
use super::write::{Value, filled, object};
use crate::json::{Json, Object};
use crate::{Declaration, Status};

/// What fills 5 MiB as base64.
const MAX_IMAGE_BYTES: usize = (5 << 20) / 4 * 3;

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn rules(&self) -> Rules {
        let refused_at_root = &["oneOf", "anyOf", "allOf"];
        Rules {
            max_name_length: 128,
            name_starts_as_word: false,
            refused_at_root,
            plain_properties: true,
            ..Rules::PORTABLE
        }
    }

    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a> {
        object! { "name": &*tool.name, "description": filled(&tool.description), "input_schema": schema }
    }

    fn claims(&self, object: &Object<'_>) -> bool {
        let kind = object.text("type");
        if kind == "tool_use" || kind == "message" && object.has("stop_reason") {
            return true;
        }
        // OpenAI's messages have a role and a list of content too.
        let blocks = object.get("content").filter(|_| object.has("role") && !object.has("tool_calls"));
        let blocks = blocks.filter(|list| list.raw().contains("tool_use")).and_then(Json::array).unwrap_or_default();
        blocks.iter().filter_map(|block| block.object()).any(|block| block.text("type") == "tool_use")
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        match &*object.text("type") {
            "tool_use" => {
                let input = object.get("input").map(|input| input.raw().into());
                Shape::Call(call(object.text("id"), object.text("name"), input))
            }
            _ if object.has("role") => content_blocks(object),
            kind if kind.starts_with("message_") || kind.starts_with("content_block_") => Shape::Fragment,
            "text" | "thinking" | "redacted_thinking" | "image" | "document" | "compaction" => Shape::NoCall,
            // The calls that the provider runs itself, and results.
            kind if kind.ends_with("_tool_use") || kind.ends_with("_result") => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>> {
        let results = outgoing.pairs().map(|(call, result)| {
            // An error may hold only text.
            let content = Content::new(result, |media| result.status == Status::Ok && takes(media));
            let is_error = content.is_error;
            object! {
                "type": "tool_result",
                "tool_use_id": &*call.id,
                "content": content.into_string_or_blocks(block),
                "is_error": is_error,
            }
        });
        let blocks: Vec<_> = results.chain(outgoing.notice.map(|notice| block(Piece::Text(notice.into())))).collect();
        if blocks.is_empty() { blocks } else { vec![object! { "role": "user", "content": blocks }] }
    }
}

fn takes(media: &Media<'_>) -> bool {
    media.is_one_of(&IMAGES_AND_PDF) && (media.media_type == PDF || media.data.len() <= MAX_IMAGE_BYTES)
}

fn block(piece: Piece<'_>) -> Value<'_> {
    match piece {
        Piece::Text(text) => object! { "type": "text", "text": text },
        Piece::Media(media) => object! {
            "type": if media.media_type == PDF { "document" } else { "image" },
            "source": object! { "type": "base64", "media_type": media.media_type.clone(), "data": media.base64() },
        },
    }
}
