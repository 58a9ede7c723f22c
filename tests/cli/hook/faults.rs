//! Whatever goes wrong, the call goes ahead, and `status` shows the cause.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::host::*;
use crate::cli::support::Folder;

fn state_file(home: &Home, ending: &str) -> PathBuf {
    home.state_files().into_iter().find(|file| file.extension().is_some_and(|it| it == ending)).unwrap()
}

#[track_caller]
fn assert_shown(home: &Home, cause: &str) {
    let status = home.status();
    assert!(status.contains("failed") && status.contains(cause), "{status}");
}

#[test]
fn a_bad_event() {
    let deep = format!(r#"{{"hook_event_name": "PreToolUse", "tool_input": {}"#, "[".repeat(100_000));
    let events: [(&[u8], &str); 6] = [
        (b"", "the event is not JSON"),
        (b"\xff\x00{", "the event is not JSON"),
        (deep.as_bytes(), "the event is not JSON"),
        (b"[1]", r#"has no "hook_event_name""#),
        (br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash"}"#, r#"has no "session_id""#),
        (br#"{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": 7}"#, r#"has no "tool_name""#),
    ];
    for (event, cause) in events {
        let home = Home::new();
        assert_eq!(reply_of(start(home.agent(CODEX).command(), event)), json!({}));
        assert_shown(&home, cause);
    }
}

#[test]
fn an_event_counts_however_it_is_encoded() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    agent.read_again(3);
    let event = agent.event("PreToolUse", &agent.shell("cat a.txt"));
    let utf16 = format!("\u{feff}{event}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let half_an_emoji = event.replacen('{', r#"{"model": "\ud83d", "#, 1).into_bytes();
    for bytes in [format!("\u{feff}{event}").into_bytes(), utf16, half_an_emoji] {
        assert_eq!(letter(&reply_of(start(agent.command(), bytes))), 'b');
    }
}

#[test]
fn bad_arguments() {
    for (arguments, cause) in [(&["run"][..], "<HARNESS>"), (&["run", "vim"], "'vim'"), (&["run", CODEX, "-x"], "'-x'")]
    {
        let home = Home::new();
        assert_eq!(reply_of(start(home.command(arguments), "{}")), json!({}));
        assert_shown(&home, cause);
    }
}

#[test]
fn a_bad_config_file_lets_even_a_stopped_run_go_ahead() {
    let configs =
        [("missing.toml", "missing.toml: "), ("typo.toml", "typo.toml:1: unknown field"), ("mask.toml", "mask 0")];
    let home = Home::of(Folder::new().with("typo.toml", "stop_afer = 2").with("mask.toml", "masks = ['(']"));
    home.agent(CLAUDE).run_into_a_stop();
    for (config, cause) in configs {
        assert!(!Agent { options: vec!["--config", config], ..home.agent(CLAUDE) }.is_stopped());
        assert_shown(&home, cause);
    }
    assert!(home.agent(CLAUDE).is_stopped());
}

#[test]
fn damaged_state_is_started_afresh() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|state| state.clear(), |state| state.truncate(state.len() - 40), |state| state[100] ^= 1];
    for damage in damages {
        let home = Home::new();
        let agent = home.agent(CODEX);
        agent.read_again(3);
        let file = state_file(&home, "main");
        let mut state = fs::read(&file).unwrap();
        damage(&mut state);
        fs::write(&file, state).unwrap();
        assert_eq!(agent.read_again(4), "..wb");
        assert_shown(&home, "the saved state could not be read");
    }
}

#[test]
fn state_of_version_1_still_opens() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    agent.read_again(1);
    fs::write(state_file(&home, "main"), include_bytes!("../../data/hook/state-v1.bin")).unwrap();
    assert_eq!(agent.read_again(2), "bH");
}

#[test]
fn a_state_folder_that_cannot_be_made() {
    let home = Home::of(Folder::new().with("state", "a file"));
    assert_eq!(home.agent(CODEX).read_again(5), ".....");
    assert!(home.status().contains("problem: cannot write"));
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_bytes() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    agent.run_into_a_stop();
    let on_full_disk = |name, fields| {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", r#"ulimit -f 0; exec "$0" hook run claude-code"#, env!("CARGO_BIN_EXE_sig")]);
        shell.env_clear().env("LIBSIG_STATE_DIR", home.folder.path("state"));
        reply_of(start(shell, agent.event(name, &fields)))
    };
    assert_eq!(on_full_disk("PreToolUse", agent.shell("ls")), json!({}));
    assert_shown(&home, "File too large");
    assert!(agent.is_stopped(), "the old state is whole");
    on_full_disk("UserPromptSubmit", json!({"prompt": "Go on."}));
    assert!(!agent.is_stopped());
}

#[test]
fn a_lock_that_is_never_freed() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    agent.read_again(3);
    let lock = File::open(state_file(&home, "lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(agent.before(&agent.shell("cat a.txt")), json!({}));
    assert_shown(&home, "another hook has held it");
    assert_eq!(Agent { session: "other", ..agent }.read_again(3), "..w");
}

#[test]
fn fifty_hooks_at_once_some_of_them_killed_lose_no_event() {
    let home = Home::of(Folder::new().with("guard.toml", "[thresholds]\nrepeat = { warn = 2, block = 2 }"));
    let agent = Agent { options: vec!["--config", "guard.toml"], ..home.agent(GEMINI) };
    let calls: Vec<_> =
        (0..50).map(|number| agent.call("read_file", json!({"file_path": format!("{number}.txt")}))).collect();
    let after = |number: usize| agent.after_event(&calls[number], &format!("The text of file {number}."));
    let is_killed = |number: &usize| number % 5 == 3;

    let mut hooks: Vec<_> = (0..50).map(|number| start(agent.command(), after(number))).collect();
    for number in (0..50).filter(is_killed) {
        hooks[number].kill().unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }
    for (number, mut hook) in hooks.into_iter().enumerate() {
        if is_killed(&number) {
            hook.wait().unwrap();
        } else {
            reply_of(hook);
        }
    }
    agent.end_response(&[]);

    // A second result is warned of only if the first was kept.
    for number in (0..50).filter(|number| !is_killed(number)) {
        assert_eq!(letter(&reply_of(start(agent.command(), after(number)))), 'w', "call {number}");
    }
    assert!(!home.status().contains("failed"));
}

#[test]
fn no_id_leads_out_of_the_state_folder_and_only_the_user_can_read_it() {
    let home = Home::new();
    let long = "x".repeat(5000);
    for id in ["../../x", "/tmp/x", "a\\..\\b", "nul\0", "..", &long] {
        assert_eq!(Agent { session: id, agent_id: Some(id), ..home.agent(CODEX) }.read_again(3), "..w");
    }
    assert_eq!(fs::read_dir(home.folder.path("")).unwrap().count(), 1);
    assert!(home.state_files().iter().all(|file| file.starts_with(home.folder.path("state/hook"))));
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(home.folder.path("state")) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(entry.unwrap().path().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn state_lives_in_the_users_state_folder() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    for (variable, expected) in [("UNRELATED", ".local/state/libsig/hook"), ("XDG_STATE_HOME", "moved/libsig/hook")] {
        let mut command = agent.command();
        command.env_remove("LIBSIG_STATE_DIR").env(variable, home.folder.path("moved"));
        reply_of(start(command, agent.event("PreToolUse", &agent.shell("ls"))));
        assert!(home.folder.path(expected).is_dir());
    }
}

#[test]
fn idle_sessions_are_pruned_and_live_ones_are_kept() {
    let home = Home::new();
    let [idle, live, new] = ["idle", "live", "new"].map(|session| Agent { session, ..home.agent(CODEX) });
    assert_eq!([idle.read_again(2), live.read_again(1)], ["..", "."]);
    let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    for file in home.state_files() {
        File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
    }
    live.read_again(1);
    let files_before = home.state_files().len();
    new.read_again(1);
    assert_eq!(home.state_files().len(), files_before);
    assert_eq!([idle.read_again(1), live.read_again(1)], [".", "w"]);
}

#[test]
fn the_journal_does_not_grow_for_ever() {
    let home = Home::new();
    let arguments = ["run", &"unknown".repeat(100)];
    (0..300).for_each(|_| drop(reply_of(start(home.command(&arguments), ""))));
    let bytes: u64 = home.state_files().iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(bytes < 140_000, "{bytes}");
    assert_shown(&home, "unknownunknown");
}
