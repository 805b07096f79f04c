//! Saves a folder that repeats this run anywhere: a copy of each file that was read, and a script with the command.
//!
//! The copies lie under `files/` at their absolute paths, so that relative paths and includes still lead to them.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use itertools::Itertools;

use super::INPUT;
use crate::{files_read, output};

/// Gives the path of the script.
pub fn save() -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("rappel-fault-").tempdir()?.keep();
    let (start, files) = (env::current_dir()?, files_read::all());
    let copy_of = |path: &Path| Path::new("files").join(without_root(&start.join(path)));
    fs::create_dir_all(folder.join(copy_of(&start)))?;
    for file in &files {
        let copy = folder.join(copy_of(file));
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(file, copy)?;
    }
    let piped = INPUT.get().filter(|(name, _)| name == "<stdin>" || !files.contains(&name.into()));
    piped.map_or(Ok(()), |(_, bytes)| fs::write(folder.join("input"), bytes))?;
    let inside = |path: &Path| format!("\"$here\"/{}", quoted(&path.to_string_lossy()));
    let argument = |word: String| {
        let (option, value) = word.split_at(word.find('=').filter(|_| word.starts_with("--")).map_or(0, |at| at + 1));
        match Path::new(value) {
            _ if piped.is_some_and(|(name, _)| name == value) => "-".into(),
            path if files.iter().any(|file| file == path) => format!("{option}{}", inside(&copy_of(path))),
            path if path.is_absolute() && !output::is_descriptor(path) && is_written(path) => {
                format!("{option}{}", inside(Path::new(path.file_name().unwrap_or_default())))
            }
            _ => quoted(&word),
        }
    };
    let arguments = env::args_os().skip(1).map(|word| argument(word.to_string_lossy().into_owned())).join(" ");
    let script = format!(
        "# Repeats an internal error of Rappel {}.\nhere=$(cd \"$(dirname \"$0\")\" && pwd)\ncd {} || exit\n\
         exec \"${{RAPPEL:-rappel}}\" {arguments}{}\n",
        env!("CARGO_PKG_VERSION"),
        inside(&copy_of(&start)),
        if piped.is_some() { " <\"$here\"/input" } else { "" },
    );
    fs::write(folder.join("run.sh"), script)?;
    Ok(folder.join("run.sh"))
}

/// A path that was not read is an output, which the script must not write over.
fn is_written(path: &Path) -> bool {
    path.is_file() || !path.exists()
}

/// Also without `..`, so that it cannot lead out of the folder.
fn without_root(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut inner, component| {
        match component {
            Component::Normal(name) => inner.push(name),
            Component::ParentDir => _ = inner.pop(),
            _ => {}
        }
        inner
    })
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
