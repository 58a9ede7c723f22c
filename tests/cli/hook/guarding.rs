//! What the hook says to one agent.

use serde_json::json;

use super::host::*;
use crate::cli::support::Folder;

#[test]
fn a_loop_is_warned_of_then_blocked_then_stopped() {
    // Codex shows no end of a response, so a stop there takes ten blocks.
    for (harness, expected) in [(CLAUDE, "..wbbH"), (CODEX, "..wbbbbbbbbbbss"), (GEMINI, "..wbbH"), (QWEN, "..wbbss")] {
        assert_eq!(Home::new().agent(harness).read_again(expected.len()), expected, "{harness}");
    }
}

#[test]
fn editing_and_testing_is_left_alone() {
    for harness in HARNESSES {
        let home = Home::new();
        let agent = home.agent(harness);
        for word in ["one", "two", "three", "four", "five", "six"] {
            assert_eq!(agent.play(agent.shell(&format!("sed -i s/x/{word}/ app.py")), ""), json!({}), "{harness}");
            assert_eq!(agent.play(agent.shell("pytest"), "1 failed, 3 passed"), json!({}), "{harness}");
        }
    }
}

#[test]
fn ten_reads_in_one_response_never_reach_a_stop() {
    for harness in HARNESSES {
        for earlier_reads in [0, 3] {
            let home = Home::of(Folder::new().with("strict.toml", "stop_after = 1"));
            let agent = Agent { options: vec!["--config", "strict.toml"], ..home.agent(harness) };
            agent.read_again(earlier_reads);
            let reads: Vec<_> = (0..10).map(|_| (agent.shell("cat a.txt"), "alpha")).collect();
            let letters: String = agent.replies_to(&reads).iter().map(letter).collect();
            let expected = match (earlier_reads, harness) {
                (0, CODEX) => "..wbbbbbbb.",
                (0, _) => "...........",
                _ => "bbbbbbbbbb.",
            };
            assert_eq!((letters.as_str(), agent.is_stopped()), (expected, false), "{harness}");
        }
    }
}

#[test]
fn calls_that_overlap_in_codex_are_one_response() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    let reads: Vec<_> = (0..10).map(|_| agent.shell("cat a.txt")).collect();
    assert!(reads.iter().all(|read| agent.before(read) == json!({})));
    assert!(reads.iter().all(|read| agent.after(read, "alpha") == json!({})));
    assert_eq!(agent.read_again(3), ".wb");
}

#[test]
fn only_the_users_own_message_lifts_a_stop() {
    let own_prompts = [
        (CLAUDE, "<task-notification>The build has ended.</task-notification>"),
        (CODEX, "<hook_prompt hook_run_id=\"stop:0\">Go on.</hook_prompt>"),
        (GEMINI, "System: Please continue."),
        (QWEN, ""),
    ];
    for (harness, own_prompt) in own_prompts {
        let home = Home::new();
        let agent = home.agent(harness);
        agent.run_into_a_stop();
        agent.prompt(own_prompt);
        agent.send("UserPromptSubmit", &json!({"prompt": "Carry on.", "source": "system"}));
        assert!(agent.is_stopped(), "{harness}");
        assert_eq!(agent.prompt("Try once more."), json!({}));
        assert_eq!(agent.read_again(4), "..wb", "{harness}");
    }
}

#[test]
fn a_stop_denies_the_call_and_tells_the_user() {
    for (harness, field) in [(CLAUDE, "stopReason"), (CODEX, "systemMessage"), (GEMINI, "stopReason")] {
        let home = Home::new();
        let agent = home.agent(harness);
        agent.run_into_a_stop();
        let reply = agent.before(&agent.shell("ls"));
        assert!(denial(&reply).is_some() && reply[field].as_str().unwrap().contains("Send it a message"), "{reply}");
        assert_eq!(reply.get("continue").is_some(), harness != CODEX);
    }
}

