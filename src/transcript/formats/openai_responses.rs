//! The items of OpenAI's Responses.

use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Format, Status, ToolResult};

/// The calls to tools that the API defines and the host runs. Calls that the provider runs are left out, because they
/// never reach a host's guard.
const BUILT_IN_CALLS: [&str; 4] = ["local_shell_call", "shell_call", "apply_patch_call", "computer_call"];
/// How Codex states a command's exit status, in the lines before its output.
const EXIT_PREFIXES: [&str; 2] = ["Exit code: ", "Process exited with code "];

pub struct OpenAiResponses;

pub fn recognises(record: &Fields<'_>) -> bool {
    let kind = record.word("type");
    matches!(kind, "function_call" | "custom_tool_call") && record.has("name") || BUILT_IN_CALLS.contains(&kind)
}

impl Reader for OpenAiResponses {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let item = record.object();
        // Early Codex rollouts are bare items, with lines of state between them.
        if !["type", "role", "record_type"].iter().any(|key| item.has(key)) {
            return Err(Fault::new(r#"an item needs a "type" or a "role""#));
        }
        read_item(record, &item, time_of(&item), &mut agents.main()?)
    }
}

pub fn read_item(
    json: Field<'_>,
    item: &Fields<'_>,
    time_ms: Option<u64>,
    conversation: &mut Conversation<'_>,
) -> Result<()> {
    match item.word("type") {
        "function_call" | "custom_tool_call" => conversation.add_calls(
            Format::OpenAiResponses.parse_calls(json.raw())?,
            PartOf::LatestWithoutResults,
            time_ms,
        ),
        kind if BUILT_IN_CALLS.contains(&kind) => {
            let args = item.get("action").or(item.get("actions")).or(item.get("operation"));
            let call = content::call(item.get("call_id"), kind.trim_end_matches("_call").to_owned(), args);
            conversation.add_calls(vec![call], PartOf::LatestWithoutResults, time_ms)
        }
        kind if kind.ends_with("_call_output") => {
            let (id, tool) = (item.get("call_id").string(), item.get("name").string());
            conversation.add_result(LoggedResult { id, tool, result: result(item), time_ms });
            Ok(())
        }
        "compaction" | "compaction_summary" => conversation.add_message(Speaker::Summary),
        _ if item.word("role") == "user" => {
            conversation.add_message(content::speaker(content::blocks(item.get("content"))))
        }
        _ => Ok(()),
    }
}

fn result(item: &Fields<'_>) -> ToolResult {
    let mut result = content::result(item.get("output"), item.word("status") == "failed");
    if exit_code(&result.text()).is_some_and(|code| code != 0) {
        result.status = Status::Error;
    }
    result
}

fn exit_code(output: &str) -> Option<i64> {
    if output.starts_with(r#"{"output":"#) {
        let output = Field::from(serde_json::from_str::<&serde_json::value::RawValue>(output).ok()?);
        return output.object().object("metadata").get("exit_code").raw().parse().ok();
    }
    let mut header = output.lines().take(5).take_while(|&line| line != "Output:");
    header.find_map(|line| EXIT_PREFIXES.iter().find_map(|prefix| line.strip_prefix(prefix)?.parse().ok()))
}
