//! Walks folders, and takes each file once however many paths lead to it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};
use walkdir::WalkDir;

use super::names::{self, LOG_EXTENSIONS};
use super::{Input, Kind, STANDARD_INPUT, Skip};

/// A file stands for itself, and a folder for the files below it, sorted by name.
pub fn expand(paths: &[PathBuf]) -> Vec<Input> {
    let mut walk = Walk::default();
    for (argument, path) in paths.iter().enumerate() {
        walk.add_argument(argument, path);
    }
    // Links come last, so that a run is reported as `run1/log.jsonl` and not as `latest/log.jsonl`.
    while let Some((argument, link)) = walk.links.pop_front() {
        walk.add_link(argument, link);
    }
    for (argument, path) in paths.iter().enumerate() {
        if !walk.fruitful.contains(&argument) {
            let problem = format!("the folder holds no file that ends in .{}", LOG_EXTENSIONS.join(", ."));
            walk.push(argument, path.clone(), 0, Kind::Unreadable(problem));
        }
    }
    walk.inputs.sort_by(|(one, first), (other, second)| (one, &first.path).cmp(&(other, &second.path)));
    walk.inputs.into_iter().map(|(_, input)| input).collect()
}

/// An `argument` is the index of the path on the command line that led to something.
#[derive(Default)]
struct Walk {
    inputs: Vec<(usize, Input)>,
    links: VecDeque<(usize, PathBuf)>,
    /// The place in `inputs` of each file that will be read.
    files: HashMap<FileId, usize>,
    folders: HashSet<FileId>,
    /// The arguments that led to something to read, or to a folder that another argument covers.
    fruitful: HashSet<usize>,
    has_standard_input: bool,
}

impl Walk {
    fn add_argument(&mut self, argument: usize, path: &Path) {
        if path == Path::new(STANDARD_INPUT) {
            self.fruitful.insert(argument);
            if !std::mem::replace(&mut self.has_standard_input, true) {
                self.push(argument, path.to_owned(), 0, Kind::Named);
            }
            return;
        }
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => self.add_folder(argument, path),
            Ok(metadata) => self.add_once(argument, path.to_owned(), metadata.len(), Kind::Named),
            Err(error) => self.push(argument, path.to_owned(), 0, Kind::Unreadable(error.to_string())),
        }
    }

    fn add_link(&mut self, argument: usize, link: PathBuf) {
        match link.metadata() {
            Ok(metadata) if metadata.is_dir() => self.add_folder(argument, &link),
            Err(error) if error.kind() != io::ErrorKind::PermissionDenied => {
                self.push(argument, link, 0, Kind::Skipped(Skip::Dangling));
            }
            metadata => self.add_file(argument, link, metadata),
        }
    }

    fn add_folder(&mut self, argument: usize, folder: &Path) {
        let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
        let mut entries = walk.filter_entry(|entry| entry.depth() == 0 || !names::is_out_of_sight(entry.file_name()));
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {
                    if get_file_id(entry.path()).is_ok_and(|id| !self.folders.insert(id)) {
                        self.fruitful.insert(argument);
                        if entry.depth() == 0 {
                            return;
                        }
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) if entry.path_is_symlink() => self.links.push_back((argument, entry.into_path())),
                Ok(entry) => self.add_file(argument, entry.path().to_owned(), entry.path().metadata()),
                Err(error) => {
                    let kind = error.io_error().map_or(Kind::Skipped(Skip::Dangling), kind_of_failure);
                    self.push(argument, error.path().unwrap_or(folder).to_owned(), 0, kind);
                }
            }
        }
    }

    fn add_file(&mut self, argument: usize, path: PathBuf, metadata: io::Result<Metadata>) {
        match (names::skip(&path), metadata) {
            (Some(skip), _) => self.push(argument, path, 0, Kind::Skipped(skip)),
            (None, Ok(metadata)) if metadata.is_file() => self.add_once(argument, path, metadata.len(), Kind::Found),
            (None, Ok(_)) => self.push(argument, path, 0, Kind::Skipped(Skip::NoFile)),
            (None, Err(error)) => self.push(argument, path, 0, kind_of_failure(&error)),
        }
    }

    fn add_once(&mut self, argument: usize, path: PathBuf, bytes: u64, kind: Kind) {
        self.fruitful.insert(argument);
        match get_file_id(&path).map(|id| self.files.entry(id)) {
            Ok(Entry::Occupied(earlier)) => {
                if let Kind::Named = kind {
                    self.inputs[*earlier.get()].1.kind = kind;
                }
                return;
            }
            Ok(Entry::Vacant(place)) => _ = place.insert(self.inputs.len()),
            // If it cannot be opened either, that will say why.
            Err(_) => {}
        }
        self.push(argument, path, bytes, kind);
    }

    fn push(&mut self, argument: usize, path: PathBuf, bytes: u64, kind: Kind) {
        if let Kind::Unreadable(_) = kind {
            self.fruitful.insert(argument);
        }
        self.inputs.push((argument, Input { path, bytes, kind }));
    }
}

/// What has gone since its folder was listed is no error.
fn kind_of_failure(error: &io::Error) -> Kind {
    match error.kind() {
        io::ErrorKind::NotFound => Kind::Skipped(Skip::Dangling),
        _ => Kind::Unreadable(error.to_string()),
    }
}
