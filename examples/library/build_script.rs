//! The `build.rs` of a crate that builds the ops of `pixel.tdl`.

use std::{env, path::Path, process::Command};

fn main() {
    let output = Path::new(&env::var_os("OUT_DIR").unwrap()).join("pixel.rs");
    let status = Command::new("rappel").args(["gen", "rust", "pixel.tdl", "-o"]).arg(output).status();
    assert!(status.expect("`rappel` is on PATH").success());
    println!("cargo::rerun-if-changed=pixel.tdl");
}
