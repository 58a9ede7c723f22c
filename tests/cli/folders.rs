//! Folders as users have them: logs among other files, links, and more runs than memory or descriptors could hold.

use serde_json::{Value, json};

use super::support::{Folder, lines, looping, native, progressing};

const SESSION: &str = "projects/-home-me-app/20ddae6f-e4e5-4a68-a8d6-0c8e6a88554a";

/// A line of Claude Code's log with one call, by a sub-agent if one is named.
fn claude_call(agent: Option<usize>, id: usize) -> Value {
    let call = json!({"type": "tool_use", "id": format!("t{id}"), "name": "Bash", "input": {"command": "make"}});
    let (is_child, agent) = (agent.is_some(), agent.map(|agent| format!("a{agent}")));
    json!({"type": "assistant", "isSidechain": is_child, "agentId": agent, "message": {"content": [call]}})
}

/// What Claude Code, Codex and Gemini CLI keep beside their logs.
fn other_files() -> Vec<(String, String)> {
    let looks_like_a_call = json!({"tool": "ripgrep", "args": "-n", "role": "assistant"});
    let in_session = [
        ("subagents/agent-a1.meta.json", json!({"agentType": "Explore"})),
        ("subagents/workflows/wf_1/journal.jsonl", json!({"type": "result", "result": looks_like_a_call})),
        ("workflows/wf_1.json", json!({"runId": "wf_1", "result": looks_like_a_call})),
        ("tool-results/toolu_1.json", looks_like_a_call),
    ];
    let elsewhere = [
        ("CLAUDE.md", "# Notes"),
        ("auth.json", r#"{"OPENAI_API_KEY": "invented"}"#),
        (
            "history.jsonl",
            "{\"display\":\"is \\\"role\\\": \\\"tool\\\" right?\"}\n{\"displ{\"display\":\"hi\"}\n{\"di",
        ),
        ("plugins/cache/p/evals.jsonl", r#"{"question": "Why?", "choices": ["A", "B"]}"#),
        ("plugins/cache/p/locales.json", r#"{"messages": [{"id": "hello", "text": "Hello"}]}"#),
        ("plugins/cache/p/shape.json", "[[[[[[[[[[[[0]]]]]]]]]]]]"),
        ("plugins/cache/p/template.json", "{{ settings }}"),
        ("projects/-home-me-app/opened-and-closed.jsonl", ""),
        ("projects/-home-me-app/sessions-index.json", r#"{"version": 1, "entries": []}"#),
        ("settings.json", "{\n  // A comment.\n  \"theme\": \"dark\",\n}"),
        ("state_5.sqlite", "SQLite format 3\0"),
        ("tasks/s/1.json", r#"{"id": "1", "subject": "Test", "status": "pending", "blocks": []}"#),
        ("tmp/app/checkpoints/edit.json", r#"{"history": [{"type": "gemini", "text": "Hi"}], "toolCall": {}}"#),
        ("tmp/app/logs.json", r#"[{"sessionId": "s", "messageId": 0, "type": "user", "message": "hi"}]"#),
        ("todos/s-agent-s.json", "[]"),
        ("version.json", "\u{feff}\"0.177.3\"\r\n"),
    ];
    let in_session = in_session.map(|(name, content)| (format!("{SESSION}/{name}"), lines(&[content])));
    in_session.into_iter().chain(elsewhere.map(|(name, content)| (name.into(), content.into()))).collect()
}

fn home() -> Folder {
    let log = |agent| {
        let mut result = claude_call(agent, 0);
        result["type"] = json!("user");
        result["message"]["content"] = json!([{"type": "tool_result", "tool_use_id": "t0", "content": "Done."}]);
        lines(&[claude_call(agent, 0), result])
    };
    let folder = other_files().iter().fold(Folder::new(), |folder, (name, content)| folder.with(name, content));
    folder
        .with(&format!("{SESSION}.jsonl"), log(None))
        .with(&format!("{SESSION}/subagents/workflows/wf_1/agent-a1.jsonl"), log(Some(1)))
        .with("tmp/app/chats/session.jsonl", lines(&progressing(1)))
        .with("plugins/cache/p/node_modules/q/fixture.jsonl", lines(&looping(10)))
}

#[test]
fn what_is_no_log_is_counted_as_skipped() {
    let (folder, count) = (home(), other_files().len());
    let report = folder.sig(&["audit", ".", "--html", ".page.html"]);
    assert_eq!((report.status, &*report.stderr), (0, ""));
    let skipped = format!("Skipped: {count} files that are no logs");
    assert!(report.stdout.contains("in 3 runs") && report.stdout.contains(&skipped), "{}", report.stdout);
    assert!(folder.read(".page.html").contains(&skipped));

    let listed = folder.sig(&["audit", ".", "--json", "--show-skipped"]);
    assert_eq!((listed.status, listed.each("calls")), (0, json!([1, 1, 1])));
    assert!(listed.stderr.contains(&format!("note: skipped {count} files")) && !listed.stderr.contains("invented"));
    for (name, _) in other_files() {
        assert!(listed.stderr.contains(&native(&format!("note: ./{name}: skipped: "))), "{name}: {}", listed.stderr);
    }
}

#[test]
fn a_file_that_the_user_names_is_never_skipped() {
    let folder = home();
    for paths in [&["auth.json"][..], &[".", "auth.json"], &["auth.json", "."]] {
        folder.sig(&[&["audit"], paths].concat()).assert_error("auth.json:1: unknown format");
    }
    folder.sig(&["audit", "todos/s-agent-s.json"]).assert_error("s.json: there is nothing to audit");
}

#[test]
fn a_folder_of_other_files_alone_is_not_passed_off_as_calm() {
    let output = home().sig(&["audit", "todos", "tasks"]);
    output.assert_error("nothing to audit: no file is a log");
    assert_eq!(output.stdout, "");
}

#[test]
fn a_log_that_cannot_be_read_is_an_error_in_a_folder_too() {
    let (trace, claude) = (lines(&progressing(3)), lines(&[claude_call(None, 0), claude_call(None, 1)]));
    let document = format!("{:#}", json!({"messages": [{"role": "assistant", "content": "Hi."}]}));
    let logs = [
        ("middle.jsonl", format!("{trace}oops\n{trace}"), ":4: not JSON"),
        ("headless.json", trace[9..].to_owned(), ":1: "),
        ("banner.json", format!("Starting up\n{claude}"), ":1: not JSON"),
        ("only-line.jsonl", "{\"tool\": oops}\n".into(), ":1: not JSON"),
        ("no-bom.json", trace.chars().flat_map(|it| [it, '\0']).collect(), ":1: not UTF-8"),
        ("zeros.jsonl", "\0".repeat(4096), ":1: not JSON"),
        ("field.json", format!("{:#}", json!([{"tool": "t", "effect": "magic"}])), ":3: unknown variant `magic`"),
        ("cut.json", document[..20].to_owned(), ":1: the input ends inside"),
        ("edited.json", document.replace("\"Hi.\"", "'Hi.'"), ":4: not JSON"),
        ("deeper.json", document.replace("messages", "talk"), ":1: unknown format"),
        ("foreign.jsonl", lines(&[json!({"step": {"kind": 1, "toolCall": {"verb": "ls"}}})]), ":1: unknown format"),
    ];
    let folder = logs.iter().fold(Folder::new(), |folder, (name, content, _)| folder.with(name, content));
    let output = folder.with("good.jsonl", &trace).sig(&["audit", "--json", "."]);
    logs.iter().for_each(|(name, _, cause)| output.assert_error(&native(&format!("error: ./{name}{cause}"))));
    assert_eq!(output.files(), ["./good.jsonl"]);
}

#[test]
fn overlapping_arguments_and_hard_links_count_a_run_once() {
    let log = lines(&progressing(1));
    let folder = Folder::new().with("logs/a.jsonl", &log).with("logs/old/b.jsonl", &log);
    for name in ["logs/a.bak", "logs/z.jsonl"] {
        std::fs::hard_link(folder.path("logs/old/b.jsonl"), folder.path(name)).unwrap();
    }
    let paths = ["logs/old", "logs", "./logs/a.jsonl", "logs/", "-", "logs/old/../old", "-"];
    let output = folder.pipe(&log, &[&["audit", "--json"], &paths[..]].concat());
    assert_eq!((output.status, json!(output.files())), (0, json!(["logs/old/b.jsonl", "logs/a.jsonl", "-"])));
}

#[test]
fn runs_are_printed_by_number_in_whatever_order_they_end() {
    // The main agent and every seventh sub-agent keep speaking, so they end long after those that started later.
    let speakers = (0..900).flat_map(|turn| [None, Some(turn), Some(turn / 7 % 20 * 7)]);
    let log: Vec<_> = speakers.enumerate().map(|(id, agent)| claude_call(agent, id)).collect();
    let output = Folder::new().pipe(lines(&log), &["audit", "--json"]);
    assert_eq!(output.each("run"), (0..=900).collect::<Value>());
    assert_eq!(output.runs().iter().map(|run| run["calls"].as_u64().unwrap()).sum::<u64>(), 2700);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::super::support::output;
    use super::*;

    fn with_links(folder: Folder, links: &[(&str, &str)]) -> Folder {
        links.iter().for_each(|(link, target)| symlink(target, folder.path(link)).unwrap());
        folder
    }

    #[test]
    fn a_linked_run_counts_once_under_its_real_path() {
        let log = lines(&progressing(1));
        let folder = Folder::new().with("logs/run1/a.jsonl", &log).with("elsewhere/b.jsonl", &log);
        let links = [
            ("logs/latest", "run1"),
            ("logs/last.jsonl", "run1/a.jsonl"),
            ("logs/run1/up", ".."),
            ("logs/more", "../elsewhere"),
            ("elsewhere/back", "../logs"),
            ("shortcut", "logs"),
        ];
        let folder = with_links(folder, &links);
        for root in ["logs", "shortcut"] {
            let output = folder.sig(&["audit", "--json", root, "shortcut"]);
            assert_eq!((output.status, &*output.stderr), (0, ""));
            assert_eq!(output.each("file"), json!([format!("{root}/more/b.jsonl"), format!("{root}/run1/a.jsonl")]));
        }
    }

    #[test]
    fn a_web_of_links_is_walked_once() {
        // There are 2^40 paths to the last folder.
        let folder =
            (0..=40).fold(Folder::new(), |folder, it| folder.with(&format!("{it}/a.json"), r#"[{"tool":"t"}]"#));
        for (level, name) in (0..40).flat_map(|level| [(level, "left"), (level, "right")]) {
            symlink(format!("../{}", level + 1), folder.path(&format!("{level}/{name}"))).unwrap();
        }
        assert_eq!(folder.sig(&["audit", "--json", "."]).runs().len(), 41);
    }

    #[test]
    fn dangling_links_and_sockets_are_skipped_unless_they_are_named() {
        let folder = Folder::new().with("a.jsonl", lines(&progressing(1)));
        let folder =
            with_links(folder, &[("gone.jsonl", "nowhere"), ("latest", "nowhere"), ("self.json", "self.json")]);
        UnixListener::bind(folder.path("socket.json")).unwrap();
        let output = folder.sig(&["audit", "."]);
        assert!(output.status == 0 && output.stdout.contains("Skipped: 4 files"), "{}", output.stderr);
        folder.sig(&["audit", "gone.jsonl"]).assert_error("gone.jsonl: No such file");
    }

    #[test]
    fn many_runs_in_one_file_take_little_memory() {
        let run = lines(&[json!(looping(3))]);
        let folder = Folder::new().with("runs.jsonl", run.repeat(4000));
        let output = folder.sig_within("-d 16000", &["audit", "--json", "--jobs", "1", "runs.jsonl"]);
        assert_eq!((output.status, &*output.stderr), (0, ""));
        assert_eq!(output.each("run"), (0..4000).collect::<Value>());
    }

    /// Each run has 300 KB of verdicts, because each verdict names the tool.
    fn wordy_runs(count: usize) -> String {
        lines(&vec![json!(vec![json!({"tool": "t".repeat(30_000), "result": "r"}); 13]); count])
    }

    #[test]
    fn long_verdicts_use_up_no_descriptors() {
        let folder = Folder::new().with("many.jsonl", wordy_runs(14));
        let folder = (0..14).fold(folder, |folder, index| folder.with(&format!("{index}.jsonl"), wordy_runs(1)));
        let output = folder.sig_within("-n 12", &["audit", "--json", "--warn-only", "--jobs", "2", "."]);
        let runs = output.runs();
        assert_eq!((output.status, &*output.stderr, runs.len()), (0, "", 28));
        assert!(runs[0]["verdicts"].to_string().len() > 300_000);
        assert!(runs.iter().all(|run| run["verdicts"] == runs[0]["verdicts"]));
    }

    #[test]
    fn a_temporary_file_that_cannot_be_made_is_an_error() {
        let folder = Folder::new().with("many.jsonl", wordy_runs(8));
        let mut command = folder.command(&["audit", "--json", "--warn-only", "many.jsonl"]);
        output(command.env("TMPDIR", "nowhere")).assert_error("cannot keep the output in a temporary file");
    }
}
