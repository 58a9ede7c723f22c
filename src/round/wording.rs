//! What a round tells the model about a call that its tool did not answer in the usual way.

use std::time::Duration;

use crate::{Effect, Part, Status, ToolResult};

// Reasons, which the sentences below take after a colon.
pub(super) const CANCELLED: &str = "the round was cancelled";
pub(super) const ENDED_FIRST: &str = "the round ended first";
pub(super) const NO_RESULT: &str = "its tool gave no result";
pub(super) const NOT_APPROVED: &str = "it was not approved before the round ended";
pub(super) const BEHIND_RUNNING_WRITE: &str = "an earlier call that changes things may still be running";
pub(crate) const GATE_FAILED: &str = "the host failed while it checked the call";
pub(super) const SUSPENDED: &str = "the round was saved, to go on elsewhere";
const RESTORED: &str = "the host was restarted while it ran";

const READ_GIVEN_UP: &str = "The call was cancelled and changed nothing";

pub(super) fn timed_out(timeout: Duration) -> String {
    format!("it timed out after {timeout:?}")
}

pub(super) fn round_timed_out(timeout: Duration) -> String {
    format!("the round timed out after {timeout:?}")
}

pub(super) fn refused(reason: &str) -> String {
    format!("The call was refused and did not run{}.", because(reason))
}

pub(super) fn never_started(reason: &str) -> ToolResult {
    ToolResult::new(Status::Cancelled, format!("The call was cancelled before it started{}.", because(reason)))
}

/// The result of a call that started and was given up. A payment in flight must not look undone.
pub(super) fn given_up(effect: Effect, reason: &str) -> ToolResult {
    if effect.only_looks() {
        ToolResult::new(Status::Cancelled, format!("{READ_GIVEN_UP}{}.", because(reason)))
    } else {
        outcome_unknown(effect, reason)
    }
}

/// Whether it is the result of a read that [was given up](given_up). Its status is that of a call that never started.
pub(super) fn is_of_unanswered_read(status: Status, text: &[u8]) -> bool {
    // A rewriter may have put something before it.
    let opening = &text[..text.len().min(256)];
    status == Status::Cancelled && memchr::memmem::find(opening, READ_GIVEN_UP.as_bytes()).is_some()
}

/// The result of a call that was running when its round was saved.
pub(super) fn lost_in_restart(effect: Effect) -> ToolResult {
    outcome_unknown(effect, RESTORED)
}

fn outcome_unknown(effect: Effect, reason: &str) -> ToolResult {
    let advice = if effect.only_looks() {
        "It changes nothing, so you can call it again."
    } else {
        "It may have taken effect, so check before you call it again."
    };
    ToolResult::new(Status::OutcomeUnknown, format!("The outcome of the call is unknown{}. {advice}", because(reason)))
}

/// The result of a call that answered after it was told to stop. Its output may be incomplete, whatever its status says.
pub(super) fn stopped(effect: Effect, reason: &str, answer: ToolResult) -> ToolResult {
    let mut result = ToolResult { duration: answer.duration, ..given_up(effect, reason) };
    if answer.parts.iter().any(|part| !part.data.is_empty()) {
        result.parts = vec![Part::text(format!("{} Its output until then:", result.text()))];
        result.parts.extend(answer.parts);
    }
    result
}

/// The result of a call whose rewriter failed.
pub(crate) fn left_out(status: Status) -> ToolResult {
    ToolResult::new(status, "The call's output is left out, because the host failed while it prepared it.")
}

/// What stands for the middle of a result that was cut.
pub(super) fn gap(left_out: usize, total: usize) -> String {
    format!("\n[{left_out} of {total} bytes are left out here]\n")
}

fn because(reason: &str) -> String {
    match reason.trim().trim_end_matches('.') {
        "" => String::new(),
        reason => format!(": {reason}"),
    }
}
