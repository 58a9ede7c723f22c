//! Gemini's `generateContent`.

use std::borrow::Cow;

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, PDF, Piece};
use super::results::Room;
use super::tools::{Admitted, Rules};
use super::write::{Value, filled, object};
use crate::Call;
use crate::json::{Json, Object};

const MEDIA_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", PDF];

/// The members that mark something without a call: a part of another kind, a candidate that ended before it had
/// content, or a response whose prompt was blocked.
const WITHOUT_CALL: [(&str, &str); 11] = [
    ("text", "text"),
    ("thoughtSignature", "thought_signature"),
    ("functionResponse", "function_response"),
    ("inlineData", "inline_data"),
    ("fileData", "file_data"),
    ("executableCode", "executable_code"),
    ("codeExecutionResult", "code_execution_result"),
    ("toolCall", "tool_call"),
    ("finishReason", "finish_reason"),
    ("promptFeedback", "prompt_feedback"),
    ("usageMetadata", "usage_metadata"),
];

pub(super) struct Gemini;

impl Wire for Gemini {
    fn rules(&self) -> Rules {
        Rules { max_tools: 512, max_name_length: 128, name_punctuation: "_-.:", ..Rules::PORTABLE }
    }

    fn tool<'a>(&self, Admitted { name, declaration, schema, fields }: Admitted<'a>) -> Value<'a> {
        let description = filled(&declaration.description);
        object! { "name": name, "description": description, "parametersJsonSchema": schema }.with(&fields)
    }

    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        Value::Array(if tools.is_empty() { tools } else { vec![object! { "functionDeclarations": tools }] })
    }

    fn mark(&self, object: &Object<'_>) -> Option<&'static str> {
        let holder = ["candidates", "parts"].into_iter().find(|key| object.has(key));
        holder.or(function_call(object).map(|_| "functionCall"))
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a> {
        if let Some(function) = function_call(object) {
            let function = function.object().unwrap_or_default();
            let continues = function.either("willContinue", "will_continue").and_then(Json::flag) == Some(true);
            if continues || function.either("partialArgs", "partial_args").is_some() {
                return Shape::Fragment;
            }
            let args = function.get("args").map(|args| args.raw().into());
            return Shape::Call(call(function.text("id"), function.text("name"), args));
        }
        let has = |(camel_case, snake_case): &(&str, &str)| object.either(camel_case, snake_case).is_some();
        match (object.get("candidates"), object.get("content"), object.get("parts")) {
            (Some(candidates), ..) => Shape::Alternatives(candidates),
            (.., Some(parts)) => Shape::Blocks(parts),
            // Other providers' blocks have a `text` too, and their choices a `finish_reason`.
            _ if ["type", "message", "delta"].iter().any(|key| object.has(key)) => Shape::Unknown,
            // The API leaves out all of a content that has no parts.
            (_, Some(content), _) if content.object().is_some_and(|content| content.is_empty()) => Shape::NoCall,
            (_, Some(content), _) if content.raw().starts_with('{') => Shape::Wrapper(content),
            (_, None, _) if object.has("role") || WITHOUT_CALL.iter().any(has) => Shape::NoCall,
            _ => Shape::Unknown,
        }
    }

    fn blocks_have_types(&self) -> bool {
        false
    }

    fn room(&self, _: &Call<'_>, _: &Content<'_>) -> Room {
        Room::with_media(|media| media.is_one_of(&MEDIA_TYPES))
    }

    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a> {
        let response = object! {}.and(if content.is_error { "error" } else { "output" }, content.text().into());
        let parts: Vec<_> = content.pieces.into_iter().filter_map(part).collect();
        object! {
            "id": filled(&call.id),
            "name": &*call.tool,
            "response": response,
            "parts": (!parts.is_empty()).then_some(parts),
        }
    }

    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>> {
        // The turn that answers calls holds one part for each and no other, so the notice is a turn of its own.
        let responses: Vec<_> = results.into_iter().map(|result| object! { "functionResponse": result }).collect();
        let texts = afterwards.into_iter().map(|text| object! { "text": text }).collect();
        let turns = [responses, texts].into_iter().filter(|parts| !parts.is_empty());
        turns.map(|parts| object! { "role": "user", "parts": parts }).collect()
    }
}

/// The name of another of Gemini's APIs, if `object` is one of its messages. Their calls must not pass for none.
pub(super) fn other_api(object: &Object<'_>) -> Option<&'static str> {
    let has_calls = |holder: &Object<'_>| holder.either("functionCalls", "function_calls").is_some();
    let is_live = has_calls(object)
        || object.either("toolCall", "tool_call").and_then(Json::object).is_some_and(|call| has_calls(&call))
        || object.either("serverContent", "server_content").is_some()
        || object.either("toolCallCancellation", "tool_call_cancellation").is_some();
    let is_interaction = object.has("status") && (object.has("steps") || object.has("outputs")) && !object.has("type");
    is_live.then_some("Gemini Live").or(is_interaction.then_some("Gemini Interactions"))
}

/// The call in a part. An OpenAI message may have a `function_call` too, but also a role.
fn function_call<'a>(object: &Object<'a>) -> Option<Json<'a>> {
    object.either("functionCall", "function_call").filter(|_| !object.has("role"))
}

/// What goes beside a response's text.
fn part(piece: Piece<'_>) -> Option<Value<'_>> {
    match piece {
        Piece::Text(_) => None,
        Piece::Media(media) => {
            Some(object! { "inlineData": object! { "mimeType": media.media_type.clone(), "data": media.base64() } })
        }
        Piece::Block(block) => Some(block.into()),
    }
}
