//! What the hook has done lately, for `sig hook status`. It names tools and folders, and holds no argument or result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::store::{Store, cannot_write, open_private, unless_missing};
use crate::guard::Judgement;

const CURRENT: &str = "journal.jsonl";
/// At this size the journal takes the place of the previous one, and a new one begins.
const LARGEST_BYTES: u64 = 64 << 10;
const PREVIOUS: &str = "journal-previous.jsonl";
/// A full disk takes no entry, but it still takes an empty file. Its name is this and the number of the system's error.
const UNWRITTEN: &str = "unwritten-";
const LONGEST_TEXT: usize = 500;

pub struct Journal<'a>(&'a Path);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub time: SystemTime,
    /// Empty if it is not known.
    pub harness: String,
    pub what: What,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    Judged { folder: String, tool: String, judgement: Judgement },
    Failed { cause: String },
}

impl<'a> Journal<'a> {
    pub fn of(store: &'a Store) -> Self {
        Self(&store.folder)
    }

    pub fn note_event(&self, harness: &str) -> anyhow::Result<()> {
        let path = self.heard_path(harness);
        touch(&path).with_context(|| cannot_write(&path))
    }

    pub fn last_event(&self, harness: &str) -> Option<SystemTime> {
        fs::metadata(self.heard_path(harness)).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn add_judgements(&self, harness: &str, folder: &str, judgements: &[(String, Judgement)]) {
        for (tool, judgement) in judgements {
            self.add(harness, What::Judged { folder: shortened(folder), tool: shortened(tool), judgement: *judgement });
        }
    }

    pub fn add_failure(&self, harness: &str, error: &anyhow::Error) {
        self.add(harness, What::Failed { cause: shortened(&format!("{error:#}")) });
    }

    /// All entries, the oldest first.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for name in [PREVIOUS, CURRENT] {
            let text = unless_missing(fs::read(self.0.join(name)))?.unwrap_or_default();
            // A line that was cut off is passed over.
            entries.extend(text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()));
        }
        for file in unless_missing(fs::read_dir(self.0))?.into_iter().flatten() {
            let file = file?;
            if let Some(Ok(code)) = file.file_name().to_string_lossy().strip_prefix(UNWRITTEN).map(str::parse) {
                let cause = format!("{}: {}", cannot_write(self.0), io::Error::from_raw_os_error(code));
                entries.push(Entry {
                    time: file.metadata()?.modified()?,
                    harness: String::new(),
                    what: What::Failed { cause },
                });
            }
        }
        entries.sort_by_key(|entry| entry.time);
        Ok(entries)
    }

    fn add(&self, harness: &str, what: What) {
        let entry = Entry { time: SystemTime::now(), harness: harness.to_owned(), what };
        if let Some(code) = self.append(&entry).err().and_then(|error| error.raw_os_error()) {
            // If even this fails, `status` finds that the folder cannot be written.
            let _ = touch(&self.0.join(format!("{UNWRITTEN}{code}")));
        }
    }

    /// One write to the end of a file needs no lock.
    fn append(&self, entry: &Entry) -> io::Result<()> {
        let path = self.0.join(CURRENT);
        if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > LARGEST_BYTES) {
            unless_missing(fs::rename(&path, self.0.join(PREVIOUS)))?;
        }
        // The line break comes first, so that an entry never joins one that was cut off.
        let line = format!("\n{}", serde_json::to_string(entry)?);
        open_private(&path, File::options().append(true))?.write_all(line.as_bytes())
    }

    fn heard_path(&self, harness: &str) -> PathBuf {
        self.0.join(format!("heard-{harness}"))
    }
}

fn touch(path: &Path) -> io::Result<()> {
    open_private(path, File::options().write(true))?.set_modified(SystemTime::now())
}

fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned()
}
