//! Logs of runs that libsig guarded, and which so hold its own notices and refusals.

use serde_json::{Value, json};
use sig::{Context, Decision, Format, ResultOptions, RoundOptions, ToolResult};

use super::logs::*;
use super::{messages, of_a_plain_loop, verdicts};
use crate::cli::support::{audit, calls_with, lines};

#[test]
fn the_log_of_a_guarded_run_gets_the_verdicts_that_the_hook_gave() {
    const OUTPUT: &str = "Nothing to do.\n";
    let [warning, block, stop] = messages().map(|message| format!("libsig: {message}"));
    let as_parts = json!([{"type": "text", "text": OUTPUT}, {"type": "text", "text": warning}]);
    let cases: [(Log, Value, &str); 7] = [
        (
            ClaudeCode,
            format!(
                "{}\n\n<system-reminder>\nPostToolUse:make hook additional context: {warning}\n</system-reminder>",
                OUTPUT.trim()
            )
            .into(),
            "PreToolUse:make hook error: ",
        ),
        (ClaudeCode, OUTPUT.into(), ""),
        (Codex, OUTPUT.into(), "Tool call blocked by PreToolUse hook: "),
        (GeminiCli, format!("{OUTPUT}\n\n<hook_context>{warning}</hook_context>").into(), "Tool execution blocked: "),
        (Atif("qwen-code"), format!("{OUTPUT}\n\n{warning}").into(), "Tool execution blocked: "),
        (Atif("qwen-code"), as_parts, "Tool execution blocked: "),
        (Chat, format!("{OUTPUT}\n<libsig_notice>\n{warning}\n</libsig_notice>").into(), "Tool execution blocked: "),
    ];
    for (log, with_notice, denial) in cases {
        let text = log.of(6, |turn| match turn {
            0 | 1 => ran("make", json!({}), OUTPUT),
            2 => ran("make", json!({}), with_notice.clone()),
            _ => Exchange("make", json!({}), format!("{denial}{}", if turn < 5 { &block } else { &stop }).into(), true),
        });
        assert_eq!(verdicts(&text), of_a_plain_loop(), "{text}");
        // Under laxer options the refused calls would have run, and nothing is known of what they would have returned.
        let lax = audit(&text, &["--warn-only"]).run();
        assert_eq!(calls_with(&lax, "warn"), [2], "{text}");
    }
}

#[test]
fn a_conversation_that_the_library_rendered_gets_the_verdicts_that_it_gave() {
    let formats = [Format::OpenAiChat, Format::OpenAiResponses, Format::Anthropic, Format::Gemini];
    let ways = [(false, "Nothing to do."), (true, "Nothing to do.\n"), (true, "")];
    for (format, (notice_in_result, output)) in formats.into_iter().flat_map(|format| ways.map(|way| (format, way))) {
        let mut options = ResultOptions::default();
        options.notice_in_result = notice_in_result;
        let (context, mut log) = (Context::default(), Vec::new());
        for turn in 0..6 {
            let id = format!("call_{turn}");
            let response = match format {
                Format::OpenAiChat => Chat.round(turn, ran("make", json!({}), "")).remove(0),
                Format::OpenAiResponses => {
                    json!({"type": "function_call", "call_id": id, "name": "make", "arguments": "{}"})
                }
                Format::Anthropic => {
                    json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "make", "input": {}}]})
                }
                _ => json!({"role": "model", "parts": [{"functionCall": {"name": "make", "args": {}}}]}),
            };
            let round = context
                .plan(None, &format.parse_calls(response.to_string()).unwrap(), &RoundOptions::default())
                .unwrap();
            if matches!(round.calls()[0].decision, Decision::Run { .. }) {
                round.complete(0, ToolResult::ok(output)).unwrap();
            }
            log.push(response);
            log.extend(
                serde_json::from_str::<Vec<Value>>(&format.render_results_with(round.finish(), &options)).unwrap(),
            );
        }
        assert_eq!(verdicts(lines(&log)), of_a_plain_loop(), "{}", lines(&log));
        assert_eq!(calls_with(&audit(lines(&log), &["--warn-only"]).run(), "warn"), [2], "{format}");
    }
}

#[test]
fn output_that_only_mentions_libsig_is_a_result() {
    let output = "libsig: 3 files changed";
    assert_eq!(verdicts(ClaudeCode.of(6, |_| ran("Bash", json!({}), output))), of_a_plain_loop());
    let empty = "<system-reminder>Warning: the file exists but is empty.</system-reminder>";
    assert!(ClaudeCode.shows("Read", empty).contains("is empty"));
}
