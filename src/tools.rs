//! Finds and runs the outside programs that a target names: its assembler, its linker and its emulator.
//!
//! Their files lie in a `Scratch` folder, or in the cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use lowering::mlir::LLVM_TOOLS;
use tdgen::model::Target;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::failure::{Failure, Result};

/// A folder for the files that pass between tools. It is removed when dropped.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("rappel-").tempdir();
        folder.map(Scratch).map_err(|why| Failure::new(format!("cannot make a temporary folder: {why}")))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|why| Failure::new(format!("cannot write {}: {why}", path.display())))?;
        Ok(path)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.path(name)).map_err(|why| Failure::new(format!("no tool wrote the file `{name}`: {why}")))
    }

    /// Makes the object file `name`.
    pub fn assemble(&self, target: &Target, assembly: &str, name: &str) -> Result<PathBuf> {
        let (source, object) = (self.write(&format!("{name}.s"), assembly.as_bytes())?, self.path(name));
        finish(command(target, "assemble", &target.assemble)?.arg(source).arg("-o").arg(&object))?;
        Ok(object)
    }

    /// Makes the code object `name`.
    pub fn link(&self, target: &Target, assembly: &str, name: &str) -> Result<PathBuf> {
        let (object, linked) = (self.assemble(target, assembly, &format!("{name}.o"))?, self.path(name));
        finish(command(target, "link", &target.link)?.arg(object).arg("-o").arg(&linked))?;
        Ok(linked)
    }
}

/// Where proofs and software drivers are kept between runs.
pub fn cache_folder() -> Option<PathBuf> {
    let stated = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(stated.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("rappel"))
}

/// The command that the `field` of a target states.
pub fn command(target: &Target, field: &str, words: &[String]) -> Result<Command> {
    let Some((program, arguments)) = words.split_first() else {
        return Err(Failure::new(format!("the target `{}` has no `{field}` command", target.name)));
    };
    let mut command = Command::new(locate(program));
    command.args(arguments);
    Ok(command)
}

/// The plain name comes last, because on `PATH` it is often an older LLVM's tool.
fn locate(program: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let versioned = std::env::split_paths(&folders).map(|folder| folder.join(format!("{program}-22")));
    let mut candidates = versioned.chain([Path::new(LLVM_TOOLS).join(program)]);
    candidates.find(|path| !program.contains('/') && path.is_file()).unwrap_or_else(|| program.into())
}

/// Runs a command to its end. What it says matters only if it fails.
pub fn finish(command: &mut Command) -> Result<()> {
    let output = command.stdin(Stdio::null()).output();
    check(command, output)
}

/// Runs a command that shares our output. `None` if it was stopped at the limit.
pub fn status(command: &mut Command, limit: Option<Duration>) -> Result<Option<ExitStatus>> {
    let wait = |mut child: std::process::Child| match limit {
        None => child.wait().map(Some),
        Some(limit) => match child.wait_timeout(limit)? {
            None => child.kill().and_then(|()| child.wait()).map(|_| None),
            ended => Ok(ended),
        },
    };
    command.spawn().and_then(wait).map_err(|why| cannot_start(command, &why))
}

pub fn check(command: &Command, output: std::io::Result<Output>) -> Result<()> {
    let output = output.map_err(|why| cannot_start(command, &why))?;
    if output.status.success() {
        return Ok(());
    }
    let (program, said) = (command.get_program().display(), String::from_utf8_lossy(&output.stderr));
    let said: String = said.lines().take(20).flat_map(|line| ["\n", line]).collect();
    Err(Failure::new(format!("`{program}` failed ({}){said}", output.status)))
}

fn cannot_start(command: &Command, why: &std::io::Error) -> Failure {
    let program = command.get_program().display();
    Failure::new(match why.kind() {
        std::io::ErrorKind::NotFound => format!("`{program}` is not installed, or not on PATH"),
        _ => format!("cannot start `{program}`: {why}"),
    })
}
