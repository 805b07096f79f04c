//! Runs the launch of a kernel: one workgroup after another, and the waves of each in turns.
//!
//! Besides what stops any program, it stops at a data race and at a barrier that only some work items reach.

mod lockstep;
mod printf;
mod races;
mod segments;
mod waves;
mod workgroup;

use itertools::iproduct;
use tdgen::Description;
use tdgen::model::{AddressSpace, Type};
use tdgen::semantics::{Byte, Concrete, Fault};

use self::segments::Segments;
pub use self::workgroup::Workgroup;
use super::interpreter::Interpreter;
use super::memory::Kind;
use crate::amdhsa::Resources;
use crate::invoke::{Array, KernelArgument, Launch};
use crate::ir::{Function, Kernel, Location, Module};
use crate::{Error, Program, Result, Stage};

/// How the interpreter runs a launch.
#[derive(Clone, Copy)]
pub struct LaunchOptions {
    /// The most instructions of all work items together.
    pub steps: u64,
    /// For a target that states none. A power of two.
    pub wave_size: u32,
}

/// Gives each output of the launch of the kernel `name`. What it prints is in `printed`, even after an error.
pub fn evaluate_launch(
    description: &Description,
    program: &Program,
    name: &str,
    launch: &Launch,
    options: LaunchOptions,
    printed: &mut Vec<u8>,
) -> Result<Vec<Array>> {
    let no_caller = Module::default();
    let mut interpreter = Interpreter::new(description, program, &no_caller, options.steps)?;
    let kernel = interpreter.functions.iter().position(|function| &*function.name == name && function.kernel.is_some());
    let kernel = kernel.ok_or_else(|| Error::new(&Location::UNKNOWN, format!("there is no kernel `{name}`")))?;
    let wave_size = match description.gpu() {
        Some(gpu) if !gpu.shuffles => launch.block.iter().product::<u32>().next_power_of_two(),
        _ => description.wave_size().unwrap_or(options.wave_size),
    };
    let outputs = interpreter.run_grid(&program.module, kernel, launch, wave_size);
    *printed = interpreter.world.printed;
    outputs
}

