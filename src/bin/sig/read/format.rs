//! The formats of logs, and how to tell them apart.

use clap::ValueEnum;

use super::json::Object;
use super::trace;
use super::transcript::{
    Reader, anthropic, atif, claude_code, codex, gemini, gemini_cli, openai_chat, openai_responses,
};

/// They are tried in this order, so the logs of harnesses come before the bare messages that they resemble.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    Atif,
    CodexRollout,
    GeminiCli,
    ClaudeCode,
    Gemini,
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
    Trace,
}

impl LogFormat {
    /// The format whose marks `record` bears. With `only`, no other is considered.
    pub(super) fn of(record: &Object<'_>, only: Option<Self>) -> Option<Self> {
        let mut formats = Self::value_variants().iter().copied().filter(|&it| only.is_none_or(|only| only == it));
        formats.find(|format| format.recognises(record))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Atif => "atif",
            Self::CodexRollout => "codex-rollout",
            Self::GeminiCli => "gemini-cli",
            Self::ClaudeCode => "claude-code",
            Self::Gemini => "gemini",
            Self::Anthropic => "anthropic",
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
            Self::Trace => "trace",
        }
    }

    pub(super) fn names() -> String {
        Self::value_variants().iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }

    fn recognises(self, record: &Object<'_>) -> bool {
        match self {
            Self::Atif => atif::recognises(record),
            Self::CodexRollout => codex::recognises(record),
            Self::GeminiCli => gemini_cli::recognises(record),
            Self::ClaudeCode => claude_code::recognises(record),
            Self::Gemini => gemini::recognises(record),
            Self::Anthropic => anthropic::recognises(record),
            Self::OpenaiChat => openai_chat::recognises(record),
            Self::OpenaiResponses => openai_responses::recognises(record),
            Self::Trace => trace::recognises(record),
        }
    }

    /// Its reader, unless it is the trace format, which has a strict one of its own.
    pub(super) fn transcript(self) -> Option<Box<dyn Reader>> {
        Some(match self {
            Self::Atif => Box::new(atif::Atif),
            Self::CodexRollout => Box::new(codex::Codex),
            Self::GeminiCli => Box::new(gemini_cli::GeminiCli::default()),
            Self::ClaudeCode => Box::new(claude_code::ClaudeCode::default()),
            Self::Gemini => Box::new(gemini::Gemini),
            Self::Anthropic => Box::new(anthropic::Anthropic),
            Self::OpenaiChat => Box::new(openai_chat::OpenAiChat),
            Self::OpenaiResponses => Box::new(openai_responses::OpenAiResponses),
            Self::Trace => return None,
        })
    }
}

/// Whether `record` is a message that surely holds no call or result, as several formats have them.
///
/// Anything else may hold calls in a shape that no reader knows, and must not pass for a run without any.
pub(super) fn is_talk(record: &Object<'_>) -> bool {
    let is_about_tools = |name: &str| ["tool", "function"].iter().any(|word| name.to_lowercase().contains(word));
    let is_empty = |raw: &str| matches!(raw, "" | "[]" | "{}");
    let is_plain = |object: &Object<'_>| {
        !is_about_tools(object.word("type"))
            && object.members().all(|(key, it)| !is_about_tools(key) || is_empty(it.raw()))
    };
    let content = record.get("content").or(record.get("parts"));
    let is_message = matches!(record.word("role"), "system" | "developer" | "user" | "assistant")
        && content.exists()
        && is_plain(record)
        && content.items().iter().all(|block| is_plain(&block.object()));
    is_message || record.word("type") == "reasoning"
}
