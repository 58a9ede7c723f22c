//! OpenAI's Chat Completions.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, Piece};
use super::results::Room;
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::Call;
use crate::json::{Json, Object};

/// What both of OpenAI's APIs ask of tools.
pub(super) const RULES: Rules = Rules {
    name_starts_as_word: false,
    takes_free_text: true,
    refused_at_root: &["oneOf", "anyOf", "allOf", "enum", "const", "not"],
    needs_contents: true,
    ..Rules::PORTABLE
};

pub(super) struct OpenAiChat;

impl Wire for OpenAiChat {
    fn rules(&self) -> Rules {
        Rules { max_tools: 128, ..RULES }
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        let description = filled(&declaration.description);
        let body = object! { "name": name, "description": description, "parameters": schema }.with(&fields);
        if declaration.freeform {
            object! { "type": "custom", "custom": body }
        } else {
            object! { "type": "function", "function": body }
        }
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        let deprecated = (object.has("role") && object.has("function_call")).then_some("function_call");
        ["choices", "tool_calls", "function", "custom"].into_iter().find(|key| object.has(key)).or(deprecated)
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        if let Some(choices) = object.get("choices") {
            let is_chunk = object.text("object") == "chat.completion.chunk";
            return if is_chunk { Shape::Fragment } else { Shape::Alternatives(choices) };
        }
        if let Some(message) = object.get("message").filter(|message| message.raw().starts_with('{')) {
            return Shape::Wrapper(message);
        }
        let calls = object.get("tool_calls");
        // The deprecated `function_call` stands beside an empty `tool_calls` in some dumps.
        if let Some(function) = object.object("function_call").filter(|_| calls.is_none_or(|list| list.raw() == "[]")) {
            return Shape::Call(function_call(&Object::default(), &function));
        }
        match (calls, &*object.text("type")) {
            (Some(calls), _) => Shape::Calls(calls, tool_call),
            (_, "function" | "custom") => Shape::Call(tool_call(object)),
            _ if object.has("function") => Shape::Call(tool_call(object)),
            _ if object.has("delta") => Shape::Fragment,
            _ if object.has("role") => content_blocks(object),
            (_, "text" | "refusal") => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn ended_early(&self, object: &Object<'_>) -> bool {
        // The last two are Mistral's.
        matches!(&*object.text("finish_reason"), "length" | "content_filter" | "model_length" | "error")
    }

    fn room(&self, _: &Call<'_>, _: &Content<'_>) -> Room {
        Room::with_media(|_| false)
    }

    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        let content = content.with_error_in_words().into_string_or_blocks(|piece| match piece {
            Piece::Text(text) => object! { "type": "text", "text": text },
            Piece::Block(block) => block.into(),
            Piece::Media(_) => unreachable!("a result has no room for media"),
        });
        object! { "role": "tool", "tool_call_id": &*call.id, "content": content }
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        results.into_iter().chain(afterwards.into_iter().map(user_message)).collect()
    }
}

/// A message's content, which is a string or a list of blocks.
pub(super) fn content_blocks<'a>(message: &Object<'a>) -> Shape<'a> {
    message.get("content").filter(|content| !content.raw().starts_with('"')).map_or(Shape::NoCall, Shape::Blocks)
}

/// The notice quotes the model and its tools, so it does not get the authority of a developer message.
pub(super) fn user_message(text: Cow<'_, str>) -> Value<'_> {
    object! { "role": "user", "content": text }
}

/// The argument text of a function call. Some servers send the object itself in place of a string.
pub(super) fn arguments<'a>(function: &Object<'a>) -> Option<Cow<'a, str>> {
    function.get("arguments").map(|arguments| arguments.embedded_json().unwrap_or(arguments.raw().into()))
}

fn tool_call(entry: &Object<'_>) -> Call<'static> {
    match entry.object("custom").filter(|_| entry.text("type") != "function") {
        Some(custom) => {
            Call { custom: true, ..call(entry.text("id"), custom.text("name"), custom.get("input").map(Json::text)) }
        }
        None => function_call(entry, &entry.object("function").unwrap_or_default()),
    }
}

fn function_call(entry: &Object<'_>, function: &Object<'_>) -> Call<'static> {
    call(entry.text("id"), function.text("name"), arguments(function))
}
