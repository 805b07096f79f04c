//! Counts the registers that are live while a block is scheduled from its end.
//!
//! Values that only pass through the block are not counted: the allocator can spill those around it.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{CoreOp, RegisterClass, RegisterClassId, RegisterId, few};

use crate::amdhsa::register_limit;
use crate::ir::{Block, BlockData, Cfg, Function, Value};

/// How much worse it is to lack a register than to use one that must be saved.
const SPILL_WEIGHT: i32 = 8;

#[derive(Clone, Default)]
struct Footprint {
    /// `None` for a value that takes no register.
    class: Option<RegisterClassId>,
    /// How many registers it takes.
    span: i32,
    is_flags: bool,
    viewed: Option<Value>,
    /// The block, and the index of the instruction unless it is a parameter.
    definition: Option<(Block, Option<usize>)>,
    /// The last block in reverse postorder that reads it, or a view of it.
    last_reader: Option<Block>,
}

/// What the scheduler knows of the whole function's values.
pub struct Footprints {
    values: SecondaryMap<Value, Footprint>,
    /// Each parameter that a block's edges give an argument to, with that argument.
    passed: SecondaryMap<Block, Vec<(Value, Value)>>,
    cfg: Cfg,
    /// For each class, how many registers are free to use, and how many more there are at a price.
    supply: SmallVec<[(i32, i32); 4]>,
}

impl Footprints {
    pub fn new(description: &Description, function: &Function) -> Footprints {
        let (mut values, mut passed) = (function.value_map::<Footprint>(), SecondaryMap::<_, Vec<_>>::new());
        let classes = function.register_classes(description);
        let footprint = |value: Value, takes_register: bool, definition| {
            let class = classes[value];
            let span = class.map_or(0, |class| description.span(class, function.values[value]) as i32);
            let is_flags = class.is_some_and(|class| !description.register_classes[class].copyable);
            let class = class.filter(|_| takes_register && !is_flags).map(|class| description.register_file(class));
            Footprint { class, span, is_flags: is_flags && takes_register, definition, ..Footprint::default() }
        };
        let cfg = Cfg::new(function);
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for &parameter in &data.parameters {
                values[parameter] = footprint(parameter, true, Some((block, None)));
            }
            for (at, inst) in data.insts.iter().enumerate() {
                let op = &description.ops[inst.op];
                let viewed = inst.operands.first().filter(|_| op.is_view()).map(|&it| values[it].viewed.unwrap_or(it));
                let takes_register = !op.is_branch() && op.core != Some(CoreOp::Poison) && viewed.is_none();
                for &result in &inst.results {
                    values[result] = Footprint { viewed, ..footprint(result, takes_register, Some((block, Some(at)))) };
                }
            }
            for value in data.uses() {
                let root = values[value].viewed.unwrap_or(value);
                values[root].last_reader = Some(block);
            }
            for edge in data.terminator.edges() {
                passed[block]
                    .extend(function.blocks[edge.block].parameters.iter().copied().zip(edge.arguments.iter().copied()));
            }
        }
        Footprints { values, passed, cfg, supply: supply(description, function) }
    }

    /// The value whose register this one is.
    pub fn root(&self, value: Value) -> Value {
        self.values[value].viewed.unwrap_or(value)
    }

    pub fn is_flags(&self, value: Value) -> bool {
        self.values[value].is_flags
    }

    pub fn definition_in(&self, block: Block, value: Value) -> Option<usize> {
        self.values[value].definition.filter(|&(owner, _)| owner == block)?.1
    }

    pub fn passed_by(&self, block: Block) -> &[(Value, Value)] {
        &self.passed[block]
    }

    /// A guess, which the terminator's own uses add to.
    fn outlives(&self, block: Block, value: Value) -> bool {
        let Footprint { definition, last_reader, .. } = self.values[value];
        last_reader != Some(block)
            || definition.is_some_and(|(owner, _)| self.cfg.loop_depth(owner) < self.cfg.loop_depth(block))
    }
}

