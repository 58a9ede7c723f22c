//! Says what the guard made of an event, in the harness's own JSON.
//!
//! No reply allows a call, since that would skip the user's permission prompt. And none quotes the model: Claude Code
//! and Codex pass a notice on as a system or developer message, which the model trusts more than its tools' results.

use serde_json::{Value, json};

use super::conversation::Outcome;
use super::protocol::{Denial, Protocol};
use crate::Ruling;
use crate::guard::{Quote, notice};
use crate::harness::HOOK_PREFIX;

/// `None` if there is nothing to say.
pub fn reply(protocol: &Protocol, event_name: &str, outcome: &Outcome) -> Option<Value> {
    let call = if outcome.denies { Quote::ThisCall } else { Quote::SomeCall };
    let rulings: Vec<Ruling> = outcome.judgements.iter().map(|(_, judgement)| judgement.worded(0, &call)).collect();
    let message = format!("{HOOK_PREFIX}{}", notice(&rulings)?);
    let mut reply = match protocol.denial {
        _ if !outcome.denies => {
            json!({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": message}})
        }
        Denial::PermissionDecision => json!({"hookSpecificOutput": {
            "hookEventName": event_name, "permissionDecision": "deny", "permissionDecisionReason": message,
        }}),
        Denial::Decision => json!({"decision": "deny", "reason": message}),
    };
    if let Some(for_user) = rulings.iter().find_map(Ruling::message_for_user) {
        let for_user = Value::from(format!("{HOOK_PREFIX}{for_user}"));
        if outcome.halts {
            (reply["continue"], reply["stopReason"]) = (false.into(), for_user);
        } else {
            reply["systemMessage"] = for_user;
        }
    }
    Some(reply)
}
