//! Makes a call whose arguments are all buffers, on whatever runs the target's code.

use std::process::Command;

use itertools::Itertools;
use lowering::Program;
use lowering::invoke::{Array, Invocation, Launch};
use lowering::ir::Function;
use tdgen::Description;
use tdgen::model::{Container, Target};

use crate::failure::{Failure, Result};
use crate::runner::{self, device::Device};
use crate::tools::{self, Scratch};

#[derive(clap::Args)]
pub struct Rig {
    /// A shell command that runs the target's code. It is given `EXECUTABLE ARGUMENT...`, or for a kernel
    /// `MODULE ENTRY GRID BLOCK BUFFER...`, and then overwrites each buffer's file
    #[arg(long, value_name = "COMMAND")]
    runner: Option<String>,

    #[command(flatten)]
    device: Device,
}

pub struct Call {
    /// As it was before `legalize`. A kernel states its sizes, unless `sizes` does.
    pub entry: Function,
    /// The grid and the block of a kernel.
    pub sizes: [[u32; 3]; 2],
    pub buffers: Vec<Array>,
}

impl Rig {
    /// Whether anything but the interpreter can run the target's code.
    pub fn has_machine(&self, description: &Description) -> bool {
        self.runner.is_some() || description.gpu().is_none_or(|gpu| gpu.runner.is_some())
    }

    pub fn require_machine(&self, description: &Description) -> Result<()> {
        let name = &target_of(description)?.name;
        let missing = || Failure::Usage(format!("no machine or emulator is known for `{name}`: give `--runner`"));
        self.has_machine(description).then_some(()).ok_or_else(missing)
    }

    /// Runs the stages that remain and makes the call. Gives the buffers as it leaves them.
    pub fn execute(&self, description: &Description, program: Program, call: &Call) -> Result<Vec<Array>> {
        let (name, target) = (&call.entry.name, target_of(description)?);
        let runner = self.runner.as_ref().map(|line| {
            let mut shell = Command::new("sh");
            shell.arg("-c").arg(format!("exec {line} \"$@\"")).arg("runner");
            shell
        });
        let Some(gpu) = target.gpu else {
            let invocation = Invocation::new(description, &call.entry, &runner::linked_name(name), &call.buffers)?;
            return runner::execute(description, program, &invocation, runner, Some(self.device.limit()));
        };
        let launch = Launch::new(description, &call.entry, call.sizes, &call.buffers)?;
        match (runner, gpu.runner) {
            (Some(runner), _) => self.launch_outside(description, runner, program, name, &launch),
            (None, Some(api)) => self.device.execute(description, api, program, name, &launch),
            (None, None) => Err(Failure::Usage(format!("nothing here runs `{}`: give `--runner`", target.name))),
        }
    }

    fn launch_outside(
        &self,
        description: &Description,
        mut runner: Command,
        mut program: Program,
        entry: &str,
        launch: &Launch,
    ) -> Result<Vec<Array>> {
        let (target, scratch) = (target_of(description)?, Scratch::new()?);
        runner.arg(match target.container {
            Container::Spirv => scratch.write("module", &program.spirv(description)?.bytes())?,
            _ => scratch.link(target, &program.assembly(description)?, "module")?,
        });
        runner.arg(entry).args([launch.grid, launch.block].map(|sizes| sizes.iter().join(",")));
        for (output, bytes) in launch.outputs.iter().zip(launch.buffers()) {
            runner.arg(scratch.write(&output.name, bytes)?);
        }
        runner.stderr(std::fs::File::create(scratch.path("said")).map_err(|why| Failure::new(why.to_string()))?);
        match tools::status(&mut runner, Some(self.device.limit()))? {
            Some(status) if status.success() => {}
            Some(status) => {
                let said = String::from_utf8_lossy(&scratch.read("said")?).lines().take(20).join("\n");
                return Err(Failure::new(format!("the runner failed ({status})\n{said}")));
            }
            None => return Err(Failure::new("the runner did not end in time. `--timeout` allows more")),
        }
        let buffers: Vec<Vec<u8>> = launch.outputs.iter().map(|output| scratch.read(&output.name)).try_collect()?;
        launch.arrays(&buffers).ok_or_else(|| Failure::new("the runner gave back less than it was given"))
    }
}

pub fn target_of(description: &Description) -> Result<&Target> {
    description.target().ok_or_else(|| Failure::Usage("the description has no target".into()))
}

/// Bytes as the elements of a buffer.
pub fn array_of(lane: tdgen::model::Type, bytes: &[u8]) -> Array {
    let number = |bytes: &[u8]| {
        let mut all = [0; 16];
        all[..bytes.len()].copy_from_slice(bytes);
        u128::from_le_bytes(all)
    };
    let bits: Vec<u128> = bytes.chunks(lane.bytes() as usize).map(number).collect();
    Array { lane, shape: vec![bits.len() as u64], bits }
}

pub fn bytes_of(array: &Array) -> Vec<u8> {
    let mut bytes = Vec::new();
    array.bits.iter().for_each(|bits| bytes.extend_from_slice(&bits.to_le_bytes()[..array.lane.bytes() as usize]));
    bytes
}
