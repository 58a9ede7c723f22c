//! Who wrote a text in the user's role.

use serde_json::{Value, json};

use super::logs::*;
use super::{messages, of_a_plain_loop, verdicts};
use crate::cli::support::{lines, story};

#[test]
fn text_in_the_user_s_role_starts_the_guard_afresh_only_if_the_user_wrote_it() {
    let [warning, block, _] = messages();
    let everywhere = [
        r#"<hook_prompt hook_run_id="stop:1:/a/hooks.json">Keep going.</hook_prompt>"#,
        "<system-reminder\n  kind=\"todo\">Plan.</system-reminder>\n<tick/>",
        "Stop hook feedback:\nThe tests still fail.",
        "System: Potential loop detected. Details: none.",
        &warning,
        &format!("{block}\n{warning}\nThe same goes for other calls in this round."),
        &format!("libsig: {warning}"),
        &format!("<libsig_notice>\n{warning}\n</libsig_notice>"),
    ];
    let by_the_user = [
        "Warning: the disk is nearly full.",
        &format!("{warning}\nWhy does it say that?"),
        "<ide_selection file=\"a.py\">x</ide_selection> Explain this.",
        "<skills>Rust</skills>",
        "Please continue.",
    ];
    let is_stopped = |log: Log, text: &str| {
        let round = |turn| [log.round(turn, ran("make", json!({}), "Nothing to do.")), vec![log.user(text)]].concat();
        verdicts(log.file(&(0..6).flat_map(round).collect::<Vec<_>>())) == of_a_plain_loop()
    };
    for log in [ClaudeCode, Codex, GeminiCli, Atif("other"), Chat] {
        everywhere.iter().for_each(|text| assert!(is_stopped(log, text), "{log:?}: {text}"));
        by_the_user.iter().for_each(|text| assert!(!is_stopped(log, text), "{log:?}: {text}"));
        assert_eq!(is_stopped(log, "System: Debian 12."), matches!(log, GeminiCli), "{log:?}");
    }
}

#[test]
fn codex_says_who_wrote_a_message() {
    let between = |message: Value| {
        let round = |turn| Codex.round(turn, ran("make", json!({}), "done"));
        story(lines(&[round(0), vec![message], round(1)].concat())).len() == 3
    };
    let from = |source| {
        let mut message = Codex.user("A text of a later release.");
        message["payload"]["internal_chat_message_metadata_passthrough"] =
            json!({"content_item_metadata": [{"provenance": {"type": source}}]});
        message
    };
    assert!(between(from("user")) && !between(from("harness")));
    let from_agent = |kind| {
        item(
            json!({"type": "agent_message", "content": [{"type": "input_text", "text": format!("Message Type: {kind}\n")}]}),
        )
    };
    assert!(between(from_agent("NEW_TASK")) && !between(from_agent("FINAL_ANSWER")));
    assert!(!between(event(json!({"type": "user_message", "message": "<hook_prompt id=\"1\">Go on.</hook_prompt>"}))));
}
