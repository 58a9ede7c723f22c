//! Claude Code's session logs and its `stream-json` output: Anthropic messages, a block to a line.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::content::{self, Speaker};
use super::{Agents, Reader, anthropic, time_of};
use crate::fault::Result;
use crate::read::json::{Json, Object};
use crate::recent::Recent;

const REMEMBERED_LINES: usize = 1 << 14;

#[derive(Default)]
pub struct ClaudeCode {
    /// A resumed or compacted session writes earlier lines again.
    seen: Recent<u64, (), REMEMBERED_LINES>,
    hasher: DefaultHashBuilder,
    /// Early releases name no sub-agent, so each is known by its chain of lines: this maps a line to its chain.
    chains: Recent<String, usize, REMEMBERED_LINES>,
    chain_count: usize,
}

pub fn recognises(record: &Object<'_>) -> bool {
    match record.word("type") {
        "user" | "assistant" => record.object("message").has("content"),
        "summary" => record.has("leafUuid"),
        "file-history-snapshot" | "queue-operation" => true,
        _ => record.has("isSidechain"),
    }
}

impl Reader for ClaudeCode {
    fn read(&mut self, record: Json<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let line = record.object();
        let (uuid, message) = (line.word("uuid"), line.get("message"));
        if !uuid.is_empty() && self.seen.replace(self.hasher.hash_one((uuid, message.raw())), ()).is_some() {
            return Ok(());
        }
        let (agent, message) = (self.agent(&line), message.object());
        // A `progress` line is a copy of one in a sub-agent's own log.
        match line.word("type") {
            "user" => {
                let conversation = agents.get(agent)?;
                let speaker = anthropic::read_results(&message, time_of(&line), conversation);
                conversation.hear(flagged_speaker(&line).unwrap_or(speaker))
            }
            "system" if line.word("subtype").ends_with("compact_boundary") => agents.get(agent)?.hear(Speaker::Summary),
            "attachment" => match line.object("attachment") {
                // What the user types while the agent works.
                queued if queued.word("type") == "queued_command" => {
                    let speaker = content::speaker(content::blocks(queued.get("prompt")));
                    agents.get(agent)?.hear(flagged_speaker(&queued).unwrap_or(speaker))
                }
                _ => Ok(()),
            },
            _ if message.has("content") => anthropic::read_response(&message, time_of(&line), agents.get(agent)?),
            _ => Ok(()),
        }
    }
}

impl ClaudeCode {
    /// The sub-agent that wrote a line, or none for the main agent.
    fn agent(&mut self, line: &Object<'_>) -> Option<String> {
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

fn flagged_speaker(line: &Object<'_>) -> Option<Speaker> {
    if line.get("isCompactSummary").is_true() {
        return Some(Speaker::Summary);
    }
    let is_automatic = line.get("isMeta").is_true() || line.get("isSynthetic").is_true();
    (is_automatic || line.object("origin").word("kind") == "task-notification").then_some(Speaker::Harness)
}
