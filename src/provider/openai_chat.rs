//! OpenAI's Chat Completions.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, OutgoingResults};
use super::tools::Rules;
use super::write::{Value, filled, object};
use crate::json::{Json, Object};
use crate::{Call, Declaration};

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

    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a> {
        let body = object! { "name": &*tool.name, "description": filled(&tool.description), "parameters": schema };
        if tool.freeform {
            object! { "type": "custom", "custom": body }
        } else {
            object! { "type": "function", "function": body }
        }
    }

    fn claims(&self, object: &Object<'_>) -> bool {
        ["choices", "tool_calls", "function", "custom"].iter().any(|key| object.has(key))
            || object.has("role") && object.has("function_call")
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

    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>> {
        let results = outgoing.pairs().map(|(call, result)| {
            let text = Content::new(result, |_| false).with_error_in_words().text();
            object! { "role": "tool", "tool_call_id": &*call.id, "content": text }
        });
        results.chain(notice(outgoing)).collect()
    }
}

/// A message's content, which is a string or a list of blocks.
pub(super) fn content_blocks<'a>(message: &Object<'a>) -> Shape<'a> {
    message.get("content").filter(|content| !content.raw().starts_with('"')).map_or(Shape::NoCall, Shape::Blocks)
}

/// The notice quotes the model and its tools, so it does not get the authority of a developer message.
pub(super) fn notice(outgoing: OutgoingResults<'_>) -> Option<Value<'_>> {
    outgoing.notice.map(|notice| object! { "role": "user", "content": notice })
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
