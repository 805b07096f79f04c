//! The targets that a test runs on, and the check of the SPIR-V modules that it leaves.

use std::fs;
use std::path::Path;

use libtest_mimic::Failed;

use crate::shell::{self, directives, quoted};

/// Names that stand for several targets in a `TARGET` line.
const GROUPS: [(&str, &[&str]); 2] =
    [("gpus", &["vulkan", "opencl"]), ("gpus_with_shuffles", &["vulkan", "gfx900", "gfx942", "gfx1100"])];

const CHIPS: [&str; 3] = ["gfx900", "gfx942", "gfx1100"];

pub fn of(text: &str) -> Vec<String> {
    named(&directives(text, "TARGET").pop().unwrap_or("neon".into()))
}

/// The AMD chip that also runs a test for `gpus`. Its name decides, so that other tests do not move it.
pub fn chip_for(name: &str, text: &str) -> Option<&'static str> {
    let is_portable = directives(text, "TARGET").last().is_some_and(|line| line == "gpus");
    is_portable.then(|| CHIPS[name.bytes().map(usize::from).sum::<usize>() % CHIPS.len()])
}

/// Commas part the targets and groups.
pub fn named(line: &str) -> Vec<String> {
    let members = |name| GROUPS.iter().find(|group| group.0 == name).map_or(vec![name], |group| group.1.to_vec());
    line.split(',').map(str::trim).flat_map(members).map(str::to_owned).collect()
}

pub fn writes_spirv(target: &str) -> bool {
    matches!(target, "vulkan" | "opencl")
}

/// Passes each `.spv` file in the folder through `spirv-val`, for the environment of its memory model.
pub fn validate_modules(folder: &Path) -> Result<(), Failed> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            validate_modules(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "spv") {
            let is_logical = shell::run(&format!("spirv-dis {}", quoted(&path)))?.contains("OpMemoryModel Logical");
            let environment = if is_logical { "vulkan1.1" } else { "spv1.4" };
            shell::run(&format!("spirv-val --target-env {environment} {}", quoted(&path)))?;
        }
    }
    Ok(())
}