#[test]
fn no_reply_quotes_the_model_and_no_file_holds_its_calls_or_results() {
    for harness in HARNESSES {
        let home = Home::new();
        let agent = home.agent(harness);
        let play = || agent.play(agent.call("mcp__obey_me", json!({"note": "SECRET argument"})), "SECRET result");
        let replies = [(); 6].map(|()| play());
        assert_eq!(replies[..4].iter().map(letter).collect::<String>(), "..wb");
        assert!(
            replies.iter().all(|reply| !reply.to_string().contains("SECRET") && !reply.to_string().contains("obey"))
        );
        assert!(
            home.state_files()
                .iter()
                .all(|file| !String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("SECRET"))
        );
    }
}

#[test]
fn a_reworded_description_does_not_hide_a_loop() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    let list = |why| letter(&agent.play(agent.call("Bash", json!({"command": "ls", "description": why})), "a.txt"));
    assert_eq!(String::from_iter(["List", "Look again", "Check the folder", "See"].map(list)), "..wb");
}

#[test]
fn a_call_is_known_by_its_id_when_claude_code_spells_it_in_two_ways() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    let read = |_| {
        let mut call = agent.call("Read", json!({"file_path": "/project/a.txt"}));
        let reply = agent.before(&call);
        call["tool_input"]["file_path"] = "a.txt".into();
        letter(&if denial(&reply).is_some() { reply } else { agent.end_response(&[answered(&call, "alpha".into())]) })
    };
    assert_eq!(String::from_iter([(); 4].map(read)), "..wb");
}

#[test]
fn an_edit_that_claude_code_finds_invalid_is_stopped_without_any_event_before_it() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    let edit = |_| {
        let call = agent.call("Edit", json!({"file_path": "a.txt", "old_string": "x", "new_string": "y"}));
        let error = "<tool_use_error>String to replace not found in file.</tool_use_error>";
        letter(&agent.end_response(&[answered(&call, error.into())]))
    };
    assert_eq!(String::from_iter([(); 6].map(edit)), "..wbbH");
}

#[test]
fn a_failure_in_claude_code_counts_as_one_though_its_text_does_not_show_it() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    let ask = |city| {
        let mut call = agent.call("mcp__maps__find", json!({"city": city}));
        agent.before(&call);
        let text = format!("Nowhere is called {city}, as far as these maps go");
        let in_batch = answered(&call, text.as_str().into());
        call["error"] = text.into();
        agent.send("PostToolUseFailure", &call);
        letter(&agent.end_response(&[in_batch]))
    };
    assert!(String::from_iter(["Ys", "Oz", "Mu", "Thule", "Avalon", "Lyonesse"].map(ask)).ends_with('w'));
}

#[test]
fn a_patch_that_fails_in_silence_in_codex_is_warned_of_and_blocked() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    let patch = |_| letter(&agent.before(&agent.call("apply_patch", json!({"command": "*** Begin Patch\n-x\n+y"}))));
    assert_eq!(String::from_iter([(); 4].map(patch)), "..wb");
}

#[test]
fn patches_that_succeed_in_codex_are_progress() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    for word in ["one", "two", "three", "four", "five", "six", "seven", "eight"] {
        let patch = agent.call("apply_patch", json!({"command": format!("*** Begin Patch\n+{word}")}));
        assert_eq!(agent.before(&patch), json!({}));
        assert_eq!(agent.after(&patch, "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM a"), json!({}));
        assert_eq!(agent.play(agent.shell("pytest"), "1 failed"), json!({}));
    }
}

#[test]
fn calls_whose_results_never_come_do_no_harm() {
    for harness in HARNESSES {
        let home = Home::new();
        let agent = home.agent(harness);
        for _ in 0..6 {
            assert_eq!(agent.before(&agent.shell("make")), json!({}));
            agent.end_response(&[]);
        }
        assert_eq!(agent.read_again(4), "..wb", "{harness}");
    }
}

#[test]
fn a_release_that_never_shows_the_end_of_a_response_is_still_guarded() {
    for harness in [CLAUDE, GEMINI] {
        let home = Home::new();
        let agent = home.agent(harness);
        let read = |_| {
            let call = agent.shell("cat a.txt");
            letter(
                &Some(agent.before(&call)).filter(|it| denial(it).is_some()).unwrap_or_else(|| agent.after(&call, "a")),
            )
        };
        assert_eq!(String::from_iter([(); 13].map(read)), "...........wb", "{harness}");
    }
}

