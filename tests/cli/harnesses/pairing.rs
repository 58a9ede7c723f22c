//! Which calls belong to a log, and which result belongs to each.

use serde_json::{Value, json};

use super::logs::*;
use super::{of_a_plain_loop, verdicts};
use crate::cli::support::{Folder, audit, counts, lines, story};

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
