//! SWE-agent's `.traj` files. Each step is one line for the shell, whether the model wrote it as text or as a call.

use std::time::Duration;

use serde_json::json;

use crate::harness::{Harness, SWE_AGENT};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content;
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Call, Effect, Status};

/// Early releases end a run with one of these actions, which the model did not write.
const FORCED_EXITS: [&str; 5] = ["exit_cost", "exit_context", "exit_error", "exit_format", "exit_api"];

pub struct SweAgent;

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_attempt = |attempt: &Fields<'_>| {
        let is_whole = attempt.has("history") && attempt.has("environment") && attempt.get("trajectory").is_array();
        attempt.get("trajectory").items().first().map(|step| step.object()).map_or(is_whole, |step| {
            let has_own_marks = is_whole || step.has("response") && step.has("state");
            has_own_marks && step.get("action").is_string() && step.has("thought")
        })
    };
    is_attempt(record) || record.get("attempts").items().first().is_some_and(|first| is_attempt(&first.object()))
}

impl Reader for SweAgent {
    fn harness(&self) -> &'static Harness {
        &SWE_AGENT
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        // Beside the list of attempts is a copy of the best one.
        let attempts = Some(record.object().get("attempts")).filter(|attempts| attempts.is_filled_array());
        for attempt in attempts.map_or_else(|| vec![record], Field::items) {
            let steps = attempt.object().get("trajectory");
            if !steps.is_array() {
                return Err(Fault::new(r#"a run of SWE-agent needs a "trajectory""#));
            }
            let conversation = &mut agents.main()?;
            steps.items().into_iter().try_for_each(|step| read_step(&step.object(), conversation))?;
            agents.finish()?;
        }
        Ok(())
    }
}

fn read_step(step: &Fields<'_>, conversation: &mut Conversation<'_>) -> Result<()> {
    let action = step.get("action").string();
    let Some(call) = call(action.trim()) else { return Ok(()) };
    conversation.add_calls(vec![call], PartOf::NewResponse, None)?;
    let observation = step.get("observation");
    if !observation.exists() {
        return Ok(());
    }
    let seconds = step.get("execution_time").raw().parse::<f64>().ok();
    let mut result = content::result(observation, false);
    // An action that is on the block list, or is not valid Bash, does not run, and what the model is told is not kept.
    if seconds == Some(0.0) && observation.word().is_empty() && step.object("state").members().next().is_none() {
        result.status = Status::Refused;
    }
    let logged = LoggedResult { id: String::new(), tool: String::new(), result, time_ms: None };
    if let Some((_, result)) = conversation.pair(logged) {
        result.duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    }
    Ok(())
}

/// An action as a call of the tool that its first word names, or else of `bash`. It is empty if no action was parsed.
fn call(action: &str) -> Option<Call<'static>> {
    let mut words = action.split_whitespace();
    let first = words.next().filter(|_| !FORCED_EXITS.contains(&action))?;
    let effect = (first == "str_replace_editor")
        .then(|| if words.next() == Some("view") { Effect::Read } else { Effect::Write });
    let tool = if SWE_AGENT.has_tool(first) { first } else { "bash" };
    let args = json!({"command": action}).to_string();
    Some(Call { tool: tool.to_owned().into(), args: args.into_bytes().into(), effect, ..Call::default() })
}
