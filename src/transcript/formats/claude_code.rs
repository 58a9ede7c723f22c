//! Claude Code's session logs and its `stream-json` output: Anthropic messages, a block to a line.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::anthropic;
use crate::harness::{CLAUDE_CODE, Harness};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::transcript::recent::Recent;

const REMEMBERED_LINES: usize = 1 << 14;

#[derive(Default)]
pub struct ClaudeCode {
    /// The hashes of recent lines. A resumed or compacted session writes earlier lines again, and those are skipped.
    seen: Recent<u64, (), REMEMBERED_LINES>,
    hasher: DefaultHashBuilder,
    /// Early releases give a sub-agent no id, but each line names its parent. This maps a line to its chain's number.
    chains: Recent<String, usize, REMEMBERED_LINES>,
    chain_count: usize,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    match record.word("type") {
        "user" | "assistant" => record.object("message").has("content"),
        "summary" => record.has("leafUuid"),
        "file-history-snapshot" | "queue-operation" => true,
        _ => record.has("isSidechain"),
    }
}

impl Reader for ClaudeCode {
    fn harness(&self) -> &'static Harness {
        &CLAUDE_CODE
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let line = record.object();
        let (uuid, message) = (line.word("uuid"), line.get("message"));
        if !uuid.is_empty() && self.seen.replace(self.hasher.hash_one((uuid, message.raw())), ()).is_some() {
            return Ok(());
        }
        // A fork starts with copies of its parent's lines, and the parent's own log has those calls.
        if line.has("forkedFrom") {
            return Ok(());
        }
        let (agent, message) = (self.agent(&line), message.object());
        // A `progress` line is left out, because it is a copy of a line in a sub-agent's own log.
        match line.word("type") {
            "user" => {
                let conversation = &mut agents.get(agent)?;
                let speaker = anthropic::read_results(&message, time_of(&line), conversation);
                conversation.add_message(flagged_speaker(&line).unwrap_or(speaker))
            }
            "system" if line.word("subtype").ends_with("compact_boundary") => {
                agents.get(agent)?.add_message(Speaker::Summary)
            }
            "attachment" => match line.object("attachment") {
                // This is what the user typed while the agent was working.
                queued if queued.word("type") == "queued_command" => {
                    let speaker = content::speaker(content::blocks(queued.get("prompt")));
                    agents.get(agent)?.add_message(flagged_speaker(&queued).unwrap_or(speaker))
                }
                _ => Ok(()),
            },
            _ if message.has("content") => anthropic::read_response(&message, time_of(&line), &mut agents.get(agent)?),
            _ => Ok(()),
        }
    }
}

impl ClaudeCode {
    /// The sub-agent that wrote a line, or none for the main agent.
    fn agent(&mut self, line: &Fields<'_>) -> Option<String> {
        if line.has("parent_tool_use_id") {
            return Some(line.get("parent_tool_use_id").string());
        }
        if !line.get("isSidechain").is_true() {
            return None;
        }
        if line.has("agentId") {
            return Some(line.get("agentId").string());
        }
        let chain = self.chains.get(&line.get("parentUuid").string()).copied().unwrap_or_else(|| {
            let is_prompt = line.word("type") == "user" && !line.get("message").raw().contains(r#""tool_result""#);
            self.chain_count += usize::from(is_prompt || self.chain_count == 0);
            self.chain_count
        });
        if line.has("uuid") {
            self.chains.put(line.get("uuid").string(), chain);
        }
        Some(format!("sidechain {chain}"))
    }
}

/// Who wrote a message in the user's role, if the line's flags say that it was not the user.
fn flagged_speaker(line: &Fields<'_>) -> Option<Speaker> {
    if line.get("isCompactSummary").is_true() {
        return Some(Speaker::Summary);
    }
    let is_automatic = line.get("isMeta").is_true() || line.get("isSynthetic").is_true();
    (is_automatic || line.object("origin").word("kind") == "task-notification").then_some(Speaker::Harness)
}
