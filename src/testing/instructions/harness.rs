//! Writes the program around a batch of probes, in `core`, and the buffers that it runs on.
//!
//! For each case it loads the inputs and hands them to a marker, takes each result from another, and stores it.
//! An input lies in its register under bits of noise. Each value has a column in a buffer, with a cell for each case.

use fastrand::Rng;
use indexmap::IndexMap;
use itertools::Itertools;
use lowering::ir::{
    Argument, Block, Edge, Editor, Function, Global, Kernel, Location, Module, Signature, Terminator, Value, Visibility,
};
use tdgen::Description;
use tdgen::model::{AddressSpace, Builder, CoreOp, Datum, Environment, IllTyped, OpId, Type};
use tdgen::semantics::Concrete;

use super::cases::{Experiment, global_bytes};
use super::probe::{Arena, GUARD, MAX_ARENA, Probe, Reading, Shape};
use super::splice::{Markers, location_of};
use super::variants::SYMBOL;
use crate::testing::rig::{Call, array_of};

/// What lies before the arena in private memory, where a register and an offset must not be negative by themselves.
const PRIVATE_LEAD: u64 = 4096;

#[derive(Clone, Copy)]
pub struct Column {
    buffer: usize,
    start: usize,
    stride: usize,
    pub ty: Type,
}

impl Column {
    pub fn cell<'b>(&self, buffers: &'b [Vec<u8>], case: usize) -> &'b [u8] {
        &buffers[self.buffer][self.start + case * self.stride..][..self.ty.bytes() as usize]
    }
}

/// Where a probe's inputs and outputs lie.
pub struct Record {
    inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub memory: Option<Column>,
}

/// Where memory has types there is a buffer for each, so that an access is one instruction.
struct Buffers<'a> {
    description: &'a Description,
    by_element: IndexMap<Type, Vec<u8>>,
    noise: Rng,
}

impl Buffers<'_> {
    /// Noise fills what the cells leave.
    fn column(&mut self, ty: Type, cells: impl Iterator<Item = Vec<u8>>) -> Column {
        let element = if self.description.has_logical_pointers() { ty.lane() } else { Type::I64 };
        let entry = self.by_element.entry(element);
        let (buffer, bytes) = (entry.index(), entry.or_default());
        let column = Column { buffer, start: bytes.len(), stride: ty.bytes().next_power_of_two() as usize, ty };
        for cell in cells {
            let start = bytes.len();
            bytes.resize(start + column.stride, 0);
            self.noise.fill(&mut bytes[start..]);
            bytes[start..start + cell.len()].copy_from_slice(&cell);
        }
        bytes.resize(bytes.len().next_multiple_of(GUARD as usize), 0);
        column
    }

    fn record(&mut self, Experiment { probe, cases, .. }: &Experiment) -> Record {
        let mut noise = self.noise.fork();
        let mut bytes = |value: &Concrete, ty: Type| {
            let mut value = value.clone();
            if value.ty.bits() == 1 {
                value.lanes.iter_mut().flatten().for_each(|bit| *bit = ty.unsigned(*bit as i128 | noise.i128(..) << 1));
                value.ty = ty;
            }
            value.to_bytes().iter().map(|byte| byte.unwrap_or(0)).collect_vec()
        };
        let input = |at: usize| {
            let ty = carrier(self.description, cases[0].inputs[at].ty);
            self.column(ty, cases.iter().map(|case| bytes(&case.inputs[at], ty)))
        };
        let inputs = (0..probe.inputs).map(input).collect();
        let output =
            |value: &Concrete| self.column(stored(self.description, value.ty), cases.iter().map(|_| Vec::new()));
        let outputs = cases[0].outputs.iter().map(output).collect();
        let memory = probe.arena.filter(|arena| !arena.is_global).map(|Arena { element, size, .. }| {
            let ty = element.with_lanes(size as u32 / element.bytes());
            self.column(ty, cases.iter().map(|case| case.memory_before.clone()))
        });
        Record { inputs, outputs, memory }
    }
}

/// A truth value lies in the narrowest integer that the target has.
fn stored(description: &Description, ty: Type) -> Type {
    let mut integers = [8, 16, 32, 64].into_iter().filter_map(|bits| ty.with_int_bits(bits));
    match ty.bits() {
        _ if ty.is_pointer() => Type::I64,
        1 => integers.find(|&it| description.holds(it.lane())).unwrap_or(ty),
        _ => ty,
    }
}

