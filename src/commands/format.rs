//! `rappel fmt`: formats descriptions in place, or lists those that are not formatted.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::input::read_file;
use crate::output;

#[derive(clap::Args)]
pub struct Format {
    /// The files to rewrite; `-` formats standard input to standard output
    #[arg(value_name = "FILE.tdl", required = true)]
    files: Vec<PathBuf>,

    /// Changes nothing, and fails if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Format {
    /// A faulty file does not keep the others from being formatted.
    pub fn run(self) -> Result<()> {
        let mut failures: Vec<Failure> = self.files.iter().filter_map(|path| self.format(path).err()).collect();
        let last = failures.pop();
        failures.into_iter().for_each(|failure| _ = failure.report());
        last.map_or(Ok(()), Err)
    }

    fn format(&self, path: &Path) -> Result<()> {
        let name = if path == "-" { "<stdin>".into() } else { path.to_string_lossy() };
        let written = read_file(path)?;
        let formatted = editor::format(&name, &written)?;
        let lines = written.split(|&byte| byte == b'\n').zip(formatted.split('\n'));
        match formatted.as_bytes() == written {
            false if self.check => {
                let line = lines.take_while(|(old, new)| *old == new.as_bytes()).count() + 1;
                Err(Failure::new(format!("{name}:{line}: not formatted; run `rappel fmt` on it")))
            }
            true if self.check || path != "-" => Ok(()),
            _ => output::write(Some(path), formatted.as_bytes()),
        }
    }
}
