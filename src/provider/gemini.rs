//! Gemini's `generateContent`.

use super::Wire;
use super::calls::{Shape, call};
use super::content::{Content, Media, OutgoingResults, PDF};
use super::tools::Rules;
use super::write::{Value, filled, object};
use crate::json::{Json, Object};
use crate::{Call, Declaration, ToolResult};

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

    fn tool<'a>(&self, tool: &'a Declaration, schema: Value<'a>) -> Value<'a> {
        object! { "name": &*tool.name, "description": filled(&tool.description), "parametersJsonSchema": schema }
    }

    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        Value::Array(if tools.is_empty() { tools } else { vec![object! { "functionDeclarations": tools }] })
    }

    fn claims(&self, object: &Object<'_>) -> bool {
        object.has("candidates") || object.has("parts") || function_call(object).is_some()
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

    fn results<'a>(&self, outgoing: OutgoingResults<'a>) -> Vec<Value<'a>> {
        // The turn that answers calls holds one part for each and no other, so the notice is a turn of its own.
        let responses: Vec<_> = outgoing.pairs().map(|(call, result)| function_response(call, result)).collect();
        let notice = outgoing.notice.map(|notice| object! { "text": notice }).into_iter().collect();
        let turns = [responses, notice].into_iter().filter(|parts| !parts.is_empty());
        turns.map(|parts| object! { "role": "user", "parts": parts }).collect()
    }
}

/// The call in a part. An OpenAI message may have a `function_call` too, but also a role.
fn function_call<'a>(object: &Object<'a>) -> Option<Json<'a>> {
    object.either("functionCall", "function_call").filter(|_| !object.has("role"))
}

fn function_response<'a>(call: &'a Call<'a>, result: &'a ToolResult) -> Value<'a> {
    let content = Content::new(result, |media| media.is_one_of(&MEDIA_TYPES));
    let inline = |media: &Media<'_>| {
        object! { "inlineData": object! { "mimeType": media.media_type.clone(), "data": media.base64() } }
    };
    let parts: Vec<_> = content.media().map(inline).collect();
    let key = if content.is_error { "error" } else { "output" };
    let response = object! {
        "id": filled(&call.id),
        "name": &*call.tool,
        "response": Value::Object(vec![(key, content.text().into())]),
        "parts": (!parts.is_empty()).then_some(parts),
    };
    object! { "functionResponse": response }
}
