//! OpenAI's Responses.

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, IMAGES_AND_PDF, OutgoingResults, PDF, Piece};
use super::openai_chat::{RULES, arguments, notice};
use super::tools::Rules;
use super::write::{Value, filled, object};
use crate::json::{Json, Object};
use crate::{Call, Declaration};

pub(super) struct OpenAiResponses;

impl Wire for OpenAiResponses {
    fn rules(&self) -> Rules {
        RULES
    }

    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a> {
        object! {
            "type": if tool.freeform { "custom" } else { "function" },
            "name": &*tool.name,
            "description": filled(&tool.description),
            "parameters": schema,
            // Left out, it is on, and makes every optional argument required.
            "strict": (!tool.freeform).then_some(false),
        }
    }

    fn claims(&self, object: &Object<'_>) -> bool {
        matches!(&*object.text("type"), "function_call" | "custom_tool_call") || output(object).is_some()
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        let named = |args| call(object.text("call_id"), object.text("name"), args);
        match &*object.text("type") {
            "function_call" => Shape::Call(named(arguments(object))),
            "custom_tool_call" => Shape::Call(Call { custom: true, ..named(object.get("input").map(Json::text)) }),
            "" if object.has("role") => Shape::NoCall,
            "" => output(object).map_or(Shape::Unknown, Shape::Blocks),
            kind if kind.starts_with("response.") => Shape::Fragment,
            "message" | "reasoning" | "compaction" | "item_reference" => Shape::NoCall,
            // The provider's built-in tools, and results.
            kind if kind.ends_with("_call") || kind.ends_with("_output") || kind.starts_with("mcp_") => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>> {
        let results = outgoing.pairs().map(|(call, result)| {
            let content = Content::new(result, |media| media.is_one_of(&IMAGES_AND_PDF)).with_error_in_words();
            object! {
                "type": if call.custom { "custom_tool_call_output" } else { "function_call_output" },
                "call_id": &*call.id,
                "output": content.into_string_or_blocks(block),
            }
        });
        results.chain(notice(outgoing)).collect()
    }
}

/// The items of a whole response. A result has an `output` too, but also a `type`.
fn output<'a>(object: &Object<'a>) -> Option<Json<'a>> {
    object.get("output").filter(|_| !object.has("type"))
}

fn block(piece: Piece<'_>) -> Value<'_> {
    match piece {
        Piece::Text(text) => object! { "type": "input_text", "text": text },
        Piece::Media(media) => {
            let url = format!("data:{};base64,{}", media.media_type, media.base64());
            if media.media_type == PDF {
                object! { "type": "input_file", "filename": "result.pdf", "file_data": url }
            } else {
                object! { "type": "input_image", "image_url": url, "detail": "auto" }
            }
        }
    }
}
