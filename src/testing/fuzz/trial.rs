//! Compiles a batch, runs it, and compares it with what the interpreter makes of the input.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use lowering::eval::{self, LaunchOptions};
use lowering::invoke::{Array, Invocation, Launch};
use lowering::ir::Argument;
use lowering::{Program, STAGES, Stage};
use tdgen::Description;
use tdgen::model::Type;

use super::batch::{Batch, ENTRY, RUNS};
use super::recipe::Recipe;
use super::write::Latitude;
use crate::failure::{Failure, Result};
use crate::testing::rig::{Call, Rig, array_of, bytes_of};

pub const FILE: &str = "program.mlir";

/// For each program. A right one takes far fewer, and a wrong one may never end.
const STEPS: u64 = 5_000_000;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// What runs the compiled code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Executor {
    Machine,
    /// On what this stage leaves.
    Interpreter(Stage),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symptom {
    /// The generator or `import` is at fault.
    Input,
    Compilation,
    Execution,
}

pub struct Fault {
    pub symptom: Symptom,
    pub message: String,
    /// The programs of the batch whose results differ. Empty if it failed as a whole.
    pub programs: Vec<usize>,
}

pub struct Trial<'a> {
    pub description: &'a Description,
    pub latitude: Latitude,
    pub rig: &'a Rig,
}

/// From here on, a panic is a finding, and prints nothing.
pub fn catch_panics() {
    panic::set_hook(Box::new(|info| *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = info.to_string()));
}

fn attempt<T>(symptom: Symptom, work: impl FnOnce() -> Result<T>) -> Result<T, Fault> {
    let message = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(done)) => return Ok(done),
        Ok(Err(failure)) => failure.summary(),
        Err(_) => LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).clone(),
    };
    Err(Fault { symptom, message, programs: Vec::new() })
}

impl Trial<'_> {
    pub fn run(&self, recipes: &[Recipe], executor: Executor) -> Result<(), Fault> {
        let description = self.description;
        let batch = attempt(Symptom::Input, || Ok(Batch::new(&self.latitude, recipes)))?;
        let (mut program, call) = attempt(Symptom::Input, || self.import(&batch))?;
        let steps = STEPS * recipes.len() as u64;
        let meant = attempt(Symptom::Input, || self.interpret(&program, &call, steps))?;
        let last = if let Executor::Interpreter(stage) = executor { stage } else { Stage::Finalize };
        attempt(Symptom::Compilation, || Ok(program.advance(description, last)?))?;
        let given = attempt(Symptom::Execution, || match executor {
            Executor::Machine => self.rig.execute(description, program, &call),
            Executor::Interpreter(_) => self.interpret(&program, &call, steps),
        })?;
        let [meant, given] = [meant, given].map(|arrays| arrays.iter().map(bytes_of).collect::<Vec<_>>());
        let (programs, messages): (Vec<_>, Vec<_>) = batch.differences(&meant, &given).into_iter().unzip();
        messages
            .into_iter()
            .next()
            .map_or(Ok(()), |message| Err(Fault { symptom: Symptom::Execution, message, programs }))
    }

    /// The first stage that fails, or after which the interpreter sees a difference.
    pub fn first_wrong_stage(&self, recipes: &[Recipe]) -> Option<Stage> {
        let is_wrong = |&stage: &Stage| self.run(recipes, Executor::Interpreter(stage)).is_err();
        STAGES.into_iter().filter(|&stage| stage < Stage::Emit).find(is_wrong)
    }

    fn import(&self, batch: &Batch) -> Result<(Program, Call)> {
        let program = Program::import(self.description, FILE, batch.text.as_bytes())?;
        let mut entry =
            program.module.function(ENTRY).ok_or_else(|| Failure::new("the entry is gone"))?.without_blocks();
        // The buffers travel faster as words than as bytes.
        let buffers: Vec<Array> = batch.arguments.iter().map(|bytes| array_of(Type::I64, bytes)).collect();
        let words = |array: &Array| Argument::Buffer { element: array.lane, shape: array.shape.clone() };
        entry.source_arguments = buffers.iter().map(words).collect();
        Ok((program, Call { entry, sizes: [[1; 3], [RUNS, 1, 1]], buffers }))
    }

    fn interpret(&self, program: &Program, call: &Call, steps: u64) -> Result<Vec<Array>> {
        let (description, printed) = (self.description, &mut Vec::new());
        Ok(if call.entry.kernel.is_some() {
            let launch = Launch::new(description, &call.entry, call.sizes, &call.buffers)?;
            eval::evaluate_launch(
                description,
                program,
                ENTRY,
                &launch,
                LaunchOptions { steps, wave_size: 32 },
                printed,
            )?
        } else {
            let invocation = Invocation::new(description, &call.entry, ENTRY, &call.buffers)?;
            eval::evaluate(description, program, &invocation, steps, printed)?
        })
    }
}
