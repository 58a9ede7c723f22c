//! Loops in which no two calls or results are equal, and the honest work that looks like each of them.

use serde_json::json;
use sig::{Effect, Rule, ToolResult, Verdict};

use super::agent::*;

#[track_caller]
fn assert_catches(step: impl Fn(usize) -> Step, rule: Rule, marks: &str) {
    let mut agent = Agent::new();
    assert_eq!(agent.play((0..marks.len()).map(step)), marks);
    assert_eq!(agent.first(Verdict::Warn), Some(rule));
}

#[track_caller]
fn assert_left_alone(step: impl Fn(usize) -> Step) {
    assert_quiet(&Agent::new().play((0..30).map(step)));
}

fn token(n: usize) -> String {
    format!("{:016x}", (n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

#[test]
fn a_nonce_does_not_hide_an_equal_result() {
    let wrapped = |n| ToolResult::ok(format!("<outside id=\"{0}\">\n{LISTING}\n</outside id=\"{0}\">", token(n)));
    assert_catches(|n| shell("ls", wrapped(n)), Rule::SameContent, "....wwwwBBS");
    let error = |n| ToolResult::error(format!("no such page (ref {})", token(n)));
    assert_catches(|n| step("fetch", "{}", error(n)), Rule::SameContent, "....wwwwBBS");

    let marked =
        |n| format!("data in ID\n<ID>{LISTING}</ID>").replace("ID", &format!("{n:08x}-e89b-12d3-a456-426614174000"));
    assert_catches(|n| shell("ls", ToolResult::ok(marked(n))), Rule::Repeat, "..wBBS");

    assert_left_alone(|n| step("next_job", "{}", ToolResult::ok(token(n))));
    let page = |n: usize| (8 * n..8 * n + 8).map(|n| format!("commit {}\n", token(n))).collect::<String>();
    assert_left_alone(|n| step("next_page", "{}", ToolResult::ok(page(n))));
}

#[test]
fn nor_does_a_footer_that_counts() {
    let footers: [fn(usize) -> String; 3] = [
        |n| format!("[step {n} of 50]"),
        |n| format!("Tokens used: {} of 200000", 1000 + 731 * n),
        |n| format!("# Current cost\n${n}.25"),
    ];
    for footer in footers {
        let listing = |n| shell("ls", ToolResult::ok(format!("{LISTING}\n\n{}", footer(n))));
        assert_catches(listing, Rule::SameContent, "....wwwwBBS");
    }
    assert_left_alone(|n| shell("cat status", ToolResult::ok(format!("{LISTING}\ncopied {} rows", 731 * n))));
}

#[test]
fn nor_does_another_order_of_the_hits() {
    let hits = |n: usize| {
        let mut names = vec!["berth", "cargo", "crane", "draft", "ferry", "keel", "quay"];
        names.rotate_left(n % 7);
        names.swap(0, n / 7);
        let hit = |(rank, name)| json!({ "title": format!("Notes on {name} fees"), "rank": rank });
        json!({ "hits": names.into_iter().enumerate().map(hit).collect::<Vec<_>>() })
    };
    assert_catches(|n| step("search", "{}", ToolResult::ok(format!("{:#}", hits(n)))), Rule::SameContent, "...wwwwBBS");
    assert_catches(|n| step("search", "{}", ToolResult::ok(hits(n).to_string())), Rule::SameContent, "....wwwwBBS");

    let numbered = |n| {
        let line = |hit: &serde_json::Value| format!("{}. {}\n", hit["rank"], hit["title"]);
        hits(n)["hits"].as_array().unwrap().iter().map(line).collect::<String>()
    };
    assert_catches(|n| step("search", "{}", ToolResult::ok(numbered(n))), Rule::SameContent, "....wwwwBBS");

    assert_left_alone(|n| step("dismiss_first", "{}", ToolResult::ok(lines(n..40))));
    let board = |n: usize| (0..32).map(|row| if row == n { "#..@..#\n" } else { "#.....#\n" }).collect::<String>();
    assert_left_alone(|n| step("act", "[2]", ToolResult::ok(board(n))));
}

#[test]
fn a_note_about_the_range_does_not_hide_a_reread() {
    let frames: [fn(usize, usize, String) -> String; 3] = [
        |from, to, text| format!("{text}\n(Lines {from}-{to} of 300. Go on with offset={to}.)"),
        |from, to, text| format!("({from} more lines above)\n{text}({} more lines below)", 300 - to),
        |from, _, text| format!("Chunk ID: c{from}\nWall time: 0.{from} seconds\nOutput:\n{text}"),
    ];
    for frame in frames {
        let view = |from, to| step("view", format!("[{from},{to}]"), ToolResult::ok(frame(from, to, lines(from..to))));
        assert_catches(|n| if n == 0 { view(0, 300) } else { view(9 * n, 9 * n + 20) }, Rule::Reread, ".....wwwwwwB");
        assert_left_alone(|n| view(9 * n, 9 * n + 20));
    }
    let sweep = |n: usize| ToolResult::ok(format!("{LISTING}\naccuracy 0.{}", 37 * n));
    assert_left_alone(|n| shell(&format!("train --seed {n}"), sweep(n)));
}

#[test]
fn counters_that_move_by_themselves_get_a_warning() {
    let thought = "I must pick the most specific tool, and then check the amended clause.";
    let think = |n: usize| {
        let result = json!({ "number": n, "history": n }).to_string();
        step("think", json!({ "thought": thought, "number": n }).to_string(), ToolResult::ok(result))
    };
    assert_catches(think, Rule::Counting, ".......wwwwwwwwwwwwwwwww");
    assert_catches(
        |n| step("pop", "{}", ToolResult::ok(format!("did job {n}"))),
        Rule::Counting,
        ".......wwwwwwwwwwww",
    );

    assert_left_alone(|n| think(n).with(Effect::Write));
    assert_left_alone(|n| step("close", format!(r#"{{"issue": {n}}}"#), ToolResult::ok(format!("Closed {n}."))));
    assert_left_alone(|n| step("price", "{}", ToolResult::ok(format!("{} cents", 1000 + 37 * n))));
}

#[test]
fn a_counter_or_a_no_op_that_changes_nothing_is_refused() {
    let marks = ".......wwwwwBBS";
    let done = || ToolResult::ok("ok");
    assert_catches(|n| step("sync", format!(r#"{{"attempt": {n}}}"#), done()), Rule::Counting, marks);
    assert_catches(|n| step("sync", format!(r#"{{"nonce": "{}"}}"#, token(n)), done()), Rule::Counting, marks);
    let only_warned = format!(".......{}", "w".repeat(20));
    assert_catches(|n| step("approve", format!(r#"{{"request_id": {n}}}"#), done()), Rule::Counting, &only_warned);
    assert_catches(|n| shell(&format!("ci retry {n}"), done()), Rule::Counting, &only_warned);
    assert_catches(|n| shell(&format!("sync{}", " && true".repeat(n + 1)), done()), Rule::Counting, marks);
    let create = |n: usize| step("create_event", r#"{"name": "lunch"}"#, ToolResult::ok(format!("{}", 300 + n)));
    assert_catches(create, Rule::Counting, marks);

    assert_left_alone(|n| step("delete", format!(r#"{{"id": "{}"}}"#, token(n)), done()));
    let mut agent = Agent::new();
    agent.play((0..12).map(|n| step("sync", format!(r#"{{"attempt": {n}}}"#), done())));
    assert_eq!(agent.play([step("sync", r#"{"force": true}"#, done())]), ".");
}

#[test]
fn a_number_that_may_name_a_thing_is_never_refused() {
    for (tool, args) in [
        ("close", r#"{"pull_request_number": 3N}"#),
        ("approve", r#"{"mergeRequestId": 3N}"#),
        ("approve_request", r#"{"request_id": "7f3a9cN"}"#),
        ("complete_step", r#"{"step": N}"#),
        ("add_reaction", r#"{"name": "eyes", "timestamp": "17162000N.000200"}"#),
        ("cherry_pick", r#"{"revision": "7f3a9cN"}"#),
    ] {
        let work = |n: usize| step(tool, args.replace('N', &n.to_string()), ToolResult::ok("ok"));
        let marks = Agent::new().play((0..30).map(work));
        assert!(!marks.contains('B'), "{tool}: {marks}");
    }
}

#[test]
fn nor_are_the_same_words_in_another_order() {
    let pins = |n: usize| json!({ "pins": (0..6).map(|pin| (n + 1) >> pin & 1).collect::<Vec<_>>() }).to_string();
    let marks = Agent::new().play((0..30).map(|n| step("set_pins", pins(n), ToolResult::ok("ok"))));
    assert!(!marks.contains('B'), "{marks}");
}

#[test]
fn commands_that_only_print_their_own_words_are_refused_and_no_others() {
    let commands: [fn(usize) -> String; 3] =
        [|n| format!("echo k{n}"), |n| format!("printf 'ping {n}\\n'"), |n| format!("print(\"step {n}\")")];
    for command in commands {
        assert_catches(|n| shell(&command(n), ToolResult::ok(format!("k{n}"))), Rule::Echo, "......wwwwwwwBBS");
    }
    assert_left_alone(|n| shell(&format!("echo k{n} >> keys"), ToolResult::ok("")));
    assert_left_alone(|n| shell(&format!("echo start\ndocker start web{n}"), ToolResult::ok(format!("web{n}"))));
    assert_left_alone(|n| shell(&format!("echo $KEY{n}"), ToolResult::ok(token(n))));
}

#[test]
fn a_call_that_prints_and_does_more_is_no_echo() {
    let run = |args: serde_json::Value, n| step("run", args.to_string(), ToolResult::ok(format!("k{n}")));
    assert_left_alone(|n| run(json!({ "commands": ["echo next", format!("make part{n}")] }), n));
    assert_left_alone(|n| run(json!({ "code": format!("print({} / 7)", 1000 + 37 * n) }), n));
    assert_left_alone(|n| run(json!({ "code": format!("print('k{n}' in table)") }), n));
    let stub = |n| json!({ "path": format!("hook{n}.sh"), "script": "echo skipped" }).to_string();
    assert_left_alone(|n| step("write_file", stub(n), ToolResult::ok("ok")));

    let in_a_shell = |n| run(json!({ "command": ["/bin/bash", "-lc", format!("echo k{n}")] }), n);
    assert_catches(in_a_shell, Rule::Echo, "......wwwwwwwBBS");
}

#[test]
fn reworded_searches_that_find_nothing_are_warned_of_and_never_refused() {
    let query = |n: usize| format!("fund list format {}", token(n).replace(|c: char| c.is_ascii_digit(), "x"));
    let answers: [fn(&str) -> String; 4] = [
        |query| format!("The search for \"{query}\" found nothing."),
        |_| "No good result was found".into(),
        |query| json!({ "query": query, "hits": [], "took_ms": 4 }).to_string(),
        |_| String::new(),
    ];
    for answer in answers {
        let search =
            |n| step("web_search", json!({ "query": query(n) }).to_string(), ToolResult::ok(answer(&query(n))));
        assert_catches(search, Rule::EmptySearches, &format!(".......{}", "w".repeat(30)));
    }
    assert_left_alone(|n| step("search", json!({ "name": token(n) }).to_string(), ToolResult::ok("[]")));
}

/// Plays twelve laps with a compaction after each, and gives the marks of each lap.
fn laps<const CALLS: usize>(lap: impl Fn(usize) -> [Step; CALLS]) -> Vec<String> {
    let mut agent = Agent::new();
    let play = |number| {
        let marks = agent.play(lap(number));
        agent.context.note_compaction();
        agent.context = sig::Context::restore(agent.context.snapshot().unwrap()).unwrap();
        marks
    };
    (0..12).map(play).collect()
}

#[test]
fn the_same_reads_after_each_compaction_are_a_loop() {
    assert_eq!(laps(|_| [0, 1, 2].map(read))[..8], ["...", "...", "...", "www", "www", "www", "wBB", "SSS"]);
    let with_one_new_read = laps(|lap| [0, 1, 2, 3 + lap].map(read));
    assert_eq!(with_one_new_read[11], "www.");

    assert_quiet(&laps(|lap| [read(0), read(1), read(2), edit(lap)]).concat());
    assert_quiet(&laps(|lap| [0, 1 + lap].map(read)).concat());
}

#[test]
fn a_wait_that_shows_something_new_is_no_compaction_loop() {
    let watch = |lap: usize| shell("sleep 600; tail train.log", read(1 + lap).result);
    assert_quiet(&laps(|lap| [read(0), watch(lap)]).concat());
    assert!(laps(|_| [read(0), watch(0)]).concat().contains('B'));
}
