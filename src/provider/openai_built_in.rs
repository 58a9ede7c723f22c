//! The tools of OpenAI's Responses that the provider defines and the host runs.
//! Each has its own kind of call and output.

use super::calls::{Shape, call, echo, enclose};
use super::content::{Content, IMAGES};
use super::results::Room;
use super::write::{Value, filled, object};
use crate::json::{Json, Object, clip};
use crate::{Call, Envelope};

/// One grey pixel. A computer call must be answered with a picture, even if it did not run.
const BLANK_SCREEN: &str = "data:image/png;base64,\
    iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
/// The members of an item that say nothing of what is asked.
const BOOKKEEPING: [&str; 7] = ["type", "id", "call_id", "status", "execution", "caller", "created_by"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltIn {
    Shell,
    LocalShell,
    ApplyPatch,
    ToolSearch,
    Computer,
    VideoRead,
    VideoMetadata,
    McpApproval,
}

/// Each tool, the `type` of its calls, and its name in a registry.
const TOOLS: [(BuiltIn, &str, &str); 8] = [
    (BuiltIn::Shell, "shell_call", "shell"),
    (BuiltIn::LocalShell, "local_shell_call", "local_shell"),
    (BuiltIn::ApplyPatch, "apply_patch_call", "apply_patch"),
    (BuiltIn::ToolSearch, "tool_search_call", "tool_search"),
    (BuiltIn::Computer, "computer_call", "computer"),
    (BuiltIn::VideoRead, "video_read_call", "video_read"),
    (BuiltIn::VideoMetadata, "video_metadata_call", "video_metadata"),
    (BuiltIn::McpApproval, "mcp_approval_request", "mcp_approval"),
];

pub(super) fn call_kind(item: &Object<'_>) -> Option<&'static str> {
    let given = item.text("type");
    TOOLS.into_iter().map(|(_, kind, _)| kind).find(|kind| *kind == given)
}

/// What `item` is, if it may be a call that the host must answer.
pub(super) fn shape<'a>(item: &Object<'a>) -> Option<Shape<'a>> {
    let (given, is_for_client) = (item.text("type"), item.text("execution") == "client");
    let Some((tool, kind, name)) = TOOLS.into_iter().find(|(_, kind, _)| *kind == given) else {
        let unknown = || Shape::Other(format!("a {:?} for the host, which libsig cannot answer", clip(&given)));
        return (is_for_client && given.ends_with("_call")).then(unknown);
    };
    let is_hosted = match tool {
        BuiltIn::Shell => item.object("environment").is_some_and(|place| place.text("type") != "local"),
        BuiltIn::ToolSearch | BuiltIn::VideoRead | BuiltIn::VideoMetadata => !is_for_client,
        _ => false,
    };
    if is_hosted {
        return Some(Shape::NoCall);
    }
    let id = item.text(if tool == BuiltIn::McpApproval { "id" } else { "call_id" });
    let call = enclose(call(id, name.into(), tool.arguments(item).map(Into::into)), Envelope::KIND, kind.into());
    let limit = item.object("action").and_then(|action| action.get("max_output_length"));
    Some(Shape::Call(echo(call, object! { "caller": caller(item), "max_output_length": limit })))
}

/// The program that made a call, which wants to be named in its output.
pub(super) fn caller<'a>(item: &Object<'a>) -> Option<Json<'a>> {
    item.get("caller").filter(|caller| caller.object().is_some_and(|caller| caller.text("type") != "direct"))
}

impl BuiltIn {
    pub(super) fn of(call: &Call<'_>) -> Option<Self> {
        let given = call.envelope.members().string(Envelope::KIND)?;
        TOOLS.into_iter().find(|(_, kind, _)| *kind == given).map(|(tool, ..)| tool)
    }

    fn arguments(self, item: &Object<'_>) -> Option<String> {
        let member = match self {
            Self::Shell | Self::LocalShell => item.get("action")?,
            Self::ApplyPatch => item.get("operation")?,
            Self::ToolSearch => item.get("arguments")?,
            _ => {
                return Some(
                    object! {}.with_those(item, |key, it| !it.is_null() && !BOOKKEEPING.contains(&key)).into_json(),
                );
            }
        };
        Some(member.embedded_json().unwrap_or(member.raw().into()).into_owned())
    }

    pub(super) fn room(self, content: &Content<'_>) -> Room {
        let has_blocks = content.blocks().next().is_some();
        match self {
            Self::Shell => Room::with_media(|_| false),
            Self::ToolSearch => Room::BLOCKS,
            Self::Computer => Room { media: |media| media.is_one_of(&IMAGES), ..Room::BLOCKS },
            Self::VideoRead | Self::VideoMetadata if has_blocks => Room::BLOCKS,
            // Only a denial may give a reason.
            Self::McpApproval => Room { text: content.is_error, ..Room::TEXT },
            _ => Room::TEXT,
        }
    }

    pub(super) fn output<'a>(self, id: &'a str, content: Content<'a>) -> Value<'a> {
        let block_or_text = |content: Content<'a>| match content.blocks().last() {
            Some(block) => Value::from(block),
            None => content.with_error_in_words().text().into(),
        };
        match self {
            Self::Shell => object! { "type": "shell_call_output", "call_id": id, "output": shell_outputs(&content) },
            Self::LocalShell => {
                object! { "type": "local_shell_call_output", "id": id, "output": block_or_text(content) }
            }
            Self::ApplyPatch => object! {
                "type": "apply_patch_call_output",
                "call_id": id,
                "status": if content.is_error { "failed" } else { "completed" },
                "output": content.text(),
            },
            Self::ToolSearch => object! {
                "type": "tool_search_output",
                "call_id": id,
                "execution": "client",
                "status": "completed",
                "tools": content.blocks().map(Value::from).collect::<Vec<_>>(),
            },
            Self::Computer => object! { "type": "computer_call_output", "call_id": id, "output": screenshot(&content) },
            Self::VideoRead | Self::VideoMetadata => object! {
                "type": if self == Self::VideoRead { "video_read_call_output" } else { "video_metadata_call_output" },
                "call_id": id,
                "execution": "client",
                "status": (self == Self::VideoRead).then_some("completed"),
                "output": block_or_text(content),
            },
            Self::McpApproval => object! {
                "type": "mcp_approval_response",
                "approval_request_id": id,
                "approve": !content.is_error,
                "reason": filled(&content.text()).map(str::to_owned),
            },
        }
    }
}

/// The host's own entry for each command, and one more for any text.
fn shell_outputs<'a>(content: &Content<'a>) -> Vec<Value<'a>> {
    let mut outputs: Vec<_> = content.blocks().map(Value::from).collect();
    let text = content.text();
    if outputs.is_empty() || !text.is_empty() {
        let (stdout, stderr, code) =
            if content.is_error { (String::new(), text, "1") } else { (text, String::new(), "0") };
        let outcome = object! { "type": "exit", "exit_code": Value::Raw(code.into()) };
        outputs.push(object! { "stdout": stdout, "stderr": stderr, "outcome": outcome });
    }
    outputs
}

/// The last picture, which shows the screen as it is now.
fn screenshot<'a>(content: &Content<'a>) -> Value<'a> {
    let url = content.media().last().map_or(BLANK_SCREEN.into(), |image| image.data_url());
    content.blocks().last().map_or(object! { "type": "computer_screenshot", "image_url": url }, Value::from)
}
