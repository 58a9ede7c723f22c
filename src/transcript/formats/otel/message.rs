//! Reads one message of a span. The conventions have changed over time, and many instrumentations log the provider's own
//! form, so each part is known by its own marks.

use std::collections::HashMap;
use std::rc::Rc;

use twox_hash::XxHash3_64;

use super::attributes::{Built, any_of};
use crate::transcript::content::{self, Speaker};
use crate::transcript::field::{Field, Fields};
use crate::transcript::formats::{bedrock, gemini};
use crate::{ToolResult, harness};

/// What instrumentations write in the place of content that they may not record.
const PLACEHOLDERS: [&str; 6] =
    ["<not specified>", "<not serializable>", "<elided>", "__REDACTED__", "[REDACTED]", "<redacted>"];

#[derive(Default)]
pub struct Message {
    pub is_models: bool,
    pub calls: Vec<SeenCall>,
    pub results: Vec<SeenCall>,
    /// Who wrote its text, if it has text in the user's role or the summary of a compaction.
    pub speaker: Option<Speaker>,
    /// Equal messages have equal digests.
    pub digest: u64,
}

/// What one message or span tells of a call. The id and the tool may be empty.
#[derive(Clone, Default)]
pub struct SeenCall {
    pub id: String,
    pub tool: String,
    pub args: Option<String>,
    pub result: Option<ToolResult>,
}

/// The messages read so far. Each request repeats those before it, and they are read and kept only once.
#[derive(Default)]
pub struct Messages(HashMap<u64, Rc<Message>>);

impl Messages {
    /// Reads a message, which has the role `usual_role` unless it names another.
    pub fn read(&mut self, json: Field<'_>, usual_role: &str) -> Rc<Message> {
        let digest = XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(usual_role.as_bytes()), json.raw().as_bytes());
        Rc::clone(self.0.entry(digest).or_insert_with(|| Rc::new(Message { digest, ..Message::of(json, usual_role) })))
    }
}

impl Message {
    fn of(json: Field<'_>, usual_role: &str) -> Self {
        let message = json.object();
        // Google's SDK logs a whole content as a message's content.
        let body = Built::decoded(any_of(&message, &["parts", "content"]));
        let body = body.get().object().get("parts").or(body.get());
        let role = Some(message.word("role")).filter(|role| !role.is_empty()).unwrap_or(usual_role).to_lowercase();
        let mut read = Self { is_models: matches!(&*role, "assistant" | "model" | "ai"), ..Self::default() };
        // An item of OpenAI's Responses is a part with no message around it.
        let parts = if body.exists() { content::blocks(body) } else { vec![json] };
        let others: Vec<_> = parts.into_iter().filter(|part| !read.take(&part.object())).collect();
        let calls = Built::decoded(message.get("tool_calls"));
        read.calls.extend(calls.get().items().into_iter().map(|it| call(&it.object())));
        if body.exists() && message.has("function_call") {
            read.calls.push(call(&message.object("function_call")));
        }
        read.calls.retain(|call| !call.tool.is_empty());
        read.is_models |= !read.calls.is_empty();
        match &*role {
            "tool" | "function" if read.results.is_empty() => {
                read.results.push(answer(&message, result(any_of(&message, &["content", "parts"]), &message)));
            }
            "user" | "human" if !read.is_models => read.speaker = others.into_iter().filter_map(speaker).max(),
            _ => {}
        }
        read
    }

    /// Takes a part if it is a call, a result or a summary. The calls that a provider runs have other types, or a flag.
    fn take(&mut self, part: &Fields<'_>) -> bool {
        let wrapped_call = any_of(part, &["toolUse", "functionCall", "function_call"]);
        let gemini_result = any_of(part, &["functionResponse", "function_response"]);
        match part.word("type") {
            _ if any_of(part, &["builtin", "providerExecuted"]).is_true() => {}
            "tool_call" | "tool-call" | "tool_use" | "function_call" => self.calls.push(call(part)),
            "tool_call_response" | "tool-result" | "tool_result" | "function_call_output" => {
                self.results
                    .push(answer(part, result(any_of(part, &["response", "result", "output", "content"]), part)));
            }
            "compaction" => self.speaker = Some(Speaker::Summary),
            _ if wrapped_call.exists() => self.calls.push(call(&wrapped_call.object())),
            _ if gemini_result.exists() => {
                self.results.push(answer(&gemini_result.object(), Some(gemini::result(&gemini_result.object()))));
            }
            _ if part.has("toolResult") => {
                self.results
                    .push(answer(&part.object("toolResult"), Some(bedrock::result(&part.object("toolResult")))));
            }
            _ => return false,
        }
        true
    }
}

fn id(part: &Fields<'_>) -> String {
    any_of(part, &["tool_call_id", "toolCallId", "call_id", "tool_use_id", "toolUseId", "id"]).string()
}

fn call(part: &Fields<'_>) -> SeenCall {
    let function = part.object("function");
    let tool = function.get("name").or(any_of(part, &["name", "toolName"])).string();
    let args = arguments(function.get("arguments").or(any_of(part, &["arguments", "input", "args"])));
    SeenCall { id: id(part), tool, args, result: None }
}

fn answer(part: &Fields<'_>, result: Option<ToolResult>) -> SeenCall {
    SeenCall { id: id(part), tool: any_of(part, &["name", "toolName"]).string(), args: None, result }
}

/// Arguments in one spelling, so that a model's span and a tool's agree on them.
pub fn arguments(json: Field<'_>) -> Option<String> {
    is_recorded(json).then(|| json.string()).map(|text| crate::canonical(&text).unwrap_or(text))
}

/// A result, if it was recorded. The object `around` it may flag it as an error.
pub fn result(json: Field<'_>, around: &Fields<'_>) -> Option<ToolResult> {
    let failed = any_of(around, &["is_error", "isError"]).is_true()
        || any_of(around, &["status", "gen_ai.tool.status"]).word() == "error"
        || matches!(json.object().word("type"), "error-text" | "error-json");
    let decoded = Built::decoded(json);
    let failed = failed || decoded.get().object().get("isError").is_true();
    is_recorded(json).then(|| content::result(decoded.get(), failed))
}

fn is_recorded(json: Field<'_>) -> bool {
    json.exists() && !PLACEHOLDERS.contains(&json.word())
}

/// Who wrote a part of a message in the user's role, or `None` if it says nothing.
fn speaker(part: Field<'_>) -> Option<Speaker> {
    let members = part.object();
    let text = if part.is_string() { part } else { any_of(&members, &["content", "text"]) };
    if text.is_string() {
        Some(harness::UNKNOWN.speaker(&text.string()))
    } else {
        (!members.has("cachePoint")).then_some(Speaker::User)
    }
}
