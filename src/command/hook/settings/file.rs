//! Reads a user's settings file, and replaces it in one step.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context as _, ensure};

use crate::command::hook::store::unless_missing;

const MAX_BYTES: u64 = 16 << 20;

/// A file that is missing is empty.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    if let Some(file) = unless_missing(File::open(path))? {
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of {} MiB", MAX_BYTES >> 20);
    String::from_utf8(bytes).ok().context("it is not saved as UTF-8, which is what the harness reads")
}

/// The file keeps its permissions. If it is a link, as into a folder of dotfiles, it stays one.
pub fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let target = unless_missing(fs::canonicalize(path))?;
    ensure!(target.is_some() || !path.is_symlink(), "it is a link to a file that does not exist");
    let target = target.as_deref().unwrap_or(path);
    let folder = target.parent().context("it is not a file")?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    if let Some(metadata) = unless_missing(fs::metadata(target))? {
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}
