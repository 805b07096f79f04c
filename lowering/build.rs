//! Compiles the one C++ file, which reaches what MLIR's C API lacks: the importer of LLVM IR.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = "src/mlir/llvm.cpp";
/// It names the installation that mlir-sys links.
const PREFIX: &str = "MLIR_SYS_220_PREFIX";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let tool = env::var_os(PREFIX).map_or("llvm-config".into(), |prefix| PathBuf::from(prefix).join("bin/llvm-config"));
    let answer = Command::new(&tool).arg("--includedir").output();
    let answer = answer.unwrap_or_else(|error| panic!("cannot run {}: {error}", tool.display()));
    let headers = String::from_utf8_lossy(&answer.stdout);
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(0)
        .flag("-isystem")
        .flag(headers.trim())
        .file(SOURCE)
        .compile("border");
}
