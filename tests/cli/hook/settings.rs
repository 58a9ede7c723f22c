//! `install` and `uninstall`.

use std::fs;

use serde_json::{Value, json};

use super::host::*;
use crate::cli::support::{Folder, output};

const FILES: [(&str, &str); 4] = [
    (CLAUDE, ".claude/settings.json"),
    (CODEX, ".codex/hooks.json"),
    (GEMINI, ".gemini/settings.json"),
    (QWEN, ".qwen/settings.json"),
];
const CLAUDE_FILE: &str = FILES[0].1;
const GEMINI_FILE: &str = FILES[2].1;

fn read(home: &Home, file: &str) -> Value {
    serde_json::from_str(&home.folder.read(file)).unwrap()
}

#[track_caller]
fn succeed(home: &Home, args: &[&str]) -> String {
    let output = home.hook(args);
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

fn users_own() -> Value {
    let handler = |command| json!({"type": "command", "command": command});
    json!({
        "model": "caf\u{e9}",
        "hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [handler("lint hook run claude-code"), handler("sig hook run claude-code && ./mine.sh")]}],
            "Stop": [{"hooks": [handler("say done")]}],
        },
    })
}

#[test]
fn install_and_uninstall_can_be_run_twice() {
    for (harness, file) in FILES {
        let home = Home::new();
        assert!(succeed(&home, &["uninstall", harness]).starts_with("No guard") && !home.folder.path(file).exists());
        let said = succeed(&home, &["install", harness]);
        assert!(said.starts_with("Installed") && said.contains("/hooks.\n") == (harness == CODEX), "{said}");
        let installed = home.folder.read(file);
        assert!(succeed(&home, &["install", harness]).starts_with("Already"));
        assert_eq!(home.folder.read(file), installed);
        assert!(home.status().contains(&format!("{harness}:\n  installed in")) && !home.status().contains("problem"));
        assert!(succeed(&home, &["uninstall", harness]).starts_with("Removed"));
        assert!(succeed(&home, &["uninstall", harness]).starts_with("No guard"));
        assert_eq!(home.folder.read(file), "{}\n");
    }
}

