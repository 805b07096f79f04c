//! Runs a workgroup whose registers are allocated: each wave on its own physical registers, under its execution mask.
//!
//! An instruction that names a `per_lane` register runs in the active lanes. One that only computes masks runs in all.
//! Any other runs once. Results arrive at once, so waits and hazards are not checked.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{CoreOp, Datum, RegisterClassId, RegisterId, SequenceRole, Type};
use tdgen::semantics::{Byte, Concrete, Fault, Nowhere, Poison, Values, World};

use crate::amdhsa::{Arguments, Preloaded};
use crate::eval::interpreter::{Interpreter, unreachable};
use crate::eval::memory::Kind;
use crate::ir::{Block, Function, Inst, Terminator};
use crate::{Error, Result};

/// Stands for arbitrary bits. They are neither zeros nor ones, so that code which relies on either goes wrong.
const NOISE: u8 = 0xa6;

struct Wave<'a> {
    description: &'a Description,
    /// The bytes of each file: once for each lane, or once in all.
    files: SecondaryMap<RegisterClassId, Vec<Vec<Byte>>>,
    size: u32,
    /// Those of the workgroup from its first lane on, which may be fewer than its lanes.
    work_items: u32,
    /// The next instruction, until the wave has ended.
    next: Option<(Block, usize)>,
    is_at_barrier: bool,
}

impl<'a> Wave<'a> {
    fn new(description: &'a Description, size: u32, work_items: u32) -> Self {
        let mut files = SecondaryMap::new();
        for (id, class) in description.register_classes.iter().filter(|(_, class)| class.masks_in.is_none()) {
            let bytes = vec![Ok(NOISE); class.members.len() * register_bytes(description, id)];
            files[id] = vec![bytes; if class.per_lane { size as usize } else { 1 }];
        }
        let mut wave =
            Wave { description, files, size, work_items, next: Some((Block::ENTRY, 0)), is_at_barrier: false };
        for (lane, mask) in (0..size).cartesian_product(description.execution_mask()) {
            wave.write(mask, lane, &Concrete::from_bits(Type::I1, (lane < work_items).into()));
        }
        wave
    }

    /// The register's file, which of its copies, and the first byte. For a mask, also the lane's bit in that byte.
    fn locate(&self, register: RegisterId, lane: u32) -> (RegisterClassId, usize, usize, Option<u32>) {
        let register = &self.description.registers[register];
        let (class, file) =
            (&self.description.register_classes[register.class], self.description.register_file(register.class));
        let start = register.number as usize * register_bytes(self.description, file);
        match class.masks_in {
            Some(_) => (file, 0, start + lane as usize / 8, Some(lane % 8)),
            None => (file, if class.per_lane { lane as usize } else { 0 }, start, None),
        }
    }

    fn read(&self, register: RegisterId, lane: u32, ty: Type) -> Concrete {
        let (file, copy, start, bit) = self.locate(register, lane);
        let held = self.files[file][copy].iter().skip(start).copied().chain(std::iter::repeat(Ok(NOISE)));
        let bytes = held.take(ty.bytes() as usize).map(|byte| bit.map_or(byte, |bit| Ok(byte.unwrap_or(NOISE) >> bit)));
        Concrete::from_bytes(ty, &bytes.collect_vec())
    }

    fn write(&mut self, register: RegisterId, lane: u32, value: &Concrete) {
        let (file, copy, start, bit) = self.locate(register, lane);
        let (bytes, width) = (value.to_bytes(), register_bytes(self.description, file));
        let mut held = self.files[file][copy].iter_mut().skip(start);
        if let Some((bit, byte)) = bit.and_then(|bit| Some((bit, held.next()?))) {
            *byte = Ok(byte.unwrap_or(NOISE) & !(1 << bit) | (bytes[0].unwrap_or(0) & 1) << bit);
            return;
        }
        let padded = bytes.iter().copied().pad_using(bytes.len().next_multiple_of(width), |_| Ok(NOISE));
        held.zip(padded).for_each(|(byte, new)| *byte = new);
    }

    fn active_lanes(&self) -> Vec<u32> {
        let is_active = |&lane: &u32| {
            let place = self.description.execution_mask().map(|mask| self.locate(mask, lane));
            let bit = place.and_then(|(file, copy, start, bit)| Some(self.files[file][copy].get(start)?.ok()? >> bit?));
            bit.is_some_and(|bit| bit & 1 == 1)
        };
        (0..self.size).filter(is_active).collect()
    }

