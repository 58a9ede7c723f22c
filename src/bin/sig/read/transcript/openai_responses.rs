//! The items of OpenAI's Responses.

use sig::{Format, Status, ToolResult};

use super::content::{self, Speaker};
use super::conversation::{Answer, Conversation, Turn};
use super::{Agents, Reader, time_of};
use crate::fault::{Fault, Result};
use crate::read::json::{Json, Object};

/// Tools that the API defines and the host runs. Those that the provider runs never reach a host's guard.
const BUILT_IN_CALLS: [&str; 4] = ["local_shell_call", "shell_call", "apply_patch_call", "computer_call"];
/// How Codex states a command's exit status, in the lines before its output.
const EXIT_PREFIXES: [&str; 2] = ["Exit code: ", "Process exited with code "];

pub struct OpenAiResponses;

pub fn recognises(record: &Object<'_>) -> bool {
    let kind = record.word("type");
    matches!(kind, "function_call" | "custom_tool_call") && record.has("name") || BUILT_IN_CALLS.contains(&kind)
}

impl Reader for OpenAiResponses {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let item = record.object();
        // Early Codex rollouts are bare items, with lines of state between them.
        if !["type", "role", "record_type"].iter().any(|key| item.has(key)) {
            return Err(Fault::new(r#"an item needs a "type" or a "role""#));
        }
        read_item(record, &item, time_of(&item), agents.main()?)
    }
}

pub fn read_item(
    json: Json<'_>,
    item: &Object<'_>,
    time_ms: Option<u64>,
    conversation: &mut Conversation<'_>,
) -> Result<()> {
    match item.word("type") {
        "function_call" | "custom_tool_call" => {
            conversation.calls(Format::OpenAiResponses.parse_calls(json.raw())?, Turn::UntilAnswered, time_ms)
        }
        kind if BUILT_IN_CALLS.contains(&kind) => {
            let args = item.get("action").or(item.get("actions")).or(item.get("operation"));
            let call = content::call(item.get("call_id"), kind.trim_end_matches("_call").to_owned(), args);
            conversation.calls(vec![call], Turn::UntilAnswered, time_ms)
        }
        kind if kind.ends_with("_call_output") => {
            let (id, tool) = (item.get("call_id").string(), item.get("name").string());
            conversation.answer(Answer { id, tool, result: result(item), time_ms });
            Ok(())
        }
        "compaction" | "compaction_summary" => conversation.hear(Speaker::Summary),
        _ if item.word("role") == "user" => conversation.hear(content::speaker(content::blocks(item.get("content")))),
        _ => Ok(()),
    }
}

fn result(item: &Object<'_>) -> ToolResult {
    let mut result = content::result(item.get("output"), item.word("status") == "failed");
    if exit_code(&result.text()).is_some_and(|code| code != 0) {
        result.status = Status::Error;
    }
    result
}

fn exit_code(output: &str) -> Option<i64> {
    if output.starts_with(r#"{"output":"#) {
        let output = Json::from(serde_json::from_str::<&serde_json::value::RawValue>(output).ok()?);
        return output.object().object("metadata").get("exit_code").raw().parse().ok();
    }
    let mut header = output.lines().take(5).take_while(|&line| line != "Output:");
    header.find_map(|line| EXIT_PREFIXES.iter().find_map(|prefix| line.strip_prefix(prefix)?.parse().ok()))
}
