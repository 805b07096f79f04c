//! Puts around one variant of an instruction what it needs to be tested: instructions that set and read its flags,
//! memory for it to access, and a launch in which its operands are as uniform as it wants them.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use tdgen::Description;
use tdgen::model::{AddressSpace, ImmediateKind, Op, Port, Type};
use tdgen::semantics::{Concrete, Fault, Routine};

use super::sandbox::{ORIGIN, Sandbox};
use super::variants::{self, Held, Variant, types};
use crate::testing::values::{Tolerance, pick};

/// The bytes on either side of an access, which must stay as they are. It is also the alignment of the access.
pub const GUARD: u64 = 16;
pub const MAX_ARENA: u64 = 256;
/// How far the memory is moved to see what follows it.
const SHIFT: u64 = 1 << 16;

/// A probe runs once for each lane of each group. Without kernels these are the rounds of a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub groups: u32,
    pub lanes: u32,
}

impl Shape {
    const LOOP: Shape = Shape { groups: 1, lanes: 1 };
    const BY_LANE: Shape = Shape { groups: 1, lanes: 32 };
    const BY_GROUP: Shape = Shape { groups: 16, lanes: 1 };
    /// No subgroup has fewer lanes.
    const BY_BOTH: Shape = Shape { groups: 4, lanes: 4 };
}

pub struct Step {
    pub variant: Variant,
    /// Indices into `Probe::values`.
    pub operands: Vec<usize>,
    pub results: Range<usize>,
    routine: Routine,
}

/// How the harness turns a result into something that does not depend on where the memory lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Plain,
    /// The distance from the start of the memory.
    Offset,
    /// The byte that it points to.
    Pointee,
}

/// The memory that a probe accesses or points into.
#[derive(Clone, Copy)]
pub struct Arena {
    pub space: AddressSpace,
    /// The input that the harness adds the address to. Without one, a symbol names the memory.
    pub base: Option<usize>,
    pub size: u64,
    /// What the memory is an array of, where memory has types.
    pub element: Type,
    /// Whether all cases read one global.
    pub is_global: bool,
}

pub struct Probe {
    /// The inputs, and then the results of each step.
    pub values: Vec<Held>,
    pub inputs: usize,
    pub steps: Vec<Step>,
    /// Which of the steps is under test.
    subject: usize,
    pub outputs: Vec<(usize, Reading)>,
    pub arena: Option<Arena>,
    pub shape: Shape,
    pub cases: u32,
    /// A logical pointer cannot be handed to an instruction, so selection must find it from its meaning.
    pub is_by_meaning: bool,
    pub seed: u64,
}

/// The instructions between ordinary registers and flags that no other register can hold.
pub struct Partners {
    writers: Vec<Variant>,
    readers: Vec<Variant>,
}

fn is_flags(description: &Description, held: Held) -> bool {
    held.class.is_some() && description.classes_of(held.ty).all(|it| !description.register_classes[it].copyable)
}

pub fn reads_flags(description: &Description, variant: &Variant) -> bool {
    variant.operands.iter().any(|&held| is_flags(description, held))
}

impl Partners {
    pub fn new(description: &Description, random: &mut Rng) -> Partners {
        let is_flags = |held: &Held| is_flags(description, *held);
        let names_flags = |port: &Port| {
            let ty = port.ty.ty(description, &Default::default());
            ty.is_some_and(|ty| is_flags(&Held { ty, class: description.port_class(port, ty) }))
        };
        let mut partners = Partners { writers: Vec::new(), readers: Vec::new() };
        for (id, op) in &description.ops {
            let is_plain = op.asm.is_some() && op.meaning.is_some() && op.effects.is_pure() && !op.is_branch();
            if !is_plain || !description.is_available(id) || !op.signature.ports().any(names_flags) {
                continue;
            }
            for variant in variants::of(description, id, random) {
                let is_first = |it: &Variant| it.op == id || it.operands != variant.operands;
                match (&variant.operands[..], &variant.results[..]) {
                    ([a, b], [flags]) if is_flags(flags) && !is_flags(a) && !is_flags(b) => {
                        partners.writers.push(variant)
                    }
                    ([flags], [result]) if is_flags(flags) && !is_flags(result) => {
                        partners.readers.extend(partners.readers.iter().all(is_first).then_some(variant));
                    }
                    _ => {}
                }
            }
        }
        partners
    }
}