    fn class(&self, register: RegisterId) -> RegisterClassId {
        self.description.registers[register].class
    }

    fn is_mask(&self, register: RegisterId) -> bool {
        self.description.register_classes[self.class(register)].masks_in.is_some()
    }

    /// Whether the instruction pays no heed to the execution mask, and yet has a value for each lane.
    fn runs_in_all_lanes(&self, inst: &Inst, read: &[RegisterId], written: &[RegisterId]) -> bool {
        let description = self.description;
        let is_per_lane = |&register: &RegisterId| description.register_classes[self.class(register)].per_lane;
        let is_lane_spill = |role| matches!(role, SequenceRole::SpillToLane | SequenceRole::ReloadFromLane);
        let mut lane_spills = description.sequences.iter().filter(|it| is_lane_spill(it.role)).flat_map(|it| &it.steps);
        let only_masks = !read.iter().any(is_per_lane) && written.iter().all(|&it| self.is_mask(it));
        read.iter().any(|&register| Some(register) == description.execution_mask())
            || only_masks && !written.is_empty() && description.ops[inst.op].effects.is_pure()
            || lane_spills.any(|step| step.op == inst.op)
    }

    fn write_all(&mut self, written: &[RegisterId], lanes: &[u32], results: &[Values]) {
        for (at, &register) in written.iter().enumerate() {
            if self.is_mask(register) {
                (0..self.size).for_each(|lane| self.write(register, lane, &Concrete::from_bits(Type::I1, 0)));
            }
            let count = if self.description.varies_by_lane(self.class(register)) { lanes.len() } else { 1 };
            lanes.iter().zip(results).take(count).for_each(|(&lane, own)| self.write(register, lane, &own[at]));
        }
    }
}

fn register_bytes(description: &Description, file: RegisterClassId) -> usize {
    description.register_classes[file].width.unwrap_or(Type::MAX_BITS).div_ceil(8) as usize
}

/// For lanes that may be no work items: it knows only which lane it is in.
struct BareLane(u32);

impl World for BareLane {
    fn poison(&self) -> Poison {
        Nowhere.poison()
    }

    fn load(&mut self, address: u64, bytes: &mut [Byte]) -> Result<(), Fault> {
        Nowhere.load(address, bytes)
    }

    fn store(&mut self, address: u64, bytes: &[Byte]) -> Result<(), Fault> {
        Nowhere.store(address, bytes)
    }

    fn enter_lane(&mut self, lane: u32) {
        self.0 = lane;
    }

