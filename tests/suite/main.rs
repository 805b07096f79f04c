//! Runs the files under `tests/` through the `rappel` command. docs/testing.md says how to write one.

mod control_flow;
mod execution;
mod random_flow;
mod script;
mod shell;
mod types;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use execution::Expectation;
use libtest_mimic::{Arguments, Trial};
use shell::directives;

fn main() -> io::Result<ExitCode> {
    let mut trials = types::trials();
    trials.extend(control_flow::trials());
    for path in files(Path::new("tests"))? {
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let name = path.strip_prefix("tests").unwrap_or(&path).display().to_string();
        let is_script = !directives(&text, "RUN").is_empty();
        if is_script {
            let (path, text) = (path.clone(), text.clone());
            trials.push(Trial::test(&name, move || script::run(&path, &text)).with_kind("script"));
        }
        if is_program(&path) && (!is_script || !directives(&text, "CALL").is_empty()) {
            let run = move || execution::run(&path, &text, Expectation::InFile);
            trials.push(Trial::test(&name, run).with_kind("execution"));
        }
    }
    if let Some(folder) = env::var_os("RAPPEL_KERNELS") {
        for path in files(Path::new(&folder))?.into_iter().filter(|path| is_program(path)) {
            let (name, text) = (format!("kernels{}", path.display()), fs::read_to_string(&path)?);
            let run = move || execution::run(&path, &text, Expectation::FromInterpreter);
            trials.push(Trial::test(name, run).with_kind("execution"));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "mlir")
}

/// In sorted order, without the folders that hold no tests.
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.ends_with("inputs") || path.ends_with("tests/suite") => {}
            path if path.is_dir() => found.extend(files(&path)?),
            path => found.push(path),
        }
    }
    found.sort();
    Ok(found)
}
