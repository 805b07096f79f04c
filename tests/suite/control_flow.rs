//! Runs random control flow in the interpreter before and after `structure`, and then on each kind of GPU target.
//!
//! The verifier checks the shapes that the stage leaves, and `run` validates the module.
//! `RAPPEL_SEEDS=500` tries more functions.

use std::ops::Range;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};

use crate::random_flow;
use crate::shell::{self, quoted};

const TARGETS: [&str; 4] = ["vulkan", "opencl", "gfx942", "gfx1100"];
const LANES: u64 = 16;
const FUNCTIONS_IN_KERNEL: u64 = 8;

pub fn trials() -> Vec<Trial> {
    let count: u64 = env::var("RAPPEL_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(16);
    let trial = |(at, first): (usize, u64)| {
        let (target, first) = (TARGETS[at], first + 100_000 * at as u64);
        let run = move || check(target, first..first + FUNCTIONS_IN_KERNEL);
        Trial::test(format!("control_flow/{target}/{first}"), run).with_kind("generated")
    };
    // Waves are interpreted, which is slow, so the three chips share one count.
    let share = |at: usize| if TARGETS[at].starts_with("gfx") { count / 3 } else { count };
    let firsts = |at| (0..share(at)).step_by(FUNCTIONS_IN_KERNEL as usize).map(move |first| (at, first));
    (0..TARGETS.len()).flat_map(firsts).map(trial).collect()
}

fn check(target: &str, seeds: Range<u64>) -> Result<(), Failed> {
    let (_, path) = tempfile::Builder::new().suffix(".mlir").tempfile()?.keep()?;
    fs::write(&path, kernel(seeds))?;
    let output = |command: &str| shell::run(&format!("rappel {command} {} --target {target}", quoted(&path)));
    let expected = output("eval")?;
    for command in ["eval --stop-after structure", "run"] {
        if output(command)? != expected {
            return Err(format!("`rappel {command}` differs from `rappel eval` on {}", path.display()).into());
        }
    }
    Ok(fs::remove_file(path)?)
}

/// Each lane calls each function on an input of its own.
fn kernel(seeds: Range<u64>) -> String {
    let buffer = format!("memref<{}xi32>", LANES * FUNCTIONS_IN_KERNEL);
    let functions: String = seeds.clone().map(|seed| random_flow::function(seed, &buffer)).collect();
    let call = |(row, seed)| {
        format!(
            "  %row{seed} = arith.constant {} : index
  %at{seed} = arith.addi %row{seed}, %lane : index
  %input{seed} = memref.load %values[%at{seed}] : {buffer}
  %result{seed} = func.call @case{seed}(%input{seed}, %trace, %at{seed}) : (i32, {buffer}, index) -> i32
  memref.store %result{seed}, %values[%at{seed}] : {buffer}
",
            row * LANES
        )
    };
    let calls: String = (0..FUNCTIONS_IN_KERNEL).zip(seeds).map(call).collect();
    format!(
        "gpu.module @kernels {{
{functions}gpu.func @kernel(%values: {buffer}, %trace: {buffer}) kernel
    attributes {{known_block_size = array<i32: {LANES}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
  %lane = gpu.thread_id x
{calls}  gpu.return
}}
}}
"
    )
}
