//! Tells a build system which files an output was made from, as a rule that Make and Ninja read.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::files_read;

#[derive(clap::Args)]
pub struct Depfile {
    /// Also writes, for Make or Ninja, which files `OUT` was made from
    #[arg(long, value_name = "FILE.d", requires = "output")]
    depfile: Option<PathBuf>,
}

impl Depfile {
    /// Each included file also gets an empty rule, so that Make goes on once it is deleted.
    pub fn write(&self, output: Option<&Path>) -> Result<()> {
        let (Some(path), Some(output)) = (&self.depfile, output) else { return Ok(()) };
        let sources = files_read::all().iter().map(|source| escaped(source)).collect::<Result<Vec<_>>>()?;
        let mut text = [&escaped(output)?[..], b":"].concat();
        sources.iter().for_each(|source| text.extend([b" ", &source[..]].concat()));
        text.push(b'\n');
        sources.iter().skip(1).for_each(|source| text.extend([&source[..], b":\n"].concat()));
        super::write(Some(path), &text)
    }
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' | b'\r' | b'\t' => return Err(Failure::new(format!("a depfile cannot name {path:?}"))),
            b'$' => text.push(b'$'),
            b'#' | b':' => text.push(b'\\'),
            // The backslashes right before a space are doubled.
            b' ' => text.extend(vec![b'\\'; 1 + text.iter().rev().take_while(|&&it| it == b'\\').count()]),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
