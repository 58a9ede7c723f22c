//! Cline's `api_conversation_history.json`: Anthropic messages, in which calls and results may both be plain text.

use serde_json::{Map, Value};

use super::{anthropic, openai_chat};
use crate::harness::cline::{CLINE, quotes_user, split_heading};
use crate::harness::{Harness, Speaker};
use crate::transcript::agents::{Agents, Reader};
use crate::transcript::content::{self, time_of};
use crate::transcript::conversation::{Conversation, LoggedResult, PartOf};
use crate::transcript::fault::{Fault, Result};
use crate::transcript::field::{Field, Fields};
use crate::{Call, ToolResult};

/// A tag that is never closed costs a search to the end of the text, so only this many are tried.
const MAX_UNCLOSED_TAGS: usize = 16;

pub struct Cline;

/// Cline ends each message to the model with a block about the editor.
pub fn recognises(record: &Fields<'_>) -> bool {
    let is_about_editor = |block: &Field<'_>| {
        let block = block.object();
        block.word("type") == "text" && block.word("text").starts_with("<environment_details>")
    };
    record.word("role") == "user" && record.get("content").items().last().is_some_and(is_about_editor)
}

impl Reader for Cline {
    fn harness(&self) -> &'static Harness {
        &CLINE
    }

    fn read(&mut self, record: Field<'_>, agents: &mut Agents<'_, '_>) -> Result<()> {
        let message = record.object();
        // A request that was captured on its way to the provider may be in OpenAI's format.
        if openai_chat::recognises(&message) || message.word("role") == "tool" {
            return openai_chat::OpenAiChat.read(record, agents);
        }
        let (time_ms, conversation) = (message.get("ts").time_ms().or(time_of(&message)), &mut agents.main()?);
        match message.word("role") {
            _ if message.get("isSummary").is_true() => conversation.add_message(Speaker::Summary),
            "user" => read_results(&message, time_ms, conversation),
            "assistant" if anthropic::recognises(&message) => anthropic::read_response(&message, time_ms, conversation),
            "assistant" => conversation.add_calls(calls_in_text(&message)?, PartOf::NewResponse, time_ms),
            _ => Ok(()),
        }
    }
}

fn text_of(block: Field<'_>) -> String {
    content::text_of(block).unwrap_or_default().string()
}

/// Whether a message starts with the heading of a result.
pub fn starts_with_result(message: &Fields<'_>) -> bool {
    let content = message.get("content");
    let is_result = |&block: &Field<'_>| split_heading(&text_of(block)).is_some();
    // Most messages are ruled out without being parsed.
    content.raw().contains("] Result:") && content::blocks(content).first().is_some_and(is_result)
}

pub fn read_results(message: &Fields<'_>, time_ms: Option<u64>, conversation: &mut Conversation<'_>) -> Result<()> {
    let mut speaker = Speaker::Harness;
    let mut blocks = content::blocks(message.get("content")).into_iter().peekable();
    while let Some(block) = blocks.next() {
        let mut text = text_of(block);
        let logged = match (anthropic::result(&block.object(), time_ms), split_heading(&text)) {
            (Some(logged), _) => Some(logged),
            (None, Some((tool, rest))) => {
                // Early releases give the heading a block of its own.
                let own_block = blocks.next_if(|&next| rest.is_empty() && !text_of(next).starts_with("<environment_"));
                let mut result = own_block.map_or_else(|| ToolResult::ok(rest), |it| ToolResult::ok(text_of(it)));
                let images = std::iter::from_fn(|| blocks.next_if(|next| next.object().word("type") == "image"));
                result.parts.extend(images.map(content::attachment));
                Some(LoggedResult { id: String::new(), tool: tool.to_owned(), result, time_ms })
            }
            (None, None) => None,
        };
        if let Some(logged) = logged {
            text = logged.result.text().into_owned();
            conversation.add_result(logged);
        }
        if quotes_user(&text) {
            speaker = Speaker::User;
        } else if CLINE.speaker(&text) == Speaker::Summary {
            speaker = speaker.max(Speaker::Summary);
        }
    }
    conversation.add_message(speaker)
}

/// The calls of a model that writes them as `<read_file><path>a.txt</path></read_file>`.
fn calls_in_text(message: &Fields<'_>) -> Result<Vec<Call<'static>>> {
    let mut calls = Vec::new();
    for block in content::blocks(message.get("content")) {
        let kind = block.object().word("type");
        if kind.contains("tool") {
            return Err(Fault::new(format!("a block of the type {kind:?} is not one that Cline writes")));
        }
        let text = text_of(block);
        let (mut rest, mut unclosed) = (text.as_str(), 0);
        while let Some(start) = rest.find('<').filter(|_| unclosed < MAX_UNCLOSED_TAGS) {
            rest = &rest[start + 1..];
            // Every tool has an underscore in its name, which `<thinking>` and HTML's tags lack.
            let Some((tool, inside)) = opening_tag(rest).filter(|(tool, _)| tool.contains('_')) else { continue };
            match arguments(tool, inside) {
                Some((args, after)) => {
                    let args = Value::Object(args).to_string().into_bytes();
                    calls.push(Call { tool: tool.to_owned().into(), args: args.into(), ..Call::default() });
                    rest = after;
                }
                None => unclosed += usize::from(inside.trim_start().starts_with('<')),
            }
        }
    }
    Ok(calls)
}

/// The name in a tag whose `<` has been read, and what follows the tag.
fn opening_tag(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_')?);
    Some((name, rest.strip_prefix('>').filter(|_| !name.is_empty())?))
}

/// The elements up to the closing tag of `tool`, and what follows that tag.
fn arguments<'a>(tool: &str, mut rest: &'a str) -> Option<(Map<String, Value>, &'a str)> {
    let (mut args, end) = (Map::new(), format!("</{tool}>"));
    loop {
        rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix(&end) {
            return Some((args, after));
        }
        let (name, inside) = opening_tag(rest.strip_prefix('<')?)?;
        let closing = format!("</{name}>");
        // Nothing is escaped, so a file's content may hold its own closing tag.
        let is_last = |after: &str| {
            let after = after.trim_start();
            let is_argument = |(next, _): (&str, &str)| next != name;
            after.starts_with(&end) || after.strip_prefix('<').and_then(opening_tag).is_some_and(is_argument)
        };
        let (length, _) = inside.match_indices(&closing).find(|&(at, _)| is_last(&inside[at + closing.len()..]))?;
        args.insert(name.to_owned(), inside[..length].trim().into());
        rest = &inside[length + closing.len()..];
    }
}