#[test]
fn the_rest_of_the_file_stays_byte_for_byte_however_it_was_saved() {
    let pretty = format!("{:#}\n", users_own());
    let with_comments = "// Mine.\n{\n  \"theme\": \"dark\", // a, b\n  /* c, d */\n  \"hooks\": {\n    \
                         \"AfterTool\": [\n      // Soon.\n    ],\n    \"BeforeTool\": [{\"hooks\": []}] // e, f\n  }\n}";
    let files = [
        (CLAUDE, CLAUDE_FILE, pretty.clone()),
        (CLAUDE, CLAUDE_FILE, pretty.replace('\n', "\r\n")),
        (CLAUDE, CLAUDE_FILE, pretty.replace("  ", "\t")),
        (CLAUDE, CLAUDE_FILE, format!("\u{feff}{pretty}")),
        (CLAUDE, CLAUDE_FILE, users_own().to_string()),
        (CLAUDE, CLAUDE_FILE, r#"{ "z": 1.50, "a": 12345678901234567890123, "\u00e9": "\/" }"#.to_owned()),
        (GEMINI, GEMINI_FILE, with_comments.to_owned()),
    ];
    for (harness, file, original) in files {
        let home = Home::of(Folder::new().with(file, &original));
        succeed(&home, &["install", harness]);
        let installed = home.folder.read(file);
        let mut characters = installed.chars();
        assert!(original.chars().all(|kept| characters.any(|it| it == kept)), "{installed}");
        assert_eq!(
            installed.matches("\r\n").count() == installed.matches('\n').count(),
            !original.replace("\r\n", "").contains('\n')
        );
        assert!(home.status().contains("installed in") && !home.status().contains("problem"));
        succeed(&home, &["uninstall", harness]);
        assert_eq!(home.folder.read(file), original);
    }
}

#[test]
fn the_users_hooks_keep_their_places_and_ours_keeps_its_own() {
    let home =
        Home::of(Folder::new().with(CLAUDE_FILE, users_own().to_string()).with("guard.toml", "warn_only = true"));
    succeed(&home, &["install", CLAUDE]);
    let mut settings = read(&home, CLAUDE_FILE);
    let groups = settings["hooks"]["PreToolUse"].as_array_mut().unwrap();
    assert_eq!(groups[0], users_own()["hooks"]["PreToolUse"][0]);
    // The user adds a hook to our group, and another tool has copied ours.
    let (ours, later) = (groups[1].clone(), json!({"type": "command", "command": "later"}));
    groups[1]["hooks"].as_array_mut().unwrap().push(later.clone());
    groups.push(ours);
    fs::write(home.folder.path(CLAUDE_FILE), format!("{settings:#}")).unwrap();

    succeed(&home, &["install", CLAUDE, "--config", "guard.toml"]);
    let groups = read(&home, CLAUDE_FILE)["hooks"]["PreToolUse"].take();
    assert_eq!(groups.as_array().unwrap().len(), 2);
    assert!(groups[1]["hooks"][0]["command"].as_str().unwrap().contains("guard.toml"));

    assert!(home.hook(&["install", CLAUDE]).stderr.contains("guard.toml no longer hold"));

    succeed(&home, &["uninstall", CLAUDE]);
    let mut expected = users_own();
    expected["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({"hooks": [later]}));
    assert_eq!(read(&home, CLAUDE_FILE), expected);
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&[u8], &str); 7] = [
        (b"{\n\"a\": 1,\n}", "line 2"),
        (b"{\"a\": ", "is not valid JSON"),
        (b"{} // Claude Code allows no comments.", "is not valid JSON"),
        (b"[]", "does not hold a JSON object"),
        (br#"{"hooks": []}"#, r#""hooks" is not an object"#),
        (br#"{"hooks": {"PostToolBatch": 1}}"#, r#""PostToolBatch" is not a list"#),
        (&utf16, "not saved as UTF-8"),
    ];
    for (content, cause) in files {
        let home = Home::of(Folder::new().with(CLAUDE_FILE, content));
        home.hook(&["install", CLAUDE]).assert_error(cause);
        home.hook(&["uninstall", CLAUDE]);
        assert_eq!(fs::read(home.folder.path(CLAUDE_FILE)).unwrap(), content);
    }
}

#[test]
fn a_bad_config_file_is_refused_at_once() {
    let home = Home::of(Folder::new().with("guard.toml", "stop_after = 0"));
    home.hook(&["install", CLAUDE, "--config", "guard.toml"]).assert_error("stop_after");
    assert!(!home.folder.path(CLAUDE_FILE).exists());
}

#[test]
fn a_dry_run_shows_the_settings_and_changes_nothing() {
    let home = Home::new();
    let shown = succeed(&home, &["install", CLAUDE, "--dry-run"]);
    assert_eq!(fs::read_dir(home.folder.path("")).unwrap().count(), 0);
    succeed(&home, &["install", CLAUDE]);
    let installed = home.folder.read(CLAUDE_FILE);
    assert!(shown.starts_with(&installed));
    assert!(succeed(&home, &["uninstall", CLAUDE, "--dry-run"]).starts_with("{}\nWould remove"));
    assert_eq!(home.folder.read(CLAUDE_FILE), installed);
}

#[test]
fn the_settings_are_looked_for_where_the_harness_looks() {
    let moves = [
        (CLAUDE, "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        (CODEX, "CODEX_HOME", "moved/hooks.json"),
        (GEMINI, "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        (QWEN, "QWEN_HOME", "moved/settings.json"),
    ];
    for ((harness, variable, moved), (_, file)) in moves.into_iter().zip(FILES) {
        let home = Home::of(Folder::new().with("project/README", ""));
        output(home.command(&["install", harness]).env(variable, home.folder.path("moved")));
        let said = output(home.command(&["install", harness, "--project"]).current_dir(home.folder.path("project")));
        assert!(said.stdout.contains("trusted its folder"));
        assert!(home.folder.path(moved).exists() && home.folder.path("project").join(file).exists());
        assert!(!home.folder.path(file).exists());
    }
}

#[test]
fn uninstall_says_where_the_guard_is_still_installed() {
    let home = Home::of(Folder::new().with("project/README", ""));
    let in_project = |args: &[&str]| output(home.command(args).current_dir(home.folder.path("project"))).stdout;
    in_project(&["install", CLAUDE, "--project"]);
    assert!(in_project(&["uninstall", CLAUDE]).ends_with("sig hook uninstall claude-code --project\n"));
    in_project(&["install", CLAUDE]);
    assert!(in_project(&["uninstall", CLAUDE, "--project"]).ends_with("sig hook uninstall claude-code\n"));
    assert!(!in_project(&["uninstall", CLAUDE]).contains("still installed"));
}

#[test]
fn settings_that_turn_all_hooks_off_are_pointed_out() {
    let home = Home::of(Folder::new().with(CLAUDE_FILE, r#"{"disableAllHooks": true}"#));
    assert!(home.hook(&["install", CLAUDE]).stderr.contains("disableAllHooks"));
    assert!(home.status().contains("problem: no hook runs"));

    let home = Home::of(Folder::new().with(".claude/settings.local.json", r#"{"disableAllHooks": true}"#));
    succeed(&home, &["install", CLAUDE]);
    assert!(home.status().contains("settings.local.json has"));

    let home = Home::of(Folder::new().with(".codex/hooks.json", "\u{feff}{}"));
    assert!(home.hook(&["install", CODEX]).stderr.contains("a byte order mark"));
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::of(Folder::new().with("dotfiles/claude.json", "{}").with(".claude/other", ""));
    let real = home.folder.path("dotfiles/claude.json");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, home.folder.path(CLAUDE_FILE)).unwrap();
    succeed(&home, &["install", CLAUDE]);
    assert!(
        home.folder.path(CLAUDE_FILE).is_symlink() && home.folder.read("dotfiles/claude.json").contains("hook run")
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn the_installed_line_works_from_any_folder_name_and_fails_no_call_once_the_program_is_gone() {
    let home =
        Home::of(Folder::new().with("it's $my `bin`/guard.toml", "[thresholds]\nrepeat = { warn = 2, block = 2 }"));
    let [program, config] = ["sig", "guard.toml"].map(|name| home.folder.path("it's $my `bin`").join(name));
    let shell = |line: &str| {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", line]).env_clear().env("HOME", home.folder.path(""));
        shell.env("LIBSIG_STATE_DIR", home.folder.path("state"));
        shell
    };
    // A shell makes the copy, because a file that this process has open for writing cannot be run.
    let install = r#"/bin/cp "$0" "$1" && "$1" hook install codex --config "$2""#;
    assert_eq!(output(shell(install).arg(env!("CARGO_BIN_EXE_sig")).args([&program, &config])).status, 0);
    let settings = read(&home, ".codex/hooks.json");
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();

    let agent = home.agent(CODEX);
    agent.read_again(2);
    assert_eq!(letter(&reply_of(start(shell(line), agent.event("PreToolUse", &agent.shell("cat a.txt"))))), 'b');
    fs::remove_file(&program).unwrap();
    assert_eq!(reply_of(start(shell(line), "")), json!({}));
    assert!(home.status().contains("is gone; install it again"));
}

#[cfg(windows)]
#[test]
fn the_installed_line_works_in_cmd_from_a_folder_with_spaces_and_starts_with_no_quote() {
    use std::os::windows::process::CommandExt;

    let home =
        Home::of(Folder::new().with("Ann O'Neil (2)/guard.toml", "[thresholds]\nrepeat = { warn = 2, block = 2 }"));
    let [program, config] = ["sig.exe", "guard.toml"].map(|name| home.folder.path("Ann O'Neil (2)").join(name));
    fs::copy(env!("CARGO_BIN_EXE_sig"), &program).unwrap();
    let at_home = |program: &std::ffi::OsStr| {
        let mut command = std::process::Command::new(program);
        command.env_clear().env("USERPROFILE", home.folder.path("")).env("LIBSIG_STATE_DIR", home.folder.path("state"));
        command
    };
    let install = || output(at_home(program.as_ref()).args(["hook", "install", CODEX, "--config"]).arg(&config)).stdout;
    assert!(install().starts_with("Installed") && install().starts_with("Already"));
    let settings = read(&home, ".codex/hooks.json");
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(!line.starts_with('"'), "PowerShell would not run {line}");

    let agent = home.agent(CODEX);
    agent.read_again(2);
    let mut shell = at_home(&std::env::var_os("ComSpec").unwrap());
    shell.args(["/s", "/c"]).raw_arg(format!("\"{line}\""));
    assert_eq!(letter(&reply_of(start(shell, agent.event("PreToolUse", &agent.shell("cat a.txt"))))), 'b');
}

#[cfg(windows)]
#[test]
fn a_path_that_a_shell_of_windows_would_change_is_refused() {
    let home = Home::of(Folder::new().with("$mine/guard.toml", ""));
    home.hook(&["install", CODEX, "--config", "$mine/guard.toml"]).assert_error("a shell would change");
    assert!(!home.folder.path(".codex").exists());
}