    fn perform(
        &mut self,
        op: CoreOp,
        operands: &[&Concrete],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Concrete>, Fault> {
        match op {
            CoreOp::SubgroupLane => Ok(result.map(|ty| Concrete::from_bits(ty, self.0.into()))),
            _ => Nowhere.perform(op, operands, immediates, result),
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn follow_waves(&mut self, kernel: usize, parameters: &[Concrete]) -> Result<()> {
        let function = self.functions[kernel];
        let arguments = self.argument_segment(function, parameters)?;
        let (count, size) = self.world.workgroup.as_ref().map_or((0, 1), |it| (it.work_items(), it.wave_size));
        let firsts = (0..count).step_by(size as usize);
        let mut waves = firsts.map(|first| Wave::new(self.description, size, count - first)).collect_vec();
        let can_run = |wave: &Wave| wave.next.is_some() && !wave.is_at_barrier;
        while waves.iter().any(|wave| wave.next.is_some()) {
            // Turns are short, so that a wave which spins on another lets it run.
            for (wave, number) in waves.iter_mut().zip(0..).filter(|(wave, _)| can_run(wave)) {
                self.world.workgroup.iter_mut().for_each(|workgroup| workgroup.wave = number);
                self.run_block(kernel, wave, arguments)?;
            }
            if !waves.iter().any(can_run) {
                waves.iter_mut().for_each(|wave| wave.is_at_barrier = false);
                self.world.workgroup.iter_mut().for_each(|workgroup| workgroup.races.pass_barrier());
            }
        }
        self.world.memory.free(arguments);
        Ok(())
    }

    fn argument_segment(&mut self, function: &Function, parameters: &[Concrete]) -> Result<u64> {
        let layout = Arguments::of(self.description, function)?;
        let mut bytes = vec![NOISE; layout.segment_size() as usize];
        for (parameter, &offset) in parameters.iter().zip(&layout.parameters) {
            let given = parameter.to_bytes().into_iter().map(|byte| byte.unwrap_or(NOISE));
            bytes.iter_mut().skip(offset as usize).zip(given).for_each(|(byte, given)| *byte = given);
        }
        let address = self.world.memory.allocate_with(Kind::Constant("arguments".into()), bytes.len() as u64, &bytes);
        address.map_err(|fault| self.explain(fault, &function.location))
    }

    /// Runs the wave to the end of its block, or to a barrier in it.
    fn run_block(&mut self, kernel: usize, wave: &mut Wave, arguments: u64) -> Result<()> {
        let Some((block, done)) = wave.next else { return Ok(()) };
        let (function, mut taken) = (self.functions[kernel], false);
        let data = &function.blocks[block];
        if done == 0 {
            self.count_steps(data, wave.active_lanes().len().max(1) as u64)?;
        }
        for (at, (number, inst)) in self.numbered(kernel, block).enumerate().skip(done) {
            taken = self.step_wave(function, number, inst, wave, arguments)?;
            if self.world.workgroup.as_mut().is_some_and(|workgroup| std::mem::take(&mut workgroup.at_barrier)) {
                (wave.next, wave.is_at_barrier) = (Some((block, at + 1)), true);
                return Ok(());
            }
        }
        wave.next = match &data.terminator {
            Terminator::Jump(edge) => Some((edge.block, 0)),
            Terminator::Branch(_, edges) => Some((edges[usize::from(!taken)].block, 0)),
            Terminator::Return(_) => None,
            Terminator::Unreachable => return Err(unreachable(&data.location)),
        };
        Ok(())
    }

    /// Gives whether the instruction is a branch that is taken.
    fn step_wave(
        &mut self,
        function: &Function,
        number: usize,
        inst: &Inst,
        wave: &mut Wave,
        arguments: u64,
    ) -> Result<bool> {
        let (description, op) = (self.description, &self.description.ops[inst.op]);
        let named = inst.places.iter().filter_map(|place| place.register()).collect_vec();
        let (read, written) = named.split_at(inst.operands.len().min(named.len()));
        if Preloaded::of(description, inst.op) == Some(Preloaded::KernargSegmentPtr) {
            written.iter().for_each(|&it| wave.write(it, 0, &Concrete::from_bits(Type::I64, arguments.into())));
            return Ok(false);
        }
        // Waits, and what sets the machine up, have no meaning.
        let is_silent =
            op.core.is_none() && op.meaning.is_none() && (inst.results.is_empty() || op.preloaded.is_some());
        if is_silent || !inst.makes_code(description) || op.core == Some(CoreOp::Reserve) {
            return Ok(false);
        }
        if read.len() != inst.operands.len() {
            return Err(Error::new(&inst.location, "an operand of a wave's instruction must be in a register"));
        }
        let in_all_lanes = wave.runs_in_all_lanes(inst, read, written);
        let lanes = match (in_all_lanes, named.iter().any(|&it| description.varies_by_lane(wave.class(it)))) {
            (true, _) => (0..wave.size).collect(),
            (false, true) => wave.active_lanes(),
            (false, false) => vec![wave.active_lanes().first().copied().unwrap_or(0)],
        };
        if let Some(lane) = lanes.last().filter(|&&lane| !in_all_lanes && lane >= wave.work_items) {
            return Err(Error::new(&inst.location, format!("lane {lane} is active, but is no work item")));
        }
        let types = function.types(&inst.operands);
        let operands = |&lane: &u32| read.iter().zip(&types).map(|(&it, &ty)| wave.read(it, lane, ty)).collect();
        let operands = lanes.iter().map(operands).collect();
        let results = self.with_routine(function, number, |routine, world| match in_all_lanes {
            true => routine.run_in_lockstep(&mut BareLane(0), &lanes, operands),
            false => routine.run_in_lockstep(world, &lanes, operands),
        })?;
        for &class in &op.clobbers {
            wave.files[class].iter_mut().for_each(|bytes| bytes.fill(Err(self.world.mark)));
        }
        wave.write_all(written, &lanes, &results);
        let Some(own) = results.first().filter(|_| op.is_branch()) else { return Ok(false) };
        let truth = own[0].defined("the condition of a branch");
        Ok(truth.map_err(|fault| self.explain(fault, &inst.location))? != 0)
    }
}
