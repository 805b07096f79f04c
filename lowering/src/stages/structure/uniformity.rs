//! Finds the values that are the same in all active lanes of a wave, and so the branches that they take together.
//!
//! Needs a structured function, before or after `select`. The description says where lanes start to differ.
//!
//! A merge's parameter that gets `poison` from one arm is as uniform as what the other arm gives. That keeps a counter
//! uniform in a loop that lanes leave one by one. So an edge must never write a register for `poison`.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen::Description;
use tdgen::model::{AddressSpace, CoreOp};

use super::Regions;
use crate::Result;
use crate::ir::{Block, Function, Inst, Terminator, Value};

pub struct Uniformity {
    divergent: EntitySet<Value>,
}

/// For each value, those that diverge if it does.
type Dependents = SecondaryMap<Value, SmallVec<[Value; 2]>>;

impl Uniformity {
    /// A kernel's parameters are uniform, and those of any other function are not.
    pub fn new(description: &Description, function: &Function) -> Result<Uniformity> {
        Uniformity::assuming(description, function, [])
    }

    /// The same, with some values taken to differ between lanes.
    pub fn assuming(
        description: &Description,
        function: &Function,
        divergent: impl IntoIterator<Item = Value>,
    ) -> Result<Uniformity> {
        let mut dependents = Dependents::with_capacity(function.values.len());
        follow_data(description, function, &mut dependents);
        follow_control(description, function, &Regions::new(function)?, &mut dependents);

        let sources = function.insts().filter(|inst| is_source(description, function, inst));
        let parameters = function.blocks[Block::ENTRY].parameters.iter().filter(|_| function.kernel.is_none());
        let mut pending: Vec<Value> = sources.flat_map(|inst| &inst.results).chain(parameters).copied().collect();
        pending.extend(divergent);
        let mut divergent = EntitySet::with_capacity(function.values.len());
        while let Some(value) = pending.pop() {
            if divergent.insert(value) {
                pending.extend(&dependents[value]);
            }
        }
        Ok(Uniformity { divergent })
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        !self.divergent.contains(value)
    }

    /// Whether lanes may part at the end of `block`: the head of an if, or the latch of a loop.
    pub fn diverges_at(&self, function: &Function, block: Block) -> bool {
        condition(function, block).is_some_and(|condition| !self.is_uniform(condition))
    }
}

fn condition(function: &Function, block: Block) -> Option<Value> {
    if let Terminator::Branch(condition, _) = function.blocks[block].terminator { Some(condition) } else { None }
}

fn is_source(description: &Description, function: &Function, inst: &Inst) -> bool {
    let op = &description.ops[inst.op];
    // One address is other memory in each lane.
    let may_be_private = |&value: &Value| {
        matches!(AddressSpace::of(function.values[value]), Some(AddressSpace::Private | AddressSpace::Generic))
    };
    op.uniform.map_or(op.effects.reads && inst.operands.iter().any(may_be_private), |uniform| !uniform)
}

fn follow_data(description: &Description, function: &Function, dependents: &mut Dependents) {
    for inst in function.insts().filter(|inst| description.ops[inst.op].uniform.is_none()) {
        inst.operands.iter().for_each(|&operand| dependents[operand].extend_from_slice(&inst.results));
    }
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        for (&argument, &parameter) in edge.arguments.iter().zip(&function.blocks[edge.block].parameters) {
            dependents[argument].push(parameter);
        }
    }
}

/// Lanes that parted bring different values to a merge: from two arms, or from different rounds of a loop.
fn follow_control(description: &Description, function: &Function, regions: &Regions, dependents: &mut Dependents) {
    let poisons = function.insts().filter(|inst| description.is(inst.op, CoreOp::Poison));
    let poisons: FxHashSet<Value> = poisons.flat_map(|inst| &inst.results).copied().collect();
    for region in regions.ifs() {
        let Some(condition) = condition(function, region.head) else { continue };
        let [yes, no] = region.ends.map(|end| {
            let edges = function.blocks[end].terminator.edges().iter();
            edges.filter(|edge| edge.block == region.merge).flat_map(|edge| &edge.arguments)
        });
        for (&parameter, (&a, &b)) in function.blocks[region.merge].parameters.iter().zip(yes.zip(no)) {
            if a != b && !poisons.contains(&a) && !poisons.contains(&b) {
                dependents[condition].push(parameter);
            }
        }
    }
    for region in regions.loops() {
        if let Some(condition) = condition(function, region.latch) {
            dependents[condition].extend_from_slice(&function.blocks[region.merge].parameters);
        }
    }
}
