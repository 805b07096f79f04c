//! `rappel run`: compiles a program, calls a function on the target's machine, and shows its buffers and results.

use lowering::invoke::Invocation;
use lowering::{Stage, eval};

use crate::data::Data;
use crate::failure::{self, Result};
use crate::input::{Input, Machine};
use crate::runner::{self, device::Device};

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,

    #[command(flatten)]
    data: Data,

    #[command(flatten)]
    device: Device,
}

impl Run {
    pub fn run(self) -> Result<()> {
        self.input.load_for(&self.machine, Stage::Emit, |description, mut program| {
            let entry = self.data.entry(&mut program.module)?;
            if let Some(api) = description.gpu().and_then(|gpu| gpu.runner)
                && let Some(launch) = self.data.launch(description, &entry)?
            {
                let arrays = self.device.execute(description, api, program, &entry.name, &launch)?;
                return self.data.show(&launch.outputs, &arrays);
            }
            if let Some(wave_size) = description.wave_size().filter(|_| description.code_object().is_some())
                && let Some(launch) = self.data.launch(description, &entry)?
            {
                program.advance(description, Stage::Finalize)?;
                failure::note("no GPU ran this; Rappel interpreted the final instructions on their physical registers");
                let (options, mut printed) = (eval::LaunchOptions { steps: u64::MAX, wave_size }, Vec::new());
                let arrays = eval::evaluate_launch(description, &program, &entry.name, &launch, options, &mut printed);
                return self.data.show(&launch.outputs, &arrays?);
            }
            let arguments = self.data.arguments(description, &entry)?;
            let call = Invocation::new(description, &entry, &runner::linked_name(&entry.name), &arguments)?;
            call.check_callee(description, &entry, program.stage)?;
            self.data.show(&call.outputs, &runner::execute(description, program, &call, None, None)?)
        })
    }
}
