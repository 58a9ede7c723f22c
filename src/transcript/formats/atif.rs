//! The Agent Trajectory Interchange Format: one object for a whole run.

use crate::harness::{Harness, UNKNOWN};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};

/// How deep sub-agents may lie within sub-agents.
const MAX_GENERATIONS: usize = 32;

pub struct Atif;

pub fn recognises(record: &Fields<'_>) -> bool {
    let has_own_steps = || {
        record
            .get("steps")
            .items()
            .first()
            .is_some_and(|step| step.object().has("step_id") && step.object().has("source"))
    };
    record.word("schema_version").starts_with("ATIF") || has_own_steps()
}

impl Reader for Atif {
    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        read_trajectory(&record.object(), 0, agents)
    }
}

fn read_trajectory(trajectory: &Fields<'_>, generation: usize, agents: &mut Agents<'_, '_>) -> Result<()> {
    if !trajectory.get("steps").is_array() {
        return Err(Fault::new(r#"a trajectory needs a list of "steps""#));
    }
    if generation > MAX_GENERATIONS {
        return Err(Fault::new(format!("sub-agents are nested more than {MAX_GENERATIONS} deep")));
    }
    let name = trajectory.get("trajectory_id").or(trajectory.get("session_id"));
    let agent = (generation > 0).then(|| name.or(trajectory.object("agent").get("name")).string());
    // A sub-agent may go by a name of its own, and then its harness is its parent's.
    let inherited = if generation > 0 { agents.harness } else { &UNKNOWN };
    agents.harness = Harness::named(trajectory.object("agent").word("name")).unwrap_or(inherited);
    agents.get(agent.clone())?;
    for step in trajectory.get("steps").items().into_iter().map(Field::object) {
        // A continued trajectory starts with copies of steps that its first part holds.
        if !step.get("is_copied_context").is_true() {
            read_step(&step, &mut agents.get(sidechain(&step.object("extra")).or_else(|| agent.clone()))?)?;
        }
    }
    agents.finish()?;
    let children = trajectory.get("subagent_trajectories").items();
    children.into_iter().try_for_each(|child| read_trajectory(&child.object(), generation + 1, agents))
}

/// A trajectory that was made from a Claude Code log has its sub-agents' steps among its own.
fn sidechain(extra: &Fields<'_>) -> Option<String> {
    let id = extra.get("agent_id");
    extra.get("is_sidechain").is_true().then(|| if id.exists() { id.string() } else { "sidechain".to_owned() })
}

fn read_step(step: &Fields<'_>, conversation: &mut Conversation<'_>) -> Result<()> {
    if is_compaction(step) {
        return conversation.add_message(Speaker::Summary);
    }
    // After a compaction, the summary comes as a user's message, which the user did not write.
    if step.word("source") == "user" && !conversation.was_just_compacted() {
        conversation.add_message(content::speaker_in(conversation.harness(), content::blocks(step.get("message"))))?;
    }

    let read_call = |call: Fields<'_>| {
        content::call(call.get("tool_call_id"), call.get("function_name").string(), call.get("arguments"))
    };
    let calls: Vec<_> = step.get("tool_calls").items().into_iter().map(Field::object).map(read_call).collect();
    let results = step.object("observation").get("results").items();
    // If several calls have one result, such as a terminal's screen, it belongs to the last of them.
    let last_id = calls.last().filter(|_| results.len() == 1).map(|call| call.id.to_string());
    let has_calls = !calls.is_empty();
    conversation.add_calls(calls, PartOf::NewResponse, time_of(step))?;

    for result in results.into_iter().map(Field::object) {
        let (id, extra) = (result.get("source_call_id"), result.object("extra"));
        let text = result.get("content").or(result.get("subagent_trajectory_ref"));
        if text.exists() && (has_calls || id.exists()) {
            let id = if id.exists() { id.string() } else { last_id.clone().unwrap_or_default() };
            let failed = extra.get("is_error").or(extra.get("tool_result_is_error")).is_true();
            conversation.add_result(LoggedResult {
                id,
                tool: String::new(),
                result: content::result(text, failed),
                time_ms: None,
            });
        }
    }
    Ok(())
}

fn is_compaction(step: &Fields<'_>) -> bool {
    if step.word("source") != "system" {
        return false;
    }
    let management = step.object("extra").object("context_management");
    matches!(management.word("type"), "compaction" | "pruning")
        || management.word("boundary") == "replace"
        || step.word("message").starts_with("Performed context summarization")
}
