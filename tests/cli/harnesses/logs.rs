//! Writes a log as each harness would.

use serde_json::{Value, json};

use crate::cli::support::{lines, story};

#[derive(Clone, Copy, Debug)]
pub enum Log {
    ClaudeCode,
    Codex,
    GeminiCli,
    /// A trajectory that was made from the log of the harness with this name.
    Atif(&'static str),
    /// An API's messages, which name no harness.
    Chat,
}

pub use Log::{Atif, Chat, ClaudeCode, Codex, GeminiCli};

/// A call, its result, and whether the harness flagged that as an error.
pub struct Exchange(pub &'static str, pub Value, pub Value, pub bool);

pub fn ran(tool: &'static str, args: Value, result: impl Into<Value>) -> Exchange {
    Exchange(tool, args, result.into(), false)
}

pub fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

pub fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

impl Log {
    pub fn round(self, turn: usize, Exchange(tool, args, result, failed): Exchange) -> Vec<Value> {
        let id = format!("call_{turn}");
        match self {
            ClaudeCode => {
                let line = |role, block| json!({"type": role, "message": {"role": role, "content": [block]}});
                vec![
                    line("assistant", json!({"type": "tool_use", "id": id, "name": tool, "input": args})),
                    line(
                        "user",
                        json!({"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}),
                    ),
                ]
            }
            Codex => vec![
                item(match args {
                    Value::String(_) => json!({"type": "custom_tool_call", "call_id": id, "name": tool, "input": args}),
                    _ => json!({"type": "function_call", "call_id": id, "name": tool, "arguments": args.to_string()}),
                }),
                item(json!({"type": "function_call_output", "call_id": id, "output": result})),
            ],
            GeminiCli => {
                let response = json!({if failed { "error" } else { "output" }: result});
                let result = json!([{"functionResponse": {"id": id, "name": tool, "response": response}}]);
                vec![
                    json!({"id": id, "type": "gemini", "toolCalls": [{"id": id, "name": tool, "args": args, "result": result}]}),
                ]
            }
            Atif(_) => vec![json!({
                "source": "agent",
                "tool_calls": [{"tool_call_id": id, "function_name": tool, "arguments": args}],
                "observation": {"results": [{"source_call_id": id, "content": result}]},
            })],
            Chat => vec![
                json!({"role": "assistant", "tool_calls": [{"id": id, "function": {"name": tool, "arguments": args.to_string()}}]}),
                json!({"role": "tool", "tool_call_id": id, "content": result}),
            ],
        }
    }

    pub fn user(self, text: &str) -> Value {
        match self {
            ClaudeCode => json!({"type": "user", "message": {"role": "user", "content": text}}),
            Codex => {
                item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}))
            }
            GeminiCli => json!({"id": "", "timestamp": "", "type": "user", "content": [{"text": text}]}),
            Atif(_) => json!({"source": "user", "message": text}),
            Chat => json!({"role": "user", "content": text}),
        }
    }

    pub fn file(self, records: &[Value]) -> String {
        match self {
            Atif(name) => json!({"schema_version": "ATIF-v1.7", "agent": {"name": name}, "steps": records}).to_string(),
            _ => lines(records),
        }
    }

    pub fn of(self, rounds: usize, exchange: impl Fn(usize) -> Exchange) -> String {
        self.file(&(0..rounds).flat_map(|turn| self.round(turn, exchange(turn))).collect::<Vec<_>>())
    }

    /// The first result, as the page shows it.
    pub fn shows(self, tool: &'static str, result: impl Into<Value>) -> String {
        story(self.file(&self.round(0, ran(tool, json!({}), result)))).remove(0)
    }
}

pub fn codex_command(turn: usize, code: i32, output: &str) -> String {
    format!(
        "Chunk ID: {turn:06x}\nWall time: 0.{turn}1 seconds\nProcess exited with code {code}\nOriginal token count: 9\nOutput:\n{output}"
    )
}
