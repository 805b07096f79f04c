//! `rappel eval`: calls a function in the interpreter, after any stage, and shows its buffers and results.

use lowering::invoke::Invocation;
use lowering::{Stage, eval};

use crate::data::Data;
use crate::failure::Result;
use crate::input::{Input, Machine, advance, stage_parser};
use crate::output;

#[derive(clap::Args)]
pub struct Eval {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,

    /// Runs the stages up to this one first
    #[arg(long, value_name = "STAGE", value_parser = stage_parser(Stage::Finalize))]
    stop_after: Option<Stage>,

    #[command(flatten)]
    data: Data,

    /// Gives up after this many instructions
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    steps: u64,

    /// The lanes of a subgroup, where the target does not state them
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = wave_size)]
    wave_size: u32,
}

fn wave_size(text: &str) -> Result<u32, &'static str> {
    text.parse()
        .ok()
        .filter(|&lanes: &u32| lanes.is_power_of_two() && lanes <= 64)
        .ok_or("give a power of two up to 64")
}

impl Eval {
    pub fn run(self) -> Result<()> {
        self.input.load_for(&self.machine, self.stop_after.unwrap_or(Stage::Import), |description, mut program| {
            let (entry, given) = (self.data.entry(&mut program.module)?, program.stage);
            let launch = self.data.launch(description, &entry)?;
            if let Some(last) = self.stop_after {
                advance(description, &mut program, last)?;
            }
            let mut printed = Vec::new();
            let (arrays, outputs) = if let Some(launch) = launch {
                let options = eval::LaunchOptions { steps: self.steps, wave_size: self.wave_size };
                let arrays = eval::evaluate_launch(description, &program, &entry.name, &launch, options, &mut printed);
                (arrays, launch.outputs)
            } else {
                let call =
                    Invocation::new(description, &entry, &entry.name, &self.data.arguments(description, &entry)?)?;
                call.check_callee(description, &entry, given)?;
                (eval::evaluate(description, &program, &call, self.steps, &mut printed), call.outputs)
            };
            output::write(None, &printed)?;
            self.data.show(&outputs, &arrays?)
        })
    }
}
