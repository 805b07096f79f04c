//! Tests that run a program: in the interpreter after the stages, and on the target's machine.
//!
//! Each printed stage must also pass `mlir-opt`, and compile from there to the same assembly or module.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use libtest_mimic::Failed;

use crate::shell::{self, directives, quoted};
use crate::targets;

const STAGES: [&str; 8] = ["import", "simplify", "legalize", "structure", "select", "schedule", "allocate", "finalize"];

#[derive(Clone, Copy)]
pub enum Expectation {
    /// The `.expected` file beside the program.
    InFile,
    FromInterpreter,
}

struct Test {
    input: String,
    /// The target, and then any further dialects.
    descriptions: Vec<String>,
    /// Those that say what to compile for.
    options: String,
    calls: Vec<String>,
    scratch: tempfile::TempDir,
}

pub fn run_on(path: &Path, text: &str, target: &str, expectation: Expectation) -> Result<(), Failed> {
    let test = Test::new(path, text, target)?;
    let expected = test.outputs("eval", &test.input)?;
    if let Expectation::InFile = expectation {
        compare_with_file(&path.with_extension("expected"), &expected)?;
    }
    let code = test.code(&test.input, "")?;
    targets::validate_modules(test.scratch.path())?;
    for stage in stages_for(path, target, expectation) {
        test.check_stage(stage, &expected, &code)?;
    }
    compare("the output of `run`", &test.outputs("run", &test.input)?, &expected)
}

/// To save time, a test of the suite takes every other stage. Its name and target decide which.
fn stages_for(path: &Path, target: &str, expectation: Expectation) -> impl Iterator<Item = &'static str> {
    let takes_all = matches!(expectation, Expectation::FromInterpreter) || env::var_os("RAPPEL_EVERY_STAGE").is_some();
    let parity = format!("{}{target}", path.display()).bytes().map(usize::from).sum::<usize>() % 2;
    // Without registers, the last stages change nothing.
    let stages = STAGES.into_iter().take_while(move |&stage| stage != "schedule" || !targets::writes_spirv(target));
    stages.enumerate().filter(move |(at, _)| takes_all || at % 2 == parity).map(|(_, stage)| stage)
}

/// Only the call on the target's machine, which costs a small part of the rest.
pub fn run_briefly(path: &Path, text: &str, target: &str) -> Result<(), Failed> {
    let test = Test::new(path, text, target)?;
    compare(
        "the output of `run`",
        &test.outputs("run", &test.input)?,
        &fs::read_to_string(path.with_extension("expected"))?,
    )
}

impl Test {
    fn new(path: &Path, text: &str, target: &str) -> Result<Test, Failed> {
        let (dialects, mut calls) = (directives(text, "DIALECT"), directives(text, "CALL"));
        let mut options = format!("--threads 1 --target {target}");
        options.extend(dialects.iter().map(|dialect| format!(" --dialect {dialect}")));
        options.extend(directives(text, "FEATURES").iter().map(|features| format!(" --features {features}")));
        calls.resize(calls.len().max(1), String::new());
        let descriptions = [vec![target.into()], dialects].concat();
        Ok(Test { input: quoted(path), descriptions, options, calls, scratch: tempfile::tempdir()? })
    }

    fn rappel(&self, command: &str, input: &str, more: &str) -> Result<String, Failed> {
        shell::run(&format!("rappel {command} {input} {} {more}", self.options))
    }

    /// The assembly, or the words of a SPIR-V module, one in each line.
    fn code(&self, input: &str, more: &str) -> Result<String, Failed> {
        if !targets::writes_spirv(&self.descriptions[0]) {
            return self.rappel("compile", input, more);
        }
        let module = self.scratch.path().join("module.spv");
        self.rappel("compile", input, &format!("{more} -o {}", quoted(&module)))?;
        Ok(fs::read(module)?.chunks(4).map(|word| format!("{word:02x?}\n")).collect())
    }

    /// Of each call, under the line that asks for it.
    fn outputs(&self, command: &str, input: &str) -> Result<String, Failed> {
        let output = |call: &String| {
            let output = self.rappel(command, input, call)?;
            match (output.is_empty(), call.is_empty()) {
                (true, _) => Err("the call gives nothing to check".into()),
                (false, true) => Ok(output),
                (false, false) => Ok(format!("// {call}\n{output}")),
            }
        };
        self.calls.iter().map(output).collect()
    }

    fn check_stage(&self, stage: &str, expected: &str, code: &str) -> Result<(), Failed> {
        let file = |name: &str| quoted(&self.scratch.path().join(format!("{stage}{name}.mlir")));
        let (printed, reprinted) = (file(""), file(".reprinted"));
        self.rappel("compile", &self.input, &format!("--stop-after {stage} -o {printed}"))?;
        // Locations hold the names that reach a SPIR-V module.
        let irdl = quoted(&self.irdl()?);
        shell::run(&format!("mlir-opt --mlir-print-debuginfo --irdl-file={irdl} {printed} -o {reprinted}"))?;
        compare(&format!("the output after `{stage}`"), &self.outputs("eval", &printed)?, expected)?;
        let resumed = self.code(&reprinted, &format!("--start-after {stage}"))?;
        compare(&format!("the code from `--start-after {stage}`"), &resumed, code)
    }

    fn irdl(&self) -> Result<PathBuf, Failed> {
        static GENERATED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
        let (path, descriptions) = (self.scratch.path().join("dialects.irdl.mlir"), self.descriptions.join(" "));
        let mut generated = GENERATED.lock()?;
        if !generated.contains_key(&descriptions) {
            generated.insert(descriptions.clone(), shell::run(&format!("rappel gen irdl {descriptions}"))?);
        }
        if !path.exists() {
            fs::write(&path, &generated[&descriptions])?;
        }
        Ok(path)
    }
}

fn compare_with_file(path: &Path, output: &str) -> Result<(), Failed> {
    if env::var_os("RAPPEL_BLESS").is_some() {
        fs::write(path, output)?;
        return Ok(());
    }
    let missing = |why| format!("cannot read {}: {why}. RAPPEL_BLESS=1 writes it", path.display());
    compare("the output of `eval`", output, &fs::read_to_string(path).map_err(missing)?)
}

fn compare(what: &str, actual: &str, expected: &str) -> Result<(), Failed> {
    let lines = |text| str::lines(text).map(Some).chain([None]);
    match lines(actual).zip(lines(expected)).enumerate().find(|(_, (actual, expected))| actual != expected) {
        None => Ok(()),
        Some((at, (actual, expected))) => {
            let [actual, expected] = [actual, expected].map(|line| line.unwrap_or("(the end)"));
            Err(format!("{what} differs in line {}\nexpected: {expected}\n  actual: {actual}", at + 1).into())
        }
    }
}
