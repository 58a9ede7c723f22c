//! Loads a folder of traces: one `.jsonl` file per agent run, at any depth.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Result;

/// One agent run.
pub struct Run {
    pub path: PathBuf,
    pub lines: Vec<Line>,
}

/// A line of a trace.
pub enum Line {
    Call(RecordedCall),
    /// `user` or `compact`.
    Event(String),
}

/// A call, with the result that it got.
#[derive(Deserialize)]
pub struct RecordedCall {
    /// Neighbouring calls with one turn are a round.
    pub turn: Option<u64>,
    pub tool: String,
    #[serde(deserialize_with = "raw_text")]
    pub args: String,
    pub result: Option<String>,
    pub is_error: Option<bool>,
}

impl Run {
    pub fn calls(&self) -> impl Iterator<Item = &RecordedCall> {
        self.lines.iter().filter_map(|line| if let Line::Call(call) = line { Some(call) } else { None })
    }
}

/// The runs in the folder named on the command line, sorted by path.
pub fn from_command_line() -> Result<Vec<Run>> {
    // Cargo adds `--bench`.
    let folder = std::env::args_os().skip(1).find(|argument| argument != "--bench");
    let folder = PathBuf::from(folder.ok_or("name a folder of traces: cargo bench --bench NAME -- CORPUS_DIR")?);
    let mut paths = Vec::new();
    find_traces(&folder, &mut paths).map_err(|error| format!("{}: {error}", folder.display()))?;
    if paths.is_empty() {
        return Err(format!("{} holds no .jsonl trace", folder.display()).into());
    }
    paths.sort();
    paths.into_iter().map(read_run).collect()
}

fn find_traces(folder: &Path, paths: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_traces(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "jsonl") {
            paths.push(path);
        }
    }
    Ok(())
}

fn read_run(path: PathBuf) -> Result<Run> {
    let text = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let lines = lines.map(|(number, line)| read_line(line).map_err(|e| format!("{}:{number}: {e}", path.display())));
    Ok(Run { lines: lines.collect::<std::result::Result<_, _>>()?, path })
}

fn read_line(line: &str) -> serde_json::Result<Line> {
    #[derive(Deserialize)]
    struct Kind {
        event: Option<String>,
    }
    match serde_json::from_str::<Kind>(line)?.event {
        Some(event) => Ok(Line::Event(event)),
        None => serde_json::from_str(line).map(Line::Call),
    }
}

/// Arguments are recorded as a string that holds their text, or as the JSON itself.
fn raw_text<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<String, D::Error> {
    let json = <&RawValue>::deserialize(deserializer)?.get();
    Ok(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
}
