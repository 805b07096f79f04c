//! Compiles random programs for machines with few registers and short branches, and runs them beside their C.
//!
//! `RAPPEL_SEEDS=500` tries more of them.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use rappel_lowering::ir::Module;
use rappel_lowering::{Program, Stage};

use crate::program::{BUFFER_BYTES, add_case};
use crate::{Machine, reference};

fn run(folder: &Path, program: &str, arguments: &[&str]) {
    let output = Command::new(program).args(arguments).current_dir(folder).output().expect(program);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "`{program}` failed with {}\n{said}", output.status);
}

fn driver(seeds: std::ops::Range<u64>) -> String {
    let cases: String =
        seeds.map(|seed| format!("void case{seed}(i64); check({seed}, case{seed}, reference_case{seed});\n")).collect();
    format!(
        r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        static void check(int seed, void (*compiled)(i64), void (*reference)(i64)) {{
          i64 actual[{BUFFER_BYTES} / 8], expected[{BUFFER_BYTES} / 8];
          for (int at = 0; at < {BUFFER_BYTES} / 8; at++) actual[at] = expected[at] = (at + 31 * seed + 1) * 0x9e3779b97f4a7c15;
          fprintf(stderr, "seed %d\n", seed);
          compiled((i64)actual);
          reference((i64)expected);
          if (memcmp(actual, expected, sizeof actual)) exit(1);
        }}
        int main(void) {{ {cases} }}"#
    )
}

fn agrees_with_c(machine: Machine, first_seed: u64) {
    let description = machine.description();
    let seeds = first_seed..first_seed + env::var("RAPPEL_SEEDS").map_or(20, |count| count.parse().unwrap());
    let mut module = Module::default();
    seeds.clone().for_each(|seed| add_case(&description, &mut module, seed));
    let source = reference::translate(&description, &module) + &driver(seeds);
    let program = Program::new(&description, module, Stage::Select).unwrap();

    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("reference.c"), source).unwrap();
    fs::write(scratch.path().join("compiled.s"), program.assembly(&description).unwrap()).unwrap();
    run(scratch.path(), "aarch64-linux-gnu-gcc", &["-static", "-w", "reference.c", "compiled.s", "-o", "both"]);
    run(scratch.path(), "qemu-aarch64", &["both"]);
}

#[test]
fn with_the_fewest_registers() {
    agrees_with_c(Machine::CRAMPED, 0);
}

#[test]
fn with_some_registers() {
    agrees_with_c(Machine::MODEST, 10_000);
}

#[test]
fn with_all_registers() {
    agrees_with_c(Machine::WHOLE, 20_000);
}
