//! Files as people have them, damaged files, and folders.

use serde_json::{Value, json};

use super::support::{Folder, audit, counts, lines, looping, no_such_file, progressing};

fn sample() -> Vec<Value> {
    let call = json!({"tool": "grüß", "args": {"to": ["🌍", 1.5]}, "result": {"said": "héllo"}, "is_error": false});
    [progressing(3), vec![call; 10]].concat()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_answer() {
    let (values, text) = (sample(), lines(&sample()));
    let variants = [
        ("BOM", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16LE", utf16(&text, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&text, u16::to_be_bytes)),
        ("joined files with BOMs", format!("\u{feff}{}", text.replace('\n', "\n\u{feff}")).into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("blank lines", format!("\n{}", text.replace('\n', "\n \t\n\n")).into()),
        ("no last line break", text.trim_end().into()),
        ("pretty values", values.iter().map(|value| format!("{value:#}\n")).collect::<String>().into()),
        ("array", json!(values).to_string().into()),
        ("pretty array", format!("{:#}\n", json!(values)).into()),
        ("escapes", text.replace('ü', r"\u00fc").replace('🌍', r"\ud83c\udf0d").into()),
    ];
    let clean = audit(&text, &[]);
    assert_eq!(clean.status, 1);
    for (name, bytes) in variants {
        let output = audit(bytes, &[]);
        assert_eq!((output.status, &output.stdout, &*output.stderr), (1, &clean.stdout, ""), "{name}");
    }
}

#[test]
fn lone_surrogates_are_text_like_any_other() {
    let line = |result| format!("{{\"tool\":\"t\",\"args\":\"\\udc00\",\"result\":{result}}}\n");
    assert_eq!(audit(line(r#""cut \ud83d""#).repeat(10), &[]).status, 1);
    assert_eq!(audit(line(r#"{"\ud83d":"\ud83d"}"#).repeat(10), &[]).status, 1);
}

#[test]
fn a_value_may_be_longer_than_any_buffer() {
    let mut log = progressing(3);
    log[1]["result"] = json!("é\n".repeat(400_000));
    assert_eq!(counts(&audit(lines(&log), &[]).run()), [3, 3, 3]);
}

#[test]
fn a_buffer_may_end_anywhere_in_a_value() {
    let line = concat!('\u{feff}', r#"{"event":"user","x":[-1.5e+3,"é\u00e9",null]}"#);
    let folder = (0..line.len())
        .fold(Folder::new(), |folder, cut| folder.with(&format!("{cut}.jsonl"), " ".repeat((64 << 10) - cut) + line));
    let output = folder.sig(&["audit", "--json", "."]);
    assert_eq!((output.runs().len(), &*output.stderr), (line.len(), ""));
}

#[test]
fn a_last_line_cut_anywhere_is_a_warning() {
    let last = r#"{"tool":"é","args":"\u00e9\n","time_ms":-1.5e3,"result":[null,-2.5E+3],"is_error":true}"#.as_bytes();
    for length in 1..last.len() {
        let output = audit([lines(&progressing(2)).as_bytes(), &last[..length]].concat(), &[]);
        assert_eq!((output.status, &*output.stderr), (0, "warning: -:3: the last line is cut off, and was left out\n"));
        assert_eq!(output.run()["calls"], 2);
    }
}

#[test]
fn other_damage_names_its_file_and_line_and_spares_other_files() {
    let damages: [(&[u8], &str); 10] = [
        (b"{\"tool\": \"t\", \"result\": \"a\tb\"}", "control character"),
        (br#"{"tool": "t", "result": "cut"#, "not JSON"),
        (br#"{"tool": "t", "cost": NaN}"#, r#"not JSON: expected value, near: {"tool": "t", "cost": NaN}"#),
        (b"{\"tool\": \"t\", \"result\": \"caf\xe9\"}", "not UTF-8"),
        (br#"{"args": "{}"}"#, r#"needs a "tool""#),
        (br#"{"event": "lunch"}"#, "lunch"),
        (br#"{"tool": 7}"#, "expected a string"),
        (br#"{"tool": "t", "effect": "magic"}"#, "magic"),
        (b"42", "expected a call or an event"),
        (b"[]", "expected a call or an event"),
    ];
    let good = lines(&progressing(2));
    for (damage, cause) in damages {
        let bad = [good.as_bytes(), b"\n", damage, b"\n", good.as_bytes()].concat();
        let folder = Folder::new().with("bad.jsonl", bad).with("loop.jsonl", lines(&looping(10)));
        let output = folder.sig(&["audit", "--json", "bad.jsonl", "loop.jsonl"]);
        output.assert_error("error: bad.jsonl:4: ");
        output.assert_error(cause);
        assert_eq!(output.each("file"), json!(["loop.jsonl"]));
    }
}

#[test]
fn damage_is_found_at_either_end() {
    let good = lines(&progressing(2));
    audit(format!("{{\"title\": 1}}\n{good}"), &[]).assert_error("-:1: a line of a trace needs");
    audit(format!("{good}{{\n\"tool\":\n"), &[]).assert_error("-:3: the input ends inside the value");
    audit("[\n{\"tool\": \"t\"}", &[]).assert_error("-:2: the array is never closed");
    audit("[{\"tool\": \"t\"}\n{\"tool\": \"t\"}]", &[]).assert_error("-:2: not JSON: expected `,` or `]`");
}

#[test]
fn nothing_is_never_reported_as_zero_calls() {
    for log in ["", " \n", "[]", r#"{"messages": []}"#, r#"{"messages": [{"role": "us"#] {
        let output = audit(log, &[]);
        output.assert_error("nothing to audit");
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_round_past_the_limit_is_refused() {
    let log = "{\"turn\":0,\"tool\":\"t\"}\n".repeat(sig::limits::MAX_ROUND_CALLS + 1);
    audit(log, &[]).assert_error("-:100001: one round is over the limit of 100000 calls");
}

#[test]
fn a_folder_gives_its_logs_in_the_order_of_their_names() {
    let log = lines(&progressing(1));
    let logs = ["logs/b.jsonl", "logs/a/z.JSON", "logs/c.ndjson", "first.log"];
    let others = ["logs/notes.txt", "logs/.git/x.json", "logs/agent-1.meta.json"];
    let folder = logs.iter().fold(Folder::new(), |folder, name| folder.with(name, &log));
    let folder = others.iter().fold(folder, |folder, name| folder.with(name, "no log"));
    let output = folder.sig(&["audit", "--json", "first.log", "logs"]);
    assert_eq!(output.files(), ["first.log", "logs/a/z.JSON", "logs/b.jsonl", "logs/c.ndjson"]);
    assert_eq!(output.status, 0);
}

#[test]
fn missing_files_and_folders_without_logs_are_errors() {
    let folder = Folder::new().with("docs/notes.txt", "").with("a.jsonl", lines(&progressing(1)));
    let output = folder.sig(&["audit", "--json", "gone.jsonl", "docs", "a.jsonl"]);
    output.assert_error(&no_such_file("gone.jsonl"));
    output.assert_error("docs: the folder holds no file that ends in .json");
    assert_eq!(output.each("file"), json!(["a.jsonl"]));
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let add =
        |folder: Folder, index: usize| folder.with(&format!("{index:03}.jsonl"), lines(&looping(1 + index * 7 % 23)));
    let folder = (0..300).fold(Folder::new(), add);
    for flags in [&["--json"][..], &["--top", "40"]] {
        let on = |jobs| folder.sig(&[&["audit", ".", "--jobs", jobs], flags].concat()).stdout;
        assert!(on("1").lines().count() > 200);
        assert_eq!(on("1"), on("4"));
    }
}
