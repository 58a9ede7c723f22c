//! Which parts of a result are volatile.

use sig::{ErrorKind, GuardOptions, ToolResult};

use super::agent::*;

fn same_result(options: &GuardOptions, a: &str, b: &str) -> bool {
    Agent::with(options.clone()).play([a, b, a].map(|text| shell("make", ToolResult::ok(text)))) == "..w"
}

/// Checks texts in which `«a|b»` stands for two values, at several places in the scanner's 64-byte blocks.
#[track_caller]
fn assert_masked(masked: bool, texts: &[&str]) {
    for text in texts {
        let pick = |side: usize| -> String {
            let pieces = text.split(['«', '»']).enumerate();
            pieces.map(|(n, piece)| if n % 2 == 1 { piece.split('|').nth(side).unwrap() } else { piece }).collect()
        };
        for indent in (0..64).step_by(3) {
            let [a, b] = [0, 1].map(|side| format!("{}\n{}", "#".repeat(64 + indent), pick(side)));
            assert_eq!(same_result(&GuardOptions::default(), &a, &b), masked, "{text} after {indent} bytes");
        }
    }
}

#[test]
fn timestamps_are_masked() {
    assert_masked(
        true,
        &[
            "at «2024-05-20T23:59:59.123Z|2024-05-21T00:00:01Z» ok",
            "«2024/05/20 06:00:00,120|2024/05/20 06:00:01,450» INFO up",
            "«9:59:59|10:00:00» up",
            "Date: Mon, 20 May 2024 «06:00:00|06:00:07» GMT",
            "backup-«20240520T060000Z|20240520T060107Z».tar",
            "[«1716200000.25|1716200003.5»] up",
            r#"{"timestamp": «1716200000|1716200009», "created_at":«1716200000123|1716200009456»}"#,
            r#"{"stdout":"a\n«06:00:00|06:00:07» b"}"#,
        ],
    );
}

#[test]
fn durations_are_masked() {
    assert_masked(
        true,
        &[
            "17 passed in «0.31s|12.05s»",
            "took «950ms|1.2 seconds».",
            "real\t«0m0.003s|1h2m3s»",
            "done in «2m 30s|3m 1s»",
            "«12µs|340ns» per call",
            r#"{"durationMs": «31|1207», "elapsed":«0.5|2», "wall_time_s": «1|2»}"#,
            r#"{"text":"{\"latency_ms\": «31|32»}"}"#,
        ],
    );
}

#[test]
fn process_ids_and_addresses_are_masked() {
    assert_masked(
        true,
        &[
            "started, PID «981|1004»",
            r#"{"pid":«4100|4113», "processId": «7|8»}"#,
            "Killed process «4100|4113»",
            "sshd[«4021|4022»]: closed",
            "<Cart object at «0x7f2746fcf950|0x74b5f56ca160»>",
            "fault at «0x7ffd12a4|0x7ffd99b0», goroutine «0xc000123456|0xc000fedcba»",
            "java.lang.Object@«1b6d3586|f2a0b8e»",
            "from 127.0.0.1:«54321|40112»",
        ],
    );
}

#[test]
fn request_chunk_and_message_ids_are_masked() {
    assert_masked(
        true,
        &[
            "Chunk ID: «52e6b4|abcdef»\nok",
            "X-Request-Id: «a1-b2|Zz9»",
            r#"{"requestId":"«abc|def»","message_id": «900|901», "trace_id": "«00ab|77cd»"}"#,
            r#"{"body":"{\"request_id\": \"«abc|def»\"}"}"#,
            "overloaded («req_011CVx8Hq2|req_zzTop77abc»)",
            "job «123e4567-e89b-12d3-a456-426614174000|fedcbaab-1c2d-4e5f-8a9b-0c1d2e3f4a5b» failed",
        ],
    );
}

#[test]
fn other_numbers_count() {
    assert_masked(
        false,
        &[
            "«3|2» failed, 17 passed in 0.31s",
            "progress «41|42»%",
            "due «2024-05-20|2024-05-21» at 10:30",
            "main.c:«12|13»:10:44: warning",
            "   «12|13»\tlet x = 1;",
            r#"{"id": «900|901»}"#,
            r#"{"user_id": «7|8»}"#,
            r#"{"items": «7|8»}"#,
            r#"{"timeout": «30|60»}"#,
            "valid: «1|2»",
            "epoch «1|2»",
            "«5|6» steps",
            "«5|6»m of cable",
            "commit «52e6b4a1|651327ff»",
            "crc «0xdeadbeef|0xfeedface»",
            "listening on localhost:«8080|8081»",
            r#"{"stdout":"request id:\n«first|second»"}"#,
        ],
    );
}

#[test]
fn ids_count_where_they_are_the_content() {
    let uuid = |n: usize| format!("{n:08x}-e89b-12d3-a456-426614174000\n");
    let message = |n: usize| format!("{{\"message_id\": \"m{n}\"}}\n");
    let pages = |size: usize, item: &dyn Fn(usize) -> String| {
        let page = |page: usize| (size * page..size * (page + 1)).map(item).collect::<String>();
        Agent::new().play((0..12).map(|n| step("next", "{}", ToolResult::ok(page(n)))))
    };
    assert_quiet(&(pages(1, &uuid) + &pages(5, &uuid) + &pages(10, &message)));
}

#[test]
fn the_host_can_add_masks() {
    let mut options = GuardOptions::default();
    let (a, b) = ("attempt 1 (cached)\nnonce=ab\nfailed", "attempt 22\nnonce=cd\nfailed");
    assert!(!same_result(&options, a, b));
    options.masks = [r"attempt \d+", r" \(cached\)", "^nonce=.*$"].map(String::from).into();
    assert!(same_result(&options, a, b));
    assert!(same_result(&options, "in 1s", "in 2s"));
    assert!(!same_result(&options, "attempt 1 failed", "attempt 2 passed"));
}

#[test]
fn a_bad_mask_is_an_error_that_names_it() {
    let mut options = GuardOptions::default();
    options.masks = vec!["fine".into(), "(open".into()];
    let error = context(options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(error.message().contains("mask 1") && error.message().contains("unclosed group"), "{error}");
}
