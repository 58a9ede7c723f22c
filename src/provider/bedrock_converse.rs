//! Amazon Bedrock's Converse.

use std::borrow::Cow;

use super::Wire;
use super::anthropic::{RULES, has_block, one_user_turn};
use super::calls::{Shape, call};
use super::content::{Content, IMAGES, Media, PDF, Piece};
use super::results::{Allowance, NoticePlace, ResultRules, Room};
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::Call;
use crate::json::{Object, clip};

/// The documents that are not text, each with Bedrock's name for its format.
const DOCUMENTS: [(&str, &str); 5] = [
    (PDF, "pdf"),
    ("application/msword", "doc"),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"),
    ("application/vnd.ms-excel", "xls"),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"),
];
const OTHER_BLOCKS: [&str; 7] =
    ["text", "reasoningContent", "citationsContent", "toolResult", "image", "document", "cachePoint"];
const STREAM_EVENTS: [&str; 6] =
    ["messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", "contentBlockIndex"];

pub(super) struct BedrockConverse;

impl Wire for BedrockConverse {
    /// Bedrock hands a schema on to its model, and Claude is the strictest.
    fn rules(&self) -> Rules {
        RULES
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        let description = filled(&declaration.description);
        let tool = object! { "name": name, "description": description, "inputSchema": object! { "json": schema } };
        object! { "toolSpec": tool.with(&fields) }
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        if object.has("stopReason") && object.has("output") {
            return Some("stopReason");
        }
        let is_call = |block: &Object<'_>| block.has("toolUse");
        (is_call(object) || has_block(object, "toolUse", is_call)).then_some("toolUse")
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        if STREAM_EVENTS.iter().any(|key| object.has(key)) {
            return Shape::Fragment;
        }
        if let Some(tool_use) = object.get("toolUse") {
            let tool_use = tool_use.object().unwrap_or_default();
            if tool_use.text("type") == "server_tool_use" {
                return Shape::NoCall;
            }
            let input = tool_use.get("input").map(|input| input.raw().into());
            return Shape::Call(call(tool_use.text("toolUseId"), tool_use.text("name"), input));
        }
        // An error is a bare message on the wire, and botocore puts that in an `Error`.
        let error = object.object("Error").and_then(|error| error.string("Message"));
        if let Some(error) = error.or(object.string("message")).or(object.string("Message")) {
            return Shape::Other(format!("an error: {}", clip(&error)));
        }
        match (object.get("output").or(object.get("message")), object.get("content")) {
            // Other providers' blocks have a `text` too, and their choices a `message`.
            _ if object.has("type") || object.has("finish_reason") => Shape::Unknown,
            (Some(inner), _) => Shape::Wrapper(inner),
            (_, Some(blocks)) if object.has("role") => Shape::Blocks(blocks),
            _ if OTHER_BLOCKS.iter().any(|key| object.has(key)) => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn blocks_have_types(&self) -> bool {
        false
    }

    fn ended_early(&self, object: &Object<'_>) -> bool {
        object.string("stopReason").is_some_and(|reason| !matches!(&*reason, "tool_use" | "end_turn"))
    }

    fn result_rules(&self) -> ResultRules {
        ResultRules {
            // Roles must alternate, and some models refuse text in the turn that holds results.
            notice: NoticePlace::InResult,
            images: Allowance { count: 20, bytes_each: 3_750_000 },
            documents: Allowance { count: 5, bytes_each: 4_500_000 },
        }
    }

    fn room(&self, _: &Call<'_>, content: &Content<'_>) -> Room {
        if content.is_error {
            Room::TEXT
        } else if content.blocks().filter_map(|block| block.object()).any(|block| block.has("searchResult")) {
            Room::BLOCKS
        } else {
            Room::with_media(|media| media.is_one_of(&IMAGES) || document_format(media).is_some())
        }
    }

    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        // Not every model takes a status, so a success goes without.
        let status = content.is_error.then_some("error");
        let mut position = 0..;
        let blocks = if content.is_all_text() && !content.has_notice {
            vec![object! { "text": content.text() }]
        } else {
            content.into_blocks(|piece| block(piece, &call.id, position.next().unwrap_or_default()))
        };
        object! { "toolUseId": &*call.id, "content": blocks, "status": status }
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        let results = results.into_iter().map(|result| object! { "toolResult": result });
        one_user_turn(results.chain(afterwards.into_iter().map(|text| object! { "text": text })).collect())
    }
}

fn document_format(media: &Media<'_>) -> Option<&'static str> {
    DOCUMENTS.iter().find(|(media_type, _)| *media_type == media.media_type).map(|(_, format)| *format)
}

fn block<'a>(piece: Piece<'a>, call_id: &str, position: usize) -> Value<'a> {
    let media = match piece {
        Piece::Text(text) => return object! { "text": text },
        Piece::Block(block) => return block.into(),
        Piece::Media(media) => media,
    };
    let source = object! { "bytes": media.base64() };
    match document_format(&media) {
        Some(format) => {
            // No two documents of a conversation may share a name, and a name cannot hold all that an id can.
            let name = format!("result-{:016x}-{position}", seahash::hash(call_id.as_bytes()));
            object! { "document": object! { "format": format, "name": name, "source": source } }
        }
        None => {
            let format = media.media_type.trim_start_matches("image/").to_owned();
            object! { "image": object! { "format": format, "source": source } }
        }
    }
}
