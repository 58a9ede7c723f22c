//! Anthropic's Messages.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call, echo, qualified};
use super::content::{Content, PDF, Piece};
use super::openai_chat::content_blocks;
use super::results::{Allowance, NoticePlace, ResultRules, Room, echoing};
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::Call;
use crate::json::{Json, Object};

/// What Claude asks of tools, whoever serves it.
pub(super) const RULES: Rules = Rules {
    name_starts_as_word: false,
    refused_at_root: &["oneOf", "anyOf", "allOf"],
    plain_properties: true,
    ..Rules::PORTABLE
};
/// What fills 10 MB as base64.
const MAX_IMAGE_BYTES: usize = 10_000_000 / 4 * 3;
/// The API refuses a result that has other content beside one of these blocks.
const UNMIXED_BLOCKS: [&str; 2] = ["tool_reference", "search_result"];

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn rules(&self) -> Rules {
        Rules { max_name_length: 128, has_own_tools: true, ..RULES }
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        object! { "name": name, "description": filled(&declaration.description), "input_schema": schema }.with(&fields)
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        let kind = object.text("type");
        if kind == "message" && object.has("stop_reason") {
            return Some("stop_reason");
        }
        let is_call = |block: &Object<'_>| block.text("type") == "tool_use";
        (is_call(object) || has_block(object, "tool_use", is_call)).then_some("tool_use")
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        match &*object.text("type") {
            "tool_use" => {
                let toolset = object.string("toolset_name").filter(|toolset| !toolset.is_empty());
                let input = object.get("input").map(|input| input.raw().into());
                let call = call(object.text("id"), qualified(toolset.as_deref(), object.text("name")), input);
                Shape::Call(echo(call, object! { "toolset_name": toolset }))
            }
            _ if object.has("role") => content_blocks(object),
            "fallback" => Shape::Restart,
            kind if kind.starts_with("message_") || kind.starts_with("content_block_") => Shape::Fragment,
            "text" | "thinking" | "redacted_thinking" | "image" | "document" | "compaction" => Shape::NoCall,
            // The calls that the provider runs itself, and results.
            kind if kind.ends_with("_tool_use") || kind.ends_with("_result") => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn ended_early(&self, object: &Object<'_>) -> bool {
        let reasons = ["max_tokens", "model_context_window_exceeded", "refusal", "server_timeout"];
        // A response that has this field keeps its unfinished block there, and not in its content.
        reasons.contains(&&*object.text("stop_reason")) && !object.has("incomplete_content")
    }

    fn result_rules(&self) -> ResultRules {
        let images = Allowance { bytes_each: MAX_IMAGE_BYTES, ..Allowance::ANY };
        // Text after the results is refused while a server's tool is pending, and at other times invites empty replies.
        ResultRules { notice: NoticePlace::InResult, images, ..ResultRules::USUAL }
    }

    fn room(&self, _: &Call<'_>, content: &Content<'_>) -> Room {
        if content.is_error {
            Room::TEXT
        } else if content.blocks().filter_map(Json::object).any(|it| UNMIXED_BLOCKS.contains(&&*it.text("type"))) {
            Room::BLOCKS
        } else {
            Room::with_media(|media| media.is_image_or_pdf())
        }
    }

    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        // The API refuses `is_error` beside a `status` that the host has set.
        let is_error = (!content.fields.iter().any(|fields| fields.has("status"))).then_some(content.is_error);
        let content =
            if content.has_notice { content.into_blocks(block).into() } else { content.into_string_or_blocks(block) };
        echoing(
            call,
            object! { "type": "tool_result", "tool_use_id": &*call.id, "content": content, "is_error": is_error },
        )
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        one_user_turn(results.into_iter().chain(afterwards.into_iter().map(Piece::Text).map(block)).collect())
    }
}

/// Whether a message has a block that passes `test`. Every such block has `word` in its text.
pub(super) fn has_block(message: &Object<'_>, word: &str, test: impl Fn(&Object<'_>) -> bool) -> bool {
    // OpenAI's messages have a role and a list of content too.
    let blocks = message.get("content").filter(|_| message.has("role") && !message.has("tool_calls"));
    let blocks = blocks.filter(|list| list.raw().contains(word)).and_then(Json::array).unwrap_or_default();
    blocks.into_iter().filter_map(Json::object).any(|block| test(&block))
}

pub(super) fn one_user_turn(blocks: Vec<Value<'_>>) -> Vec<Value<'_>> {
    if blocks.is_empty() { blocks } else { vec![object! { "role": "user", "content": blocks }] }
}

fn block(piece: Piece<'_>) -> Value<'_> {
    match piece {
        Piece::Text(text) => object! { "type": "text", "text": text },
        Piece::Media(media) => object! {
            "type": if media.media_type == PDF { "document" } else { "image" },
            "source": object! { "type": "base64", "media_type": media.media_type.clone(), "data": media.base64() },
        },
        Piece::Block(block) => block.into(),
    }
}