impl Probe {
    /// An error says why the variant cannot be tested.
    pub fn new(
        description: &Description,
        partners: &Partners,
        variant: &Variant,
        random: &mut Rng,
    ) -> Result<Probe, &'static str> {
        let op = &description.ops[variant.op];
        let is_reserved = |port: &Port| port.fixed.is_some_and(|it| description.registers[it].reserved);
        if op.meaning.is_none() {
            return Err("it has no meaning");
        } else if op.signature.ports().any(is_reserved) {
            return Err("it names a reserved register");
        } else if description.has_logical_pointers() && variant.results.iter().any(|it| it.ty.is_pointer()) {
            return Err("it gives a logical pointer, which shows only in the accesses that are tested through it");
        }
        let mut probe = Probe::chain(description, partners, variant, random)?;
        let mut sandbox = Sandbox::new(description, Shape::BY_BOTH, None);
        _ = probe.run(&mut sandbox, vec![probe.plain_inputs()]);
        probe.find_arena(description, &sandbox)?;
        let is_late = description.counters.iter().any(|counter| counter.counts(op.kinds));
        if probe.outputs.is_empty() && probe.arena.is_none() {
            return Err("it has no result and changes no memory");
        } else if sandbox.touched.is_none() && sandbox.space.get().is_some()
            || op.preloaded.is_some() && !sandbox.has_asked_for_ids
        {
            return Err("it gives an address that only the machine knows");
        } else if is_late && sandbox.has_asked_for_ids && probe.inputs > 0 {
            return Err("it reads the launch through an address that its meaning does not state");
        }
        probe.choose_shape(description, op, sandbox.has_asked_for_ids);
        Ok(probe)
    }

    pub fn subject(&self) -> &Variant {
        &self.steps[self.subject].variant
    }

    pub fn tolerance(&self, description: &Description) -> Tolerance {
        Tolerance::of(description, &description.ops[self.subject().op], &self.subject().statics)
    }

    fn chain(
        description: &Description,
        partners: &Partners,
        variant: &Variant,
        random: &mut Rng,
    ) -> Result<Probe, &'static str> {
        let is_flags = |held: &Held| is_flags(description, *held);
        let mut chain = Vec::new();
        for flags in variant.operands.iter().filter(|it| is_flags(it)).unique() {
            let writers = partners.writers.iter().filter(|it| it.results[0] == *flags).collect_vec();
            chain.push((!writers.is_empty()).then(|| pick(random, &writers)).ok_or("nothing sets its flags")?);
        }
        let subject = chain.len();
        chain.push(variant);
        for flags in variant.results.iter().filter(|it| is_flags(it)) {
            let readers = partners.readers.iter().filter(|it| it.operands[0] == *flags).collect_vec();
            chain.extend(Some(readers).filter(|it| !it.is_empty()).ok_or("only branches read its flags")?);
        }

        let mut values = chain.iter().flat_map(|it| &it.operands).filter(|it| !is_flags(it)).copied().collect_vec();
        let (inputs, mut unread) = (values.len(), 0..);
        let (mut steps, mut outputs) = (Vec::new(), Vec::new());
        for (at, variant) in chain.into_iter().enumerate() {
            let source =
                |it: &Held| if is_flags(it) { values.iter().rposition(|held| held == it) } else { unread.next() };
            let operands = variant.operands.iter().filter_map(source).collect();
            let results = values.len()..values.len() + variant.results.len();
            values.extend(&variant.results);
            outputs.extend(results.clone().filter(|&it| at >= subject && !is_flags(&values[it])));
            let Variant { op, immediates, .. } = variant;
            let routine =
                Routine::new(description, *op, &types(&variant.operands), immediates, &types(&variant.results));
            let routine = routine.map_err(|_| "its meaning cannot be run")?;
            steps.push(Step { variant: variant.clone(), operands, results, routine });
        }
        let outputs = outputs.into_iter().map(|value| (value, Reading::Plain)).collect();
        let is_by_meaning = description.has_logical_pointers() && values.iter().any(|it| it.ty.is_pointer());
        let (shape, seed) = (Shape::LOOP, random.u64(..));
        Ok(Probe { values, inputs, steps, subject, outputs, arena: None, shape, cases: 0, is_by_meaning, seed })
    }

    /// Runs the steps in the first lanes of a wave. Takes each lane's inputs, and gives all its values.
    pub fn run(&self, sandbox: &mut Sandbox, mut values: Vec<Vec<Concrete>>) -> Result<Vec<Vec<Concrete>>, Fault> {
        let lanes = (0..values.len() as u32).collect_vec();
        for step in &self.steps {
            let operands = values.iter().map(|own| step.operands.iter().map(|&at| own[at].clone()).collect());
            let results = step.routine.run_in_lockstep(sandbox, &lanes, operands.collect())?;
            values.iter_mut().zip(results).for_each(|(own, results)| own.extend(results));
        }
        Ok(values)
    }

    /// With these, a meaning makes all its accesses, unless an offset puts an atomic one out of line.
    fn plain_inputs(&self) -> Vec<Concrete> {
        self.values[..self.inputs].iter().map(|it| Concrete::from_bits(it.ty, 0)).collect()
    }

    /// The value near `address` of the input `base` at which the meaning is defined, and the bytes that it then touches.
    pub fn reach(
        &self,
        description: &Description,
        inputs: &[Concrete],
        base: usize,
        address: u64,
    ) -> Option<(u64, Range<u64>, Vec<Concrete>)> {
        (address..address + GUARD).find_map(|address| {
            let (mut sandbox, mut inputs) = (Sandbox::new(description, self.shape, None), inputs.to_vec());
            inputs[base] = Concrete::from_bits(inputs[base].ty, address.into());
            let values = self.run(&mut sandbox, vec![inputs]).ok()?.pop()?;
            Some((address, sandbox.touched?, values))
        })
    }

    fn find_arena(&mut self, description: &Description, tried: &Sandbox) -> Result<(), &'static str> {
        let (op, variant) = (&description.ops[self.subject().op], self.subject().clone());
        let ports = || variant.operands.iter().chain(&variant.results).map(|it| it.ty);
        let spaces = || ports().filter_map(AddressSpace::of);
        let pointer = self.values[..self.inputs].iter().position(|it| it.ty.is_pointer());
        let has_symbol = op.signature.immediates.iter().any(|it| matches!(it.kind, ImmediateKind::Symbol));
        let mut arena =
            Arena { space: AddressSpace::Generic, base: pointer, size: 3 * GUARD, element: Type::I8, is_global: false };
        if (op.effects.reads || op.effects.writes) && (op.effects.traps || tried.touched.is_some()) && !has_symbol {
            let (base, length) = self.find_base(description).ok_or("no operand gives the address that it accesses")?;
            let data = variant.results.iter().chain(&variant.operands).map(|it| it.ty).find(|ty| !ty.is_pointer());
            arena.element = data.filter(|_| self.is_by_meaning).unwrap_or(Type::I32);
            arena.space = AddressSpace::of(self.values[base].ty).or(tried.space.get()).unwrap_or_default();
            (arena.base, arena.size) = (Some(base), length.next_multiple_of(GUARD) + 2 * GUARD);
            (arena.size <= MAX_ARENA).then_some(()).ok_or("its accesses lie too far apart")?;
        } else if has_symbol || !spaces().all_equal() {
            self.outputs.iter_mut().for_each(|(_, reading)| *reading = Reading::Pointee);
            let own = if description.gpu().is_some() { AddressSpace::Constant } else { AddressSpace::Generic };
            arena.space = spaces().find(|&it| it != AddressSpace::Generic).unwrap_or(own);
        } else {
            return Ok(());
        }
        arena.is_global = has_symbol || arena.space == AddressSpace::Constant && description.values().is_some();
        self.arena = Some(arena);
        Ok(())
    }

    /// The input that the accesses move with, and how many bytes they span. Marks the results that move too.
    fn find_base(&mut self, description: &Description) -> Option<(usize, u64)> {
        let inputs = self.plain_inputs();
        let is_address = |&at: &usize| matches!(inputs[at].ty, Type::I32 | Type::I64) || inputs[at].ty.is_pointer();
        let (base, here, there) = (0..self.inputs).filter(is_address).find_map(|base| {
            let [here, there] = [ORIGIN, ORIGIN + SHIFT].map(|address| self.reach(description, &inputs, base, address));
            here.zip(there).filter(|(a, b)| a.1.start.wrapping_add(SHIFT) == b.1.start).map(|(a, b)| (base, a, b))
        })?;
        let moved = self.outputs.iter_mut().filter(|(value, _)| here.2[*value] != there.2[*value]);
        moved.for_each(|(_, reading)| *reading = Reading::Offset);
        Some((base, here.1.end - here.1.start))
    }

    fn choose_shape(&mut self, description: &Description, op: &Op, has_asked_for_ids: bool) {
        let is_shared = |held: &Held| held.class.is_some_and(|class| description.is_shared(class));
        let (inputs, results) = self.values.split_at(self.inputs);
        let gives_one = if op.is_branch() { inputs } else { results }.iter().any(is_shared);
        self.shape = match () {
            _ if description.gpu().is_none() => Shape::LOOP,
            _ if self.arena.is_some() => Shape::BY_GROUP,
            _ if op.effects.convergent || has_asked_for_ids => Shape::BY_BOTH,
            _ if gives_one => Shape::BY_GROUP,
            _ if inputs.iter().any(is_shared) => Shape::BY_BOTH,
            _ => Shape::BY_LANE,
        };
        // Each lane of a vector is a case of its own.
        let lanes = inputs.iter().map(|it| it.ty.lanes).min().unwrap_or(1);
        self.cases = match self.shape {
            Shape::LOOP if inputs.is_empty() => 1,
            Shape::LOOP if self.arena.is_some() => 8,
            Shape::LOOP => (192 / lanes / if op.signature.immediates.is_empty() { 1 } else { 2 }).max(16),
            Shape { groups, lanes } => groups * lanes,
        };
    }

    /// Whether all lanes of a group read one value for this input.
    pub fn is_uniform(&self, description: &Description, input: usize) -> bool {
        self.values[input].class.is_some_and(|class| description.is_shared(class))
    }
}
