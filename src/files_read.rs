//! Which of the user's files this run has read, for a depfile or a reproducer.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use indexmap::IndexSet;
use tdgen::{FileSystem, Sources};

static PATHS: LazyLock<Mutex<IndexSet<PathBuf>>> = LazyLock::new(Mutex::default);

pub fn record(path: &Path) {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
}

/// As they were named, in the order of their first reading. Pipes and standard input are left out.
pub fn all() -> Vec<PathBuf> {
    let paths = PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_lasting = |path: &&PathBuf| *path != "-" && path.is_file() && !crate::output::is_descriptor(path);
    paths.iter().filter(is_lasting).cloned().collect()
}

/// Records the files of a description.
pub struct Recorded(pub FileSystem);

impl Sources for Recorded {
    fn shipped(&self) -> Vec<(&str, &str)> {
        self.0.shipped()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        record(path);
        self.0.read(path, limit)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.0.canonical(path)
    }
}
