//! The sessions of pi and OpenClaw, whose entries form a tree; pi's `--mode json` output; and bare lists of its messages.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use crate::Call;
use crate::harness::{Harness, PI};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, Speaker, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::Result;
use crate::transcript::field::{Field, Fields};
use crate::transcript::recent::Recent;

const REMEMBERED_ENTRIES: usize = 1 << 14;

#[derive(Default)]
pub struct Pi {
    /// When the session was forked from another. The entries that are older than that are copies.
    forked_ms: Option<u64>,
    result_count: u64,
    /// How many results there had been at each entry. A child of an entry with fewer has gone back past a result.
    results_at: Recent<String, u64, REMEMBERED_ENTRIES>,
    has_branched: bool,
    /// The hashes of recent messages. To shorten a result, OpenClaw writes it and all after it again on a new branch.
    seen: Recent<u64, (), REMEMBERED_ENTRIES>,
    hasher: DefaultHashBuilder,
}

pub fn recognises(record: &Fields<'_>) -> bool {
    let is_its_own = |message: &Fields<'_>| {
        message.word("role") == "toolResult" && message.has("toolCallId")
            || message.has("role")
                && message.get("content").items().iter().any(|block| block.object().word("type") == "toolCall")
    };
    match record.word("type") {
        "session" => ["id", "timestamp", "cwd"].iter().all(|key| record.has(key)),
        "message" | "message_end" => is_its_own(&record.object("message")),
        _ => is_its_own(record),
    }
}

impl Reader for Pi {
    fn harness(&self) -> &'static Harness {
        &PI
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let entry = record.object();
        let (kind, time_ms) = (entry.word("type"), time_of(&entry));
        if kind == "session" {
            let is_fork = entry.has("parentSession") || entry.has("branchedFrom");
            *self = Self { forked_ms: time_ms.filter(|_| is_fork), ..Self::default() };
            agents.finish()?;
            return agents.main().map(drop);
        }
        if time_ms.zip(self.forked_ms).is_some_and(|(written, forked)| written < forked) {
            return Ok(());
        }
        // The other events of the JSON output repeat what its `message_end` events say.
        let message = match kind {
            "message" | "message_end" => entry.object("message"),
            "" => record.object(),
            _ => Field::default().object(),
        };
        let conversation = &mut agents.main()?;
        let has_gone_back = self.goes_back(&entry, message.word("role") == "toolResult");
        let is_compaction = matches!(kind, "compaction" | "branch_summary" | "reset")
            || matches!(kind, "compaction_end" | "auto_compaction_end") && entry.has("result");
        if has_gone_back || is_compaction {
            conversation.add_message(Speaker::Summary)?;
        }
        if self.is_copy(&message) {
            return Ok(());
        }
        read_message(&message, time_ms.or(time_of(&message)), conversation)
    }
}

impl Pi {
    /// Notes an entry, and says whether it starts a branch on which the model no longer sees some result.
    fn goes_back(&mut self, entry: &Fields<'_>, is_result: bool) -> bool {
        let at_parent = self.results_at.get(&entry.get("parentId").string()).copied();
        let is_branch = at_parent.is_some_and(|count| count < self.result_count);
        self.has_branched |= is_branch;
        self.result_count += u64::from(is_result);
        if entry.has("id") {
            self.results_at.put(entry.get("id").string(), self.result_count);
        }
        // The results of one response may all be its children.
        is_branch && !is_result
    }

    /// A copy has a new entry around it, but keeps the message's own time.
    fn is_copy(&mut self, message: &Fields<'_>) -> bool {
        let (written, identity) = (message.get("timestamp"), message.get("toolCallId").or(message.get("content")));
        written.exists()
            && self.seen.replace(self.hasher.hash_one((written.raw(), identity.raw())), ()).is_some()
            && self.has_branched
    }
}

fn read_message(message: &Fields<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let content = message.get("content");
    match message.word("role") {
        "user" if is_automatic(&message.object("provenance")) => Ok(()),
        "user" => conversation.add_message(content::speaker_in(&PI, content::blocks(content))),
        // The user ran a command, and showed the model its output.
        "bashExecution" if !message.get("excludeFromContext").is_true() => conversation.add_message(Speaker::User),
        "compactionSummary" | "branchSummary" => conversation.add_message(Speaker::Summary),
        "toolResult" => {
            // OpenClaw's own tools report a failure in the details, and may leave the flag false.
            let failed = message.get("isError").is_true()
                || matches!(message.object("details").word("status"), "error" | "failed");
            let (id, tool) = (message.get("toolCallId").string(), message.get("toolName").string());
            conversation.add_result(LoggedResult { id, tool, result: content::result(content, failed), time_ms });
            Ok(())
        }
        _ => {
            conversation.add_calls(content.items().into_iter().filter_map(call).collect(), PartOf::NewResponse, time_ms)
        }
    }
}

/// Whether OpenClaw wrote a message in the user's role. A scheduled prompt, or one from another session, sets a task as
/// the user's does: heartbeats make the same calls for ever, and are no loop.
fn is_automatic(provenance: &Fields<'_>) -> bool {
    matches!(provenance.word("kind"), "internal_system" | "inter_session")
        && !matches!(provenance.word("sourceTool"), "heartbeat" | "cron" | "sessions_send")
}

fn call(block: Field<'_>) -> Option<Call<'static>> {
    let block = block.object();
    // OpenClaw keeps some providers' own names for the block.
    matches!(block.word("type"), "toolCall" | "toolUse" | "tool_use" | "functionCall").then(|| {
        let tool = match (block.get("namespace").string(), block.get("name").string()) {
            (namespace, name) if namespace.is_empty() => name,
            (namespace, name) => format!("{namespace}.{name}"),
        };
        content::call(block.get("id"), tool, block.get("arguments").or(block.get("input")))
    })
}
