//! Runs a kernel on a device, through the API that the target names as its `runner`.
//!
//! This file makes a `Job` of a launch, `child.rs` hands it to a child process, and `vulkan/` or `opencl.rs` runs it.

mod child;
mod job;
mod opencl;
mod vulkan;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, io};

pub use child::serve;
use job::{Job, Passed, Wish};
use lowering::Program;
use lowering::emit::spirv::{Interface, Parameter};
use lowering::invoke::{Array, KernelArgument, Launch};
use tdgen::Description;
use tdgen::model::Api;

use crate::failure::{Failure, Result};
use crate::reflect::{argument_bytes, workgroup_bytes};
use crate::tools::{self, Scratch};

/// A buffer is padded to this, since no API takes an empty one and a narrow element may be read with its whole word.
const BUFFER_UNIT: usize = 16;

static HAS_RUN: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Device {
    /// Part of the name of a Vulkan or OpenCL device, or `software` for the drivers that `scripts/drivers` installs
    /// [default: $RAPPEL_DEVICE, else a GPU, else `software`]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,

    /// How long a Vulkan or OpenCL driver may take to build and run a kernel. Outside `run`, it limits any program
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u32,
}

impl Device {
    pub fn limit(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub fn execute(
        &self,
        description: &Description,
        api: Api,
        mut program: Program,
        entry: &str,
        launch: &Launch,
    ) -> Result<Vec<Array>> {
        // What another kernel needs is no reason to refuse this one.
        program.module.functions.retain(|function| function.kernel.is_none() || &*function.name == entry);
        let module = program.spirv(description)?;
        validate(description, &module.bytes())?;
        let kernel = program.module.function(entry).ok_or_else(|| Failure::new(format!("`{entry}` is no kernel")))?;
        let padded = |bytes: &[u8]| {
            let mut bytes = bytes.to_vec();
            bytes.resize(bytes.len().max(1).next_multiple_of(BUFFER_UNIT), 0);
            bytes
        };
        let job = Job {
            api,
            wish: Wish::Any,
            is_first: !HAS_RUN.swap(true, Ordering::Relaxed),
            words: module.words(),
            entry: entry.into(),
            grid: launch.grid,
            block: launch.block,
            workgroup_bytes: workgroup_bytes(&program.module, kernel),
            buffers: launch.buffers().map(padded).collect(),
            arguments: arguments(api, &Interface::new(description, kernel)?, launch),
        };
        let device = self.device.clone().or_else(|| env::var("RAPPEL_DEVICE").ok()).filter(|name| !name.is_empty());
        let buffers = child::run(job, device.as_deref(), self.limit())?;
        buffers.get(launch.outputs.len()).map_or(Ok(()), |it| Launch::check_workspace(it)).map_err(Failure::new)?;
        launch.arrays(&buffers).ok_or_else(|| Failure::new("the driver gave back less than it was given"))
    }
}

/// Drivers take a module on trust. A validator that is not installed is passed over.
fn validate(description: &Description, module: &[u8]) -> Result<()> {
    let Some(target) = description.target().filter(|target| !target.validate.is_empty()) else { return Ok(()) };
    let scratch = Scratch::new()?;
    let mut command = tools::command(target, "validate", &target.validate)?;
    match command.arg(scratch.write("module.spv", module)?).output() {
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(()),
        output => tools::check(&command, output),
    }
}

fn arguments(api: Api, interface: &Interface, launch: &Launch) -> Vec<(u32, Passed)> {
    let is_buffer = |&at: &usize| matches!(launch.arguments[at], KernelArgument::Buffer { .. });
    let buffers: Vec<usize> = (0..launch.arguments.len()).filter(is_buffer).collect();
    let scalars = scalars(interface, launch);
    let passed = |parameter: &Parameter| match *parameter {
        Parameter::Buffer { argument } => Passed::Buffer(buffers.partition_point(|&before| before < argument)),
        Parameter::Value { ty, offset, stride, lanes, .. } => {
            let mut bytes = vec![0; argument_bytes(ty) as usize];
            let given = scalars[offset as usize..].chunks(stride as usize).take(lanes as usize);
            for (lane, given) in bytes.chunks_mut(ty.lane().bytes() as usize).zip(given) {
                lane[..given.len()].copy_from_slice(given);
            }
            Passed::Bytes(bytes)
        }
    };
    match api {
        Api::OpenCl => (0..).zip(interface.parameters.iter().map(passed)).collect(),
        Api::Vulkan => {
            let bound = buffers.iter().enumerate().map(|(at, &argument)| (argument as u32, Passed::Buffer(at)));
            bound.chain([(0, Passed::Bytes(scalars))]).collect()
        }
    }
}

/// The struct of all that is no buffer.
fn scalars(interface: &Interface, launch: &Launch) -> Vec<u8> {
    let mut all = vec![0; interface.scalar_bytes as usize];
    for fields in interface.scalars.chunk_by(|a, b| a.argument == b.argument) {
        let bytes: Vec<u8> = match &launch.arguments[fields[0].argument] {
            KernelArgument::Value { bytes, .. } => bytes.clone(),
            KernelArgument::Buffer { descriptor, .. } => {
                descriptor.iter().flatten().flat_map(|word| word.to_le_bytes()).collect()
            }
        };
        // A vector's padding may reach past the end, or into the next field, which is written later.
        all[fields[0].offset as usize..].iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    }
    all
}