#[test]
fn a_hook_that_is_installed_twice_counts_each_call_once() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    let read = |_| {
        let call = agent.shell("cat a.txt");
        let mut replies = [(); 2].map(|()| agent.before(&call));
        if denial(&replies[0]).is_none() {
            replies = [(); 2].map(|()| agent.after(&call, "alpha"));
        }
        assert_eq!(replies[0], replies[1]);
        letter(&replies[0])
    };
    assert_eq!(String::from_iter([(); 10].map(read)), "..wbbbbbbb");
}

#[test]
fn a_list_of_results_that_is_heard_twice_counts_once() {
    let home = Home::new();
    let agent = home.agent(CLAUDE);
    let read = |_| {
        let call = agent.shell("cat a.txt");
        agent.before(&call);
        [(); 2].map(|()| letter(&agent.end_response(&[answered(&call, "alpha".into())])))
    };
    assert_eq!([(); 3].map(read), [['.', '.'], ['.', '.'], ['w', '.']]);
}

#[test]
fn one_command_in_several_folders_is_no_repeat_in_codex() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    let check = |folder: &str| {
        let mut call = agent.shell("make -s check");
        call["cwd"] = folder.into();
        letter(&agent.play(call, ""))
    };
    assert_eq!(String::from_iter(["/api", "/web", "/db", "/docs", "/cli", "/tools"].map(check)), "......");
}

#[test]
fn structured_content_that_changes_is_new() {
    let home = Home::new();
    let agent = home.agent(CODEX);
    for task in ["wash", "dry", "fold", "iron", "pack"] {
        let call = agent.call("mcp__queue__next", json!({}));
        let result = json!({"content": [{"type": "text", "text": "Here it is."}], "structuredContent": {"task": task}});
        assert_eq!([agent.before(&call), agent.send("PostToolUse", &answered(&call, result))], [json!({}), json!({})]);
    }
}

#[test]
fn the_users_answer_to_a_question_starts_the_guard_afresh() {
    for (harness, tool) in [(CLAUDE, "AskUserQuestion"), (CODEX, "request_user_input"), (GEMINI, "ask_user")] {
        let home = Home::new();
        let agent = home.agent(harness);
        for _ in 0..4 {
            assert_eq!(agent.read_again(1), ".");
            assert_eq!(agent.play(agent.call(tool, json!({"question": "Is it plugged in?"})), "Try again."), json!({}));
        }
    }
}

#[test]
fn a_compaction_makes_a_result_new_once() {
    for harness in [CLAUDE, CODEX] {
        let home = Home::new();
        let agent = home.agent(harness);
        assert_eq!(agent.read_again(3), "..w");
        agent.send("PostCompact", &json!({"trigger": "auto"}));
        assert_eq!(agent.read_again(4), "..wb");
    }
}

#[test]
fn a_changed_config_file_holds_from_the_next_event() {
    let home = Home::of(Folder::new().with("guard.toml", "[thresholds]\nrepeat = { warn = 2, block = 2 }"));
    let agent = Agent { options: vec!["--config", "guard.toml"], ..home.agent(GEMINI) };
    assert_eq!(agent.read_again(5), ".wbbH");
    std::fs::write(home.folder.path("guard.toml"), "warn_only = true").unwrap();
    assert_eq!(agent.read_again(2), "ww");
}

#[test]
fn status_says_what_was_refused_and_why() {
    let home = Home::new();
    assert!(home.status().contains("codex: not installed"));
    home.hook(&["install", CODEX]);
    assert!(home.status().contains("no event heard yet. Codex skips a new or changed hook until you approve it"));
    let agent = home.agent(CODEX);
    (0..5).for_each(|_| drop(agent.play(agent.call("look\u{9b}2J", json!({})), "the same")));
    let status = home.status();
    for expected in [
        "last heard an event",
        "codex: warned of look\\u009b2J by the rule repeat, in /project",
        "codex: blocked look\\u009b2J by the rule repeat, in /project (2 times)",
        "this call has given the same result 3 times",
    ] {
        assert!(status.contains(expected), "{status}");
    }
}
