//! Reads a test's directives, and runs commands with `rappel` and LLVM 22's tools first on `PATH`.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use libtest_mimic::Failed;

/// `fails STATUS COMMAND...` demands that very status, so a crash does not pass. It joins the errors to the output.
const PRELUDE: &str = r#"
set -euo pipefail
fails() {
  local status=0
  "${@:2}" 2>&1 || status=$?
  ((status == $1)) || { echo "the status is $status, not $1" >&2; return 1; }
}
"#;

/// What follows each `// NAME:` that opens a line. One that ends in `\` goes on in the next.
pub fn directives(text: &str, name: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let prefix = format!("// {name}:");
    for line in text.lines().filter_map(|line| line.trim().strip_prefix(&prefix)) {
        match found.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.replace_range(last.len() - 1.., line),
            None => found.push(line.trim().to_owned()),
        }
    }
    found
}

pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}

/// Runs one line of bash in the repository's root, and gives its standard output.
pub fn run(line: &str) -> Result<String, Failed> {
    let ours = Path::new(env!("CARGO_BIN_EXE_rappel")).parent().into_iter().chain([Path::new("/usr/lib/llvm-22/bin")]);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(ours.map(Path::to_owned).chain(env::split_paths(&inherited)))?;
    let mut bash = Command::new("bash");
    // So that a result does not depend on the machine's GPU, unless the user asks for it.
    bash.env("RAPPEL_DEVICE", env::var_os("RAPPEL_DEVICE").unwrap_or("software".into()));
    // A reproducer would run the program that this names.
    bash.env_remove("RAPPEL");
    let output = bash.arg("-c").arg(format!("{PRELUDE}{line}")).env("PATH", path).stdin(Stdio::null()).output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match output.status.success() {
        true => Ok(stdout.into_owned()),
        false => Err(format!("{line}\nfailed with {}\n{}{}", output.status, head(&stderr), head(&stdout)).into()),
    }
}

fn head(text: &str) -> String {
    text.lines().take(60).flat_map(|line| [line, "\n"]).collect()
}
