//! How each harness runs hooks: where they are set, which events they get, and what they may answer.
//!
//! What its tools do, and how their results read, is in `crate::harness`, which the readers of logs share.

use std::path::PathBuf;

use anyhow::Context as _;
use clap::ValueEnum;

use crate::harness::{CLAUDE_CODE, CODEX, GEMINI_CLI, Harness, QWEN_CODE};

/// After this long, the harness gives up on a hook and lets the call go ahead.
const TIMEOUT_SECONDS: u32 = 10;

#[derive(Clone, Copy, ValueEnum)]
pub enum HarnessName {
    ClaudeCode,
    Codex,
    GeminiCli,
    QwenCode,
}

pub struct Protocol {
    pub harness: &'static Harness,
    pub title: &'static str,

    /// The folder of its settings, in the user's home or in a project.
    folder: &'static str,
    file: &'static str,
    /// The variable that moves the user's settings, and the folder inside the one that it names.
    moved_by: (&'static str, &'static str),
    pub allows_comments: bool,
    pub allows_byte_order_mark: bool,
    /// `TIMEOUT_SECONDS`, in the unit of its settings.
    pub timeout: u32,
    /// What the user must do before the harness runs a new hook, and what more for one in a project.
    pub approval: Option<&'static str>,
    pub project_approval: &'static str,

    /// The events that the hook is installed for.
    pub events: &'static [&'static str],
    pub response_end: ResponseEnd,
    /// The tools that run a sub-agent whose events look like its parent's.
    pub delegating_tools: &'static [&'static str],
    /// The tools that run alone, and get no event after the call if it fails.
    pub silently_failing_tools: &'static [&'static str],
    /// The tool whose result is the user's answer to a question.
    pub question_tool: &'static str,
    /// An event leaves a command's folder out of its arguments, and gives it as `cwd`.
    pub has_folder_outside_arguments: bool,

    pub denial: Denial,
    /// A reply can end the run. Otherwise a stop only denies every call.
    pub can_halt: bool,
}

/// How a harness shows that the calls of one model response are over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResponseEnd {
    Event,
    EmptyPrompt,
    NotShown,
}

/// Where a reply says that the call is denied.
#[derive(Clone, Copy)]
pub enum Denial {
    PermissionDecision,
    Decision,
}

impl HarnessName {
    pub fn protocol(self) -> &'static Protocol {
        match self {
            Self::ClaudeCode => &CLAUDE_CODE_HOOKS,
            Self::Codex => &CODEX_HOOKS,
            Self::GeminiCli => &GEMINI_CLI_HOOKS,
            Self::QwenCode => &QWEN_CODE_HOOKS,
        }
    }
}

static CLAUDE_CODE_HOOKS: Protocol = Protocol {
    harness: &CLAUDE_CODE,
    title: "Claude Code",
    folder: ".claude",
    file: "settings.json",
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    allows_comments: false,
    allows_byte_order_mark: true,
    timeout: TIMEOUT_SECONDS,
    approval: None,
    project_approval: "Claude Code runs a project's hooks only once you have trusted its folder.",
    events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "PostCompact"],
    response_end: ResponseEnd::Event,
    delegating_tools: &[],
    silently_failing_tools: &[],
    question_tool: "AskUserQuestion",
    has_folder_outside_arguments: false,
    denial: Denial::PermissionDecision,
    can_halt: true,
};

static CODEX_HOOKS: Protocol = Protocol {
    harness: &CODEX,
    title: "Codex",
    folder: ".codex",
    file: "hooks.json",
    moved_by: ("CODEX_HOME", ""),
    allows_comments: false,
    allows_byte_order_mark: false,
    timeout: TIMEOUT_SECONDS,
    approval: Some("Codex skips a new or changed hook until you approve it: start Codex, and type /hooks."),
    project_approval: "Codex reads a project's hooks only once you have trusted its folder.",
    events: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "PostCompact"],
    response_end: ResponseEnd::NotShown,
    delegating_tools: &[],
    silently_failing_tools: &["apply_patch"],
    question_tool: "request_user_input",
    has_folder_outside_arguments: true,
    denial: Denial::PermissionDecision,
    // Asking Codex to halt voids the denial, and the call runs.
    can_halt: false,
};

static GEMINI_CLI_HOOKS: Protocol = Protocol {
    harness: &GEMINI_CLI,
    title: "Gemini CLI",
    folder: ".gemini",
    file: "settings.json",
    moved_by: ("GEMINI_CLI_HOME", ".gemini"),
    allows_comments: true,
    allows_byte_order_mark: true,
    timeout: TIMEOUT_SECONDS * 1000,
    approval: None,
    project_approval: "Gemini CLI runs a project's hooks only once you have trusted its folder, and warns of new ones.",
    // Despite its name, `PreCompress` comes before every request to the model.
    events: &["BeforeTool", "AfterTool", "BeforeAgent", "PreCompress"],
    response_end: ResponseEnd::Event,
    // Earlier releases have a tool for each built-in sub-agent.
    delegating_tools: &["invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help"],
    silently_failing_tools: &[],
    question_tool: "ask_user",
    has_folder_outside_arguments: false,
    denial: Denial::Decision,
    can_halt: true,
};

static QWEN_CODE_HOOKS: Protocol = Protocol {
    harness: &QWEN_CODE,
    title: "Qwen Code",
    folder: ".qwen",
    file: "settings.json",
    moved_by: ("QWEN_HOME", ""),
    allows_comments: true,
    allows_byte_order_mark: true,
    timeout: TIMEOUT_SECONDS * 1000,
    approval: None,
    project_approval: "Qwen Code runs a project's hooks only once you have trusted its folder.",
    events: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "PostCompact"],
    response_end: ResponseEnd::EmptyPrompt,
    delegating_tools: &["agent", "task"],
    silently_failing_tools: &[],
    question_tool: "ask_user_question",
    has_folder_outside_arguments: false,
    denial: Denial::PermissionDecision,
    can_halt: false,
};

impl Protocol {
    pub fn name(&self) -> &'static str {
        self.harness.name
    }

    pub fn user_settings(&self) -> anyhow::Result<PathBuf> {
        let (variable, inner_folder) = self.moved_by;
        let folder = match std::env::var_os(variable).filter(|folder| !folder.is_empty()) {
            Some(moved) => PathBuf::from(moved).join(inner_folder),
            None => std::env::home_dir().context("cannot find your home folder")?.join(self.folder),
        };
        Ok(folder.join(self.file))
    }

    pub fn project_settings(&self) -> anyhow::Result<PathBuf> {
        Ok(std::env::current_dir().context("cannot find the current folder")?.join(self.folder).join(self.file))
    }
}
