//! Where the compiler gets its text. This is the only file of the front end that touches the disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most bytes in one file of a description.
pub const MAX_FILE_SIZE: usize = 4 << 20;

/// The file that opens a dialect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// A dialect that ships with Rappel, by its name.
    Shipped(String),
    File(PathBuf),
}

impl Root {
    /// Reads a command-line argument. A bare word is a shipped name, and anything else a path.
    pub fn from_argument(argument: &str) -> Root {
        match !argument.is_empty() && argument.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            true => Root::Shipped(argument.to_owned()),
            false => Root::File(argument.into()),
        }
    }
}

pub trait Sources: Sync {
    /// Each shipped file's path, such as `core/core.tdl`, with its text.
    fn shipped(&self) -> Vec<(&str, &str)>;

    /// The bytes of a user's file. It may stop after `limit` of them.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// One spelling for all the paths of a file.
    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// The shipped files, held in memory, and the user's files on disk.
#[derive(Clone, Debug, Default)]
pub struct FileSystem {
    pub shipped: Vec<(String, String)>,
}

impl FileSystem {
    /// Ships the `.tdl` files under `folder`, which has a folder for each dialect.
    pub fn with_shipped_folder(folder: impl AsRef<Path>) -> io::Result<FileSystem> {
        let mut shipped = Vec::new();
        let mut pending = vec![(folder.as_ref().to_owned(), String::new())];
        while let Some((folder, prefix)) = pending.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if entry.file_type()?.is_dir() {
                    pending.push((entry.path(), name + "/"));
                } else if name.ends_with(".tdl") {
                    shipped.push((name, fs::read_to_string(entry.path())?));
                }
            }
        }
        shipped.sort();
        Ok(FileSystem { shipped })
    }
}

impl Sources for FileSystem {
    fn shipped(&self) -> Vec<(&str, &str)> {
        self.shipped.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

/// The text of a file, without what differs between editors, or why it has none.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > MAX_FILE_SIZE {
        return Err(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20));
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("it is UTF-16; save it as UTF-8".to_owned());
    }
    let line_at = |end: usize| bytes[..end].split(|&byte| byte == b'\n').count();
    let text = str::from_utf8(bytes)
        .map_err(|error| format!("line {} is not UTF-8; save the file as UTF-8", line_at(error.valid_up_to())))?;
    if let Some(at) = text.find('\0') {
        return Err(format!("line {} has a NUL byte", line_at(at)));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

/// The names of the shipped dialects: each `NAME` with a file `NAME/NAME.tdl`.
pub fn shipped_dialects(sources: &dyn Sources) -> Vec<&str> {
    let paths = sources.shipped().into_iter().filter_map(|(path, _)| path.strip_suffix(".tdl")?.split_once('/'));
    paths.filter(|(folder, stem)| folder == stem).map(|(folder, _)| folder).collect()
}
