//! Tests of the stages after selection, on programs that are made already selected.

mod checker;
#[path = "../../src/stages/allocate/waves/moves.rs"]
mod moves;
mod program;
mod random;
mod reference;
mod uniformity;

use std::path::Path;

use tdgen::model::RegisterId;
use tdgen::{Description, FileSystem, Root};

/// AArch64, with only some of its registers and a limit on its branches.
#[derive(Clone, Copy)]
struct Machine {
    /// Empty for all.
    registers: &'static [&'static str],
    reach: u32,
}

impl Machine {
    const WHOLE: Machine = Machine { registers: &[], reach: 1 << 15 };
    /// No fewer would do for the instructions with the most operands.
    const CRAMPED: Machine = Machine { registers: &["x0", "x1", "x19", "v0", "v1", "v2", "v8"], reach: 64 };
    const MODEST: Machine = Machine {
        registers: &["x0", "x1", "x2", "x9", "x19", "x20", "v0", "v1", "v2", "v6", "v7", "v8", "v9", "v10"],
        reach: 400,
    };

    fn description(self) -> Description {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let sources = FileSystem::with_shipped_folder(package.join("../dialects")).unwrap();
        let compiled = tdgen::compile(&[Root::File(package.join("tests/backend/probe.tdl"))], &sources);
        let mut description = compiled.unwrap_or_else(|errors| panic!("{errors}"));
        for op in description.ops.values_mut() {
            op.reach = if op.is_branch() { Some(self.reach) } else { op.reach.map(|_| 8 * self.reach) };
        }
        for register in description.registers.values_mut().filter(|_| !self.registers.is_empty()) {
            register.reserved = !self.registers.contains(&&*register.name);
        }
        let (registers, convention) = (&description.registers, description.targets[0].convention.as_mut().unwrap());
        convention.arguments.retain(|&id| !registers[id].reserved);
        convention.results.retain(|&id| !registers[id].reserved);
        description
    }
}

fn register(description: &Description, name: &str) -> RegisterId {
    description.registers.keys().find(|&id| description.registers[id].name == name).unwrap()
}
