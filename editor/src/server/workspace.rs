//! The files as the editor has them, and the root that each belongs to.
//!
//! A file that is only included means nothing alone, so it is compiled as a part of the dialect that includes it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tdgen::authoring::{MAX_FILE_SIZE, decode, links};
use tdgen::{FileSystem, Sources};
use walkdir::WalkDir;

use super::{Change, uri};

/// How many files and folders of the workspace are looked at for one that includes another.
const MAX_ENTRIES: usize = 20_000;
/// How many folders above a file are looked in, whatever the workspace is.
const MAX_ANCESTORS: usize = 4;

pub struct Workspace {
    disk: FileSystem,
    folders: Vec<PathBuf>,
    /// By canonical path.
    pub open: BTreeMap<PathBuf, OpenFile>,
}

pub struct OpenFile {
    /// As the editor spells it.
    pub uri: String,
    pub version: Option<i64>,
    pub text: String,
}

impl Sources for Workspace {
    fn shipped(&self) -> Vec<(&str, &str)> {
        self.disk.shipped()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.open.get(&self.canonical(path)) {
            Some(file) => Ok(file.text.clone().into_bytes()),
            // A pipe or a device, such as the server's own input, might never end.
            None if !path.metadata()?.is_file() => Err(io::ErrorKind::InvalidInput.into()),
            None => self.disk.read(path, limit),
        }
    }

    /// A file that is not saved yet still has a folder.
    fn canonical(&self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()).filter(|_| !path.exists()) {
            Some((folder, name)) => self.disk.canonical(folder).join(name),
            None => self.disk.canonical(path),
        }
    }
}

impl Workspace {
    pub fn new(disk: FileSystem, folders: Vec<PathBuf>) -> Workspace {
        Workspace { disk, folders, open: BTreeMap::new() }
    }

    pub fn path(&self, uri: &str) -> PathBuf {
        uri::to_path(uri).map_or_else(|| Path::new("/").join(uri.replace('/', "%2F")), |path| self.canonical(&path))
    }

    pub fn uri(&self, path: &Path) -> String {
        let path = self.canonical(path);
        self.open.get(&path).map_or_else(|| uri::from_path(&path), |file| file.uri.clone())
    }

    pub fn open(&mut self, uri: String, version: Option<i64>, text: String) {
        self.open.insert(self.path(&uri), OpenFile { uri, version, text });
    }

    pub fn change(&mut self, uri: &str, version: Option<i64>, changes: Vec<Change>) {
        let path = self.path(uri);
        let Some(file) = self.open.get_mut(&path) else { return };
        file.version = version;
        for Change { range, text } in changes {
            file.text.replace_range(range.map_or(0..file.text.len(), |range| range.bytes(&file.text)), &text);
        }
    }

    pub fn close(&mut self, uri: &str) {
        self.open.remove(&self.path(uri));
    }

    /// As the front end sees it.
    pub fn text(&self, path: &Path) -> Option<String> {
        decode(&self.read(path, MAX_FILE_SIZE + 1).ok()?).ok()
    }

    /// The nearest file that opens a dialect and includes this one, directly or not. Without one, the file itself.
    pub fn root_of(&self, path: &Path) -> PathBuf {
        let mut reached = vec![path.to_owned()];
        let mut at = 0;
        while let Some(file) = reached.get(at).cloned() {
            if self.opens_dialect(&file) {
                return file;
            }
            let is_new = |other: &PathBuf| !reached.contains(other);
            // The whole workspace is searched only if need be.
            let mut includers = self.includers(&file, self.nearby(&file).filter(is_new));
            if includers.is_empty() {
                includers = self.includers(&file, self.in_folders().filter(is_new));
            }
            reached.extend(includers);
            at += 1;
        }
        path.to_owned()
    }

    fn opens_dialect(&self, path: &Path) -> bool {
        self.text(path).is_some_and(|text| text.contains("dialect") && links(&text).is_root)
    }

    fn includers(&self, file: &Path, candidates: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let includes = |candidate: &PathBuf| {
            let Some(text) = self.text(candidate).filter(|text| text.contains(&*name)) else { return false };
            links(&text).includes.iter().any(|it| self.canonical(&candidate.with_file_name(it)) == file)
        };
        candidates.unique().filter(includes).collect()
    }

    fn nearby(&self, file: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = file.ancestors().skip(1).take(MAX_ANCESTORS);
        self.open.keys().cloned().chain(folders.flat_map(|folder| self.descriptions_in(folder, 1)))
    }

    fn in_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().flat_map(|folder| self.descriptions_in(folder, usize::MAX))
    }

    fn descriptions_in(&self, folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
        let is_searched = |entry: &walkdir::DirEntry| {
            let is_cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_cache()
        };
        let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_searched);
        let paths = entries.take(MAX_ENTRIES).flatten().map(walkdir::DirEntry::into_path);
        paths.filter(|path| path.extension().is_some_and(|it| it == "tdl")).map(|path| self.canonical(&path))
    }
}
