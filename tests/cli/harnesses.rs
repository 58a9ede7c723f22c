//! What each harness does in its own way: its tools, the frames of its results, and its text in the user's role.

use serde_json::{Value, json};
use sig::{Context, Decision, Format, Guard, GuardCall, ResultOptions, RoundOptions, ToolResult};

use super::events::results_as_read;
use super::support::{Folder, audit, calls_with, counts, lines, story};
use crate::guard::cases::check_folder;

#[derive(Clone, Copy, Debug)]
enum Log {
    ClaudeCode,
    Codex,
    GeminiCli,
    /// A trajectory that was made from the log of the harness with this name.
    Atif(&'static str),
    /// An API's messages, which name no harness.
    Chat,
}

use Log::{Atif, Chat, ClaudeCode, Codex, GeminiCli};

/// A call, its result, and whether the harness flagged that as an error.
struct Exchange(&'static str, Value, Value, bool);

fn ran(tool: &'static str, args: Value, result: impl Into<Value>) -> Exchange {
    Exchange(tool, args, result.into(), false)
}

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

impl Log {
    fn round(self, turn: usize, Exchange(tool, args, result, failed): Exchange) -> Vec<Value> {
        let id = format!("call_{turn}");
        match self {
            ClaudeCode => {
                let line = |role, block| json!({"type": role, "message": {"role": role, "content": [block]}});
                vec![
                    line("assistant", json!({"type": "tool_use", "id": id, "name": tool, "input": args})),
                    line(
                        "user",
                        json!({"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}),
                    ),
                ]
            }
            Codex => vec![
                item(match args {
                    Value::String(_) => json!({"type": "custom_tool_call", "call_id": id, "name": tool, "input": args}),
                    _ => json!({"type": "function_call", "call_id": id, "name": tool, "arguments": args.to_string()}),
                }),
                item(json!({"type": "function_call_output", "call_id": id, "output": result})),
            ],
            GeminiCli => {
                let response = json!({if failed { "error" } else { "output" }: result});
                let result = json!([{"functionResponse": {"id": id, "name": tool, "response": response}}]);
                vec![
                    json!({"id": id, "type": "gemini", "toolCalls": [{"id": id, "name": tool, "args": args, "result": result}]}),
                ]
            }
            Atif(_) => vec![json!({
                "source": "agent",
                "tool_calls": [{"tool_call_id": id, "function_name": tool, "arguments": args}],
                "observation": {"results": [{"source_call_id": id, "content": result}]},
            })],
            Chat => vec![
                json!({"role": "assistant", "tool_calls": [{"id": id, "function": {"name": tool, "arguments": args.to_string()}}]}),
                json!({"role": "tool", "tool_call_id": id, "content": result}),
            ],
        }
    }

    fn user(self, text: &str) -> Value {
        match self {
            ClaudeCode => json!({"type": "user", "message": {"role": "user", "content": text}}),
            Codex => {
                item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}))
            }
            GeminiCli => json!({"id": "", "timestamp": "", "type": "user", "content": [{"text": text}]}),
            Atif(_) => json!({"source": "user", "message": text}),
            Chat => json!({"role": "user", "content": text}),
        }
    }

    fn file(self, records: &[Value]) -> String {
        match self {
            Atif(name) => json!({"schema_version": "ATIF-v1.7", "agent": {"name": name}, "steps": records}).to_string(),
            _ => lines(records),
        }
    }

    fn of(self, rounds: usize, exchange: impl Fn(usize) -> Exchange) -> String {
        self.file(&(0..rounds).flat_map(|turn| self.round(turn, exchange(turn))).collect::<Vec<_>>())
    }

    /// The first result, as the page shows it.
    fn shows(self, tool: &'static str, result: impl Into<Value>) -> String {
        story(self.file(&self.round(0, ran(tool, json!({}), result)))).remove(0)
    }
}

/// The calls that were warned of, blocked and stopped.
fn verdicts(log: impl AsRef<[u8]>) -> [Vec<u64>; 3] {
    let run = audit(log, &[]).run();
    ["warn", "block", "stop"].map(|action| calls_with(&run, action))
}

/// What one call with one result gets.
fn of_a_plain_loop() -> [Vec<u64>; 3] {
    [vec![2], vec![3, 4], vec![5]]
}

fn codex_command(turn: usize, code: i32, output: &str) -> String {
    format!(
        "Chunk ID: {turn:06x}\nWall time: 0.{turn}1 seconds\nProcess exited with code {code}\nOriginal token count: 9\nOutput:\n{output}"
    )
}

/// The result of a script that printed these texts.
fn script(state: &str, printed: &[String]) -> Value {
    let header = format!("Script {state}\nWall time 0.4 seconds\nOutput:\n");
    [&[header], printed].concat().iter().map(|text| json!({"type": "input_text", "text": text})).collect()
}

fn printed_command(code: i32, output: &str) -> String {
    json!({"chunk_id": "0a1b2c", "wall_time_seconds": 0.1, "exit_code": code, "output": output}).to_string()
}

fn completed(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

#[test]
fn the_logs_of_real_harnesses_get_their_expected_verdicts() {
    check_folder("tests/data/harnesses", |log| {
        let run = audit(log, &[]).run();
        let ruling = |it: &Value| serde_json::from_value(json!([it["call"], it["action"]])).unwrap();
        run["verdicts"].as_array().unwrap().iter().map(ruling).collect()
    });
}

#[test]
fn a_failure_that_only_its_text_shows_is_a_failure() {
    let old_gemini = |code: &str, signal: &str| {
        format!(
            "Command: make\nall\nDirectory: (root)\nStdout: no\nStderr: (empty)\nError: (none)\nExit Code: {code}\nSignal: {signal}\nBackground PIDs: (none)\nProcess Group PGID: 71"
        )
    };
    let failures: [(Log, &str, Value); 14] = [
        (Codex, "exec_command", codex_command(1, 2, "no").into()),
        (Codex, "shell_command", "Exit code: -1\nWall time: 1 seconds\nTotal output lines: 1\nOutput:\nno".into()),
        (Codex, "shell", json!({"output": "no", "metadata": {"exit_code": 1}}).to_string().into()),
        (Codex, "apply_patch", "apply_patch verification failed: invalid hunk at line 2".into()),
        (Codex, "write_stdin", "write_stdin failed: Unknown process id 4".into()),
        (Codex, "exec", script("failed", &["Script error:\nReferenceError: x is not defined".into()])),
        (Codex, "exec", script("completed", &[printed_command(2, "no"), printed_command(1, "nor this")])),
        (
            GeminiCli,
            "run_shell_command",
            "<untrusted_context source=\"sh\">\nOutput: no\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>"
                .into(),
        ),
        (GeminiCli, "run_shell_command", old_gemini("2", "(none)").into()),
        (GeminiCli, "run_shell_command", old_gemini("(none)", "9").into()),
        (GeminiCli, "replace", "Failed to edit, 0 occurrences found for old_string in a.py.".into()),
        (Atif("claude-code"), "Edit", "<tool_use_error>String to replace not found in file.</tool_use_error>".into()),
        (
            Atif("qwen-code"),
            "run_shell_command",
            (old_gemini("3", "0") + "\n\nNote: this foreground command ran for 70s.").into(),
        ),
        (Chat, "Bash", "Exit code 2\nno".into()),
    ];
    for (log, tool, result) in failures {
        let shown = log.shows(tool, result.clone());
        assert!(shown.starts_with('!'), "{log:?}: {result} is shown as {shown}");
    }

    let successes: [(Log, &str, Value); 8] = [
        (Codex, "exec_command", codex_command(1, 0, "apply_patch verification failed: in a log\nExit code: 2").into()),
        (Codex, "exec_command", codex_command(1, 1, "").into()),
        (Codex, "exec", script("completed", &[printed_command(2, "no"), printed_command(0, "yes")])),
        (Codex, "lookup", json!({"output": "no", "exit_code": 2}).to_string().into()),
        (GeminiCli, "run_shell_command", old_gemini("0", "(none)").into()),
        (GeminiCli, "run_shell_command", "Output: (empty)\nExit Code: 1\nProcess Group PGID: 7".into()),
        (GeminiCli, "read_file", "Output: no\nExit Code: 1".into()),
        (ClaudeCode, "Read", "Exit code 2\nno".into()),
    ];
    for (log, tool, result) in successes {
        let shown = log.shows(tool, result.clone());
        assert!(!shown.starts_with('!'), "{log:?}: {result} is shown as {shown}");
    }
}

#[test]
fn the_commands_of_a_shell_call_fail_by_their_outcomes() {
    let shows = |outcomes: &[Value]| {
        let output: Vec<_> = outcomes.iter().map(|it| json!({"stdout": "", "stderr": "no", "outcome": it})).collect();
        story(lines(&[
            json!({"type": "shell_call", "call_id": "a", "action": {"commands": ["make"]}}),
            json!({"type": "shell_call_output", "call_id": "a", "output": output}),
        ]))
    };
    let exit = |code| json!({"type": "exit", "exit_code": code});
    assert!(shows(&[exit(1), json!({"type": "timeout"})])[0].starts_with('!'));
    assert!(!shows(&[exit(1), exit(0)])[0].starts_with('!'));
}

#[test]
fn one_terse_error_for_every_command_is_blocked_in_every_harness() {
    const ERROR: &str = "sh: 1: mk: not found";
    let command = |key: &str, turn| json!({key: format!("mk --with the --same flags {turn}")});
    let prints_only_the_output = |turn| {
        let source = format!("text((await tools.exec_command({})).output)", command("cmd", turn));
        let mut round = Codex.round(turn, ran("exec", source.into(), script("completed", &[ERROR.into()])));
        let item = json!({"type": "CommandExecution", "id": "exec-1", "exit_code": 127, "aggregated_output": ERROR});
        round.insert(1, completed(item));
        round
    };
    let logs = [
        lines(&(0..10).flat_map(prints_only_the_output).collect::<Vec<_>>()),
        Codex.of(10, |turn| ran("exec_command", command("cmd", turn), codex_command(turn, 127, ERROR))),
        ClaudeCode
            .of(10, |turn| Exchange("Bash", command("command", turn), format!("Exit code 127\n{ERROR}").into(), true)),
        GeminiCli.of(10, |turn| {
            let result =
                format!("Command: mk {turn}\nDirectory: (root)\nOutput: {ERROR}\nError: (none)\nExit Code: 127");
            ran("run_shell_command", command("command", turn), result)
        }),
    ];
    for log in logs {
        assert_eq!(verdicts(&log)[1].first(), Some(&5), "{log}");
    }
}

#[test]
fn codex_tells_of_failures_in_events() {
    let command = |id, code| {
        completed(json!({"type": "CommandExecution", "id": id, "exit_code": code, "aggregated_output": "no"}))
    };
    let cases = [
        ("exec", vec![command("exec-1", 2)], true),
        ("exec", vec![command("exec-1", 2), command("exec-2", 0)], false),
        ("exec", vec![completed(json!({"type": "FileChange", "id": "exec-1", "status": "failed"}))], true),
        ("find", vec![completed(json!({"type": "McpToolCall", "id": "call_0", "status": "failed"}))], true),
        (
            "find",
            vec![event(json!({"type": "mcp_tool_call_end", "call_id": "call_0", "result": {"Ok": {"isError": true}}}))],
            true,
        ),
        ("find", vec![event(json!({"type": "mcp_tool_call_end", "call_id": "call_0", "result": {"Ok": {}}}))], false),
        ("apply_patch", vec![event(json!({"type": "patch_apply_end", "call_id": "call_0", "success": false}))], true),
        ("find", vec![command("exec-1", 2)], false),
    ];
    for (tool, events, has_failed) in cases {
        let mut log = [0, 1].map(|turn| Codex.round(turn, ran(tool, json!({}), "no"))).concat();
        log.splice(1..1, events);
        let shown = story(lines(&log));
        assert_eq!((shown[0].starts_with('!'), &*shown[1]), (has_failed, "no"), "{}", lines(&log));
    }
}

#[test]
fn scripts_that_edit_and_then_fail_their_tests_are_work() {
    let log = |edit: Value| {
        let round = |turn| {
            let source =
                format!("await tools.apply_patch(patch{turn}); text(await tools.exec_command({{cmd: 'make test'}}))");
            let printed = printed_command(2, "FAILED tests/test_cart.py::test_total - assert 3 == 4");
            let mut round = Codex.round(turn, ran("exec", source.into(), script("completed", &[printed])));
            round.insert(1, completed(edit.clone()));
            round
        };
        lines(&(0..12).flat_map(round).collect::<Vec<_>>())
    };
    let edit = |status| json!({"type": "FileChange", "id": "exec-1", "status": status});
    assert!(verdicts(log(edit("completed"))).iter().all(Vec::is_empty));
    assert!(!verdicts(log(edit("failed")))[1].is_empty());
}

#[test]
fn a_reworded_explanation_hides_no_loop() {
    let cases = [
        (ClaudeCode, "Bash", "description"),
        (ClaudeCode, "Agent", "description"),
        (Codex, "exec_command", "justification"),
        (GeminiCli, "run_shell_command", "description"),
        (GeminiCli, "replace", "instruction"),
        (Atif("qwen-code"), "agent", "description"),
        (Chat, "Bash", "description"),
    ];
    let reasons = ["Look", "Check again", "See whether it works", "Verify", "Confirm the state", "One more time"];
    let log = |log: Log, tool, key: &str| {
        log.of(6, |turn| ran(tool, json!({"command": "make", key: reasons[turn]}), "Nothing to do."))
    };
    for (harness, tool, key) in cases {
        assert_eq!(verdicts(log(harness, tool, key)), of_a_plain_loop(), "{harness:?} {tool}");
    }
    // For other tools it may be the very work.
    assert!(verdicts(log(ClaudeCode, "mcp__jira__create_issue", "description")).iter().all(Vec::is_empty));
    assert!(verdicts(log(Chat, "Agent", "description")).iter().all(Vec::is_empty));
}

#[test]
fn a_harness_s_tools_have_their_effects_unless_the_user_declares_others() {
    let polls = |log: Log| log.of(6, |_| ran("TaskOutput", json!({"task_id": "b1"}), "No new lines."));
    assert!(verdicts(polls(ClaudeCode)).iter().all(Vec::is_empty));
    assert_eq!(verdicts(polls(Chat)), of_a_plain_loop());

    let tools = json!({"tools": [{"name": "TaskOutput", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]});
    let folder = Folder::new().with("tools.json", tools.to_string());
    assert_eq!(
        calls_with(&folder.pipe(polls(ClaudeCode), &["audit", "--json", "--tools", "tools.json"]).run(), "stop"),
        [5]
    );
}

#[test]
fn a_run_may_call_any_number_of_tools() {
    let round = |turn: usize| {
        let other = Exchange(format!("tool_{turn}").leak(), json!({}), format!("Answer {turn}").into(), false);
        let mut round = ClaudeCode.round(2 * turn, other);
        round.extend(ClaudeCode.round(2 * turn + 1, ran("Read", json!({"page": turn}), format!("Page {turn}"))));
        round
    };
    let log = lines(&(0..150).flat_map(round).collect::<Vec<_>>());
    let looping =
        ClaudeCode.of(6, |turn| ran("Bash", json!({"command": "make", "description": turn}), "Nothing to do."));
    assert_eq!(verdicts(log + &looping)[..2], [vec![302], vec![303, 304, 305]]);
}

#[test]
fn what_a_harness_numbers_afresh_makes_no_result_new() {
    type ResultWithId = fn(&str) -> String;
    let cases: [(Log, &str, ResultWithId); 7] = [
        (Codex, "exec_command", |id| {
            format!("Wall time: 1.0 seconds\nProcess running with session ID {id}\nOutput:\nListening")
        }),
        (ClaudeCode, "Bash", |id| {
            format!("Command running in background with ID: b{id}. Output is being written to: /tmp/b{id}")
        }),
        (ClaudeCode, "Grep", |id| {
            format!("<persisted-output>\nOutput too large (60KB). Full output saved to: /t/{id}.txt\n\nPreview")
        }),
        (ClaudeCode, "Agent", |id| {
            format!("Nothing found.\nagentId: a{id} (for resuming)\n<usage>total_tokens: {id}</usage>")
        }),
        (GeminiCli, "run_shell_command", |id| {
            format!("Output: up\nBackground PIDs: {id}, 1{id}\nProcess Group PGID: {id}")
        }),
        (GeminiCli, "glob", |id| {
            format!("Output too large. Showing first 8 and last 32 characters. For full output see: /t/{id}.txt\na")
        }),
        (Atif("qwen-code"), "glob", |id| {
            format!("Tool output was too large and has been truncated.\nThe full output has been saved to: /t/{id}\na")
        }),
    ];
    for (log, tool, result) in cases {
        let text = log.of(3, |turn| ran(tool, json!({}), result(["8215", "377", "96041"][turn])));
        let read = results_as_read(&text);
        assert!(read[0] == read[1] && read[1] == read[2], "{read:?}");
        assert!(story(text)[0].contains("8215"), "the page shows the log's own text");
    }
}

/// What the library says to a loop: a warning, a block and a stop.
fn messages() -> [String; 3] {
    let (guard, call) = (Guard::default(), GuardCall::new("Bash", "{}"));
    let say = |_| match guard.check(&call).unwrap() {
        Some(ruling) => Some(ruling.message),
        None => guard.observe(&call, &ToolResult::ok("Nothing to do.")).unwrap(),
    };
    let said: Vec<_> = (0..6).filter_map(say).collect();
    [0, 1, 3].map(|index| said[index].clone())
}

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

#[test]
fn history_that_was_copied_from_a_parent_is_left_to_the_parent_s_log() {
    let rounds = |log: Log, turns: std::ops::Range<usize>| -> Vec<Value> {
        turns.flat_map(|turn| log.round(turn, ran("make", json!({}), "Nothing to do."))).collect()
    };
    let id = |ms: u32| format!("01a2ae91-{ms:04x}-7380-af41-5b76ba089074");
    let session = |payload| vec![json!({"type": "session_meta", "payload": payload})];
    let turn = |ms| vec![event(json!({"type": "task_started", "turn_id": id(ms)}))];
    let parent = [session(json!({"id": id(1)})), turn(2), rounds(Codex, 0..5)].concat();
    let child = |meta| [session(meta), parent.clone(), turn(4), rounds(Codex, 5..7)].concat();
    let calls = |log: &[Value]| counts(&audit(lines(log), &[]).run())[0];

    let fork = child(json!({"id": id(3), "forked_from_id": id(1)}));
    assert_eq!((calls(&fork), calls(&child(json!({"id": id(3)})))), (2, 7));
    assert_eq!(calls(&[fork, parent.clone()].concat()), 7, "two files, one after the other");

    let mut numbered = child(json!({"id": "child", "subagent_history_start_ordinal": parent.len() + 1}));
    numbered.iter_mut().enumerate().for_each(|(ordinal, line)| line["ordinal"] = ordinal.into());
    assert_eq!(calls(&numbered), 2);

    let mut branch = rounds(ClaudeCode, 0..7);
    branch[..10].iter_mut().for_each(|line| line["forkedFrom"] = json!({"sessionId": "parent"}));
    assert_eq!(calls(&branch), 2);
}

#[test]
fn a_result_that_comes_before_its_call_is_paired() {
    for log in [ClaudeCode, Codex, Chat] {
        let swapped = |turn| {
            let mut round = log.round(turn, ran("make", json!({}), "Nothing to do."));
            // A log's format is known by its first call.
            round.rotate_left(usize::from(turn > 0 || matches!(log, ClaudeCode)));
            round
        };
        let text =
            lines(&(0..6).flat_map(|turn| [swapped(turn), vec![log.user("<tick/>")]].concat()).collect::<Vec<_>>());
        assert_eq!(counts(&audit(&text, &[]).run())[..2], [6, 6], "{text}");
        assert!(matches!(log, Codex) || verdicts(&text) == of_a_plain_loop(), "{text}");
    }
}

#[test]
fn a_stray_result_gives_way_to_the_call_s_own() {
    let round = |turn, result| Chat.round(turn, ran("make", json!({}), result));
    assert_eq!(
        story(lines(&[round(0, "first"), round(1, "stray").split_off(1), round(1, "own")].concat())),
        ["first", "own"]
    );
}

#[test]
fn a_log_in_which_most_calls_lack_a_result_says_so() {
    let log = |answered: usize| {
        let round =
            |turn| Chat.round(turn, ran("make", json!({}), "done")).into_iter().take(1 + usize::from(turn < answered));
        lines(&(0..4).flat_map(round).collect::<Vec<_>>())
    };
    for flags in [&["audit"][..], &["audit", "--json"]] {
        let output = Folder::new().pipe(log(1), flags);
        assert_eq!(
            (output.status, &*output.stderr),
            (0, "warning: -: the log has no result for 3 of 4 calls, so loops may go unseen\n")
        );
        assert_eq!(Folder::new().pipe(log(2), flags).stderr, "");
    }
}
