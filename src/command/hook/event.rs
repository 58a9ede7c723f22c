//! Reads the JSON that a harness gives to a hook.

use anyhow::{Context as _, ensure};
use serde_json::value::RawValue;

use super::protocol::{Protocol, ResponseEnd};
use super::store::digest;
use crate::guard::CallKey;
use crate::harness::{Harness, Speaker};
use crate::transcript::for_command::{Field, Fields, result_of};
use crate::{GuardCall, Status, ToolResult};

pub struct Event<'a> {
    pub name: &'a str,
    pub session: &'a str,
    /// Empty for the main agent, and for a sub-agent that the harness does not name.
    pub agent: &'a str,
    pub folder: String,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    BeforeCall(Call<'a>),
    AfterCall(Call<'a>, ToolResult),
    /// The calls of one model response are over. Claude Code lists them, with the results that the model gets.
    ResponseEnd(Vec<(Call<'a>, ToolResult)>),
    UserMessage,
    Compaction,
    Other,
}

pub struct Call<'a> {
    pub tool: &'a str,
    /// Empty if the harness gives none.
    pub id: &'a str,
    args: &'a str,
    /// Where it runs, if its arguments do not say.
    folder: Option<&'a str>,
    harness: &'static Harness,
}

impl<'a> Event<'a> {
    pub fn read(protocol: &Protocol, text: &'a str) -> anyhow::Result<Self> {
        let json: &RawValue = serde_json::from_str(text).context("the event is not JSON")?;
        let fields = Field::from(json).object();
        let name = required(&fields, "hook_event_name")?;
        let kind = match name {
            "PreToolUse" | "BeforeTool" => Kind::BeforeCall(Call::read(protocol, &fields)?),
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => {
                let (call, result) = answered_call(protocol, &fields)?;
                let is_users_answer = call.tool == protocol.question_tool && result.status == Status::Ok;
                if is_users_answer { Kind::UserMessage } else { Kind::AfterCall(call, result) }
            }
            "PostToolBatch" => {
                let calls = fields.get("tool_calls").items().into_iter().map(Field::object);
                let answered = calls.filter(|call| call.get("tool_response").exists());
                Kind::ResponseEnd(answered.map(|call| answered_call(protocol, &call)).collect::<Result<_, _>>()?)
            }
            "PreCompress" | "BeforeModel" => Kind::ResponseEnd(Vec::new()),
            "UserPromptSubmit" | "BeforeAgent" => prompt(protocol, &fields),
            "PostCompact" => Kind::Compaction,
            _ => Kind::Other,
        };
        let (session, agent) = (required(&fields, "session_id")?, fields.word("agent_id"));
        Ok(Self { name, session, agent, folder: fields.get("cwd").string(), kind })
    }
}

impl<'a> Call<'a> {
    fn read(protocol: &Protocol, fields: &Fields<'a>) -> anyhow::Result<Self> {
        Ok(Self {
            tool: required(fields, "tool_name")?,
            id: fields.word("tool_use_id"),
            args: fields.get("tool_input").raw(),
            folder: protocol.has_folder_outside_arguments.then(|| fields.word("cwd")),
            harness: protocol.harness,
        })
    }

    pub fn for_guard(&self) -> GuardCall<'a> {
        let Self { tool, id, args, harness, .. } = *self;
        GuardCall::new(tool, args)
            .with_id(id)
            .with_effect(harness.effect(tool))
            .ignoring(harness.ignored_arguments(tool))
    }

    pub fn key(&self) -> CallKey {
        CallKey(self.for_guard().key().0 ^ u128::from(self.folder.map_or(0, digest)))
    }
}

fn required<'a>(fields: &Fields<'a>, name: &str) -> anyhow::Result<&'a str> {
    let value = fields.word(name);
    ensure!(!value.is_empty(), "the event has no {name:?}");
    Ok(value)
}

fn answered_call<'a>(protocol: &Protocol, fields: &Fields<'a>) -> anyhow::Result<(Call<'a>, ToolResult)> {
    let call = Call::read(protocol, fields)?;
    let (response, error) = (fields.get("tool_response"), fields.get("error"));
    let inner = response.object();
    // Gemini CLI has the model's text beside the user's, and an MCP result has its blocks beside a flag.
    let has_blocks_alone = inner.get("content").is_filled_array() && !inner.get("structuredContent").exists();
    let content = error.or(inner.get("llmContent")).or(if has_blocks_alone { inner.get("content") } else { response });
    let mut result = result_of(content, error.or(inner.get("error")).exists() || inner.get("isError").is_true());
    if fields.get("is_interrupt").is_true() {
        result.status = Status::Cancelled;
    }
    let result = protocol.harness.read_result(call.tool, result);
    Ok((call, result))
}

/// A harness also sends prompts of its own, and those must not lift a stop.
fn prompt<'a>(protocol: &Protocol, fields: &Fields<'a>) -> Kind<'a> {
    let prompt = fields.get("prompt").string();
    match prompt.trim() {
        _ if matches!(fields.word("source"), "system" | "poll_event") => Kind::Other,
        "" if protocol.response_end == ResponseEnd::EmptyPrompt => Kind::ResponseEnd(Vec::new()),
        // A message may be a picture alone.
        "" => Kind::UserMessage,
        text if protocol.harness.speaker(text) == Speaker::User => Kind::UserMessage,
        _ => Kind::Other,
    }
}
