//! The reports for people.

use std::process::Stdio;

use serde_json::json;

use super::support::{Folder, lines, looping, output, progressing};

const LADDER: [&str; 7] = ["audit", "--warn", "repeat=3", "--block", "repeat=3", "--stop-after", "2"];

fn logs() -> Folder {
    Folder::new()
        .with("calm.jsonl", lines(&progressing(6)))
        .with("long.jsonl", lines(&[progressing(2), looping(8)].concat()))
        .with("brief.jsonl", lines(&looping(4)))
}

#[test]
fn totals_come_first_and_then_the_worst_runs() {
    let report = logs().sig(&[&LADDER[..], &["."]].concat()).stdout;
    let totals =
        "20 calls        in 3 runs\n10 duplicates   50.0% of calls\n 2 loops        in 2 runs\n 6 calls saved  30.0%";
    assert!(report.starts_with(totals), "{report}");
    let place = |text| report.find(text).unwrap_or_else(|| panic!("no {text} in {report}"));
    let in_order = ["long.jsonl", "···•▲××■■■\n", "▲ warned  at call 4 (repeat)", "■ stopped at call 7", "brief.jsonl"];
    assert!(in_order.map(place).is_sorted() && !report.contains("calm"), "{report}");
}

#[test]
fn top_says_what_it_leaves_out() {
    let report = logs().sig(&["audit", ".", "gone", "--top", "1"]).stdout;
    assert!(
        report.contains("worst 1 of 2 runs") && report.contains("1 input") && !report.contains("brief"),
        "{report}"
    );
}

#[test]
fn a_single_calm_run_still_gets_its_strip() {
    let report = logs().sig(&["audit", "calm.jsonl"]).stdout;
    assert!(report.contains("  ······\n") && report.contains("No loops found."), "{report}");
}

#[test]
fn a_log_without_results_is_not_passed_off_as_calm() {
    let report = Folder::new().pipe(lines(&vec![json!({"tool": "t", "output": "r"}); 9]), &["audit"]).stdout;
    assert!(report.contains("Most calls have no recorded result"), "{report}");
}

#[test]
fn a_long_run_is_shown_around_its_loop() {
    let log = lines(&[progressing(3000), looping(3000)].concat());
    let folder = Folder::new();
    let report = folder.pipe(log, &[&LADDER[..], &["--html", "page.html"]].concat()).stdout;
    for expected in ["calls before", "▲××■", "calls after", "at call 3,002"] {
        assert!(report.contains(expected) && report.lines().count() < 30, "{expected}: {report}");
    }
    let page = folder.read("page.html");
    assert!(page.contains("Calls 2,005 to 4,004 are shown") && page.matches("<aside>").count() == 2000);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let folder = logs();
    let is_coloured = |env: &[(&str, &str)]| {
        output(folder.command(&["audit", "."]).envs(env.iter().copied())).stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]) && is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

/// Windows allows no control character and no angle bracket in a file's name.
fn file_name(name: &str) -> String {
    name.replace(|letter: char| cfg!(windows) && (letter.is_ascii_control() || "<>".contains(letter)), "")
}

#[test]
fn a_log_cannot_drive_the_terminal() {
    let hostile = "\x1b]0;title\x07\u{9b}2J\r\u{202e}";
    let call = json!({"tool": hostile, "args": hostile, "result": hostile});
    let folder = Folder::new()
        .with(&file_name(&format!("{hostile}.jsonl")), lines(&vec![call; 9]))
        .with(&file_name(&format!("{hostile}.json")), lines(&[json!({"tool": "t", "effect": hostile})]));
    for flags in [&["audit", "."][..], &["audit", ".", "--json"]] {
        let shown = output(folder.command(flags).env("CLICOLOR_FORCE", "1"));
        for text in [shown.stdout, shown.stderr] {
            assert!(text.contains(r"\u001b]0;title"), "{text}");
            assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}', '\r', '\u{202e}']), "{text:?}");
        }
    }
    assert_eq!(folder.sig(&["audit", ".", "--json"]).runs()[0]["verdicts"][0]["tool"], hostile);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = logs();
    for args in [&["audit", "calm.jsonl"][..], &["audit", "calm.jsonl", "--json"], &["hash", "t", "{}"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = output(folder.command(args).stdout(writer).stderr(Stdio::piped()));
        assert_eq!((ended.status, &*ended.stderr), (0, ""));
    }
}

#[test]
fn the_page_holds_every_call_and_needs_nothing_else() {
    let folder = logs();
    let output = folder.sig(&["audit", ".", "--json", "--html", "page.html"]);
    let page = folder.read("page.html");
    assert_eq!((output.status, output.runs().len(), page.matches("<aside>").count()), (1, 3, 20));
    assert!(page.contains("<b>command</b>make</pre>") && page.contains("page 5</pre>"));
    assert!(["<script", "src=", "href=", "url(", "@import"].iter().all(|outside| !page.contains(outside)));
}

#[test]
fn a_log_stays_text_on_the_page() {
    let hostile = r#""'></pre></style><img onerror=alert(1)>"#;
    let call = json!({"tool": hostile, "args": {hostile: hostile}, "result": hostile});
    let folder =
        Folder::new().with(&file_name("<img>.jsonl"), lines(&vec![call; 9])).with(&file_name("<img>.json"), "<img>");
    folder.sig(&["audit", ".", "--html", "page.html"]);
    let page = folder.read("page.html");
    assert!(page.contains("onerror=alert(1)") && !page.contains("<img") && !page.contains(r#""'"#));
}

#[test]
fn a_long_result_shows_both_its_ends() {
    let result = format!("first{}last", "é".repeat(100_000));
    let folder = Folder::new();
    folder.pipe(lines(&[json!({"tool": "t", "result": result})]), &["audit", "--html", "page.html"]);
    let page = folder.read("page.html");
    assert!(page.len() < 20_000 && ["firsté", "bytes left out", "élast"].iter().all(|part| page.contains(part)));
}

#[test]
fn the_page_never_overwrites_a_log() {
    let folder = logs().with("run.log", lines(&looping(1)));
    folder.sig(&["audit", "--html", "brief.jsonl", "calm.jsonl"]).assert_error("looks like a log");
    folder.sig(&["audit", "--html", "./run.log", "run.log"]).assert_error("looks like a log");
    assert_eq!([folder.read("brief.jsonl"), folder.read("run.log")], [lines(&looping(4)), lines(&looping(1))]);
    folder.sig(&["audit", "--html", "no/such/page.html", "calm.jsonl"]).assert_error("cannot write no/such/page.html");
}

#[test]
fn the_readme_shows_the_report_as_it_is() {
    let folder = Folder::new()
        .with("ping-pong.jsonl", include_str!("../data/cases/ping-pong.jsonl"))
        .with("edit-then-test.jsonl", include_str!("../data/cases/edit-then-test.jsonl"));
    let report = folder.sig(&["audit", "ping-pong.jsonl", "edit-then-test.jsonl"]).stdout;
    assert!(include_str!("../../README.md").contains(&format!("edit-then-test.jsonl\n{report}```")), "{report}");
}
