//! Logs in gzip and Zstandard, and archives that are not read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use super::support::{Folder, audit, lines, looping, native, progressing};

type Pack = fn(&[u8]) -> Vec<u8>;

const PACKINGS: [(&str, &str, Pack); 2] = [("gzip", "gz", gzip), ("Zstandard", "zst", zstd)];

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn zstd(content: &[u8]) -> Vec<u8> {
    compress_to_vec(content, CompressionLevel::Fastest)
}

fn log() -> Vec<u8> {
    lines(&[progressing(3), looping(10)].concat()).into()
}

fn tar() -> Vec<u8> {
    [&[b'a'; 257][..], b"ustar\x0000", &[0; 247], &log()].concat()
}

#[test]
fn a_compressed_log_gives_the_same_answer() {
    let (log, clean) = (log(), audit(log(), &[]));
    let utf16 = format!("\u{feff}{}", str::from_utf8(&log).unwrap());
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, _, pack) in PACKINGS {
        // A member or a frame may end in the middle of a line, or be empty.
        let pieces = [pack(&log[..100]), pack(b""), pack(&log[100..])].concat();
        for packed in [pack(&log), pack(&utf16), pieces] {
            let output = audit(packed, &[]);
            assert_eq!((output.status, &output.stdout, &*output.stderr), (1, &clean.stdout, ""), "{name}");
        }
    }
    let skippable = b"\x5e\x2a\x4d\x18\x03\0\0\0abc";
    let frames = [&skippable[..], &zstd(&log[..9]), skippable, &zstd(&log[9..]), skippable].concat();
    assert_eq!(audit(frames, &[]).stdout, clean.stdout);
}

/// They were made from the plain file by `gzip -9` and `zstd -19`.
#[test]
fn the_files_of_the_usual_commands_are_read() {
    let clean = audit(include_bytes!("../data/cases/ping-pong.jsonl"), &[]).run();
    assert_eq!(audit(include_bytes!("../data/compressed/ping-pong.jsonl.gz"), &[]).run(), clean);
    assert_eq!(audit(include_bytes!("../data/compressed/ping-pong.jsonl.zst"), &[]).run(), clean);
}

#[test]
fn a_folder_gives_its_compressed_logs() {
    let folder = Folder::new()
        .with("a.jsonl.gz", gzip(&log()))
        .with("b.jsonl.1.GZ", gzip(&log()))
        .with("c.jsonl.zst", zstd(&log()))
        .with("d.json", zstd(&log()))
        .with("manual.1.gz", gzip(b".TH SIG 1"))
        .with("settings.json.zst", zstd(b"{}"));
    let output = folder.sig(&["audit", "--json", "."]);
    assert_eq!(output.files(), ["./a.jsonl.gz", "./b.jsonl.1.GZ", "./c.jsonl.zst", "./d.json"]);
    assert!(output.status == 1 && output.stderr.starts_with("note: skipped 2 files"), "{}", output.stderr);
    folder.sig(&["audit", "--html", "new.jsonl.gz", "."]).assert_error("looks like a log");
}

#[test]
fn data_that_is_cut_anywhere_is_an_error() {
    for (name, extension, pack) in PACKINGS {
        let packed = pack(&log());
        let add = |folder: Folder, cut| folder.with(&format!("{cut}.jsonl.{extension}"), &packed[..cut]);
        let output = (1..packed.len()).fold(Folder::new(), add).sig(&["audit", "--json", "."]);
        let said = output.stderr.matches(&format!("the {name} data is cut off")).count();
        assert_eq!((output.status, &*output.stdout, said), (2, "", packed.len() - 1), "{}", output.stderr);
    }
}

#[test]
fn the_runs_before_a_cut_are_reported() {
    let run = lines(&[json!(progressing(20))]).into_bytes();
    for (name, _, pack) in PACKINGS {
        let output = audit([pack(&run), pack(&run), pack(&run)[..30].to_vec()].concat(), &[]);
        output.assert_error(&format!("-:3: the {name} data is cut off"));
        assert_eq!(output.each("calls"), json!([20, 20]));
    }
}

#[test]
fn a_wrong_checksum_or_other_data_at_the_end_is_an_error() {
    for ((name, _, pack), checksum_from_end) in PACKINGS.into_iter().zip([8, 4]) {
        let mut packed = pack(&log());
        audit([packed.clone(), log()].concat(), &[]).assert_error(&format!("the {name} data cannot be read"));
        let checksum = packed.len() - checksum_from_end;
        packed[checksum] ^= 1;
        let output = audit(packed, &[]);
        output.assert_error(&format!("the {name} data cannot be read"));
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_window_past_the_limit_is_refused() {
    audit(b"\x28\xb5\x2f\xfd\0\xa8\x01\0\0", &[]).assert_error("window of 2048 MiB is over the limit of 128 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_file_that_expands_hugely_is_streamed() {
    for (name, _, pack) in PACKINGS {
        let padding = pack(&[b' '; 1 << 20]).repeat(32);
        let blank = Folder::new().with("log", [padding.clone(), pack(&log())].concat());
        assert_eq!(
            blank.sig_within("-d 16000", &["audit", "--json", "--jobs", "1", "log"]).run()["calls"],
            13,
            "{name}"
        );
        // A value that cannot be held might be a log, so it is not skipped.
        let value = Folder::new().with("a.json", [pack(br#"{"text": ""#), padding].concat());
        value.sig_within("-d 24000", &["audit", "--jobs", "1", "."]).assert_error("a.json:1: out of memory");
    }
}

#[test]
fn other_packings_are_never_skipped_in_silence() {
    let archives = [
        ("a.tar", tar(), "tar"),
        ("a.tar.gz", gzip(&tar()), "tar and then gzip"),
        ("a.gz.zst", zstd(&gzip(&log())), "gzip and then Zstandard"),
        ("a.zip", b"PK\x03\x04".into(), "zip"),
    ];
    let folder = Folder::new().with("calm.jsonl", lines(&progressing(1)));
    let folder = archives.iter().fold(folder, |folder, (name, content, _)| folder.with(name, content));
    let found = folder.sig(&["audit", "."]);
    assert_eq!(found.status, 0);
    for (name, _, packing) in archives {
        assert!(
            found.stderr.contains(&native(&format!("warning: ./{name}: skipped: it is an archive"))),
            "{}",
            found.stderr
        );
        folder.sig(&["audit", name]).assert_error(&format!("{name}: it is packed with {packing}; unpack it"));
    }

    // These are logs by their names.
    let folder = folder.with("b.jsonl.xz", b"\xfd7zXZ\0").with("b.jsonl.br", b"\x1b\x03\0").with("c.jsonl", "BZh91AY");
    let output = folder.sig(&["audit", "."]);
    for cause in ["b.jsonl.xz: it is packed with xz", "b.jsonl.br:1: not JSON", "c.jsonl: it is packed with bzip2"] {
        output.assert_error(cause);
    }
}
