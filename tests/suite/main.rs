//! Runs the files under `tests/` through the `rappel` command. docs/testing.md says how to write one.

mod execution;
mod openmp;
mod script;
mod shell;
mod signatures;
mod targets;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use execution::Expectation;
use libtest_mimic::{Arguments, Trial};
use shell::directives;

fn main() -> io::Result<ExitCode> {
    let mut trials = signatures::trials();
    trials.extend(openmp::trials());
    for path in files(Path::new("tests"))? {
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let name = path.strip_prefix("tests").unwrap_or(&path).display().to_string();
        let is_script = !directives(&text, "RUN").is_empty();
        if is_script {
            let (path, text) = (path.clone(), text.clone());
            trials.push(Trial::test(&name, move || script::run(&path, &text)).with_kind("script"));
        }
        if is_program(&path) && (!is_script || !directives(&text, "CALL").is_empty()) {
            trials.extend(executions(&name, &path, &text, targets::of(&text), Expectation::InFile));
            if let Some(chip) = targets::chip_for(&name, &text) {
                let run = move || execution::run_briefly(&path, &text, chip);
                trials.push(Trial::test(format!("{name}@{chip}"), run).with_kind("execution"));
            }
        }
    }
    if let Some(folder) = env::var_os("RAPPEL_KERNELS") {
        let chosen = env::var("RAPPEL_TARGETS").ok();
        for path in files(Path::new(&folder))?.into_iter().filter(|path| is_program(path)) {
            let (name, text) = (format!("kernels{}", path.display()), fs::read_to_string(&path)?);
            let is_gpu = text.contains("known_block_size") && directives(&text, "TARGET").is_empty();
            let names = chosen.as_deref().or(is_gpu.then_some("gpus"));
            let targets = names.map_or_else(|| targets::of(&text), targets::named);
            trials.extend(executions(&name, &path, &text, targets, Expectation::FromInterpreter));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// One for each target.
fn executions(name: &str, path: &Path, text: &str, targets: Vec<String>, expectation: Expectation) -> Vec<Trial> {
    let trial = |target: &String| {
        let name = if targets.len() == 1 { name.into() } else { format!("{name}@{target}") };
        let (path, text, target) = (path.to_owned(), text.to_owned(), target.clone());
        Trial::test(name, move || execution::run_on(&path, &text, &target, expectation)).with_kind("execution")
    };
    targets.iter().map(trial).collect()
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
