//! One file for each format of log. Each says which records are its own, and reads them.

mod anthropic;
mod atif;
mod bedrock;
mod claude_code;
mod cline;
mod codex;
mod gemini;
mod gemini_cli;
mod openai_chat;
mod openai_responses;
mod opencode;
mod otel;
mod pi;
mod qwen_code;
mod swe_agent;
mod trace;

pub(super) use trace::not_a_line as not_a_trace_line;

use super::agents;
use super::event::{Origin, Runs};
use super::fault::Result;
use super::field::Fields;
use super::format::LogFormat;
use super::values::Values;

/// Whether `record` has something that shows it to be in `format`.
pub(super) fn recognises(format: LogFormat, record: &Fields<'_>) -> bool {
    match format {
        LogFormat::Atif => atif::recognises(record),
        LogFormat::CodexRollout => codex::recognises(record),
        LogFormat::GeminiCli => gemini_cli::recognises(record),
        LogFormat::ClaudeCode => claude_code::recognises(record),
        LogFormat::Cline => cline::recognises(record),
        LogFormat::Gemini => gemini::recognises(record),
        LogFormat::Anthropic => anthropic::recognises(record),
        LogFormat::OpenAiChat => openai_chat::recognises(record),
        LogFormat::OpenAiResponses => openai_responses::recognises(record),
        LogFormat::Trace => trace::recognises(record),
        LogFormat::QwenCode => qwen_code::recognises(record),
        LogFormat::Opencode => opencode::recognises(record),
        LogFormat::Pi => pi::recognises(record),
        LogFormat::SweAgent => swe_agent::recognises(record),
        LogFormat::BedrockConverse => bedrock::recognises(record),
        LogFormat::Otel => otel::recognises(record),
    }
}

/// Reads the rest of a list of records, in the format that `origin` names.
pub(super) fn read(values: &mut Values<'_>, runs: &mut Runs<'_>, origin: Origin) -> Result<()> {
    let reader: &mut dyn agents::Reader = match origin.format {
        LogFormat::Atif => &mut atif::Atif,
        LogFormat::CodexRollout => &mut codex::Codex::default(),
        LogFormat::GeminiCli => &mut gemini_cli::GeminiCli::default(),
        LogFormat::ClaudeCode => &mut claude_code::ClaudeCode::default(),
        LogFormat::Cline => &mut cline::Cline,
        LogFormat::Gemini => &mut gemini::Gemini,
        LogFormat::Anthropic => &mut anthropic::Anthropic,
        LogFormat::OpenAiChat => &mut openai_chat::OpenAiChat,
        LogFormat::OpenAiResponses => &mut openai_responses::OpenAiResponses,
        LogFormat::QwenCode => &mut qwen_code::QwenCode::default(),
        LogFormat::Opencode => &mut opencode::Opencode::default(),
        LogFormat::Pi => &mut pi::Pi::default(),
        LogFormat::SweAgent => &mut swe_agent::SweAgent,
        LogFormat::BedrockConverse => &mut bedrock::Bedrock,
        // Spans come in any order, so they cannot be read as they come.
        LogFormat::Otel => return otel::read(values, runs, origin),
        // A trace has one agent, and each result is beside its call, so there is nothing to pair.
        LogFormat::Trace => return trace::read(values, runs, origin),
    };
    agents::read(reader, values, runs, origin)
}