/// What is loaded for an input: as much of its register as can be filled.
fn carrier(description: &Description, ty: Type) -> Type {
    let doubled = ty.with_lanes(2 * ty.lanes);
    match (description.values(), description.execution_mask()) {
        (None, None) if ty.is_int() && !ty.is_vector() && ty.bits() < 64 => Type::I64,
        (None, Some(_)) if ty.is_int() && !ty.is_vector() && ty.bits() < 32 => Type::I32,
        (None, None) if ty.is_vector() && !ty.is_mask() && description.holds(doubled) => doubled,
        _ => stored(description, ty),
    }
}

pub struct Harness<'a> {
    editor: Editor<'a>,
    markers: &'a Markers,
    buffers: Vec<Value>,
    globals: &'a mut IndexMap<String, Global>,
    slots: IndexMap<Type, Value>,
}

impl Harness<'_> {
    pub fn write(
        description: &Description,
        markers: &Markers,
        shape: Shape,
        batch: &[&Experiment],
    ) -> (Module, Call, Vec<Record>) {
        let mut buffers = Buffers { description, by_element: IndexMap::new(), noise: Rng::with_seed(0) };
        buffers.column(Type::I64, [Vec::new()].into_iter());
        let records = batch.iter().map(|experiment| buffers.record(experiment)).collect_vec();
        let arrays = buffers.by_element.iter().map(|(&element, bytes)| array_of(element, bytes)).collect_vec();

        let is_kernel = description.gpu().is_some();
        let pointer = if is_kernel { AddressSpace::Global.pointer() } else { Type::PTR };
        let new_function = |name: String, visibility| {
            let signature = Signature { parameters: vec![pointer; arrays.len()], ..Signature::default() };
            let mut function = Function::new(name.into(), visibility, signature, Location::UNKNOWN);
            let entry = function.add_block(&vec![pointer; arrays.len()]);
            function.blocks[entry].terminator = Terminator::Return(Vec::new());
            function
        };
        let sizes = [[shape.groups, 1, 1], [shape.lanes, 1, 1]];
        let mut entry = new_function("probes".into(), Visibility::Public);
        entry.kernel =
            is_kernel.then_some(Kernel { grid_size: Some(sizes[0]), block_size: Some(sizes[1]), has_workspace: false });
        let buffer =
            |array: &lowering::invoke::Array| Argument::Buffer { element: array.lane, shape: array.shape.clone() };
        entry.source_arguments = arrays.iter().map(buffer).collect();
        let call = Call { entry: entry.clone(), sizes, buffers: arrays.clone() };

        let (mut functions, mut globals) = (Vec::new(), IndexMap::new());
        let probes = batch.iter().map(|it| it.probe).zip(&records).enumerate();
        if is_kernel {
            let mut harness = Harness::new(description, markers, &mut entry, &mut globals);
            let indices = harness.launch_indices(shape);
            probes.for_each(|(number, (probe, record))| harness.case(number, probe, record, indices));
            harness.end(Terminator::Return(Vec::new()));
        } else {
            for (number, (probe, record)) in probes {
                let mut function = new_function(format!("probe{number}"), Visibility::Private);
                Harness::new(description, markers, &mut function, &mut globals).each_case(number, probe, record);
                let immediates = [Datum::Text(function.name.clone()), Datum::from_iter([])];
                let mut caller = Harness::new(description, markers, &mut entry, &mut globals);
                _ = caller.build(description.core(CoreOp::Call), &caller.buffers.clone(), &immediates, None);
                functions.push(function);
            }
        }
        functions.push(entry);
        (Module { functions, globals: globals.into_values().collect(), ..Module::default() }, call, records)
    }
}

impl<'a> Harness<'a> {
    fn new(
        description: &'a Description,
        markers: &'a Markers,
        function: &'a mut Function,
        globals: &'a mut IndexMap<String, Global>,
    ) -> Self {
        let buffers = function.blocks[Block::ENTRY].parameters.clone();
        Harness { editor: Editor::new(description, function), markers, buffers, globals, slots: IndexMap::new() }
    }

    fn end(&mut self, terminator: Terminator) {
        self.editor.function.blocks[self.editor.block].terminator = terminator;
    }

    fn apply(&mut self, op: CoreOp, operands: &[Value], ty: Type) -> Value {
        self.editor.core(op, operands, &[], ty)
    }

    /// The number of the work item's case, and of its group's first.
    fn launch_indices(&mut self, shape: Shape) -> [Value; 2] {
        let [group, lane] = [(CoreOp::WorkgroupId, shape.groups), (CoreOp::WorkItemId, shape.lanes)]
            .map(|(id, bound)| self.editor.core(id, &[], &[Datum::Int(0), bound.into()], Type::I32));
        let first = self.editor.with_constant(CoreOp::Mul, group, shape.lanes.into());
        let own = if shape.lanes == 1 { first } else { self.apply(CoreOp::Add, &[first, lane], Type::I32) };
        [own, first].map(|index| self.apply(CoreOp::Zext, &[index], Type::I64))
    }