/// The price is that of saving a register for the caller, or that fewer waves fit on the machine.
fn supply(description: &Description, function: &Function) -> SmallVec<[(i32, i32); 4]> {
    let preserved = description.convention().into_iter().flat_map(|it| it.preserved.iter().chain(&it.preserved_low));
    let preserved: Vec<&RegisterId> = preserved.collect();
    let of_class = |(id, class): (_, &RegisterClass)| match description.code_object().filter(|_| class.per_lane) {
        Some(unit) => {
            let limit = register_limit(description, function, id);
            (limit.min(unit.vector_budget) as i32, limit.saturating_sub(unit.vector_budget) as i32)
        }
        None => {
            let usable = class.members.iter().filter(|&&it| !description.registers[it].reserved);
            let (saved, free) = usable.copied().partition::<Vec<_>, _>(|it| preserved.contains(&it));
            (free.len() as i32, saved.len() as i32)
        }
    };
    description.register_classes.iter().map(of_class).collect()
}

/// The distinct values that an instruction reads and writes, as indices into `Pressure::values`.
struct Traffic {
    reads: SmallVec<[u32; 4]>,
    writes: SmallVec<[u32; 2]>,
}

#[derive(Clone)]
pub struct Pressure {
    insts: Rc<[Traffic]>,
    /// The class and span of each value that the block names, and whether it is live.
    values: Vec<(usize, i32, bool)>,
    /// For each class, how many more values are live than it has registers that need no saving.
    overflow: SmallVec<[i32; 4]>,
    /// And how many it has that do.
    callee_saved: SmallVec<[i32; 4]>,
}

impl Pressure {
    /// As it is at the end of the block.
    pub fn new(description: &Description, footprints: &Footprints, block: Block, data: &BlockData) -> Pressure {
        let mut indices = FxHashMap::with_capacity_and_hasher(data.insts.len(), FxBuildHasher);
        let mut values = Vec::new();
        let mut index = |value: Value| {
            let class = footprints.values[value].class?;
            Some(*indices.entry(value).or_insert_with(|| {
                let is_read = footprints.values[value].last_reader.is_some();
                values.push((
                    class.index(),
                    footprints.values[value].span,
                    is_read && footprints.outlives(block, value),
                ));
                values.len() as u32 - 1
            }))
        };
        let mut insts = Vec::with_capacity(data.insts.len());
        for inst in &data.insts {
            let operands = if description.ops[inst.op].is_view() { &[][..] } else { &inst.operands };
            let mut reads: SmallVec<_> = few(operands.iter().filter_map(|&it| index(footprints.root(it))));
            reads.sort_unstable();
            reads.dedup();
            insts.push(Traffic { reads, writes: few(inst.results.iter().filter_map(|&it| index(it))) });
        }
        for at in data.terminator.uses().filter_map(|value| indices.get(&footprints.root(value))) {
            values[*at as usize].2 = true;
        }
        let (mut overflow, callee_saved): (SmallVec<[i32; 4]>, _) =
            footprints.supply.iter().map(|it| (-it.0, it.1)).unzip();
        values.iter().for_each(|&(class, span, is_live)| overflow[class] += span * i32::from(is_live));
        Pressure { insts: insts.into(), values, overflow, callee_saved }
    }

    /// A cost for the registers that would have to be saved or spilled here.
    pub fn excess(&self) -> u64 {
        let cost = |(&overflow, &saved): (&i32, &i32)| overflow.max(0) + SPILL_WEIGHT * (overflow - saved).max(0);
        self.overflow.iter().zip(&self.callee_saved).map(|class| cost(class) as u64).sum()
    }

    /// How many more registers are live above the instruction than below it, in the classes with under `slack` free.
    pub fn growth(&self, inst: usize, slack: i32) -> i32 {
        let count = |values: &[u32], live: bool| {
            let values = values.iter().map(|&at| self.values[at as usize]);
            values
                .filter(|&(class, _, is_live)| is_live == live && self.overflow[class] > -slack)
                .map(|it| it.1)
                .sum::<i32>()
        };
        count(&self.insts[inst].reads, false) - count(&self.insts[inst].writes, true)
    }

    pub fn step_above(&mut self, inst: usize) {
        let Traffic { reads, writes } = &self.insts[inst];
        for (&at, live) in writes.iter().map(|at| (at, false)).chain(reads.iter().map(|at| (at, true))) {
            let (class, span, is_live) = &mut self.values[at as usize];
            self.overflow[*class] += *span * (i32::from(live) - i32::from(*is_live));
            *is_live = live;
        }
    }
}
