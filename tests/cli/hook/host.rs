//! Sends the events that each harness sends, in the order in which it sends them.

use std::cell::Cell;
use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::cli::support::{Folder, Output, output};

pub const CLAUDE: &str = "claude-code";
pub const CODEX: &str = "codex";
pub const GEMINI: &str = "gemini-cli";
pub const QWEN: &str = "qwen-code";
pub const HARNESSES: [&str; 4] = [CLAUDE, CODEX, GEMINI, QWEN];

/// A user's home folder, which is also the current one.
pub struct Home {
    pub folder: Folder,
    next_id: Cell<u32>,
}

#[derive(Clone)]
pub struct Agent<'a> {
    pub home: &'a Home,
    pub harness: &'static str,
    pub session: &'a str,
    pub agent_id: Option<&'a str>,
    pub options: Vec<&'a str>,
}

impl Home {
    pub fn new() -> Self {
        Self::of(Folder::new())
    }

    pub fn of(folder: Folder) -> Self {
        Self { folder, next_id: Cell::new(0) }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.folder.command(&[&["hook"], args].concat());
        command.env("HOME", self.folder.path("")).env("USERPROFILE", self.folder.path(""));
        command.env("LIBSIG_STATE_DIR", self.folder.path("state"));
        command
    }

    pub fn hook(&self, args: &[&str]) -> Output {
        output(&mut self.command(args))
    }

    pub fn status(&self) -> String {
        let status = self.hook(&["status"]);
        assert_eq!(status.status, 0, "{}", status.stderr);
        status.stdout
    }

    pub fn agent(&self, harness: &'static str) -> Agent<'_> {
        Agent { home: self, harness, session: "session", agent_id: None, options: Vec::new() }
    }

    pub fn state_files(&self) -> Vec<std::path::PathBuf> {
        let files = walkdir::WalkDir::new(self.folder.path("state")).into_iter().map(|file| file.unwrap().into_path());
        files.filter(|path| path.is_file()).collect()
    }
}

pub fn start(mut command: Command, event: impl AsRef<[u8]>) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(event.as_ref()).unwrap();
    child
}

/// The reply of a hook, which must have exited with 0 and allowed nothing.
#[track_caller]
pub fn reply_of(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && !text.contains("\"allow\""), "{}: {text}", output.status);
    if text.is_empty() { json!({}) } else { serde_json::from_str(&text).unwrap() }
}

pub fn denial(reply: &Value) -> Option<&str> {
    let specific = &reply["hookSpecificOutput"];
    let reason = specific["permissionDecisionReason"].as_str().filter(|_| specific["permissionDecision"] == "deny");
    reason.or(reply["reason"].as_str().filter(|_| reply["decision"] == "deny"))
}

pub fn notice(reply: &Value) -> Option<&str> {
    reply["hookSpecificOutput"]["additionalContext"].as_str()
}

/// One letter for a reply: `.` nothing, `w` a warning, `b` a block, `s` a stop, and `H` a stop that halts the agent.
pub fn letter(reply: &Value) -> char {
    match denial(reply).or(notice(reply)) {
        _ if reply["continue"] == false => 'H',
        Some(text) if text.starts_with("libsig: No call will run") => 's',
        Some(text) if text.starts_with("libsig: Not run") => 'b',
        Some(text) if text.starts_with("libsig: Warning") => 'w',
        Some(text) => panic!("a message of no known kind: {text}"),
        None => '.',
    }
}

impl Agent<'_> {
    pub fn command(&self) -> Command {
        self.home.command(&[&["run", self.harness], &self.options[..]].concat())
    }

    pub fn event(&self, name: &str, fields: &Value) -> String {
        let mut event = json!({"hook_event_name": name, "session_id": self.session, "cwd": "/project"});
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        if let Some(agent_id) = self.agent_id {
            event["agent_id"] = agent_id.into();
        }
        event.to_string()
    }

    pub fn send(&self, name: &str, fields: &Value) -> Value {
        reply_of(start(self.command(), self.event(name, fields)))
    }

    pub fn call(&self, tool: &str, input: Value) -> Value {
        let mut call = json!({"tool_name": tool, "tool_input": input});
        if self.harness != GEMINI {
            call["tool_use_id"] = format!("call_{}", self.home.next_id.replace(self.home.next_id.get() + 1)).into();
        }
        call
    }

    pub fn shell(&self, command: &str) -> Value {
        let tool = if matches!(self.harness, CLAUDE | CODEX) { "Bash" } else { "run_shell_command" };
        self.call(tool, json!({"command": command}))
    }

    pub fn before(&self, call: &Value) -> Value {
        self.send(if self.harness == GEMINI { "BeforeTool" } else { "PreToolUse" }, call)
    }

    pub fn after_event(&self, call: &Value, text: &str) -> String {
        let framed = format!("Output: {text}\nProcess Group PGID: {}", 1000 + self.home.next_id.get());
        let response = match self.harness {
            CLAUDE => json!({"stdout": text, "stderr": "", "interrupted": false}),
            CODEX => json!(text),
            _ => json!({"llmContent": framed, "returnDisplay": text}),
        };
        self.event(if self.harness == GEMINI { "AfterTool" } else { "PostToolUse" }, &answered(call, response))
    }

    pub fn after(&self, call: &Value, text: &str) -> Value {
        reply_of(start(self.command(), self.after_event(call, text)))
    }

    pub fn end_response(&self, answered_calls: &[Value]) -> Value {
        match self.harness {
            CLAUDE => self.send("PostToolBatch", &json!({"tool_calls": answered_calls})),
            GEMINI => self.send("PreCompress", &json!({"trigger": "auto"})),
            QWEN => self.prompt(""),
            _ => json!({}),
        }
    }

    pub fn prompt(&self, text: &str) -> Value {
        self.send(if self.harness == GEMINI { "BeforeAgent" } else { "UserPromptSubmit" }, &json!({"prompt": text}))
    }

    /// Plays one response, whose calls run one after another. Gives every reply, one for each call and one for the end.
    pub fn replies_to(&self, calls: &[(Value, &str)]) -> Vec<Value> {
        let (mut replies, mut answered_calls) = (Vec::new(), Vec::new());
        for (call, text) in calls {
            let reply = self.before(call);
            let refusal = denial(&reply).map(|reason| format!("PreToolUse:Bash hook error: {reason}"));
            replies.push(if refusal.is_some() { reply } else { self.after(call, text) });
            answered_calls.push(answered(call, refusal.as_deref().unwrap_or(text).into()));
        }
        replies.push(self.end_response(&answered_calls));
        replies
    }

    /// Plays a response of one call, and gives the reply that says something, if any does.
    pub fn play(&self, call: Value, text: &str) -> Value {
        self.replies_to(&[(call, text)]).into_iter().find(|reply| letter(reply) != '.').unwrap_or(json!({}))
    }

    /// Reads one file in each of so many responses, and gives a letter for each.
    pub fn read_again(&self, times: usize) -> String {
        (0..times).map(|_| letter(&self.play(self.shell("cat a.txt"), "alpha"))).collect()
    }

    pub fn run_into_a_stop(&self) {
        assert!((0..20).any(|_| matches!(self.read_again(1).as_str(), "s" | "H")));
    }

    pub fn is_stopped(&self) -> bool {
        let command = format!("make target{}", self.home.next_id.get());
        letter(&self.play(self.shell(&command), &format!("Built by {command}"))) != '.'
    }
}

pub fn answered(call: &Value, response: Value) -> Value {
    let mut call = call.clone();
    call["tool_response"] = response;
    call
}