    fn each_case(&mut self, number: usize, probe: &Probe, record: &Record) {
        let [body, exit] = [&[Type::I64][..], &[]].map(|parameters| self.editor.function.add_block(parameters));
        let zero = self.editor.constant(Type::I64, 0);
        self.end(Terminator::Jump(Edge { block: body, arguments: vec![zero] }));
        self.editor.go_to(body);
        let index = self.editor.function.blocks[body].parameters[0];
        self.case(number, probe, record, [index; 2]);
        let next = self.editor.with_constant(CoreOp::Add, index, 1);
        let count = self.editor.constant(Type::I64, probe.cases.into());
        let goes_on = self.apply(CoreOp::Ult, &[next, count], Type::I1);
        self.end(Terminator::Branch(goes_on, [Edge { block: body, arguments: vec![next] }, Edge::to(exit)]));
        self.editor.go_to(exit);
        self.end(Terminator::Return(Vec::new()));
    }

    fn cell(&mut self, column: Column, index: Value) -> Value {
        let buffer = self.buffers[column.buffer];
        let offset = self.editor.with_constant(CoreOp::Shl, index, column.stride.ilog2().into());
        let start = self.editor.constant(Type::I64, column.start as i128);
        let row = self.apply(CoreOp::Ptradd, &[buffer, offset], self.editor.ty(buffer));
        self.apply(CoreOp::Ptradd, &[row, start], self.editor.ty(buffer))
    }

    fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.editor.ty(value);
        match () {
            _ if from == to => value,
            _ if from.is_pointer() && to.is_pointer() => self.apply(CoreOp::SpaceCast, &[value], to),
            _ if from.is_pointer() && to != Type::I64 => {
                let address = self.convert(value, Type::I64);
                self.convert(address, to)
            }
            _ if from.size() == to.size() => self.apply(CoreOp::Bitcast, &[value], to),
            _ if from.lanes != to.lanes => {
                self.editor.core(CoreOp::Shuffle, &[value; 2], &[(0..i128::from(to.lanes)).collect()], to)
            }
            _ => self.apply(if from.bits() < to.bits() { CoreOp::Zext } else { CoreOp::Trunc }, &[value], to),
        }
    }

    fn case(&mut self, number: usize, probe: &Probe, record: &Record, [index, first]: [Value; 2]) {
        let description = self.editor.description;
        let memory = record.memory.map(|column| (self.cell(column, index), column.ty));
        let writer = description.ops[probe.subject().op].effects.writes.then_some(number);
        let arena = probe.arena.map(|arena| self.arena(arena, memory.map(|(cell, _)| cell), writer));
        let copied = memory.zip(arena).filter(|((cell, _), arena)| cell != arena);
        copied.into_iter().for_each(|((cell, ty), arena)| self.copy(cell, arena, ty));

        let mut inputs = Vec::new();
        for (at, &column) in record.inputs.iter().enumerate() {
            let cell = self.cell(column, if probe.is_uniform(description, at) { first } else { index });
            let (loaded, ty) = (self.apply(CoreOp::Load, &[cell], column.ty), probe.values[at].ty);
            inputs.push(match arena.filter(|_| probe.arena.is_some_and(|it| it.base == Some(at))) {
                Some(arena) if ty.is_pointer() => {
                    let start = self.convert(arena, ty);
                    self.apply(CoreOp::Ptradd, &[start, loaded], ty)
                }
                Some(arena) => {
                    let terms = [arena, loaded].map(|term| self.convert(term, ty));
                    self.apply(CoreOp::Add, &terms, ty)
                }
                None => self.convert(loaded, ty),
            });
        }
        let results = self.subject(number, probe, inputs);
        for ((result, &(_, reading)), &column) in results.into_iter().zip(&probe.outputs).zip(&record.outputs) {
            if description.ops[probe.subject().op].is_branch() {
                return self.branch(result, column, index);
            }
            let read = arena.map_or(result, |arena| self.read(result, reading, arena));
            self.store(read, column, index);
        }
        copied.into_iter().for_each(|((cell, ty), arena)| self.copy(arena, cell, ty));
    }

    /// Gives the probe's outputs.
    fn subject(&mut self, number: usize, probe: &Probe, inputs: Vec<Value>) -> Vec<Value> {
        let (description, subject) = (self.editor.description, probe.subject());
        self.editor.location = location_of(number);
        let results = match description.ops[subject.op].meaning.as_ref().filter(|_| probe.is_by_meaning) {
            Some(meaning) => {
                let environment = Environment::new(subject.statics.clone(), &inputs);
                meaning.instantiate(description, environment, self).unwrap_or_default().to_vec()
            }
            None => {
                let (markers, immediates) = (self.markers, [Datum::Int(number as i128)]);
                _ = self.build(markers.sink(probe), &inputs, &immediates, None);
                let source = |(op, ty)| self.build(op, &[], &immediates, Some(ty)).ok().flatten();
                markers.sources(description, probe).into_iter().filter_map(source).collect()
            }
        };
        self.editor.location = Location::UNKNOWN;
        results
    }

    fn read(&mut self, result: Value, reading: Reading, arena: Value) -> Value {
        match reading {
            Reading::Plain => result,
            Reading::Offset => {
                let ty = self.editor.ty(result).as_int();
                let terms = [result, arena].map(|term| self.convert(term, ty));
                self.apply(CoreOp::Sub, &terms, ty)
            }
            Reading::Pointee => {
                let is_pointer = self.editor.ty(result).is_pointer();
                let pointer = if is_pointer { result } else { self.convert(result, self.editor.ty(arena)) };
                self.apply(CoreOp::Load, &[pointer], Type::I8)
            }
        }
    }

    fn store(&mut self, value: Value, column: Column, index: Value) {
        let operands = [self.cell(column, index), self.convert(value, column.ty)];
        self.editor.effect(CoreOp::Store, &operands);
    }

    fn copy(&mut self, from: Value, to: Value, ty: Type) {
        let value = self.apply(CoreOp::Load, &[from], ty);
        self.editor.effect(CoreOp::Store, &[to, value]);
    }

    fn branch(&mut self, taken: Value, column: Column, index: Value) {
        let [yes, no, after] = [(); 3].map(|()| self.editor.function.add_block(&[]));
        self.end(Terminator::Branch(taken, [yes, no].map(Edge::to)));
        for (block, truth) in [(yes, 1), (no, 0)] {
            self.editor.go_to(block);
            let truth = self.editor.constant(column.ty, truth);
            self.store(truth, column, index);
            self.end(Terminator::Jump(Edge::to(after)));
        }
        self.editor.go_to(after);
    }

    /// The address of the memory that the instruction works on. That is the case's `cell` if the space can reach it.
    /// A `writer` gets constants of its own, since the others would read what it leaves there.
    fn arena(&mut self, Arena { space, element, .. }: Arena, cell: Option<Value>, writer: Option<usize>) -> Value {
        match (space, cell) {
            (AddressSpace::Private, _) => {
                let lead = if self.editor.description.values().is_some() { 0 } else { PRIVATE_LEAD };
                let immediates = [lead + MAX_ARENA, GUARD].map(|number| Datum::Int(number.into()));
                let slot = || self.editor.core(CoreOp::Slot, &[], &immediates, space.pointer());
                let slot = *self.slots.entry(element).or_insert_with(slot);
                let lead = self.editor.constant(Type::I64, lead.into());
                self.apply(CoreOp::Ptradd, &[slot, lead], space.pointer())
            }
            (AddressSpace::Workgroup, _) => self.global(format!("shared.{element}"), space, element, Vec::new()),
            (_, Some(cell)) => cell,
            (AddressSpace::Constant, None) if let Some(number) = writer => {
                self.global(format!("written.{number}"), space, element, global_bytes(MAX_ARENA))
            }
            (_, None) if element == Type::I8 => self.global(SYMBOL.into(), space, element, global_bytes(MAX_ARENA)),
            (_, None) => self.global(format!("{SYMBOL}.{element}"), space, element, global_bytes(MAX_ARENA)),
        }
    }

    fn global(&mut self, name: String, space: AddressSpace, element: Type, contents: Vec<u8>) -> Value {
        let global = self.globals.entry(name.clone()).or_insert_with(|| Global {
            name: name.into(),
            visibility: Visibility::Private,
            size: MAX_ARENA,
            alignment: GUARD,
            constant: !contents.is_empty(),
            space,
            element,
            contents: Some(contents),
            relocations: Vec::new(),
            linkage: Default::default(),
            location: Location::UNKNOWN,
        });
        self.editor.core(CoreOp::Address, &[], &[Datum::Text(global.name.clone())], space.pointer())
    }
}

impl Builder for Harness<'_> {
    type Value = Value;
    type Error = IllTyped;

    fn build(
        &mut self,
        op: OpId,
        operands: &[Value],
        immediates: &[Datum],
        result: Option<Type>,
    ) -> Result<Option<Value>, IllTyped> {
        let inst = self.editor.function.make_inst(op, operands, immediates, result.as_slice(), &self.editor.location);
        let result = inst.results.first().copied();
        self.editor.push(inst);
        Ok(result)
    }
}
