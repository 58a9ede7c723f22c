//! OpenAI's Responses.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call, cut_off_if, echo, qualified};
use super::content::{Content, PDF, Piece};
use super::openai_built_in::{self, BuiltIn, caller};
use super::openai_chat::{RULES, arguments, user_message};
use super::results::{Room, echoing};
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::Call;
use crate::json::{Json, Object};

pub(super) struct OpenAiResponses;

impl Wire for OpenAiResponses {
    fn rules(&self) -> Rules {
        Rules { has_own_tools: true, has_namespaces: true, ..RULES }
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        let tool = object! {
            "type": if declaration.freeform { "custom" } else { "function" },
            "name": name,
            "description": filled(&declaration.description),
            "parameters": schema,
            // Left out, it is on, and makes every optional argument required.
            "strict": (!declaration.freeform).then_some(false),
        };
        tool.with_those(&fields, |key, _| key != "namespace")
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        let kind = ["function_call", "custom_tool_call"].into_iter().find(|kind| object.text("type") == *kind);
        kind.or(openai_built_in::call_kind(object)).or(output(object).map(|_| "output"))
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        match item(object) {
            Shape::Call(call) => {
                // Whole calls come as "in_progress" too, but one without arguments is a stream's first sight of it.
                let status = object.text("status");
                let is_cut_off = status == "incomplete" || status == "in_progress" && call.args.is_empty();
                Shape::Call(cut_off_if(is_cut_off, call))
            }
            other => other,
        }
    }

    fn ended_early(&self, object: &Object<'_>) -> bool {
        output(object).is_some()
            && matches!(&*object.text("status"), "incomplete" | "cancelled" | "failed" | "in_progress")
    }

    fn room(&self, call: &Call<'_>, content: &Content<'_>) -> Room {
        BuiltIn::of(call).map_or(Room::with_media(|media| media.is_image_or_pdf()), |tool| tool.room(content))
    }

    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        let result = match BuiltIn::of(call) {
            Some(tool) => tool.output(&call.id, content),
            None => object! {
                "type": if call.custom { "custom_tool_call_output" } else { "function_call_output" },
                "call_id": &*call.id,
                "output": content.with_error_in_words().into_string_or_blocks(block),
            },
        };
        echoing(call, result)
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        results.into_iter().chain(afterwards.into_iter().map(user_message)).collect()
    }
}

fn item<'a>(object: &Object<'a>) -> Shape<'a> {
    if let Some(shape) = openai_built_in::shape(object) {
        return shape;
    }
    match &*object.text("type") {
        "function_call" => Shape::Call(named_call(object, arguments(object))),
        "custom_tool_call" => {
            Shape::Call(Call { custom: true, ..named_call(object, object.get("input").map(Json::text)) })
        }
        "" if object.has("role") => Shape::NoCall,
        "" => output(object).map_or(Shape::Unknown, Shape::Blocks),
        kind if kind.starts_with("response.") => Shape::Fragment,
        "message" | "reasoning" | "compaction" | "item_reference" | "program" => Shape::NoCall,
        kind if kind.ends_with("_output") => object.string("call_id").map_or(Shape::NoCall, Shape::Answer),
        // The tools that the provider runs itself.
        kind if kind.ends_with("_call") || kind.starts_with("mcp_") => Shape::NoCall,
        _ => Shape::Unknown,
    }
}

fn named_call(item: &Object<'_>, args: Option<Cow<'_, str>>) -> Call<'static> {
    let name = item.text("name");
    // A deferred tool that is in no namespace comes with its own name as one.
    let namespace = item.string("namespace").filter(|namespace| !namespace.is_empty() && *namespace != name);
    echo(call(item.text("call_id"), qualified(namespace.as_deref(), name), args), object! { "caller": caller(item) })
}

/// The items of a whole response. A result has an `output` too, but also a `type`, and Bedrock's is an object.
fn output<'a>(object: &Object<'a>) -> Option<Json<'a>> {
    object.get("output").filter(|output| !object.has("type") && !output.raw().starts_with('{'))
}

fn block(piece: Piece<'_>) -> Value<'_> {
    match piece {
        Piece::Text(text) => object! { "type": "input_text", "text": text },
        Piece::Media(media) if media.media_type == PDF => {
            object! { "type": "input_file", "filename": "result.pdf", "file_data": media.data_url() }
        }
        Piece::Media(media) => object! { "type": "input_image", "image_url": media.data_url(), "detail": "auto" },
        Piece::Block(block) => block.into(),
    }
}
