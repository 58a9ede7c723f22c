//! The items of OpenAI's Responses.

use crate::harness::status_of_command;
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Format, Status};

/// The calls to tools that the API defines and the host runs. Calls that the provider runs are left out, because they
/// never reach a host's guard.
const BUILT_IN_CALLS: [&str; 4] = ["local_shell_call", "shell_call", "apply_patch_call", "computer_call"];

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
            conversation.add_result(result(item, time_ms));
            Ok(())
        }
        "compaction" | "compaction_summary" => conversation.add_message(Speaker::Summary),
        _ if item.word("role") == "user" => {
            conversation.add_message(content::speaker(content::blocks(item.get("content"))))
        }
        _ => Ok(()),
    }
}

/// The result in an item such as a `function_call_output`.
pub fn result(item: &Fields<'_>, time_ms: Option<u64>) -> LoggedResult {
    let (id, tool, output) = (item.get("call_id").string(), item.get("name").string(), item.get("output"));
    let has_failed = item.word("status") == "failed" || item.word("type") == "shell_call_output" && all_failed(output);
    LoggedResult { id, tool, result: content::result(output, has_failed), time_ms }
}

/// Whether each of the commands of a `shell_call` failed or timed out.
fn all_failed(outputs: Field<'_>) -> bool {
    let has_failed = |output: Fields<'_>| {
        let (outcome, printed) = (output.object("outcome"), [output.word("stdout"), output.word("stderr")].concat());
        let failed_with = |code| status_of_command(code, &printed) != Status::Ok;
        outcome.word("type") == "timeout" || outcome.get("exit_code").raw().parse().is_ok_and(failed_with)
    };
    outputs.is_filled_array() && outputs.items().into_iter().map(Field::object).all(has_failed)
}
