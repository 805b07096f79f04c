//! Writes a command's result, to standard output or to a file that is never left half written.

mod depfile;

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub use self::depfile::Depfile;
use crate::failure::{Failure, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// No path, or `-`, is standard output. A reader that has gone away is no fault.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let path = path.filter(|&path| path != "-" && path != "/dev/stdout");
    let written = match path {
        Some(path) => write_file(path, bytes),
        None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
    };
    match (written, path) {
        (Ok(()), _) => Ok(()),
        (Err(why), _) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        (Err(why), Some(path)) => Err(Failure::new(format!("cannot write {}: {why}", path.display()))),
        (Err(why), None) => Err(Failure::new(format!("cannot write to standard output: {why}"))),
    }
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|why| Failure::new(format!("cannot make {}: {why}", path.display())))
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        Err(why) if why.kind() != io::ErrorKind::NotFound => return Err(why),
        existing => existing.ok(),
    };
    // A rename would put a plain file in place of a device or a pipe, or take a file from under its other writers.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) || is_descriptor(path) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let path = links(path).last().unwrap_or_else(|| path.to_owned());
    // The library's errors would name the temporary file.
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix(".rappel-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder(&path));
    let mut file = file.map_err(|why| fs::metadata(folder(&path)).err().unwrap_or_else(|| why.kind().into()))?;
    if let Some(existing) = existing {
        // Some file systems have no permissions to set.
        _ = file.as_file().set_permissions(Permissions::from_mode(existing.permissions().mode() & 0o777));
    }
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Whether it stands for something that a process has open, as `/dev/stderr` and `/dev/fd/3` do.
pub fn is_descriptor(path: &Path) -> bool {
    let is_table = |folder: PathBuf| folder.starts_with("/proc") && folder.ends_with("fd");
    links(path).any(|link| fs::canonicalize(folder(&link)).is_ok_and(is_table))
}

/// The path, and where each symbolic link leads from there. The last need not exist.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|&folder| folder != "").unwrap_or(Path::new("."))
}
