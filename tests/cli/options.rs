//! The guard's flags, the config file, and `--tools`.

use serde_json::{Value, json};

use super::support::{Folder, audit, calls_with, lines, looping, no_such_file, progressing};

#[test]
fn flags_set_the_thresholds() {
    let flags = ["--warn", "repeat=2", "--block", "repeat=3", "--stop-after", "4"];
    let run = audit(lines(&looping(20)), &flags).run();
    assert_eq!(calls_with(&run, "warn")[0], 1);
    assert_eq!((calls_with(&run, "block"), calls_with(&run, "stop")), (vec![3, 4, 5, 6], vec![7]));
    assert_eq!(calls_with(&audit(lines(&looping(20)), &["--stop-after", "off"]).run(), "stop"), [0; 0]);
    assert_eq!(calls_with(&audit(lines(&progressing(9)), &["--max-rounds", "5"]).run(), "stop"), [5]);
}

#[test]
fn exempt_and_warn_only_refuse_nothing() {
    assert_eq!(audit(lines(&looping(20)), &["--exempt", "sh*"]).run()["verdicts"], json!([]));
    let warned = audit(lines(&looping(20)), &["--warn-only"]);
    assert!(warned.status == 0 && !calls_with(&warned.run(), "warn").is_empty());
}

#[test]
fn a_mask_uncovers_a_loop() {
    let call = |ticket| json!({"tool": "queue", "args": {}, "result": format!("Your number is {ticket}")});
    let log = lines(&(0..12).map(call).collect::<Vec<_>>());
    assert_eq!((audit(&log, &[]).status, audit(&log, &["--mask", "number is [0-9]+"]).status), (0, 1));
}

#[test]
fn a_config_file_equals_flags_and_yields_to_them() {
    let folder = Folder::new()
        .with("log.jsonl", lines(&looping(20)))
        .with("guard.toml", "\u{feff}stop_after = \"off\"\r\n[thresholds]\r\nrepeat = { warn = 2, block = 4 }\r\n")
        .with("guard.json", r#"{"stop_after": "off", "thresholds": {"repeat": {"warn": 2, "block": 4}}}"#);
    let with =
        |flags: &str| folder.sig(&format!("audit --json log.jsonl {flags}").split(' ').collect::<Vec<_>>()).run();
    let by_flags = with("--stop-after off --warn repeat=2 --block repeat=4");
    assert_eq!([with("--config guard.toml"), with("--config guard.json")], [by_flags.clone(), by_flags]);
    assert_eq!(with("--config guard.toml --block repeat=2"), with("--stop-after off --warn repeat=2 --block repeat=2"));
}

#[test]
fn bad_options_are_one_clear_error() {
    let folder = Folder::new().with("log.jsonl", lines(&looping(2))).with("typo.toml", "warn_only = true\nstop = 3\n");
    let with = |flags: &[&str]| folder.sig(&[&["audit", "log.jsonl", "log.jsonl"], flags].concat());
    with(&["--warn", "rpt=3"]).assert_error("its rules are repeat, ");
    with(&["--warn", "repeat"]).assert_error("RULE=N");
    with(&["--stop-after", "soon"]).assert_error(r#"a count, "off" or "default""#);
    with(&["--at", "traj"]).assert_error("starts with a slash");
    with(&["--config", "typo.toml"]).assert_error("typo.toml:2: unknown field `stop`");
    with(&["--config", "gone.toml"]).assert_error(&no_such_file("gone.toml"));
    with(&["--tools", "log.jsonl"]).assert_error("log.jsonl:1: expected an MCP tools/list result");
    let bad_mask = with(&["--mask", "("]);
    bad_mask.assert_error("mask");
    assert_eq!((bad_mask.stderr.lines().count(), &*bad_mask.stdout), (1, ""));
}

#[test]
fn help_lists_every_rule() {
    let help = Folder::new().sig(&["audit", "--help"]).stdout;
    assert!(sig::Rule::ALL.iter().all(|rule| help.contains(rule.name())), "{help}");
}

fn with_tools(log: &[Value]) -> Value {
    let tool = |name, hints| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": hints});
    let pages = [
        json!({"tools": [tool("send", json!({"readOnlyHint": false}))], "nextCursor": "2"}),
        json!({"id": 2, "result": {"tools": [tool("put", json!({"readOnlyHint": false, "idempotentHint": true}))]}}),
    ];
    Folder::new()
        .with("tools.json", lines(&pages))
        .pipe(lines(log), &["audit", "--json", "--tools", "tools.json"])
        .run()
}

fn sends(tool: &str) -> Vec<Value> {
    (0..5).map(|n| json!({"turn": n, "tool": tool, "args": {"to": "ann"}, "result": format!("sent {n}")})).collect()
}

#[test]
fn declared_effects_reach_the_guard() {
    assert_eq!(audit(lines(&sends("send")), &[]).run()["verdicts"], json!([]));
    assert_eq!(with_tools(&sends("send"))["verdicts"][0]["rule"], "resend");
    assert_eq!(with_tools(&sends("mcp__mail__send"))["verdicts"][0]["rule"], "resend");
    assert_eq!(with_tools(&sends("put"))["verdicts"], json!([]));
}

#[test]
fn undeclared_tools_run_as_they_do_without_a_list() {
    let round = |n| {
        let patch = json!({"turn": n, "tool": "patch", "args": "*** no JSON", "result": format!("hunk {n}")});
        [patch, json!({"turn": n, "tool": "put", "args": {"n": n}, "result": "ok"})]
    };
    assert_eq!(with_tools(&(0..20).flat_map(round).collect::<Vec<_>>())["verdicts"], json!([]));
    assert_eq!(with_tools(&looping(20)), audit(lines(&looping(20)), &[]).run());
}