impl Interpreter<'_> {
    fn run_grid(&mut self, module: &Module, kernel: usize, launch: &Launch, wave_size: u32) -> Result<Vec<Array>> {
        let location = &self.functions[kernel].location;
        let (arguments, buffers) = self.provide(launch).map_err(|fault| self.explain(fault, location))?;
        self.world.workgroup = Some(Workgroup::new(launch, wave_size));
        let reserved = Resources::of(self.description, self.functions[kernel]);
        let [width, height, depth] = launch.grid;
        for (z, y, x) in iproduct!(0..depth, 0..height, 0..width) {
            self.start_workgroup(module, &reserved, [x, y, z]).map_err(|fault| self.explain(fault, location))?;
            let ran = self.run_workgroup(kernel, &arguments);
            // Whatever else goes wrong after an allocation that is too large is its fault.
            ran.map_err(|error| self.check_workspace(launch, &buffers, 4, location).err().unwrap_or(error))?;
        }
        self.check_workspace(launch, &buffers, Kernel::COUNTER_BYTES, location)?;
        let mut contents = Vec::new();
        for ((address, first), output) in buffers.into_iter().zip(launch.buffers()).zip(&launch.outputs) {
            let mut bytes: Vec<Byte> = vec![Ok(0); first.len()];
            self.world.memory.load(address, &mut bytes).map_err(|fault| self.explain(fault, location))?;
            let defined = bytes.into_iter().enumerate().map(|(at, byte)| {
                byte.map_err(|poison| {
                    let mut error = self.explain(Fault::Poisoned("an output", poison), location);
                    error.message = format!("in `{}[{}]`: {}", output.name, at / output.element_bytes(), error.message);
                    error
                })
            });
            contents.push(defined.collect::<Result<Vec<u8>>>()?);
        }
        launch.arrays(&contents).ok_or_else(|| Error::new(location, "an output has too many elements"))
    }

    /// Looks at so many of its first bytes.
    fn check_workspace(&mut self, launch: &Launch, buffers: &[u64], count: usize, location: &Location) -> Result<()> {
        let Some(&address) = buffers.get(launch.outputs.len()) else { return Ok(()) };
        let mut bytes: Vec<Byte> = vec![Ok(0); count];
        self.world.memory.load(address, &mut bytes).map_err(|fault| self.explain(fault, location))?;
        let bytes: Vec<u8> = bytes.into_iter().map(|byte| byte.unwrap_or(0)).collect();
        Launch::check_workspace(&bytes).map_err(|reason| Error::new(location, reason))
    }

    /// Puts the buffers in memory. Gives the parameters as `import` leaves them, and the address of each buffer.
    fn provide(&mut self, launch: &Launch) -> Result<(Vec<Concrete>, Vec<u64>), Fault> {
        let (mut parameters, mut buffers) = (Vec::new(), Vec::new());
        for (at, argument) in launch.arguments.iter().enumerate() {
            match argument {
                KernelArgument::Value { ty, bytes } => {
                    let lanes = bytes.chunks(ty.lane().bytes().next_power_of_two() as usize).take(ty.lanes as usize);
                    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                    parameters.push(Concrete { ty: *ty, lanes: lanes.map(|lane| Ok(number(lane))).collect() });
                }
                KernelArgument::Buffer { bytes, descriptor } => {
                    let kind = Kind::Given(format!("argument {at}"));
                    let address = self.world.memory.allocate_with(kind, bytes.len() as u64, bytes)?;
                    let pointer = Concrete::from_bits(AddressSpace::Global.pointer(), address.into());
                    parameters.extend(std::iter::repeat_n(pointer, 1 + usize::from(descriptor.is_some())));
                    let words = descriptor.iter().flatten();
                    parameters.extend(words.map(|&word| Concrete::from_bits(Type::I64, word as u128)));
                    buffers.push(address);
                }
            }
        }
        Ok((parameters, buffers))
    }

    fn start_workgroup(&mut self, module: &Module, reserved: &Resources, id: [u32; 3]) -> Result<(), Fault> {
        self.world.memory.start_workgroup();
        for global in module.globals.iter().filter(|global| global.space == AddressSpace::Workgroup) {
            let address = self.world.memory.allocate(Kind::Workgroup(global.name.clone()), global.size)?;
            self.world.symbols.insert(global.name.clone(), address);
        }
        if let Some(workgroup) = &mut self.world.workgroup {
            workgroup.start(id);
            workgroup.segments = Segments::new(&mut self.world.memory, reserved, workgroup.work_items())?;
        }
        Ok(())
    }

    fn run_workgroup(&mut self, kernel: usize, arguments: &[Concrete]) -> Result<()> {
        let function = self.functions[kernel];
        let parameters = self.parameters(function, arguments).ok_or_else(|| {
            Error::new(&function.location, "the kernel's parameters do not fit the arguments that its source declares")
        })?;
        match self.stage.form(self.description) >= Stage::Allocate {
            true => self.follow_waves(kernel, &parameters),
            false => self.follow_lanes(kernel, &parameters),
        }
    }

    /// The arguments as this stage takes them.
    fn parameters(&self, function: &Function, arguments: &[Concrete]) -> Option<Vec<Concrete>> {
        let mut parts = Vec::new();
        for argument in arguments {
            if self.stage < Stage::Legalize || argument.ty.is_pointer() {
                parts.push(argument.clone());
                continue;
            }
            let layout = self.description.layout(argument.ty)?;
            let held = Concrete { ty: layout.container, lanes: argument.lanes.clone() };
            let whole = held.bitcast(layout.part.with_lanes(layout.part.lanes * layout.parts));
            let cut = whole.lanes.chunks(layout.part.lanes as usize);
            parts.extend(cut.map(|lanes| Concrete { ty: layout.part, lanes: lanes.into() }));
        }
        let types = function.signature.parameters.iter().map(|&ty| self.description.underlying(ty));
        (types.len() == parts.len()).then(|| parts.iter().zip(types).map(|(part, ty)| part.bitcast(ty)).collect())
    }
}
