//! Tests in the style of LLVM's lit: each `// RUN:` line is a shell command that must succeed.

use std::path::Path;

use libtest_mimic::Failed;

use crate::shell::{self, directives, quoted};
use crate::targets;

pub fn run(path: &Path, text: &str) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let folder = path.parent().unwrap_or(path);
    let substitutions = [("%s", quoted(path)), ("%S", quoted(folder)), ("%t", quoted(&scratch.path().join("t")))];
    let substitute =
        |piece: &str| substitutions.iter().fold(piece.to_owned(), |line, (name, to)| line.replace(name, to));
    for line in directives(text, "RUN") {
        shell::run(&line.split("%%").map(substitute).collect::<Vec<_>>().join("%"))?;
    }
    targets::validate_modules(scratch.path())
}
