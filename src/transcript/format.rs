//! The formats of logs, and their names.

/// A format of log that [`read`](super::read) knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LogFormat {
    /// The Agent Trajectory Interchange Format.
    Atif,
    /// The rollout files of Codex.
    CodexRollout,
    /// The sessions of Gemini CLI.
    GeminiCli,
    /// The session logs of Claude Code, and its `stream-json` output.
    ClaudeCode,
    /// The conversation history of a task in Cline, Roo Code or Kilo Code.
    Cline,
    /// The contents of Gemini's API.
    Gemini,
    /// The messages of Anthropic's API.
    Anthropic,
    /// The messages of OpenAI's Chat Completions.
    OpenAiChat,
    /// The items of OpenAI's Responses.
    OpenAiResponses,
    /// libsig's own trace, with one call or event on each line.
    Trace,
    /// The sessions of Qwen Code, and its `stream-json` output.
    QwenCode,
    /// The exported sessions of opencode, and its JSON output.
    Opencode,
    /// The sessions of pi and OpenClaw, and pi's JSON output.
    Pi,
    /// The trajectories of SWE-agent.
    SweAgent,
    /// The messages of Amazon Bedrock's Converse.
    BedrockConverse,
    /// OpenTelemetry's GenAI spans.
    Otel,
}

impl LogFormat {
    /// Every format, in the order in which they are tried. A harness comes before the API whose messages it resembles.
    pub const ALL: &[Self] = &[
        Self::Atif,
        Self::CodexRollout,
        Self::GeminiCli,
        Self::QwenCode,
        Self::ClaudeCode,
        Self::Opencode,
        Self::Pi,
        Self::SweAgent,
        Self::Cline,
        Self::Gemini,
        Self::Anthropic,
        Self::BedrockConverse,
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Trace,
        Self::Otel,
    ];

    /// The name that `sig audit` uses for it, such as `claude-code`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Atif => "atif",
            Self::CodexRollout => "codex-rollout",
            Self::GeminiCli => "gemini-cli",
            Self::ClaudeCode => "claude-code",
            Self::Cline => "cline",
            Self::Gemini => "gemini",
            Self::Anthropic => "anthropic",
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Trace => "trace",
            Self::QwenCode => "qwen-code",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::SweAgent => "swe-agent",
            Self::BedrockConverse => "bedrock-converse",
            Self::Otel => "otel",
        }
    }
}
