//! What a file's name and place say about it.

use std::ffi::OsStr;
use std::path::Path;

use uuid::Uuid;

use super::Skip;

pub const LOG_EXTENSIONS: [&str; 4] = ["json", "jsonl", "ndjson", "traj"];
/// Any such file may be a log, because rotation gives names such as `run.jsonl.1.gz`.
const UNPACKED_EXTENSIONS: [&str; 4] = ["gz", "gzip", "zst", "zstd"];
const ARCHIVE_EXTENSIONS: [&str; 22] = [
    "7z", "br", "bz2", "cab", "cpio", "lz", "lz4", "lzma", "lzo", "rar", "snappy", "sz", "tar", "tbz", "tbz2", "tgz",
    "txz", "tzst", "xz", "z", "zip", "zlib",
];

/// Why a file in a folder need not be opened, or `None` if it may be a log.
pub fn skip(path: &Path) -> Option<Skip> {
    match () {
        () if is_bookkeeping(path) => Some(Skip::Bookkeeping),
        () if looks_like_log(path) => None,
        () if says_archive(path) => Some(Skip::Archive),
        () => Some(Skip::OtherName),
    }
}

pub fn looks_like_log(path: &Path) -> bool {
    says_json(path) || has_extension(path, &UNPACKED_EXTENSIONS)
}

/// Whether the name has a log's extension, perhaps before that of a compressor.
pub fn says_json(path: &Path) -> bool {
    has_extension(unpacked_name(path), &LOG_EXTENSIONS)
}

/// Whether the name ends in `.json`, which settings and caches share with logs.
pub fn says_document(path: &Path) -> bool {
    has_extension(unpacked_name(path), &["json"])
}

/// Whether the name ends as that of an archive does, or of a compressed file that cannot be read.
pub fn says_archive(path: &Path) -> bool {
    has_extension(path, &ARCHIVE_EXTENSIONS)
}

/// Hidden files and installed packages are not the user's runs, though a package's tests may have logs.
pub fn is_out_of_sight(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

fn unpacked_name(path: &Path) -> &Path {
    let is_packed = has_extension(path, &UNPACKED_EXTENSIONS) || says_archive(path);
    path.file_stem().filter(|_| is_packed).map_or(path, Path::new)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// These files may hold whatever a model or a tool wrote, or part of a log, so their content could pass for a log's.
fn is_bookkeeping(path: &Path) -> bool {
    let mut names = path.iter().rev().map(|name| name.to_str().unwrap_or_default());
    let [name, folder, above] = std::array::from_fn(|_| names.next().unwrap_or_default());
    match (folder, name) {
        // Claude Code has these.
        (_, "sessions-index.json") => true,
        _ if name.ends_with(".meta.json") => true,
        ("tool-results", _) => Uuid::try_parse(above).is_ok(),
        ("workflows", _) => name.starts_with("wf_") && name.ends_with(".json"),
        (_, "journal.jsonl") => above == "workflows",
        // Gemini CLI saves the conversation so far before each edit. The whole of it is in `chats`.
        ("checkpoints", _) => path.parent().is_some_and(|folder| folder.with_file_name("chats").is_dir()),
        _ => false,
    }
}
