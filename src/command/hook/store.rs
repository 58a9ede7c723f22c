//! The files that carry the guard from one event's process to the next.
//!
//! A session has a lock, and a file for each of its agents. Their names are digests, so no id can lead out of the folder.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, anyhow, ensure};
use etcetera::BaseStrategy;

/// A hook waits this long for the others of its session. It is well within the harness's own timeout.
const LOCK_DEADLINE: Duration = Duration::from_secs(3);
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_SESSIONS: usize = 1000;
const LOCK: &str = "lock";

pub struct Store {
    pub folder: PathBuf,
}

/// The files of one session, locked for as long as this lives. The system frees the lock if the process is killed.
pub struct SessionFiles {
    folder: PathBuf,
    session: String,
    _lock: File,
}

pub fn digest(name: &str) -> u64 {
    twox_hash::XxHash3_64::oneshot(name.as_bytes())
}

impl Store {
    pub fn locate() -> anyhow::Result<Self> {
        let base = match std::env::var_os("LIBSIG_STATE_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => {
                let user =
                    etcetera::choose_base_strategy().context("set LIBSIG_STATE_DIR to a folder for the state")?;
                user.state_dir().unwrap_or_else(|| user.cache_dir()).join("libsig")
            }
        };
        Ok(Self { folder: base.join("hook") })
    }

    pub fn lock_session(&self, harness: &str, id: &str) -> anyhow::Result<SessionFiles> {
        let (folder, session) = (self.folder.join("sessions"), format!("{harness}-{:016x}", digest(id)));
        let path = folder.join(format!("{session}.{LOCK}"));
        let is_new = !path.exists();
        let file = open_private(&path, File::options().write(true)).with_context(|| cannot_write(&path))?;
        if is_new {
            // Another hook may be pruning too, and what stays is tried again with the next session.
            let _ = prune(&folder);
        }
        Ok(SessionFiles {
            _lock: lock(file).with_context(|| format!("cannot lock {}", path.display()))?,
            folder,
            session,
        })
    }
}

impl SessionFiles {
    pub fn read(&self, name: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(mut content) = unless_missing(fs::read(self.path(name)))? else { return Ok(None) };
        let saved_checksum = content.split_off(content.len().saturating_sub(size_of::<u64>()));
        ensure!(saved_checksum == checksum(&content), "its checksum is wrong");
        Ok(Some(content))
    }

    /// A process that is killed at any point leaves the old content or the new one. Nothing waits for the disk, so a
    /// loss of power may leave neither, which the checksum shows.
    pub fn write(&self, name: &str, mut content: Vec<u8>) -> anyhow::Result<()> {
        let (draft, path) = (self.path("draft"), self.path(name));
        content.extend(checksum(&content));
        let written = open_private(&draft, File::options().write(true))
            .and_then(|mut file| file.write_all(&content).and_then(|()| file.set_len(content.len() as u64)))
            .and_then(|()| put_in_place(&draft, &path));
        written.with_context(|| cannot_write(&path))
    }

    pub fn remove(&self, name: &str) -> anyhow::Result<()> {
        let path = self.path(name);
        unless_missing(fs::remove_file(&path)).map(drop).with_context(|| format!("cannot remove {}", path.display()))
    }

    pub fn remove_all(&self) -> anyhow::Result<()> {
        for file in fs::read_dir(&self.folder)? {
            match file?.file_name().to_string_lossy().split_once('.') {
                Some((session, name)) if session == self.session && name != LOCK => self.remove(name)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{}.{name}", self.session))
    }
}

/// Opens a file that only the user can read, and makes it and its folders if they are missing.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        options.mode(0o600);
        folders.mode(0o700);
    }
    match unless_missing(options.create(true).open(path))? {
        Some(file) => Ok(file),
        None => folders.recursive(true).create(path.parent().unwrap_or(path)).and_then(|()| options.open(path)),
    }
}

pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn checksum(content: &[u8]) -> [u8; 8] {
    twox_hash::XxHash3_64::oneshot(content).to_le_bytes()
}

fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    // Renaming over a file makes ext4 start writing it out, which would be a fifth of an event's time.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    fs::rename(draft, path)
}

fn lock(file: File) -> anyhow::Result<File> {
    match file.try_lock() {
        Ok(()) => return Ok(file),
        Err(TryLockError::Error(error)) => return Err(error.into()),
        Err(TryLockError::WouldBlock) => {}
    }
    // The system's wait has no deadline, so a thread waits, and is left behind if the time runs out.
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(file.lock().map(|()| file)))?;
    let timed_out = |_| anyhow!("another hook has held it for {} seconds", LOCK_DEADLINE.as_secs());
    Ok(receiver.recv_timeout(LOCK_DEADLINE).map_err(timed_out)??)
}

/// Removes the sessions that have been idle for long, and the oldest ones if there are too many.
fn prune(folder: &Path) -> io::Result<()> {
    let mut sessions: HashMap<String, Vec<(SystemTime, PathBuf)>> = HashMap::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        if let Some((session, _)) = file.file_name().to_string_lossy().split_once('.')
            && let Some(metadata) = unless_missing(file.metadata())?
        {
            sessions.entry(session.to_owned()).or_default().push((metadata.modified()?, file.path()));
        }
    }
    let idle_time =
        |files: &[(SystemTime, PathBuf)]| files.iter().map(|(time, _)| time.elapsed().unwrap_or_default()).min();
    let mut sessions: Vec<_> = sessions.into_values().map(|files| (idle_time(&files), files)).collect();
    sessions.sort_unstable();
    for (newer_sessions, (idle_time, files)) in sessions.into_iter().enumerate() {
        if newer_sessions >= MOST_SESSIONS || idle_time > Some(KEPT_FOR) {
            files.iter().try_for_each(|(_, path)| unless_missing(fs::remove_file(path)).map(drop))?;
        }
    }
    Ok(())
}
