//! Compiles the one C++ file, which reaches what MLIR's C API lacks, and records where LLVM's programs are.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const SOURCES: [&str; 3] = ["src/mlir/llvm.cpp", "src/mlir/child.h", "src/mlir/llvm_sizes.h"];
/// It names the installation that mlir-sys links. Without it, that is the one on `PATH`.
const PREFIX: &str = "MLIR_SYS_220_PREFIX";

fn main() {
    SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    println!("cargo::rerun-if-env-changed={PREFIX}");
    println!("cargo::rustc-env=RAPPEL_LLVM_TOOLS={}", llvm_config("--bindir"));
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(0)
        .flag("-isystem")
        .flag(llvm_config("--includedir"))
        .file(SOURCES[0])
        .compile("border");
}

fn llvm_config(question: &str) -> String {
    let tool = env::var_os(PREFIX).map_or("llvm-config".into(), |prefix| PathBuf::from(prefix).join("bin/llvm-config"));
    match Command::new(&tool).arg(question).output() {
        Ok(answer) => String::from_utf8_lossy(&answer.stdout).trim().to_owned(),
        Err(error) => panic!("cannot run {}: {error}. Put LLVM 22's `bin` folder first on PATH", tool.display()),
    }
}
